#include "core/demo/scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <QPainter>
#include <QPainterPath>

#include "core/demo/dice.h"

namespace rl {
namespace {

struct FigurePart {
  QPainterPath outline;
  QColor colour;
};
using Parts = std::vector<FigurePart>;

QPainterPath polygon(const QList<QPointF>& points) {
  QPainterPath path;
  path.addPolygon(QPolygonF(points));
  path.closeSubpath();
  return path;
}

QPainterPath block(double x, double y, double width, double height, double radius = 0) {
  QPainterPath path;
  path.addRoundedRect(x, y, width, height, radius, radius);
  return path;
}

QPainterPath oval(double x, double y, double radiusX, double radiusY) {
  QPainterPath path;
  path.addEllipse({x, y}, radiusX, radiusY);
  return path;
}

QColor paint(Dice& dice) {
  constexpr std::array<QRgb, 7> kPaints{0xe4572e, 0xf3a712, 0x2e86de, 0xd7263d, 0x8e5ad6, 0x1fb5a3, 0xf06595};
  return {kPaints[dice.below(kPaints.size())]};
}

Parts tree(Dice& dice) {
  const auto lightness = static_cast<int>(dice.between(60, 90));  // apart, as compilers order arguments differently
  const QColor leaves = QColor::fromHsl(static_cast<int>(dice.between(95, 150)), 130, lightness);
  const FigurePart trunk{block(44, 55, 12, 45), QColor(0x6b4428)};
  if (dice.below(2) == 0) {
    return {trunk,
            {polygon({{50, 35}, {84, 84}, {16, 84}}), leaves},
            {polygon({{50, 16}, {77, 60}, {23, 60}}), leaves.lighter(112)},
            {polygon({{50, 0}, {70, 37}, {30, 37}}), leaves.lighter(125)}};
  }
  return {trunk,
          {oval(32, 48, 22, 21), leaves},
          {oval(68, 48, 22, 21), leaves},
          {oval(50, 30, 28, 28), leaves.lighter(118)}};
}

Parts house(Dice& dice) {
  const QColor wall = paint(dice).lighter(170);
  const QColor roof = paint(dice).darker(150);
  const QColor glass(0xfff2b8);
  return {{block(68, 18, 10, 24), QColor(0x7a5040)},
          {block(12, 48, 76, 52), wall},
          {polygon({{50, 12}, {100, 52}, {0, 52}}), roof},
          {block(42, 68, 17, 32, 2), roof},
          {block(19, 62, 16, 16, 1), glass},
          {block(66, 62, 16, 16, 1), glass}};
}

Parts car(Dice& dice) {
  const QColor body = paint(dice);
  const QColor glass(0xd6f0ff);
  return {{polygon({{18, 74}, {31, 54}, {66, 54}, {82, 74}}), body},
          {block(0, 71, 100, 20, 7), body},
          {polygon({{26, 72}, {34, 58}, {47, 58}, {47, 72}}), glass},
          {polygon({{51, 72}, {51, 58}, {64, 58}, {75, 72}}), glass},
          {oval(24, 90, 10, 10), QColor(0x22252b)},
          {oval(76, 90, 10, 10), QColor(0x22252b)},
          {oval(24, 90, 4, 4), QColor(0xc9ced6)},
          {oval(76, 90, 4, 4), QColor(0xc9ced6)}};
}

Parts balloon(Dice& dice) {
  const QColor skin = paint(dice);
  return {{block(41, 72, 1.5, 16), QColor(0x4a3826)},
          {block(57.5, 72, 1.5, 16), QColor(0x4a3826)},
          {oval(50, 34, 34, 34).united(polygon({{23, 54}, {77, 54}, {59, 76}, {41, 76}})), skin},
          {oval(50, 38, 19, 38), QColor(0xfff6e5)},
          {oval(50, 38, 7, 38), skin},
          {block(40, 86, 20, 14, 2), QColor(0x8a5a2b)}};
}

Parts star() {
  QList<QPointF> points;
  for (int i = 0; i < 10; ++i) {
    const double angle = std::numbers::pi * i / 5;
    const double radius = i % 2 == 0 ? 50 : 21;
    points.emplace_back(50 + radius * std::sin(angle), 50 - radius * std::cos(angle));
  }
  return {{polygon(points), QColor(0xffd84d)}};
}

Parts boat(Dice& dice) {
  return {{block(49, 4, 2.5, 78), QColor(0x4a3826)},
          {polygon({{47, 8}, {47, 74}, {12, 74}}), QColor(0xfdfaf3)},
          {polygon({{54, 20}, {84, 74}, {54, 74}}), paint(dice)},
          {polygon({{2, 80}, {98, 80}, {82, 100}, {18, 100}}), paint(dice).darker(140)}};
}

Parts kite(Dice& dice) {
  const QColor first = paint(dice);
  const QColor second = first.lighter(160);
  return {{polygon({{49, 70}, {51, 70}, {59, 100}, {57, 100}}), QColor(0xf5f5f5)},
          {polygon({{50, 0}, {78, 26}, {50, 72}, {22, 26}}), first},
          {polygon({{50, 0}, {78, 26}, {22, 26}, {50, 72}}), second},
          {polygon({{46, 80}, {62, 88}, {62, 80}, {46, 88}}), first}};
}

/// The parts of a figure from back to front, roughly within the square from (0, 0) to (100, 100).
Parts makeFigure(Figure figure, Dice& dice) {
  switch (figure) {
    case Figure::Tree: return tree(dice);
    case Figure::House: return house(dice);
    case Figure::Car: return car(dice);
    case Figure::Balloon: return balloon(dice);
    case Figure::Star: return star();
    case Figure::Boat: return boat(dice);
    case Figure::Kite: return kite(dice);
    default: return {{oval(50, 50, 48, 48).subtracted(oval(72, 40, 42, 42)), QColor(0xfdf3cf)}};
  }
}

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
    scene_.image.fill(setting_.ground);  // smoothed edges blend with what lies below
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
