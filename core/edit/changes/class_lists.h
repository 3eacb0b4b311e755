#pragma once

#include <cmath>

#include "core/edit/changes/record_changes.h"

namespace rl {

/// A list of class ids and the list of texts beside it. Either may be absent.
class ClassLists {
 public:
  ClassLists(const FrameFeatures& features, std::string_view idKey, std::string_view textKey = {})
      : features_(features),
        idKey_(idKey),
        textKey_(textKey),
        ids_(features.find(idKey)),
        texts_(features.find(textKey)) {
    if (ids_) ids_->readNumbers(numbers_);
    if (texts_) texts_->readBytes(names_);
  }

  std::size_t size() const { return std::max(numbers_.size(), names_.size()); }

  const ClassTarget* find(const ClassRewrite& rewrite, std::size_t index) const {
    const bool hasId = index < numbers_.size() && std::abs(numbers_[index]) < 1e18;
    return rewrite.find(hasId ? std::optional<std::int64_t>(std::llround(numbers_[index])) : std::nullopt,
                        index < names_.size() ? names_[index] : "");
  }

  /// `chosen` is asked only of entries that the rewrite names.
  template <typename Chosen>
  Result<bool> rewrite(const ClassRewrite& rewrite, Chosen chosen, PendingChanges& pending) const {
    std::optional<std::pair<FeatureValues, FeatureValues>> lists;
    for (std::size_t i = 0; i < size(); ++i) {
      const ClassTarget* target = find(rewrite, i);
      if (!target || !chosen(i)) continue;
      if (!lists) lists.emplace(ids_ ? ids_->values() : FeatureValues(), texts_ ? texts_->values() : FeatureValues());
      if (target->id && i < numbers_.size()) RL_TRY(putClass(lists->first, i, *target));
      if (i < names_.size()) RL_TRY(putClass(lists->second, i, *target));
    }
    if (lists) write(std::move(lists->first), std::move(lists->second), pending);
    return lists.has_value();
  }

  bool removeMatches(const ClassRewrite& rewrite, PendingChanges& pending) const {
    FeatureValues ids = ids_ ? ids_->values() : FeatureValues();
    FeatureValues texts = texts_ ? texts_->values() : FeatureValues();
    bool matched = false;
    for (std::size_t i = size(); i-- > 0;) {
      if (!find(rewrite, i)) continue;
      const auto erase = [&](auto& list) {
        if (i < list.size()) list.erase(list.begin() + static_cast<std::ptrdiff_t>(i));
      };
      visitList(ids, erase);
      visitList(texts, erase);
      matched = true;
    }
    if (matched) write(std::move(ids), std::move(texts), pending);
    return matched;
  }

 private:
  void write(FeatureValues ids, FeatureValues texts, PendingChanges& pending) const {
    if (!numbers_.empty()) pending.set(idKey_, features_.step, std::move(ids));
    if (!names_.empty()) pending.set(textKey_, features_.step, std::move(texts));
  }

  FrameFeatures features_;
  std::string_view idKey_;
  std::string_view textKey_;
  const FeatureView* ids_;
  const FeatureView* texts_;
  std::vector<double> numbers_;
  std::vector<std::string_view> names_;
};

}  // namespace rl
