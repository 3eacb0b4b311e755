#include "ui/spec/spec_table.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

enum class CellTone { Plain, Muted, Warning, Error };
constexpr int kToneRole = Qt::UserRole;

/// Takes its colours from the theme as it paints, so that they follow a change of theme.
class SpecCellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    if (index.column() != SpecTable::Kind) return;
    const QPointF tip(option.rect.left() + option.fontMetrics.horizontalAdvance(index.data().toString()) + 18,
                      option.rect.center().y() + 3);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(QPen(colours().faint, 1.2));
    painter->drawPolyline(QPolygonF({{-3, -3}, {0, 0}, {3, -3}}).translated(tip));
    painter->restore();
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const std::array tones{colours().text, colours().muted, colours().warning, colours().error};
    option->palette.setColor(QPalette::Text, tones.at(index.data(kToneRole).toUInt()));
    if (index.column() == SpecTable::Name) option->textElideMode = Qt::ElideMiddle;
    if (index.column() == SpecTable::Name || index.column() == SpecTable::Tensor) {
      option->font = monoFont();
      option->fontMetrics = QFontMetrics(option->font);
    }
  }
};

void setCell(QTreeWidgetItem& row, int column, const QString& text, CellTone tone, const QString& tip) {
  row.setText(column, text);
  row.setData(column, kToneRole, static_cast<int>(tone));
  row.setToolTip(column, plainTip(tip));
}

void showTensorCell(QTreeWidgetItem& row, const TensorWords& words) {
  if (!words.error.isEmpty())
    return setCell(row, SpecTable::Tensor, severityMark(Severity::Error) + tr(" fails"), CellTone::Error, words.error);
  const bool sound = words.warning.isEmpty();
  setCell(row, SpecTable::Tensor, sound ? words.type : severityMark(Severity::Warning) + ' ' + words.type,
          sound ? CellTone::Plain : CellTone::Warning, sound ? words.type : words.warning);
}

bool isTableKey(const QKeyEvent& key) {
  if (key.matches(QKeySequence::Undo)) return true;
  return (key.modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier &&
         QList<int>{Qt::Key_Return, Qt::Key_Enter,  Qt::Key_F2,       Qt::Key_Delete, Qt::Key_Space, Qt::Key_Up,
                    Qt::Key_Down,   Qt::Key_PageUp, Qt::Key_PageDown, Qt::Key_Home,   Qt::Key_End}
             .contains(key.key());
}

}  // namespace

SpecTable::SpecTable() {
  named(this, "specTable", tr("Features of the spec"));
  setHeaderLabels({tr("Feature"), tr("Kind"), tr("Tensor"), tr("Failures"), tr("Reason")});
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setItemDelegate(new SpecCellDelegate(this));
  setStyleSheet(
      "QTreeView::item { padding: 3px 5px; } QHeaderView::section { background: transparent; border-right: none; }");
  header()->setSectionsMovable(false);
  connect(this, &QTreeView::doubleClicked, this, &SpecTable::editRequested);
}

void SpecTable::show(const Spec* spec, std::span<const TensorWords> tensors, const SpecReport* report) {
  const int rows = spec ? static_cast<int>(spec->features.size()) : 0;
  while (topLevelItemCount() > rows) delete topLevelItem(topLevelItemCount() - 1);
  while (topLevelItemCount() < rows) new QTreeWidgetItem(this);
  const QFontMetrics metrics(monoFont());
  int widest = 0;
  for (std::size_t i = 0; std::cmp_less(i, rows); ++i) {
    const FeatureSpec& feature = spec->features[i];
    QTreeWidgetItem& row = *topLevelItem(static_cast<int>(i));
    widest = std::max(widest, metrics.horizontalAdvance(shown(feature.name)));
    setCell(row, Name, shown(feature.name), CellTone::Plain, shown(feature.name));
    const QString kind = wordsForKind(feature.kind).title;
    const bool list = feature.inLists && feature.kind != SpecKind::FixedSequence;
    setCell(row, Kind, list ? tr("%1 list").arg(kind) : kind, CellTone::Plain,
            wordsForKind(feature.kind, feature.inLists).explanation);
    showTensorCell(row, i < tensors.size() ? tensors[i] : TensorWords());
    const std::uint64_t failures = report ? report->byFeature[i] : 0;
    setCell(row, Failures, failures > 0 ? number(failures) : QString(), CellTone::Error, {});
    row.setTextAlignment(Failures, Qt::AlignRight | Qt::AlignVCenter);
    setCell(row, Reason, shown(feature.reason), CellTone::Muted, shown(feature.reason));
  }
  const bool hideFailures = !report || report->failures.size() == report->unreadable;
  if (std::exchange(widestName_, widest) != widest || isColumnHidden(Failures) != hideFailures) {
    setColumnHidden(Failures, hideFailures);
    fitColumns();
  }
  if (rows > 0 && !currentItem()) setCurrentFeature(0);
}

void SpecTable::fitColumns() {
  constexpr int kPadding = 22;
  const int digit = QFontMetrics(monoFont()).horizontalAdvance('0');
  setColumnWidth(Name, std::clamp(widestName_ + kPadding, 90, std::max(90, viewport()->width() / 3)));
  setColumnWidth(
      Kind, fontMetrics().horizontalAdvance(tr("%1 list").arg(wordsForKind(SpecKind::VarLen).title)) + kPadding + 6);
  setColumnWidth(Tensor, 19 * digit + kPadding);
  setColumnWidth(Failures, fontMetrics().horizontalAdvance("8,000,000") + kPadding);
}

std::optional<std::size_t> SpecTable::currentFeature() const {
  return currentIndex().isValid() ? std::optional<std::size_t>(currentIndex().row()) : std::nullopt;
}

void SpecTable::setCurrentFeature(std::size_t index) {
  setCurrentItem(topLevelItem(static_cast<int>(index)));
}

QPoint SpecTable::belowKind() const {
  return viewport()->mapToGlobal(visualRect(currentIndex().siblingAtColumn(Kind)).bottomLeft());
}

bool SpecTable::event(QEvent* event) {
  // Or Del would drop the record, Space mark it, and Ctrl+Z undo an edit of the dataset.
  if (event->type() != QEvent::ShortcutOverride || !isTableKey(*static_cast<QKeyEvent*>(event)))
    return QTreeWidget::event(event);
  event->accept();
  return true;
}

void SpecTable::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Undo)) return Q_EMIT undoRequested();
  if (!currentFeature()) return QTreeWidget::keyPressEvent(event);
  switch (event->key()) {
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_F2: return Q_EMIT editRequested();
    case Qt::Key_Delete: return Q_EMIT removeRequested();
    case Qt::Key_Space: return Q_EMIT menuRequested(belowKind());
    default: return QTreeWidget::keyPressEvent(event);
  }
}

void SpecTable::mouseReleaseEvent(QMouseEvent* event) {
  QTreeWidget::mouseReleaseEvent(event);
  const QModelIndex cell = indexAt(event->position().toPoint());
  if (event->button() == Qt::LeftButton && cell.column() == Kind && cell.row() == currentIndex().row())
    Q_EMIT menuRequested(belowKind());
}

void SpecTable::contextMenuEvent(QContextMenuEvent* event) {
  if (currentFeature())
    Q_EMIT menuRequested(event->reason() == QContextMenuEvent::Mouse ? event->globalPos() : belowKind());
}

void SpecTable::resizeEvent(QResizeEvent* event) {
  QTreeWidget::resizeEvent(event);
  fitColumns();
}

}  // namespace rl::ui
