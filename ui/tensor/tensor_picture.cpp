#include "ui/tensor/tensor_picture.h"

#include <QKeyEvent>

#include "core/image/raw_pixels.h"
#include "core/tensor/encodings/nested.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// The dimensions before a plane, and the plane's height, width and channels.
std::pair<Shape, Shape> splitAtPlane(Shape shape) {
  std::int64_t channels = 1;
  if (shape.size() > 2 && (shape.back() == 1 || shape.back() == 3 || shape.back() == 4)) {
    channels = shape.back();
    shape.pop_back();
  }
  return {Shape(shape.begin(), shape.end() - 2), {shape.end()[-2], shape.back(), channels}};
}

Result<QImage> drawTensorPlane(const Tensor& tensor, const Shape& plane, std::int64_t number, ValueWindow window,
                               ColourMap map) {
  const std::int64_t count = plane[0] * plane[1] * plane[2];
  if (plane[2] == 1) {
    Plane values{plane[0], plane[1], std::vector<double>(count)};
    tensor.readNumbers(number * count, 1, values.values);
    return shade(values, window, map);
  }
  const std::int64_t bytes = count * elementBytes(tensor.dtype());
  RL_ASSIGN(const Tensor image,
            Tensor(tensor.dtype(), std::string(tensor.bytes().substr(number * bytes, bytes))).reshaped(plane));
  return decodeTensorPixels(image).map(&DecodedImage::pixels);
}

}  // namespace

TensorPicture::TensorPicture() {
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName(tr("Picture of the tensor"));
  planeLabel_->setFont(monoFont());
  planes_->setAccessibleName(tr("Plane"));
  planes_->setPageStep(1);
  planes_->setFocusPolicy(Qt::NoFocus);
  setLayout(vbox({{view_, 1}, hbox({map_, planeLabel_, {planes_, 1}, spring()}, 10)}));
  connect(planes_, &QSlider::valueChanged, this, &TensorPicture::draw);
  connect(map_, &QComboBox::currentIndexChanged, this, &TensorPicture::draw);
  connect(view_, &PlaneView::pointed, this, &TensorPicture::point);
}

bool TensorPicture::canShow(const Tensor& tensor) {
  if (tensor.dtype() == DType::String || tensor.shape().size() < 2 || tensor.size() == 0) return false;
  const Shape plane = splitAtPlane(tensor.shape()).second;
  return checkImageSize(plane[1], plane[0]).has_value();
}

void TensorPicture::setTensor(const Tensor& tensor, ValueWindow window) {
  tensor_ = tensor;
  window_ = window;
  const auto [outer, plane] = splitAtPlane(tensor.shape());
  const bool sameShape = outer == outer_ && plane == plane_;
  outer_ = outer;
  plane_ = plane;
  if (!sameShape) {
    const QSignalBlocker blocker(planes_);
    view_->setImage({});
    planes_->setMaximum(static_cast<int>(tensor.size() / (plane[0] * plane[1] * plane[2]) - 1));
    planes_->setValue(outer.size() == 1 ? static_cast<int>(outer[0] / 2) : 0);
  }
  planes_->setVisible(planes_->maximum() > 0);
  planeLabel_->setVisible(planes_->maximum() > 0);
  map_->setVisible(plane_[2] == 1);
  draw();
}

Shape TensorPicture::outerIndices() const {
  Shape indices(outer_.size());
  std::int64_t rest = planes_->value();
  for (std::size_t i = outer_.size(); i-- > 0; rest /= outer_[i]) indices[i] = rest % outer_[i];
  return indices;
}

void TensorPicture::draw() {
  if (plane_.empty()) return;
  planeLabel_->setMinimumWidth(planeLabel_->fontMetrics().horizontalAdvance(qs(formatList(outer_))));
  planeLabel_->setText(qs(formatList(outerIndices())));
  task_.run([tensor = tensor_, plane = plane_, number = planes_->value(), window = window_,
             map = static_cast<ColourMap>(
                 map_->currentIndex())] { return drawTensorPlane(tensor, plane, number, window, map); },
            [this](const Result<QImage>& image) { view_->setImage(image.value_or(QImage())); });
}

void TensorPicture::point(std::optional<QPoint> cell) {
  if (!cell) return Q_EMIT pointed({});
  Shape indices = outerIndices();
  indices.insert(indices.end(), {cell->y(), cell->x()});
  const std::int64_t first = ((planes_->value() * plane_[0] + cell->y()) * plane_[1] + cell->x()) * plane_[2];
  std::vector<std::string> values;
  for (std::int64_t channel = 0; channel < plane_[2]; ++channel)
    values.push_back(elementToText(tensor_, first + channel));
  Q_EMIT pointed(qs(formatList(indices) + " = " + join(values, ", ")));
}

void TensorPicture::keyPressEvent(QKeyEvent* event) {
  if (pageStepOf(event->key()) == 0) return event->ignore();
  planes_->setValue(planes_->value() + pageStepOf(event->key()));
}

}  // namespace rl::ui
