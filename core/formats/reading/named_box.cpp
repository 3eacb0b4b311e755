#include "core/formats/reading/named_box.h"

#include "core/base/text.h"
#include "core/formats/common/numbers.h"

namespace rl {

Result<NamedBox> readNamedBox(std::string_view line) {
  std::vector<std::string> words = wordsOfLine(line);
  NamedBox named{.difficult = !words.empty() && lowerAscii(words.back()) == "difficult"};
  if (named.difficult) words.pop_back();
  const auto notABox = [] { return fail("it is not a class's name and then left, top, right and bottom"); };
  if (words.size() < 5) return notABox();
  for (double* side : {&named.box.ymax, &named.box.xmax, &named.box.ymin, &named.box.xmin}) {
    RL_ASSIGN(*side, readNumber(words.back()));
    words.pop_back();
  }
  // A name may end in a whole number, as "Boeing 747" does.
  const auto last = words.size() > 1 ? parseDouble(words.back()) : std::nullopt;
  if (last && words.size() > 2 && parseDouble(words.rbegin()[1])) return notABox();
  named.scored = last && *last <= 1 && words.back().find('.') != std::string::npos;
  if (named.scored) words.pop_back();
  named.name = join(words, " ");
  return named;
}

}  // namespace rl
