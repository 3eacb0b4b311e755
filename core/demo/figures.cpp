#include "core/demo/figures.h"

#include <cmath>
#include <numbers>

namespace rl {
namespace {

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
  const QColor leaves =
      QColor::fromHsl(static_cast<int>(dice.between(95, 150)), 130, static_cast<int>(dice.between(60, 90)));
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

}  // namespace

std::vector<FigurePart> makeFigure(Figure figure, Dice& dice) {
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

}  // namespace rl
