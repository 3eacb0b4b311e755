#include "core/demo/scene.h"

#include <algorithm>
#include <cmath>

#include <QPainter>

namespace rl {
namespace {

struct Setting {
  const char* name;
  QRgb zenith;
  QRgb horizon;
  QRgb hills;
  QRgb ground;
  std::vector<Figure> below;
  std::vector<Figure> above;
};

const std::vector<Setting>& settings() {
  using enum Figure;
  static const std::vector<Setting> all{
      {"meadow", 0x4a9be8, 0xcfeaff, 0x7fb58a, 0x8cc152, {Tree, Tree, House, Car}, {Balloon, Kite}},
      {"coast", 0x3b8fd9, 0xe3f4fb, 0x8fb3c4, 0x1f7fb5, {Boat}, {Balloon, Kite}},
      {"night", 0x0b1033, 0x35427a, 0x1d2650, 0x22404a, {House, Tree, Car}, {Star, Star, Moon}},
      {"dusk", 0x5b3f8c, 0xffb27a, 0x8a5577, 0x5c5a46, {Tree, House, Car}, {Balloon, Star}},
      {"desert", 0x5fb3dd, 0xfdeccb, 0xd39a66, 0xe8c17d, {Car, Car, House}, {Balloon}},
      {"snow", 0x8fb1d4, 0xeaf1f8, 0xb4c6db, 0xf2f6fb, {Tree, Tree, House}, {Balloon, Kite}},
  };
  return all;
}

class ScenePainter {
 public:
  explicit ScenePainter(std::uint32_t seed) : dice_(seed), setting_(settings()[dice_.below(settings().size())]) {
    constexpr std::array kSizes{QSize(640, 480), QSize(640, 480), QSize(640, 426), QSize(512, 512), QSize(480, 600)};
    scene_ = {setting_.name, QImage(kSizes[dice_.below(kSizes.size())], QImage::Format_RGB32)};
    size_ = scene_.image.size();
    horizon_ = size_.height() * dice_.between(0.52, 0.66);
  }

  Scene draw() {
    QPainter painter(&scene_.image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    drawLandscape(painter);
    for (std::size_t count = 1 + dice_.below(3); count > 0; --count) place(painter, setting_.below, true);
    for (std::size_t count = dice_.below(3); count > 0; --count) place(painter, setting_.above, false);
    painter.end();
    return std::move(scene_);
  }

 private:
  void drawLandscape(QPainter& painter) {
    const auto fillBand = [&](double top, double bottom, const QColor& from, const QColor& to) {
      QLinearGradient gradient(0, top, 0, bottom);
      gradient.setStops({{0, from}, {1, to}});
      painter.fillRect(QRectF(0, top, size_.width(), bottom - top), gradient);
    };
    fillBand(0, horizon_ + 1, QColor(setting_.zenith), QColor(setting_.horizon));
    for (const int lightness : {118, 100}) {
      const double height = dice_.between(0.03, 0.09) * size_.height() * (lightness > 100 ? 1.6 : 1);
      const double phase = dice_.between(0, 6);
      const double waves = dice_.between(3, 9) / size_.width();
      QPolygonF ridge{{size_.width() + 8, horizon_ + 1}, {0, horizon_ + 1}};
      for (int x = 0; x < size_.width() + 8; x += 8) {
        ridge.emplace_back(
            x, horizon_ - height * (1 + 0.7 * std::sin(phase + x * waves) + 0.25 * std::sin(x * waves * 2.7)));
      }
      painter.setBrush(QColor(setting_.hills).lighter(lightness));
      painter.drawPolygon(ridge);
    }
    fillBand(horizon_, size_.height(), QColor(setting_.ground), QColor(setting_.ground).darker(128));
  }

  void place(QPainter& painter, const std::vector<Figure>& choices, bool onGround) {
    const Figure figure = choices[dice_.below(choices.size())];
    if (figure == Figure::Moon && std::ranges::count(scene_.objects, figure, &Scene::Object::figure) > 0) return;
    const std::vector<FigurePart> parts = makeFigure(figure, dice_);
    for (int attempt = 0; attempt < 12; ++attempt) {
      const double side = size_.height() * (onGround ? dice_.between(0.26, 0.42) : dice_.between(0.15, 0.3)) *
                          (figure == Figure::Star ? 0.7 : 1);
      const double left = dice_.between(8, size_.width() - side - 8);
      const double top = onGround ? dice_.between(horizon_ + 30, size_.height() - 12) - side
                                  : dice_.between(24, horizon_ * 0.8 - side * 0.7);
      const QTransform transform(side / 100, 0, 0, side / 100, left, top);
      QRectF bounds;
      for (const FigurePart& part : parts) bounds |= transform.map(part.outline).boundingRect();
      if (std::ranges::any_of(taken_, [&](const QRectF& other) { return other.intersects(bounds); })) continue;

      painter.setBrush(QColor(0, 0, 0, onGround ? 45 : 0));
      painter.drawEllipse({bounds.center().x(), bounds.bottom()}, bounds.width() * 0.5, side * 0.035);
      for (const FigurePart& part : parts) painter.fillPath(transform.map(part.outline), part.colour);
      taken_.push_back(bounds);
      const QRect pixels = bounds.toAlignedRect();
      const ExactBox box{pixels.x() / size_.width(), pixels.y() / size_.height(),
                         (pixels.x() + pixels.width()) / size_.width(),
                         (pixels.y() + pixels.height()) / size_.height()};
      scene_.objects.push_back({figure, box.as<float>()});
      return;
    }
  }

  Dice dice_;
  const Setting& setting_;
  Scene scene_;
  QSizeF size_;
  double horizon_ = 0;
  std::vector<QRectF> taken_;
};

}  // namespace

Scene drawScene(std::uint32_t seed) {
  return ScenePainter(seed).draw();
}

}  // namespace rl
