#include "ui/panels/feature_tree.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "core/example/value_text.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

class FeatureTree::Item final : public QTreeWidgetItem {
 public:
  Item(QTreeWidgetItem* parent, const QString& name, QString itemPath)
      : QTreeWidgetItem(parent, {name}), path(std::move(itemPath)) {
    setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    setFlags(flags() | Qt::ItemIsEditable);
  }

  QString path;
  std::optional<FeatureTarget> target;  // none on a folder
  // Into the record's detail; children are made from these when the row is first opened.
  const FeatureDetail* feature = nullptr;
  const FeatureListDetail* list = nullptr;
};

/// A name and its value share one row: whichever is shorter leaves room for the other.
class FeatureTree::ValueDelegate final : public QStyledItemDelegate {
 public:
  explicit ValueDelegate(FeatureTree& tree) : QStyledItemDelegate(&tree), tree_(tree) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem background = option;
    initStyleOption(&background, index);
    background.text.clear();
    tree_.style()->drawControl(QStyle::CE_ItemViewItem, &background, painter, &tree_);
    const Item& item = itemOf(index);
    const QFontMetrics& metrics = option.fontMetrics;
    QRect area = option.rect.adjusted(2, 0, -6, 0);
    const int nameRoom = std::max(area.width() * 3 / 5, area.width() - metrics.horizontalAdvance(item.text(1)) - 12);
    const QString name = metrics.elidedText(item.text(0), Qt::ElideLeft, nameRoom);
    painter->setFont(option.font);
    painter->setPen(item.target && item.target->isValueRow ? colours().faint : colours().text);
    painter->drawText(area, Qt::AlignVCenter, name);
    area.setLeft(area.left() + metrics.horizontalAdvance(name) + 12);
    const QColor& ink = option.state & QStyle::State_Selected ? colours().text : colours().muted;
    paintText(*painter, area, item.text(1), ink, Qt::AlignRight);
  }

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option,
                        const QModelIndex& /*index*/) const override {
    auto* editor = new QLineEdit(parent);
    editor->setFont(option.font);
    return editor;
  }
  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& /*index*/) const override {
    editor->setGeometry(option.rect.adjusted(option.rect.width() / 3, 0, 0, 0));
  }
  void setEditorData(QWidget* editor, const QModelIndex& index) const override {
    static_cast<QLineEdit*>(editor)->setText(*itemOf(index).target->editableText);
  }
  void setModelData(QWidget* editor, QAbstractItemModel* /*model*/, const QModelIndex& index) const override {
    tree_.setValue(*itemOf(index).target, static_cast<QLineEdit*>(editor)->text());
  }

 private:
  const Item& itemOf(const QModelIndex& index) const { return *static_cast<Item*>(tree_.itemFromIndex(index)); }

  FeatureTree& tree_;
};

FeatureTree::FeatureTree(CurrentRecord& record) : record_(record) {
  named(this, "features", tr("Features"));
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(14);
  setFont(monoFont());
  setEditTriggers(NoEditTriggers);
  setExpandsOnDoubleClick(false);
  setItemDelegate(new ValueDelegate(*this));
  connect(&record, &CurrentRecord::changed, this, &FeatureTree::refill);
  connect(this, &QTreeWidget::itemDoubleClicked, this, &FeatureTree::activate);
  connect(this, &QTreeWidget::itemCollapsed, this,
          [this](QTreeWidgetItem* item) { expanded_[static_cast<Item*>(item)->path] = false; });
  connect(this, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
    expanded_[static_cast<Item*>(item)->path] = true;
    addChildren(*static_cast<Item*>(item));
  });
}

std::optional<FeatureTarget> FeatureTree::currentTarget() const {
  return currentItem() ? static_cast<Item*>(currentItem())->target : std::nullopt;
}

void FeatureTree::refill() {
  const QString current = currentItem() ? static_cast<Item*>(currentItem())->path : "";
  const int scrolled = verticalScrollBar()->value();
  clear();
  folders_.clear();
  folderSizes_.clear();
  if (!record_.detail()) return;
  shown_ = record_.detail()->id;
  const auto countIn = [&](const std::string& key) { ++folderSizes_[shown(key.substr(0, key.rfind('/') + 1))]; };
  for (const FeatureDetail& feature : record_.detail()->features) countIn(feature.key);
  for (const FeatureListDetail& list : record_.detail()->lists) countIn(list.key);
  for (const FeatureDetail& feature : record_.detail()->features) describe(*addKey(feature.key, false), feature);
  for (const FeatureListDetail& list : record_.detail()->lists) {
    Item* item = addKey(list.key, true);
    item->target = {.key = list.key,
                    .inLists = true,
                    .kind = list.steps.empty() ? FeatureKind::None : list.steps.front().kind,
                    .count = list.stepCount};
    item->list = &list;
    item->setText(1, counted(list.stepCount, tr("step"), tr("steps")));
    item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
  }
  for (Item* folder : std::as_const(folders_)) {
    if (folder->parent())
      folder->setText(1, counted(static_cast<std::uint64_t>(folder->childCount()), tr("feature"), tr("features")));
    if (!expanded_.contains(folder->path)) expanded_[folder->path] = !folder->parent();
  }
  restoreState(invisibleRootItem(), current);
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

/// "image/object/bbox/xmin" goes into "image", and there into "object/bbox" unless it would be alone in it.
FeatureTree::Item* FeatureTree::addKey(const std::string& key, bool inLists) {
  const QString name = shown(key);
  const qsizetype firstSlash = name.indexOf('/');
  const qsizetype lastSlash = name.lastIndexOf('/');
  const QString space = inLists ? "list:" : "feature:";
  QTreeWidgetItem* parent = invisibleRootItem();
  qsizetype start = 0;
  for (const qsizetype end : {firstSlash, lastSlash}) {
    if (end <= start || (start > 0 && folderSizes_.value(name.left(end + 1)) < 2)) continue;
    const QString path = space + name.left(end + 1);
    if (!folders_.contains(path)) folders_[path] = new Item(parent, name.mid(start, end - start), path);
    if (inLists && start == 0) folders_[path]->setText(1, tr("lists"));
    parent = folders_[path];
    start = end + 1;
  }
  return new Item(parent, name.mid(start), space + name + ' ');
}

void FeatureTree::describe(Item& item, const FeatureDetail& feature) {
  item.target = {.key = feature.key,
                 .inLists = feature.step.has_value(),
                 .step = feature.step,
                 .kind = feature.kind,
                 .count = feature.count};
  item.setText(1, feature.summary);
  item.setToolTip(0, plainTip(QString("%1\n%2, %3\n%4")
                                  .arg(shown(feature.key), qs(kFeatureKindNames[feature.kind]),
                                       counted(feature.count, tr("value"), tr("values")), feature.summary)));
  if (feature.count > 1) {
    item.feature = &feature;
    item.setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
  } else if (!feature.values.empty()) {
    item.target->index = 0;
    item.target->isTensor = feature.values[0].isTensor;
    if (feature.values[0].editable) item.target->editableText = feature.values[0].text;
  }
}

void FeatureTree::addChildren(Item& item) {
  const auto addRow = [&](std::size_t number) {
    return new Item(&item, QString("[%1]").arg(number), item.path + QString("[%1]").arg(number));
  };
  const FeatureListDetail* list = std::exchange(item.list, nullptr);
  const FeatureDetail* feature = std::exchange(item.feature, nullptr);
  for (std::size_t step = 0; list && step < list->steps.size(); ++step) describe(*addRow(step), list->steps[step]);
  for (std::size_t index = 0; feature && index < feature->values.size(); ++index) {
    const FeatureDetail::Value& value = feature->values[index];
    Item* row = addRow(index);
    row->setText(1, value.text);
    row->target = item.target;
    row->target->index = index;
    row->target->isValueRow = true;
    row->target->isTensor = value.isTensor;
    if (value.editable) row->target->editableText = value.text;
  }
  if (const std::size_t rest = list || feature ? item.target->count - static_cast<std::size_t>(item.childCount()) : 0;
      rest > 0) {
    new Item(&item, tr("and %1 more").arg(number(rest)), item.path + "…");
  }
}

void FeatureTree::restoreState(QTreeWidgetItem* parent, const QString& current) {
  for (int i = 0; i < parent->childCount(); ++i) {
    auto* item = static_cast<Item*>(parent->child(i));
    if (item->path == current) setCurrentItem(item);
    if (!expanded_.value(item->path)) continue;
    addChildren(*item);
    item->setExpanded(true);
    restoreState(item, current);
  }
}

void FeatureTree::activate() {
  const auto target = currentTarget();
  if (!currentItem()) return;
  if (!target || target->isWholeList()) return currentItem()->setExpanded(!currentItem()->isExpanded());
  if (target->isTensor || (!target->editableText && record_.detail()->layout.hasTensorFormat(target->key)))
    return Q_EMIT tensorRequested();
  if (!record_.isEditable()) return;
  if (target->editableText) return editItem(currentItem(), 0);
  if (!target->isValueRow) Q_EMIT valuesRequested();
}

void FeatureTree::keyPressEvent(QKeyEvent* event) {
  if (isEnter(event->key()) && state() != EditingState) return activate();
  QTreeWidget::keyPressEvent(event);
}

void FeatureTree::setValue(const FeatureTarget& target, const QString& text) {
  if (text == target.editableText || !record_.editor()) return;
  FeatureValues values = emptyValues(target.kind);
  if (const Result<> parsed = appendParsed(values, text.toStdString()); !parsed)
    return Q_EMIT record_.inputRefused(sentence(parsed.error()));
  record_.editor()->apply(editOf(shown_, op::SetFeature{target.key, std::move(values), target.step,
                                                        target.isValueRow ? target.index : std::nullopt}));
}

}  // namespace rl::ui
