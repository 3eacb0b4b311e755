#include "ui/predictions/suspect_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme/widgets.h"

namespace rl::ui {

SuspectView::SuspectView(const ReviewQueue& queue, const CurrentRecord& record) : queue_(queue), record_(record) {
  named(this, "suspect", tr("The box in question"));
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  connect(&queue, &ReviewQueue::changed, this, &SuspectView::refill);
  connect(&record, &CurrentRecord::changed, this, &SuspectView::refill);
  connect(&record, &CurrentRecord::coloursChanged, this, [this] { setClassColours(record_.colours()); });
}

void SuspectView::refill() {
  const Suspect* suspect = queue_.current();
  const RecordDetail* detail = record_.detail();
  const bool isNew = !suspect || !shown_ || shown_->kept() != suspect->kept();
  if (isNew) {
    drag_.reset();
    resetBox();
  }
  if (!suspect) {
    shown_.reset();
    return setPicture({});
  }
  if (!detail || detail->id != suspect->record) return;
  shown_ = *suspect;
  setPicture(detail->picture, detail->reduced);
  if (isNew) zoomToSuspect();
}

/// With enough around it to tell what the thing is.
void SuspectView::zoomToSuspect() {
  constexpr double kContext = 2.6;
  constexpr double kLargestScale = 8;
  fit();
  if (!shown_) return;
  const QRectF image({}, imageSize());
  const QRectF place = placeBox(shown_->box.as<double>(), image).united(placeBox(suggestion(), image));
  const double wanted =
      std::min({width() / (place.width() * kContext), height() / (place.height() * kContext), kLargestScale});
  if (wanted <= scale()) return;
  zoomTo(wanted);
  // As near the middle as it can be without showing what lies beyond the image.
  const auto middleFor = [&](double centre, double side, int room) {
    const double half = std::min(room / scale(), side) / 2;
    return std::clamp(centre, half, side - half);
  };
  const QPointF middle(middleFor(place.center().x(), image.width(), width()),
                       middleFor(place.center().y(), image.height(), height()));
  panBy(QRectF(rect()).center() - transform().map(middle));
}

ExactBox SuspectView::suggestion() const {
  if (!shown_) return {};
  return dragged_.value_or(
      (shown_->kind == Suspect::Kind::SpuriousBox ? shown_->box : shown_->suggestedBox).as<double>());
}

void SuspectView::resetBox() {
  if (!std::exchange(dragged_, std::nullopt)) return;
  update();
  Q_EMIT dragged();
}

void SuspectView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paintPicture(painter, {});
  if (!shown_ || shown_->isOfImage() || !layers().boxes) return;

  Overlay others{.objects = picture().overlay.objects};
  Overlay question;
  const QString label = displayTitle({std::nullopt, shown_->label});
  if (shown_->object) {
    std::erase_if(others.objects, [&](const Overlay::Object& each) { return each.box == shown_->box; });
    question.objects.push_back({.box = shown_->box, .label = label});
  }
  const bool isSpurious = shown_->kind == Suspect::Kind::SpuriousBox;
  if (!isSpurious || dragged_) {
    question.predictions.push_back(
        {.box = suggestion().as<float>(),
         .label = isSpurious ? label : displayTitle({std::nullopt, shown_->suggestedLabel})});
  }

  const QRect inQuestion = suggestionRect().united(placeBox(shown_->box.as<double>(), imageRect())).toRect();
  for (const QRect& around : QRegion(imageRect().toRect() & rect()) - QRegion(inQuestion))
    painter.fillRect(around, QColor(0, 0, 0, 70));
  const QRectF bounds = overlayBounds();
  painter.setOpacity(0.55);
  paintOverlay(painter, others, imageRect(), bounds, record_.colours(),
               {.lineWidth = 1, .fontPixels = 11, .names = OverlayStyle::Names::IfSparse});
  painter.setOpacity(1);
  paintOverlay(painter, question, imageRect(), bounds, record_.colours(), {.lineWidth = 3, .fontPixels = 14});
  paintHandles(painter, suggestionRect());
}

void SuspectView::resizeEvent(QResizeEvent* event) {
  PictureView::resizeEvent(event);
  zoomToSuspect();
}

bool SuspectView::event(QEvent* event) {
  // No key may answer in the middle of a drag, and Escape gives it up.
  if (!drag_ || keyOf(*event) == 0) return PictureView::event(event);
  if (event->type() == QEvent::KeyPress && keyOf(*event) == Qt::Key_Escape) {
    drag_.reset();
    resetBox();
  }
  event->accept();
  return true;
}

void SuspectView::mousePressEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  const Qt::Edges edges = edgesAt(suggestionRect(), position);
  const bool isOnBox = edges || suggestionRect().contains(position);
  if (event->button() == Qt::LeftButton && isOnBox && queue_.canAnswer() && !queue_.current()->isOfImage()) {
    drag_ = BoxDrag(suggestion(), edges, toFraction(position), imageSize());
  } else {
    panningFrom_ = position;
  }
}

void SuspectView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  if (panningFrom_) return panBy(position - std::exchange(*panningFrom_, position));
  if (drag_) {
    drag_->dragTo(toFraction(position));
    if (drag_->madeChange()) dragged_ = drag_->box();
    return update();
  }
  if (shown_ && shown_->isOfImage()) return unsetCursor();
  const Qt::Edges edges = edgesAt(suggestionRect(), position);
  setCursor(edges ? cursorFor(edges) : suggestionRect().contains(position) ? Qt::SizeAllCursor : Qt::ArrowCursor);
}

void SuspectView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  panningFrom_.reset();
  if (std::exchange(drag_, std::nullopt)) Q_EMIT dragged();
}

}  // namespace rl::ui
