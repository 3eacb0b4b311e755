#include "ui/canvas/canvas.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr double kDragThreshold = 4;

}  // namespace

Canvas::Canvas(CurrentRecord& record, const Comparer& comparer) : record_(record), comparer_(comparer) {
  connect(&comparer, &Comparer::changed, this, [this] { update(); });
  named(this, "canvas", tr("Picture with its boxes"));
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  connect(&record, &CurrentRecord::changed, this, &Canvas::showRecord);
  connect(&record, &CurrentRecord::selectionChanged, this, [this] {
    if (state_ != State::Idle) finish(false);
    update();
  });
  connect(&record, &CurrentRecord::predictionsChanged, this, [this] { update(); });
  connect(&record, &CurrentRecord::coloursChanged, this, [this] { setClassColours(record_.colours()); });
}

void Canvas::showRecord() {
  const RecordDetail* detail = record_.detail();
  const auto id = detail ? std::optional(detail->id) : std::nullopt;
  const bool another = std::exchange(shown_, id) != id;
  if (another || point_ || (draft_ && !drawing_ && state_ != State::Idle && !record_.selectedObject())) finish(false);
  detail ? setPicture(detail->picture, detail->reduced) : setPicture({});
  if (another) fit();
  if (drawing_ && !record_.isEditable()) setDrawing(false);
}

void Canvas::setDrawing(bool drawing) {
  finish(false);
  drawing_ = drawing && record_.isEditable();
  if (drawing_) record_.select(std::nullopt);
  hover(mapFromGlobal(QCursor::pos()));
  Q_EMIT drawingChanged(drawing_);
}

void Canvas::clearDraft() {
  if (state_ == State::Idle) draft_.reset();
  update();
}

std::vector<std::size_t> Canvas::objectsAt(QPointF position) const {
  std::vector<std::pair<double, std::size_t>> hits;
  for (const Overlay::Object& object : picture().overlay.objects) {
    if (!layers().boxes || !object.box.isFinite() || !record_.canSelect(object)) continue;
    const QRectF rect = rectOf(object.box);
    if (rect.adjusted(-3, -3, 3, 3).contains(position)) hits.emplace_back(rect.width() * rect.height(), object.index);
  }
  std::ranges::sort(hits);
  std::vector<std::size_t> objects;
  for (const auto& [area, index] : hits) objects.push_back(index);
  return objects;
}

Qt::Edges Canvas::handleAt(QPointF position) const {
  const Overlay::Object* selected = record_.selectedObject();
  return selected && record_.selection().size() == 1 && selected->box.isFinite() && layers().boxes &&
                 record_.isEditable()
             ? edgesAt(rectOf(selected->box), position)
             : Qt::Edges();
}

/// One of the selected object comes before a side of its box, and any other after.
std::optional<std::size_t> Canvas::keypointAt(QPointF position) const {
  const std::vector<Overlay::Keypoint>& points = picture().overlay.keypoints;
  std::optional<std::size_t> nearest;
  double reach = 6;
  for (std::size_t i = 0; i < points.size() && layers().keypoints && record_.isEditable(); ++i) {
    const QPointF at = points[i].position;
    const double distance =
        QLineF(placeBox({at.x(), at.y(), at.x(), at.y()}, imageRect()).topLeft(), position).length();
    const bool isOffered =
        record_.viewing().canSelect(points[i].label) && !layers().dimmedClasses.contains(points[i].label);
    if (distance >= reach || !isOffered || (!record_.isSelected(points[i].object) && handleAt(position))) continue;
    nearest = i;
    reach = distance;
  }
  return nearest;
}

std::optional<ExactBox> Canvas::selectedBounds() const {
  if (!record_.selectedObject() || !record_.isEditable()) return std::nullopt;
  ExactBox bounds = record_.selectedObject()->box.as<double>();
  for (const std::size_t object : record_.selection()) {
    const ExactBox box = record_.detail()->findObject(object)->box.as<double>().ordered();
    if (!box.isFinite()) return std::nullopt;
    if (record_.selection().size() == 1) break;
    bounds = bounds.ordered();
    bounds = {std::min(bounds.xmin, box.xmin), std::min(bounds.ymin, box.ymin), std::max(bounds.xmax, box.xmax),
              std::max(bounds.ymax, box.ymax)};
  }
  return bounds;
}

ObjectChanges Canvas::changesFor(const ExactBox& bounds) const {
  const std::optional<ExactBox> before = selectedBounds();
  if (!before || before->as<float>() == bounds.as<float>()) return {};
  if (record_.selection().size() == 1) return {{.object = record_.selected(), .box = bounds}};
  const double x = bounds.xmin - before->xmin;
  const double y = bounds.ymin - before->ymin;
  ObjectChanges changes;
  for (const std::size_t object : record_.selection()) {
    const ExactBox box = record_.detail()->findObject(object)->box.as<double>();
    changes.push_back({.object = object, .box = ExactBox{box.xmin + x, box.ymin + y, box.xmax + x, box.ymax + y}});
  }
  return changes;
}

void Canvas::zoomToNext(int direction) {
  const std::optional<std::size_t> before = record_.selected();
  if (!before || !isFitted()) record_.selectNext(direction);
  const Overlay::Object* object = record_.selectedObject();
  const bool wentRound =
      before && !isFitted() && (direction > 0 ? record_.selected() <= before : record_.selected() >= before);
  if (wentRound) record_.select(std::nullopt);
  if (wentRound || !object || !object->box.isFinite()) return fit();
  zoomOnto(placeBox(object->box.as<double>().cutToImage(), {{}, imageSize()}));
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (state_ != State::Idle) finish(state_ == State::Nudging);
  pressedAt_ = event->position();
  cycles_ = extends_ = false;
  if (event->button() == Qt::RightButton) {
    const std::vector<std::size_t> objects = objectsAt(pressedAt_);
    if (std::ranges::none_of(objects, [&](std::size_t object) { return record_.isSelected(object); }))
      record_.select(objects.empty() ? std::nullopt : std::optional(objects.front()));
    return;
  }
  const bool pans = event->button() != Qt::LeftButton || (event->modifiers() & Qt::ControlModifier);
  if (!pans && drawing_) {
    drag_ = BoxDrag::draw(toFraction(pressedAt_), imageSize());
  } else if (!pans && (event->modifiers() & Qt::ShiftModifier)) {
    extends_ = true;
  } else if (const auto point = keypointAt(pressedAt_); point && !pans) {
    record_.select(picture().overlay.keypoints[*point].object);
    point_ = point;
  } else if (const Qt::Edges edges = handleAt(pressedAt_); edges && !pans) {
    drag_ = BoxDrag(record_.selectedObject()->box.as<double>(), edges, toFraction(pressedAt_), imageSize());
  } else if (!pans) {
    beginOnObject(pressedAt_);
  }
  state_ = State::Pressed;
}

/// The smallest box under the cursor is taken, unless the user has just clicked their way to another at this spot.
void Canvas::beginOnObject(QPointF position) {
  const std::vector<std::size_t> objects = objectsAt(position);
  const bool onSelected = std::ranges::any_of(objects, [&](std::size_t object) { return record_.isSelected(object); });
  const bool holdsSeveral = onSelected && record_.selection().size() > 1;
  cycles_ = holdsSeveral || (onSelected && (position - lastClick_).manhattanLength() < 2 * kDragThreshold);
  if (!cycles_) record_.select(objects.empty() ? std::nullopt : std::optional(objects.front()));
  if (const auto bounds = selectedBounds()) drag_ = BoxDrag(*bounds, Qt::Edges(), toFraction(position), imageSize());
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  if (state_ == State::Pressed && (position - pressedAt_).manhattanLength() >= kDragThreshold)
    state_ = extends_ ? State::Banding : point_ ? State::MovingPoint : drag_ ? State::Dragging : State::Panning;
  if (state_ == State::MovingPoint) {
    const QPointF at = toFraction(position);
    pointAt_ = {std::clamp(at.x(), 0.0, 1.0), std::clamp(at.y(), 0.0, 1.0)};
  }
  if (state_ == State::Panning) panBy(position - std::exchange(pressedAt_, position));
  if (state_ == State::Dragging) {
    drag_->dragTo(toFraction(position));
    draft_ = drag_->box();
    update();
  }
  hover(position);
}

/// A band takes the boxes whose middles lie in it, so that it need not clear their crowded neighbours.
void Canvas::finishBand(QPointF corner, bool wasClick) {
  const QRectF band = QRectF(pressedAt_, corner).normalized();
  if (const std::vector<std::size_t> objects = objectsAt(corner); wasClick && !objects.empty())
    return record_.toggle(objects.front());
  record_.selectWhere([&](const Overlay::Object& object) {
    return record_.isSelected(object.index) ||
           (layers().boxes && object.box.isFinite() && band.contains(rectOf(object.box).center()));
  });
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  const bool clicked = state_ == State::Pressed;
  const bool banded = std::exchange(extends_, false) && (clicked || state_ == State::Banding);
  if (state_ != State::Nudging) finish(true);
  if (banded) finishBand(event->position(), clicked);
  if (clicked) lastClick_ = event->position();
  if (const std::vector<std::size_t> objects = objectsAt(lastClick_); clicked && cycles_ && !objects.empty()) {
    const auto selected =
        record_.selection().size() > 1 ? objects.end() : std::ranges::find(objects, record_.selected());
    record_.select(selected == objects.end() || selected + 1 == objects.end() ? objects.front() : selected[1]);
  }
  hover(event->position());
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || drawing_ || (event->modifiers() & Qt::ShiftModifier))
    return mousePressEvent(event);
  const std::size_t under = objectsAt(event->position()).size();
  if (under > 1) return mousePressEvent(event);
  if (under == 0) return fit();
  Q_EMIT relabelRequested();
}

void Canvas::finish(bool commit) {
  const State state = std::exchange(state_, State::Idle);
  const std::optional<BoxDrag> drag = std::exchange(drag_, std::nullopt);
  const std::optional<ExactBox> box = std::exchange(draft_, std::nullopt);
  const std::optional<std::size_t> point = std::exchange(point_, std::nullopt);
  update();
  if (commit && state == State::MovingPoint) return record_.moveKeypoint(*point, pointAt_);
  if (!commit || !box || (state == State::Dragging && !drag->madeChange())) return;
  if (drawing_) {
    setDrawing(false);
    draft_ = box;
    Q_EMIT boxDrawn(*box);
  } else {
    record_.setObjects(changesFor(*box));
  }
}

void Canvas::nudge(QPointF pixels) {
  const std::optional<ExactBox> bounds = selectedBounds();
  if (!bounds || (state_ != State::Idle && state_ != State::Nudging)) return;
  const QSizeF size = imageSize();
  draft_ = shifted(state_ == State::Nudging ? *draft_ : *bounds,
                   {pixels.x() / size.width(), pixels.y() / size.height()}, size);
  state_ = State::Nudging;
  update();
}

bool Canvas::event(QEvent* event) {
  // In the middle of a gesture no shortcut may change the record under it, and Escape is ours while there is anything
  // to leave.
  if (event->type() == QEvent::ShortcutOverride &&
      (state_ != State::Idle || (keyOf(*event) == Qt::Key_Escape && drawing_))) {
    event->accept();
    return true;
  }
  return PictureView::event(event);
}

bool Canvas::focusNextPrevChild(bool next) {
  if (picture().overlay.objects.empty()) return PictureView::focusNextPrevChild(next);
  record_.selectNext(next ? 1 : -1);
  return true;
}

void Canvas::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return setDrawing(false);
  const QPoint direction = arrowOf(event->key());
  if (direction.isNull() || !record_.selectedObject()) return event->ignore();
  nudge(direction * (event->modifiers() & Qt::ShiftModifier ? 10 : 1));
}

void Canvas::keyReleaseEvent(QKeyEvent* event) {
  if (state_ == State::Nudging && !event->isAutoRepeat() && !arrowOf(event->key()).isNull()) finish(true);
}

void Canvas::focusOutEvent(QFocusEvent* /*event*/) {
  if (state_ != State::Idle) finish(state_ == State::Nudging);
}

void Canvas::contextMenuEvent(QContextMenuEvent* event) {
  if (record_.detail()) Q_EMIT menuRequested(event->globalPos());
}

void Canvas::hover(QPointF position) {
  cursor_ = QRectF(rect()).contains(position) ? std::optional(position) : std::nullopt;
  if (state_ == State::Panning) setCursor(Qt::ClosedHandCursor);
  if (state_ == State::Idle) {
    const Qt::Edges edges = handleAt(position);
    setCursor(drawing_                      ? Qt::CrossCursor
              : keypointAt(position)        ? Qt::PointingHandCursor
              : edges                       ? cursorFor(edges)
              : objectsAt(position).empty() ? Qt::ArrowCursor
                                            : Qt::SizeAllCursor);
  }
  update();  // the box under the cursor shows its name

  const QImage& pixels = picture().image.pixels;
  const QPointF fraction = toFraction(position);
  const QPoint pixel(qFloor(fraction.x() * pixels.width()), qFloor(fraction.y() * pixels.height()));
  QString readout;
  if (cursor_ && pixels.rect().contains(pixel)) {
    const QColor colour = pixels.pixelColor(pixel);
    readout =
        qs(fmt::format("x {}  y {}   RGB {} {} {}", pixel.x(), pixel.y(), colour.red(), colour.green(), colour.blue()));
  }
  Q_EMIT pointed(readout);
}

/// What the other version has is dotted, and a box that it lacks is crossed out. The change in question stands out.
void Canvas::paintProposals(QPainter& painter) const {
  const std::span<const Proposal> proposals = comparer_.proposals();
  if (!record_.detail() || record_.showsOriginal() || !layers().boxes || !comparer_.isReady()) return;
  Overlay theirs;
  for (std::size_t i = 0; i < proposals.size(); ++i) {
    const Proposal& each = proposals[i];
    const Overlay::Object* ours = each.object ? record_.detail()->findObject(*each.object) : nullptr;
    const QRectF before = ours && ours->box.isFinite() ? rectOf(ours->box) : QRectF();
    const QRectF after = each.box && each.box->isFinite() ? rectOf(*each.box) : QRectF();
    if (const QRect both = before.united(after).toRect(); i == comparer_.chosen() && !both.isNull()) {
      for (const QRect& around : QRegion(imageRect().toRect() & rect()) - QRegion(both.adjusted(-8, -24, 8, 24)))
        painter.fillRect(around, QColor(0, 0, 0, 90));
    }
    if (!after.isNull()) theirs.predictions.push_back({*each.box, displayTitle({std::nullopt, each.title})});
    if (each.box || before.isNull()) continue;
    painter.setPen(QPen(QColor(0xff, 0x6b, 0x6b), 2));
    painter.drawLines({QLineF(before.topLeft(), before.bottomRight()), QLineF(before.bottomLeft(), before.topRight())});
  }
  paintOverlay(painter, theirs, imageRect(), overlayBounds(), record_.colours(), {.lineWidth = 2.5});
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  using Names = OverlayStyle::Names;
  QPainter painter(this);
  Overlay overlay = picture().overlay;
  if (record_.detail()) overlay.predictions = record_.predictions();
  for (const ObjectChange& change : draft_ && !drawing_ ? changesFor(*draft_) : ObjectChanges()) {
    const auto moved = std::ranges::find(overlay.objects, change.object, &Overlay::Object::index);
    if (moved != overlay.objects.end()) moved->box = change.box->as<float>();
  }
  if (state_ == State::MovingPoint) overlay.keypoints[*point_].position = pointAt_;
  // No tag may cover an edge that is being placed.
  const bool placing = drawing_ || (state_ != State::Idle && state_ != State::Pressed && state_ != State::Panning);
  paintPicture(painter, overlay,
               {.names = placing || record_.selection().size() > 1 ? Names::Pointed : Names::WhereRoom,
                .selected = record_.selection(),
                .pointer = placing ? std::nullopt : cursor_});
  paintProposals(painter);
  const auto selected = std::ranges::find(overlay.objects, record_.selected(), &Overlay::Object::index);
  const bool hasSelected = selected != overlay.objects.end();
  const bool resizes = record_.selection().size() == 1 && record_.isEditable();
  if (hasSelected && resizes && selected->box.isFinite() && layers().boxes)
    paintHandles(painter, rectOf(selected->box));
  paintGuides(painter, overlay, hasSelected);
}

void Canvas::paintGuides(QPainter& painter, const Overlay& overlay, bool hasSelected) const {
  // White dashes over black show on any photo.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 160), 1), QPen(Qt::white, 1, Qt::DashLine)}) {
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    if (draft_ && !hasSelected) painter.drawRect(placeBox(*draft_, imageRect()));
    if (state_ == State::Banding && cursor_) painter.drawRect(QRectF(pressedAt_, *cursor_).normalized());
    for (const Overlay::Object& object : overlay.objects) {
      if (record_.selection().size() > 1 && record_.isSelected(object.index) && object.box.isFinite())
        painter.drawRect(rectOf(object.box).adjusted(-3, -3, 3, 3));
    }
    if (!drawing_ || !cursor_ || draft_) continue;
    painter.drawLine(QLineF(0, cursor_->y(), width(), cursor_->y()));
    painter.drawLine(QLineF(cursor_->x(), 0, cursor_->x(), height()));
  }
}

}  // namespace rl::ui
