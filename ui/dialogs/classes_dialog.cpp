#include "ui/dialogs/classes_dialog.h"

#include <QColorDialog>
#include <QHeaderView>
#include <QShortcut>

#include "ui/dialogs/class_picker.h"
#include "ui/theme/theme.h"

namespace rl::ui {

ClassesDialog::ClassesDialog(QWidget* parent, Document& document)
    : FormDialog(parent, tr("Classes"), {}), document_(document), table_(new QTreeWidget) {
  table_->setObjectName("classes");
  table_->setAccessibleName(tr("Classes"));
  table_->setHeaderLabels({tr("Class"), tr("Id"), tr("Boxes"), tr("Records")});
  table_->setRootIsDecorated(false);
  table_->setUniformRowHeights(true);
  table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table_->header()->setStretchLastSection(false);
  table_->header()->setSectionResizeMode(Name, QHeaderView::Stretch);
  for (const int column : {Id, Boxes, Records}) {
    table_->header()->resizeSection(column, 84);
    table_->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }

  auto* buttons = new QVBoxLayout;
  const auto addButton = [&](const char* name, const QString& text, bool needsClass,
                             const std::function<void(QPushButton*)>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setAutoDefault(false);
    buttons->addWidget(button);
    connect(button, &QPushButton::clicked, this, [=, this] {
      if (!needsClass || selected()) action(button);
    });
  };
  addButton("add", tr("&Add…"), false, [this](QPushButton* button) {
    pickClass(button, [](const std::string& name) { return op::AddClass{name}; });
  });
  addButton("rename", tr("&Rename"), true, [this](QPushButton*) { table_->editItem(table_->currentItem(), Name); });
  addButton("merge", tr("&Merge Into…"), true, [this](QPushButton* button) {
    pickClass(button, [from = selected()->title()](const std::string& to) { return op::Relabel{from, to}; });
  });
  addButton("changeId", tr("Change &Id"), true, [this](QPushButton*) { table_->editItem(table_->currentItem(), Id); });
  addButton("colour", tr("C&olour…"), true, [this](QPushButton*) { recolour(); });
  addButton("delete", tr("&Delete"), true, [this](QPushButton*) { apply(op::DeleteClass{selected()->title()}); });
  buttons->addStretch();
  addButton("renumber", tr("Close &Gaps in Ids"), false, [this](QPushButton*) { renumberAll(); });

  auto* columns = new QHBoxLayout;
  columns->addWidget(table_, 1);
  columns->addLayout(buttons);
  body().addLayout(columns, 1);
  QLabel* hint = makeLabel(
      tr("Records and label maps change together. Deleting a class deletes its boxes. Ctrl+Z undoes."), "muted");
  hint->setWordWrap(true);
  body().addWidget(hint);

  connect(table_, &QTreeWidget::itemDoubleClicked, this,
          [this](QTreeWidgetItem* item, int column) { table_->editItem(item, column == Id ? Id : Name); });
  connect(table_, &QTreeWidget::itemChanged, this, &ClassesDialog::edited);
  connect(new QShortcut(QKeySequence::Undo, this), &QShortcut::activated, &document, &Document::undo);
  connect(new QShortcut(QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_Z), this), &QShortcut::activated, &document,
          &Document::redo);
  // Queued, since an edit that ends in the table must not see its item deleted.
  for (const auto signal : {&Document::catalogChanged, &Document::settled})
    connect(&document, signal, this, &ClassesDialog::refill, Qt::QueuedConnection);
  connect(&document, &Document::changeRefused, this,
          [this](const QString& message) { note().say(Severity::Error, message); });
  refill();
  resize(660, 480);
}

const ClassCount* ClassesDialog::selected() const {
  const int row = table_->currentIndex().row();
  return row < 0 || document_.changesPending() || !document_.catalogIsCurrent()
             ? nullptr
             : &classes_[static_cast<std::size_t>(row)];
}

void ClassesDialog::select(const std::string& title) {
  const auto found = std::ranges::find(classes_, title, &ClassCount::title);
  if (found != classes_.end()) table_->setCurrentItem(table_->topLevelItem(static_cast<int>(found - classes_.begin())));
}

void ClassesDialog::refill() {
  if (!document_.catalogIsCurrent()) return;
  const int row = std::max(0, table_->currentIndex().row());
  const QSignalBlocker blocker(table_);
  table_->clear();
  classes_ = document_.classes().all();
  std::erase_if(classes_, [](const ClassCount& each) { return each.title().empty(); });
  std::ranges::stable_sort(classes_, {}, &ClassCount::id);
  for (const ClassCount& each : classes_) {
    auto* item = new QTreeWidgetItem(
        {shown(each.title()), each.id ? QString::number(*each.id) : "", number(each.boxes), number(each.records)});
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setIcon(Name, swatchIcon(document_.classes().colourOf(each)));
    for (const int column : {Id, Boxes, Records}) item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    for (const int column : {Boxes, Records}) item->setForeground(column, colours().muted);
    table_->addTopLevelItem(item);
  }
  table_->setCurrentItem(table_->topLevelItem(std::min(row, table_->topLevelItemCount() - 1)));
}

void ClassesDialog::edited(QTreeWidgetItem* item, int column) {
  const std::string title = classes_[static_cast<std::size_t>(table_->indexOfTopLevelItem(item))].title();
  const std::string text = item->text(column).trimmed().toStdString();
  if (column == Name) return apply(op::Relabel{title, text});
  if (const auto id = parseInt(text)) return apply(op::Renumber{{{title, *id}}});
  note().say(Severity::Error, tr("An id is a whole number."));
  QMetaObject::invokeMethod(this, &ClassesDialog::refill, Qt::QueuedConnection);
}

void ClassesDialog::pickClass(QWidget* below, const std::function<Op(const std::string&)>& makeOp) {
  auto* picker = new ClassPicker(document_, ClassPicker::Digits::AreText, {}, this);
  connect(picker, &ClassPicker::picked, this, [this, makeOp](const std::string& title) { apply(makeOp(title)); });
  picker->popUp(below->mapToGlobal(QPoint(0, below->height() + 2)));
}

void ClassesDialog::recolour() {
  auto* dialog = new QColorDialog(document_.classes().colourOf(*selected()), this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QColorDialog::colorSelected, this,
          [this, title = selected()->title()](const QColor& colour) { document_.setColour(title, colour); });
  dialog->open();
}

void ClassesDialog::renumberAll() {
  op::Renumber renumber;
  std::int64_t next = document_.layout().firstClassId;
  std::optional<std::int64_t> previous;
  for (const ClassCount& each : classes_) {
    if (!each.id || (*each.id < next && each.name == "background")) continue;
    if (previous && previous != each.id) ++next;  // several names can share an id
    previous = each.id;
    if (each.id != next) renumber.ids[each.title()] = next;
  }
  if (renumber.ids.empty()) return note().say(Severity::Note, tr("The ids have no gaps."));
  apply(std::move(renumber));
}

void ClassesDialog::apply(Op op) {
  note().clearNote();
  document_.apply({std::move(op)});
}

}  // namespace rl::ui
