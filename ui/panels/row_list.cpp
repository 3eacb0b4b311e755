#include "ui/panels/row_list.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

class RowList::Model final : public QAbstractListModel {
 public:
  explicit Model(RowList& list) : QAbstractListModel(&list), list_(list) {}

  const std::vector<ListRow>& rows() const { return rows_; }
  const ListRow& at(const QModelIndex& index) const { return rows_[static_cast<std::size_t>(index.row())]; }

  void setRows(std::vector<ListRow> rows) {
    const auto shapeOf = [](const ListRow& row) { return std::pair(row.heading, row.height()); };
    const bool sameShape = std::ranges::equal(rows, rows_, {}, shapeOf, shapeOf);
    if (!sameShape) beginResetModel();
    rows_ = std::move(rows);
    if (!sameShape) endResetModel();
    list_.viewport()->update();
  }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return QAbstractListModel::flags(index).setFlag(Qt::ItemIsEditable,
                                                    index.isValid() && !at(index).editText.isEmpty());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    switch (role) {
      case Qt::DisplayRole: return at(index).text;
      case Qt::EditRole: return at(index).editText;
      case Qt::ToolTipRole: return plainTip(at(index).tip);
      case Qt::AccessibleTextRole: return at(index).text + ' ' + at(index).detail;
      default: return {};
    }
  }

  bool setData(const QModelIndex& index, const QVariant& value, int /*role*/) override {
    if (value.toString() != at(index).editText) Q_EMIT list_.detailEdited(index.row(), value.toString());
    return true;
  }

 private:
  RowList& list_;
  std::vector<ListRow> rows_;
};

class RowList::Delegate final : public QStyledItemDelegate {
 public:
  explicit Delegate(RowList& list) : QStyledItemDelegate(&list), list_(list) {}

  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override {
    const ListRow& row = list_.model_->at(index);
    return {0, row.height() + (row.heading && index.row() > 0 ? 12 : 0)};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const ListRow& row = list_.model_->at(index);
    QRect area = option.rect.adjusted(0, option.rect.height() - row.height() + 1, 0, -1);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (!row.heading) paintBackground(*painter, area, row, option.state);
    area = QRect(area.left() + 6, area.top(), area.width() - 12, kRowHeight - 2);
    if (!row.number.isEmpty()) {
      painter->setFont(sizedFont(row.number.size() > 2 ? 9 : 11));
      painter->setPen(colours().muted);
      painter->drawText(QRect(area.left() - 6, area.top(), kNumberWidth, area.height()),
                        Qt::AlignRight | Qt::AlignVCenter, row.number);
      area.setLeft(area.left() + kNumberWidth);
    }
    if (row.swatch.isValid()) {
      paintMark(*painter, QRectF(area.left(), area.center().y() - 4, 10, 10), row);
      area.setLeft(area.left() + 18);
    }
    if (row.severity) {
      painter->setFont(sizedFont(11));
      painter->setPen(severityColour(*row.severity));
      painter->drawText(QRect(area.left() - 2, area.top(), 14, area.height()), Qt::AlignCenter,
                        severityMark(*row.severity));
      area.setLeft(area.left() + 18);
    }
    painter->setFont(sizedFont(11));
    paintText(*painter, area.translated(0, row.height() - kRowHeight + 1), row.subtext,
              row.faint ? colours().faint : colours().muted);
    QRect used;
    painter->setFont(row.heading ? sizedFont(11) : list_.detailFont_);
    painter->setPen(row.alarming ? colours().error : row.active ? colours().text : colours().muted);
    painter->drawText(area, Qt::AlignRight | Qt::AlignVCenter,
                      painter->fontMetrics().elidedText(row.detail, Qt::ElideRight, area.width() * 2 / 3), &used);
    if (!row.detail.isEmpty()) area.setRight(used.left() - 8);

    QFont font = row.heading ? sizedFont(11, QFont::DemiBold) : option.font;
    font.setLetterSpacing(QFont::AbsoluteSpacing, row.heading ? 0.6 : 0);
    painter->setFont(font);
    const bool keyboardHere = row.heading && (option.state & QStyle::State_HasFocus);
    painter->setPen(keyboardHere || row.link ? colours().accent
                    : row.faint              ? colours().faint
                    : row.heading            ? colours().muted
                                             : colours().text);
    const QString text = row.heading ? row.text.toUpper() : row.text;
    painter->drawText(area, Qt::AlignVCenter,
                      painter->fontMetrics().elidedText(
                          text, Qt::ElideMiddle, area.width() - (row.hint.isEmpty() && !row.opensChoice ? 0 : 20)),
                      &used);
    paintHint(*painter, QRectF(area.left() + used.width() + 7.5, area.center().y() - 5.5, 13, 13), row);
    painter->restore();
  }

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& /*index*/) const override {
    auto* editor = new QLineEdit(parent);
    editor->setFont(list_.detailFont_);
    editor->setAlignment(Qt::AlignRight);
    return editor;
  }

  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& /*index*/) const override {
    editor->setGeometry(option.rect.adjusted(option.rect.width() / 4, 1, 0, kRowHeight - option.rect.height() - 1));
  }

 private:
  static void paintMark(QPainter& painter, QRectF square, const ListRow& row) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(row.swatch, 1.4));
    if (row.locked) {
      painter.drawRoundedRect(QRectF(square.left() + 2.2, square.top() - 2, 5.6, 9), 2.8, 2.8);
      square.setTop(square.top() + 3);
    }
    row.hollow ? painter.drawRoundedRect(square.adjusted(0.7, 0.7, -0.7, -0.7), 2, 2)
               : paintSwatch(painter, square, row.swatch);
  }

  static void paintHint(QPainter& painter, const QRectF& area, const ListRow& row) {
    painter.setPen(QPen(colours().faint, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    if (row.opensChoice) painter.drawPolyline(QPolygonF({{-5, -1}, {-2, 2}, {1, -1}}).translated(area.center()));
    if (row.hint.isEmpty()) return;
    painter.setFont(sizedFont(9));
    painter.drawText(area, Qt::AlignCenter, row.hint);
    painter.setPen(colours().raisedEdge);
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(area, 3, 3);
  }

  static void paintBackground(QPainter& painter, const QRect& area, const ListRow& row, QStyle::State state) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(row.active                        ? colours().selection
                     : state & QStyle::State_MouseOver ? colours().hover
                                                       : QColor(Qt::transparent));
    painter.drawRoundedRect(area, 5, 5);
    if (row.share > 0 && !row.active) {
      QColor bar = colours().faint;
      bar.setAlpha(48);
      painter.setBrush(bar);
      painter.drawRoundedRect(QRectF(area.topLeft(), QSizeF(std::max(3.0, area.width() * row.share), area.height())), 4,
                              4);
    }
    if (!(state & QStyle::State_HasFocus) || row.active) return;
    painter.setPen(colours().accent);
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
  }

  RowList& list_;
};

RowList::RowList(const QString& objectName, const QString& accessibleName)
    : model_(new Model(*this)), detailFont_(font()) {
  named(this, objectName, accessibleName);
  setModel(model_);
  setItemDelegate(new Delegate(*this));
  setMouseTracking(true);
  setFocusPolicy(Qt::TabFocus);
  setEditTriggers(NoEditTriggers);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(this, &QListView::clicked, this, [this](const QModelIndex& index) { Q_EMIT chosen(index.row()); });
}

void RowList::setRows(std::vector<ListRow> rows) {
  if (rows == model_->rows()) return;
  const int current = currentIndex().row();
  const int scrolled = verticalScrollBar()->value();
  model_->setRows(std::move(rows));
  if (mostRowsShown_) updateGeometry();
  if (currentIndex().row() == current) return;
  setCurrentIndex(model_->index(current));
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

const std::vector<ListRow>& RowList::rows() const {
  return model_->rows();
}

void RowList::setMostRowsShown(int rows) {
  mostRowsShown_ = rows;
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
}

QSize RowList::sizeHint() const {
  if (!mostRowsShown_) return QListView::sizeHint();
  int height = 0;
  for (const ListRow& row : rows()) height += row.height();
  return {0, std::min(height, *mostRowsShown_ * kRowHeight)};
}

QSize RowList::minimumSizeHint() const {
  return sizeHint().boundedTo({0, 2 * kRowHeight});
}

int RowList::detailLeft(int row) const {
  return viewport()->width() - 12 - QFontMetrics(detailFont_).horizontalAdvance(model_->at(model_->index(row)).detail);
}

void RowList::keyPressEvent(QKeyEvent* event) {
  if (!isEnter(event->key()) || state() == EditingState || !currentIndex().isValid())
    return QListView::keyPressEvent(event);
  Q_EMIT chosen(currentIndex().row());
}

}  // namespace rl::ui
