#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace rl {

/// Changes to stretches of a text that leave the rest of it just as it is. The stretches must not overlap.
class TextSplices {
 public:
  explicit TextSplices(std::string_view text) : text_(text) {}

  /// `part` must lie in the text. An empty one inserts, after whatever was inserted there before.
  void replace(std::string_view part, std::string with) { splices_.emplace_back(part, std::move(with)); }

  std::string result() {
    std::ranges::stable_sort(splices_, {},
                             [](const auto& each) { return std::pair(each.first.data(), !each.first.empty()); });
    std::string out;
    const char* next = text_.data();
    for (const auto& [part, with] : splices_) {
      out.append(next, std::max(next, part.data())) += with;
      next = std::max(next, part.data() + part.size());
    }
    return out.append(next, text_.data() + text_.size());
  }

 private:
  std::string_view text_;
  std::vector<std::pair<std::string_view, std::string>> splices_;
};

}  // namespace rl
