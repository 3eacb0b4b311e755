#pragma once

#include <array>
#include <span>

#include <QSizeF>

#include "core/audit/check.h"
#include "core/base/json.h"
#include "core/image/box.h"

namespace rl {

/// One way in which a writer may have made the four numbers that the trainer takes for xmin, ymin, xmax and ymax. The
/// default is the right way.
struct BoxReading {
  enum class Form {
    Corners,
    Size,    ///< the first corner, the width and the height
    Centre,  ///< the centre, the width and the height
    Summed,  ///< the first corner, and the sum of both
  };
  /// What was done to each number once it was in its place.
  enum class Scale {
    Fractions,   ///< nothing, as they had been divided before
    OwnSides,    ///< pixels, divided by the side that goes with the place
    OtherSides,  ///< by the other side
    Width,       ///< all by the width
    Height,
    Pixels,  ///< not divided
    Twice,   ///< fractions, divided again
    Percent,
    Thousandths,
    Centred,  ///< from -1 to 1
  };
  enum class Origin { TopLeft, BottomLeft, TopRight };

  /// Where the first x, the first y, the second x and the second y were put.
  std::array<std::uint8_t, 4> places{0, 1, 2, 3};
  Form form = Form::Corners;
  Scale scale = Scale::Fractions;
  Origin origin = Origin::TopLeft;

  /// The box that was meant. It is not finite if that takes the image's size, and `size` is empty.
  ExactBox meant(const ExactBox& stored, QSizeF size) const;
  /// How many slips it takes, with a rare one counted twice.
  int slips() const;
  /// The one that its gravest slip belongs to.
  Check cause() const;
  std::string describe() const;
  /// How its gravest slip looks in a typical script.
  std::string line() const;

  bool operator==(const BoxReading&) const = default;
};

/// The right one, and all that take up to three slips, the simplest first.
std::span<const BoxReading> allBoxReadings();

/// Whether a box could have been drawn on an image of this size, which may be empty. It may stick out a little.
bool isPlausible(const ExactBox& box, QSizeF size);
/// The size that the writer went by: the stated one, unless that is absent or has its sides exchanged.
QSizeF sizeDrawnOn(QSizeF stated, QSizeF real);

Json boxReadingToJson(const BoxReading& reading);
Result<BoxReading> boxReadingFromJson(const Json& json);

}  // namespace rl
