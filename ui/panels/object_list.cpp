#include "ui/panels/object_list.h"

#include <QMouseEvent>
#include <QRegularExpression>
#include <QScopedValueRollback>

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

/// Flags that are not set, and long values such as polygons, would crowd the others out of a row.
bool isNotable(const FeatureDetail::Value& value) {
  constexpr qsizetype kLongest = 24;
  return value.editable && value.text != "0" && !value.text.isEmpty() && value.text.size() <= kLongest;
}

}  // namespace

ObjectList::ObjectList(CurrentRecord& record) : RowList("objects", tr("Objects")), record_(record) {
  setDetailFont(monoFont());
  setMostRowsShown(200);  // more than any screen holds
  connect(&record.viewing(), &Viewing::changed, this, &ObjectList::refill);
  connect(&record, &CurrentRecord::changed, this, [this] {
    // A box has only its number to go by, which may now be another's; so what is being typed is given up.
    if (std::exchange(typing_, false) && state() == EditingState) reset();
    const auto id = record_.detail() ? std::optional(record_.detail()->id) : std::nullopt;
    if (std::exchange(listed_, id) != id) scrollToTop();
    refill();
  });
  connect(&record, &CurrentRecord::selectionChanged, this, &ObjectList::refill);
  connect(&record, &CurrentRecord::coloursChanged, this, &ObjectList::refill);
  connect(this, &RowList::chosen, this, &ObjectList::editCorners);
  connect(this, &RowList::detailEdited, this, &ObjectList::setCorners);
}

QSizeF ObjectList::unit() const {
  return record_.detail()->imageSize().isEmpty() ? QSize(1, 1) : record_.detail()->imageSize();
}

QStringList ObjectList::cornersOf(const rl::Box& box, double stepsPerPixel) const {
  const QSizeF size = unit();
  const double precision = size.width() > 1 ? stepsPerPixel : 100 * stepsPerPixel;
  QStringList corners;
  for (const double value :
       {box.xmin * size.width(), box.ymin * size.height(), box.xmax * size.width(), box.ymax * size.height()}) {
    corners << QString::number(std::round(value * precision) / precision + 0.0, 'g', 7);
  }
  return corners;
}

void ObjectList::refill() {
  const QScopedValueRollback guard(refilling_, true);
  std::vector<ListRow> rows;
  int selected = -1;
  for (const Overlay::Object& object :
       record_.detail() ? std::span(record_.detail()->picture.overlay.objects) : std::span<const Overlay::Object>()) {
    const QString fault = !object.box.isFinite()     ? tr("A coordinate is NaN or infinite.")
                          : object.box.isInverted()  ? tr("The box is inverted: xmin > xmax or ymin > ymax.")
                          : object.box.leavesImage() ? tr("The box extends outside the image.")
                                                     : "";
    if (object.index == record_.selected()) selected = static_cast<int>(rows.size());
    const QString corners = cornersOf(object.box).join(", ");
    QStringList tip{tr("Box %1: xmin, ymin, xmax, ymax").arg(object.index), corners, fault};
    QStringList notable;
    for (const auto& [name, value] : record_.detail()->objects[object.index].attributes) {
      tip << name + ' ' + value.text;
      if (isNotable(value)) notable << tip.back();
    }
    if (const Remarks remarks = record_.remarksOn(object.index); !remarks.empty()) {
      tip << qs(printable(remarks.describe(), 2000));
      notable.prepend("# " + shown(remarks.describe()));
    }
    tip.removeAll("");
    rows.push_back({.text = object.label.isEmpty() ? tr("No class") : object.label,
                    .subtext = notable.join(" · "),
                    .detail = cornersOf(object.box, 1).join(", "),
                    .editText = corners,
                    .tip = tip.join('\n'),
                    .number = QString::number(object.index),
                    .swatch = record_.colours()[object.label],
                    .active = record_.isSelected(object.index),
                    .faint = !record_.canSelect(object),
                    .alarming = !fault.isEmpty(),
                    .opensChoice = record_.canSelect(object),
                    .hollow = record_.viewing().hidden().contains(object.label),
                    .locked = record_.viewing().locked().contains(object.label)});
  }
  setRows(std::move(rows));
  setCurrentIndex(model()->index(selected, 0));
}

void ObjectList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
  RowList::currentChanged(current, previous);
  if (refilling_ || !current.isValid() || !hasFocus()) return;
  Q_EMIT choosing();
  record_.select(objectAt(current.row()).index);
}

void ObjectList::mousePressEvent(QMouseEvent* event) {
  const int row = indexAt(event->position().toPoint()).row();
  if (row < 0) return;
  const bool again = record_.selection() == std::vector{objectAt(row).index};
  const std::size_t object = objectAt(row).index;
  if (!hasFocus()) Q_EMIT focusWanted();  // or Del would still mean the feature that was clicked before
  Q_EMIT choosing();
  if (event->modifiers() & (Qt::ShiftModifier | Qt::ControlModifier)) return record_.toggle(object);
  const bool isLeft = event->button() == Qt::LeftButton;
  if (isLeft || !record_.isSelected(object)) record_.select(object);
  if (!isLeft || !record_.selected()) return;
  const int arrow = kNumberWidth + 24 + fontMetrics().horizontalAdvance(rows()[static_cast<std::size_t>(row)].text);
  const double x = event->position().x();
  if (x >= detailLeft(row)) {
    if (again) editCorners();
  } else if (again || (x > arrow && x < arrow + 22)) {
    Q_EMIT relabelRequested();
  }
}

void ObjectList::contextMenuEvent(QContextMenuEvent* event) {
  if (record_.selectedObject()) Q_EMIT menuRequested(event->globalPos());
}

QPoint ObjectList::popupPosition() const {
  return viewport()->mapToGlobal(visualRect(currentIndex()).bottomLeft());
}

void ObjectList::editCorners() {
  if (!record_.selectedObject() || !record_.isEditable()) return;
  typing_ = true;
  edit(currentIndex());
}

void ObjectList::setCorners(int row, const QString& text) {
  static const QRegularExpression separators("[,;\\s]+");
  if (!std::exchange(typing_, false)) return;
  const Overlay::Object& object = objectAt(row);
  const QStringList before = cornersOf(object.box);
  const QStringList typed = text.split(separators, Qt::SkipEmptyParts);
  ExactBox box = object.box.as<double>();
  const std::array sides{&box.xmin, &box.ymin, &box.xmax, &box.ymax};
  for (int i = 0; i < 4; ++i) {
    const auto value = typed.size() == 4 ? parseDouble(typed[i].toStdString()) : std::nullopt;
    if (!value || !std::isfinite(*value))
      return Q_EMIT record_.inputRefused(tr("Enter four numbers: xmin, ymin, xmax, ymax."));
    // A number that was only shown rounded keeps its exact value.
    if (typed[i] != before[i])
      *sides[static_cast<std::size_t>(i)] = *value / (i % 2 == 0 ? unit().width() : unit().height());
  }
  record_.setBox(object.index, box);
}

}  // namespace rl::ui
