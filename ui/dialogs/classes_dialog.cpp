#include <QColorDialog>
#include <QHeaderView>
#include <QShortcut>

#include "ui/dialogs/dialogs.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// The class manager. Each change is an edit of its own, made at once and undone like any other.
class ClassesDialog final : public FormDialog {
 public:
  ClassesDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                const std::string& selectedTitle)
      : FormDialog(parent, tr("Manage Classes"), {}), data_(data), analysis_(analysis), editor_(editor) {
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

    QBoxLayout* buttons = vbox({});
    const auto addButton = [&](const char* name, const QString& text, bool needsClass,
                               const std::function<void()>& act) {
      const auto actIfAble = [=, this] {
        if (!needsClass || selected()) act();
      };
      buttons->addWidget(named(makePushButton(text, actIfAble), name));
    };
    addButton("add", tr("&Add…"), false,
              [this] { pickClass("add", [](const std::string& name) { return op::AddClass{name}; }); });
    addButton("rename", tr("&Rename"), true, [this] { table_->editItem(table_->currentItem(), Name); });
    addButton("merge", tr("&Merge Into…"), true, [this] {
      pickClass("merge", [from = selected()->title()](const std::string& to) { return op::Relabel{from, to}; });
    });
    addButton("changeId", tr("Change &Id"), true, [this] { table_->editItem(table_->currentItem(), Id); });
    addButton("colour", tr("C&olour…"), true, [this] { recolour(); });
    addButton("delete", tr("&Delete"), true, [this] { apply(op::DeleteClass{selected()->title()}); });
    buttons->addStretch();
    addButton("renumber", tr("Make Ids Conse&cutive"), false, [this] { renumberAll(); });
    body().addLayout(hbox({{table_, 1}, buttons}), 1);
    body().addWidget(makeParagraph(
        tr("Changes apply to the records and the label map. Deleting a class deletes its boxes. Ctrl+Z undoes."),
        "muted"));

    connect(table_, &QTreeWidget::itemDoubleClicked, this,
            [this](QTreeWidgetItem* item, int column) { table_->editItem(item, column == Id ? Id : Name); });
    connect(table_, &QTreeWidget::itemChanged, this, &ClassesDialog::edited);
    new QShortcut(QKeySequence::Undo, this, this, [this] { editor_.undo(); });
    new QShortcut(QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_Z), this, this, [this] { editor_.redo(); });
    // Queued, since an edit that ends in the table must not see its item deleted.
    connect(&analysis, &Analysis::catalogChanged, this, &ClassesDialog::refill, Qt::QueuedConnection);
    connect(&data, &DatasetModel::settled, this, &ClassesDialog::refill, Qt::QueuedConnection);
    connect(&data, &DatasetModel::changeRefused, this,
            [this](const QString& message) { note().say(Severity::Error, message); });
    refill();
    if (const auto found = std::ranges::find(classes_, selectedTitle, &ClassCount::title); found != classes_.end())
      table_->setCurrentItem(table_->topLevelItem(static_cast<int>(found - classes_.begin())));
    resize(660, 480);
  }

 private:
  enum Column { Name, Id, Boxes, Records };

  const ClassCount* selected() const {
    const int row = table_->currentIndex().row();
    return row < 0 || data_.changesPending() || !analysis_.catalogIsCurrent()
               ? nullptr
               : &classes_[static_cast<std::size_t>(row)];
  }

  void refill() {
    if (!analysis_.catalogIsCurrent()) return;
    const int row = std::max(0, table_->currentIndex().row());
    const QSignalBlocker blocker(table_);
    table_->clear();
    classes_ = analysis_.classes().all();
    std::erase_if(classes_, [](const ClassCount& each) { return each.title().empty(); });
    std::ranges::stable_sort(classes_, {}, &ClassCount::id);
    for (const ClassCount& each : classes_) {
      auto* item = new QTreeWidgetItem(
          {shown(each.title()), each.id ? QString::number(*each.id) : "", number(each.boxes), number(each.records)});
      item->setFlags(item->flags() | Qt::ItemIsEditable);
      item->setIcon(Name, swatchIcon(analysis_.classes().colourOf(each)));
      for (const int column : {Id, Boxes, Records}) item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
      for (const int column : {Boxes, Records}) item->setForeground(column, colours().muted);
      table_->addTopLevelItem(item);
    }
    table_->setCurrentItem(table_->topLevelItem(std::min(row, table_->topLevelItemCount() - 1)));
  }

  void edited(QTreeWidgetItem* item, int column) {
    const std::string title = classes_[static_cast<std::size_t>(table_->indexOfTopLevelItem(item))].title();
    const std::string text = item->text(column).trimmed().toStdString();
    if (column == Name) return apply(op::Relabel{title, text});
    if (const auto id = parseInt(text)) return apply(op::Renumber{{{title, *id}}});
    note().say(Severity::Error, tr("A class id must be an integer."));
    QMetaObject::invokeMethod(this, &ClassesDialog::refill, Qt::QueuedConnection);
  }

  void pickClass(const QString& button, const std::function<Op(const std::string&)>& makeOp) {
    const auto* below = findChild<QWidget*>(button);
    askForClass(this, below->mapToGlobal(QPoint(0, below->height() + 2)), analysis_.classes(), Digits::AreText, {},
                [this, makeOp](const std::string& title) { apply(makeOp(title)); });
  }

  void recolour() {
    auto* dialog = new QColorDialog(analysis_.classes().colourOf(*selected()), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QColorDialog::colorSelected, this,
            [this, title = selected()->title()](const QColor& colour) { editor_.setColour(title, colour); });
    dialog->open();
  }

  void renumberAll() {
    op::Renumber renumber;
    std::int64_t next = data_.layouts().main().firstClassId;
    std::optional<std::int64_t> previous;
    for (const ClassCount& each : classes_) {
      if (!each.id || (*each.id < next && each.name == "background")) continue;
      if (previous && previous != each.id) ++next;  // several names can share an id
      previous = each.id;
      if (each.id != next) renumber.ids[each.title()] = next;
    }
    if (renumber.ids.empty()) return note().say(Severity::Note, tr("The ids are already consecutive."));
    apply(std::move(renumber));
  }

  void apply(Op op) {
    note().clearNote();
    editor_.apply({std::move(op)});
  }

  const DatasetModel& data_;
  const Analysis& analysis_;
  Editor& editor_;
  std::vector<ClassCount> classes_;  // by id
  QTreeWidget* table_ = named(new QTreeWidget, "classes", tr("Classes"));
};

}  // namespace

void editClasses(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                 const std::string& selectedTitle) {
  (new ClassesDialog(parent, data, analysis, editor, selectedTitle))->open();
}

}  // namespace rl::ui
