#include "ui/canvas/canvas.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr double kDragThreshold = 4;

}  // namespace

Canvas::Canvas(CurrentRecord& record) : record_(record) {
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
  if (another || (draft_ && !drawing_ && state_ != State::Idle && !record_.selectedObject())) finish(false);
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
    if (!layers().boxes || !object.box.isFinite()) continue;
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
  return selected && selected->box.isFinite() && layers().boxes && record_.isEditable()
             ? edgesAt(rectOf(selected->box), position)
             : Qt::Edges();
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (state_ != State::Idle) finish(state_ == State::Nudging);
  pressedAt_ = event->position();
  cycles_ = false;
  if (event->button() == Qt::RightButton) {
    const std::vector<std::size_t> objects = objectsAt(pressedAt_);
    if (std::ranges::count(objects, record_.selected()) == 0)
      record_.select(objects.empty() ? std::nullopt : std::optional(objects.front()));
    return;
  }
  const bool pans = event->button() != Qt::LeftButton || (event->modifiers() & Qt::ControlModifier);
  if (!pans && drawing_) {
    drag_ = BoxDrag::draw(toFraction(pressedAt_), imageSize());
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
  cycles_ = std::ranges::count(objects, record_.selected()) > 0 &&
            (position - lastClick_).manhattanLength() < 2 * kDragThreshold;
  if (!cycles_) record_.select(objects.empty() ? std::nullopt : std::optional(objects.front()));
  if (record_.selectedObject() && record_.isEditable())
    drag_ = BoxDrag(record_.selectedObject()->box.as<double>(), Qt::Edges(), toFraction(position), imageSize());
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  if (state_ == State::Pressed && (position - pressedAt_).manhattanLength() >= kDragThreshold)
    state_ = drag_ ? State::Dragging : State::Panning;
  if (state_ == State::Panning) panBy(position - std::exchange(pressedAt_, position));
  if (state_ == State::Dragging) {
    drag_->dragTo(toFraction(position));
    draft_ = drag_->box();
    update();
  }
  hover(position);
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  const bool clicked = state_ == State::Pressed;
  if (state_ != State::Nudging) finish(true);
  if (clicked) lastClick_ = event->position();
  if (const std::vector<std::size_t> objects = objectsAt(lastClick_); clicked && cycles_ && !objects.empty()) {
    const auto selected = std::ranges::find(objects, record_.selected());
    record_.select(selected == objects.end() || selected + 1 == objects.end() ? objects.front() : selected[1]);
  }
  hover(event->position());
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || drawing_) return mousePressEvent(event);
  const std::size_t under = objectsAt(event->position()).size();
  if (under > 1) return mousePressEvent(event);
  if (under == 0) return fit();
  Q_EMIT relabelRequested();
}

void Canvas::finish(bool commit) {
  const State state = std::exchange(state_, State::Idle);
  const std::optional<BoxDrag> drag = std::exchange(drag_, std::nullopt);
  const std::optional<ExactBox> box = std::exchange(draft_, std::nullopt);
  update();
  if (!commit || !box || (state == State::Dragging && !drag->madeChange())) return;
  if (drawing_) {
    setDrawing(false);
    draft_ = box;
    Q_EMIT boxDrawn(*box);
  } else if (const Overlay::Object* object = record_.selectedObject(); object && object->box != box->as<float>()) {
    record_.setBox(object->index, *box);
  }
}

void Canvas::nudge(QPointF pixels) {
  const Overlay::Object* object = record_.selectedObject();
  if (!object || !object->box.isFinite() || !record_.isEditable() ||
      (state_ != State::Idle && state_ != State::Nudging))
    return;
  const QSizeF size = imageSize();
  draft_ = shifted(state_ == State::Nudging ? *draft_ : object->box.as<double>(),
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
              : edges                       ? cursorFor(edges)
              : objectsAt(position).empty() ? Qt::ArrowCursor
                                            : Qt::SizeAllCursor);
  }
  if (drawing_) update();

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

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  Overlay overlay = picture().overlay;
  if (record_.detail()) overlay.predictions = record_.predictions();
  const auto selected = std::ranges::find(overlay.objects, record_.selected(), &Overlay::Object::index);
  const bool hasSelected = selected != overlay.objects.end();
  if (draft_ && hasSelected) selected->box = draft_->as<float>();
  paintPicture(painter, overlay, record_.selected());
  if (hasSelected && selected->box.isFinite() && layers().boxes && record_.isEditable())
    paintHandles(painter, rectOf(selected->box));

  // White dashes over black show on any photo.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 160), 1), QPen(Qt::white, 1, Qt::DashLine)}) {
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    if (draft_ && !hasSelected) painter.drawRect(placeBox(*draft_, imageRect()));
    if (!drawing_ || !cursor_ || draft_) continue;
    painter.drawLine(QLineF(0, cursor_->y(), width(), cursor_->y()));
    painter.drawLine(QLineF(cursor_->x(), 0, cursor_->x(), height()));
  }
}

}  // namespace rl::ui
