#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/image/box.h"

/// Numbers as people write them in label files, and as we write them there.
namespace rl {

enum class DecimalMark { Unknown, Point, Comma };

/// Whether a mark could as well be a decimal one as group thousands, as in "1,234".
bool mayGroupThousands(std::string_view text);
/// The decimal mark that this number proves its file to use, if any.
DecimalMark decimalMarkOf(std::string_view text);
/// A finite number with either decimal mark. `mark` settles "1,234" and "1.234", which fail if it is unknown.
Result<double> readNumber(std::string_view text, DecimalMark mark);
/// For files that programs write, in which a point is always a decimal one.
Result<double> readNumber(std::string_view text);

/// "1", "true" or "yes". Open Images' -1, for unknown, is not set.
bool readFlag(std::string_view text);

/// A comma separates numbers, unless it is the only mark between a word's digits.
Result<std::vector<double>> numbersOfLine(std::string_view line);

/// To a thousandth of a pixel; within that of a whole number, the whole number.
double roundPixels(double pixels);
std::string formatPixels(double pixels);
/// With six decimals where a 32-bit float cannot tell the difference, else eight.
std::string formatFraction(double fraction);

/// A line of the text files that the Open Images toolkit writes: "Traffic light 10 20.5 30 40".
struct NamedBox {
  std::string name;
  ExactBox box;
  bool difficult = false;  ///< that word follows the numbers
  bool scored = false;     ///< a detector's score stands before them
};
Result<NamedBox> readNamedBox(std::string_view line);

}  // namespace rl
