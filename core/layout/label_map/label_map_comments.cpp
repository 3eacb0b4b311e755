#include "core/layout/label_map/label_map_comments.h"

#include <algorithm>

#include "core/base/text.h"

namespace rl {
namespace {

/// Where the comment of a line starts, or its size. Counts the brackets before that into `depth`.
std::size_t findComment(std::string_view line, int& depth) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
      continue;
    }
    if (c == '#') return i;
    if (c == '"' || c == '\'') quote = c;
    if (c == '{' || c == '<') ++depth;
    if (c == '}' || c == '>') --depth;
  }
  return line.size();
}

}  // namespace

void attachComments(std::string_view text, std::span<const int> lines, std::span<LabelClass> classes,
                    LabelMapFile& file) {
  int number = 0;
  int depth = 0;
  std::size_t touchingFirstItem = 0;  // the size of the comment on the line above it
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::size_t start = findComment(line, depth);
    if (start == line.size()) continue;
    const std::string comment = std::string(trimmed(line.substr(start))) + '\n';
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(lines, number) - lines.begin());
    if (next == 0) {
      file.commentsAbove += comment;
      if (!lines.empty() && number + 1 == lines.front()) touchingFirstItem = comment.size();
    } else if (depth > 0 || !trimmed(line.substr(0, start)).empty()) {
      classes[next - 1].otherFields += comment;
    } else {
      (next < classes.size() ? classes[next].commentsAbove : file.commentsBelow) += comment;
    }
  }
  // That line heads the file, unless it is the habit of this file to describe each class above it.
  if (std::ranges::all_of(classes, &std::string::empty, &LabelClass::commentsAbove)) return;
  const std::size_t header = file.commentsAbove.size() - touchingFirstItem;
  classes.front().commentsAbove = file.commentsAbove.substr(header);
  file.commentsAbove.resize(header);
}

}  // namespace rl
