#include "core/audit/causes/box_reading.h"

#include <nlohmann/json.hpp>

#include "core/layout/layout.h"

namespace rl {
namespace {

using Form = BoxReading::Form;
using Scale = BoxReading::Scale;
using Origin = BoxReading::Origin;
using Places = std::array<std::uint8_t, 4>;

constexpr EnumNames<Form, 4> kFormNames{{"corners", "size", "centre", "summed"}};
constexpr EnumNames<Origin, 3> kOriginNames{{"top-left", "bottom-left", "top-right"}};
constexpr EnumNames<Scale, 10> kScaleNames{{"fractions", "own-sides", "other-sides", "width", "height", "pixels",
                                            "twice", "percent", "thousandths", "centred"}};

constexpr Places kInOrder{0, 1, 2, 3};
constexpr Places kYFirst{1, 0, 3, 2};

struct ScaleInfo {
  int slips;
  Check cause;
  std::string_view words;
  std::string_view line;
};

const ScaleInfo& infoOf(Scale scale) {
  static constexpr std::array<ScaleInfo, kScaleNames.names.size()> kScales{{
      {0, Check::CornerOrder, "", ""},
      {0, Check::CornerOrder, "", ""},
      {1, Check::DividedByWrongSide, "each x was divided by the image's height, and each y by its width",
       "height, width = image.size  # Pillow gives the width first, and NumPy's shape the height"},
      {2, Check::DividedByWrongSide, "each y was divided by the image's width",
       "ymins.append(ymin / width)  # divide by the height"},
      {2, Check::DividedByWrongSide, "each x was divided by the image's height",
       "xmins.append(xmin / height)  # divide by the width"},
      {1, Check::NotDivided, "the coordinates are pixels, and were never divided by the image's size",
       "xmins.append(xmin)  # divide by the width"},
      {1, Check::DividedTwice, "the coordinates were fractions already, and were divided by the image's size again",
       "xmins.append(xmin / width)  # xmin is a fraction already"},
      {2, Check::BoxUnits, "the coordinates run from 0 to 100", "xmins.append(xmin)  # divide by 100"},
      {2, Check::BoxUnits, "the coordinates run from 0 to 1,000", "xmins.append(xmin)  # divide by 1000"},
      {2, Check::BoxOrigin, "the coordinates run from -1 to 1", "xmins.append(xmin)  # use (xmin + 1) / 2"},
  }};
  return kScales[static_cast<std::size_t>(scale)];
}

/// "xmin, xmax, ymin, ymax"
std::string storedOrderOf(const BoxReading& reading) {
  constexpr std::array<std::array<const char*, 4>, 4> kParts{{{"xmin", "ymin", "xmax", "ymax"},
                                                              {"x", "y", "width", "height"},
                                                              {"centre x", "centre y", "width", "height"},
                                                              {"xmin", "ymin", "xmin + xmax", "ymin + ymax"}}};
  std::array<std::string, 4> stored;
  for (std::size_t i = 0; i < 4; ++i) stored[reading.places[i]] = kParts[static_cast<std::size_t>(reading.form)][i];
  return join(stored, ", ");
}

/// What to multiply the numbers in the places of x and of y by.
QSizeF factorsOf(Scale scale, QSizeF size) {
  switch (scale) {
    case Scale::OwnSides:
    case Scale::Twice: return size;
    case Scale::OtherSides: return size.transposed();
    case Scale::Width: return {size.width(), size.width()};
    case Scale::Height: return {size.height(), size.height()};
    case Scale::Percent: return {0.01, 0.01};
    case Scale::Thousandths: return {0.001, 0.001};
    case Scale::Centred: return {0.5, 0.5};
    default: return {1, 1};
  }
}

void addReadingsWith(const Places& places, std::vector<BoxReading>& readings) {
  for (std::size_t form = 0; form < kFormNames.names.size(); ++form) {
    for (std::size_t scale = 0; scale < kScaleNames.names.size(); ++scale) {
      for (const Origin origin : {Origin::TopLeft, Origin::BottomLeft, Origin::TopRight}) {
        const BoxReading reading{places, static_cast<Form>(form), static_cast<Scale>(scale), origin};
        if (reading.slips() <= 3) readings.push_back(reading);
      }
    }
  }
}

}  // namespace

ExactBox BoxReading::meant(const ExactBox& stored, QSizeF size) const {
  if (size.isEmpty()) size = {std::nan(""), std::nan("")};
  const ExactBox scaled = stored.times(factorsOf(scale, size));
  const StoredBox numbers{scaled.xmin, scaled.ymin, scaled.xmax, scaled.ymax};
  ExactBox box = toCorners({numbers[places[0]], numbers[places[1]], numbers[places[2]], numbers[places[3]]},
                           form == Form::Size     ? BoxOrder::Xywh
                           : form == Form::Centre ? BoxOrder::Cxcywh
                                                  : BoxOrder::Xyxy);
  if (form == Form::Summed) box = {box.xmin, box.ymin, box.width(), box.height()};
  if (scale >= Scale::OwnSides && scale <= Scale::Pixels) box = box.dividedBy(size);
  if (scale == Scale::Centred) box = {box.xmin + 0.5, box.ymin + 0.5, box.xmax + 0.5, box.ymax + 0.5};
  if (origin == Origin::BottomLeft) box = {box.xmin, 1 - box.ymin, box.xmax, 1 - box.ymax};
  if (origin == Origin::TopRight) box = {1 - box.xmin, box.ymin, 1 - box.xmax, box.ymax};
  return box;
}

int BoxReading::slips() const {
  constexpr std::array<Places, 5> kCommon{{kYFirst, {0, 2, 1, 3}, {2, 3, 0, 1}, {2, 1, 0, 3}, {0, 3, 2, 1}}};
  const int ofPlaces = places == kInOrder ? 0 : std::ranges::count(kCommon, places) > 0 ? 1 : 2;
  return ofPlaces + (form == Form::Corners ? 0 : 1) + infoOf(scale).slips + static_cast<int>(origin);
}

Check BoxReading::cause() const {
  if (form != Form::Corners) return Check::BoxFormat;
  if (places != kInOrder) return places == kYFirst ? Check::PixelAxesSwapped : Check::CornerOrder;
  return origin != Origin::TopLeft ? Check::BoxOrigin : infoOf(scale).cause;
}

std::string BoxReading::describe() const {
  std::vector<std::string> parts;
  if (cause() == Check::PixelAxesSwapped) {
    parts.emplace_back(
        scale == Scale::OwnSides
            ? "the x and y coordinates were exchanged before they were divided by the width and the height"
            : "the x and y coordinates were exchanged");
  } else if (form != Form::Corners || places != kInOrder) {
    parts.push_back("the numbers " + storedOrderOf(*this) + " were taken for xmin, ymin, xmax, ymax");
  }
  if (origin != Origin::TopLeft)
    parts.emplace_back(origin == Origin::BottomLeft ? "each y was measured from the bottom"
                                                    : "each x was measured from the right");
  if (!infoOf(scale).words.empty()) parts.emplace_back(infoOf(scale).words);
  return join(parts, ", and ");
}

std::string BoxReading::line() const {
  if (form == Form::Summed) return "xmax = x + width  # this \"width\" is xmax already";
  if (form != Form::Corners || places != kInOrder)
    return "xmin, ymin, xmax, ymax = box  # it holds " + storedOrderOf(*this);
  if (origin == Origin::BottomLeft) return "ymins.append(top / height)  # use 1 - top / height";
  return std::string(origin == Origin::TopRight ? "xmins.append(left / width)  # use 1 - left / width"
                                                : infoOf(scale).line);
}

std::span<const BoxReading> allBoxReadings() {
  static const std::vector<BoxReading> all = [] {
    std::vector<BoxReading> readings;
    Places places = kInOrder;
    for (bool hasMore = true; hasMore; hasMore = std::ranges::next_permutation(places).found)
      addReadingsWith(places, readings);
    std::ranges::stable_sort(readings, {}, &BoxReading::slips);
    return readings;
  }();
  return all;
}

bool isPlausible(const ExactBox& box, QSizeF size) {
  constexpr double kSlack = 0.02;
  if (size.isEmpty()) size = {100, 100};
  const bool isInCornerPixel =
      std::min(box.xmax, 1 - box.xmin) * size.width() < 1.5 && std::min(box.ymax, 1 - box.ymin) * size.height() < 1.5;
  return box.width() > 0 && box.height() > 0 && std::min(box.xmin, box.ymin) > -kSlack &&
         std::max(box.xmax, box.ymax) < 1 + kSlack && !isInCornerPixel;
}

QSizeF sizeDrawnOn(QSizeF stated, QSizeF real) {
  return stated.isEmpty() || stated == real.transposed() ? real : stated;
}

Json boxReadingToJson(const BoxReading& reading) {
  return {{"places", reading.places},
          {"form", kFormNames[reading.form]},
          {"scale", kScaleNames[reading.scale]},
          {"origin", kOriginNames[reading.origin]}};
}

Result<BoxReading> boxReadingFromJson(const Json& json) {
  JsonFields fields(json);
  BoxReading reading{.form = fields.choice("form", kFormNames).value_or(Form()),
                     .scale = fields.choice("scale", kScaleNames).value_or(Scale()),
                     .origin = fields.choice("origin", kOriginNames).value_or(Origin())};
  std::vector<std::int64_t> places;
  for (const Json* each : fields.elements("places")) places.push_back(intFromJson(*each).value_or(-1));
  RL_TRY(fields.finish());
  if (!std::ranges::is_permutation(places, kInOrder)) return fail("\"places\" must hold each of 0, 1, 2 and 3 once");
  std::ranges::transform(places, reading.places.begin(),
                         [](std::int64_t place) { return static_cast<std::uint8_t>(place); });
  return reading;
}

}  // namespace rl
