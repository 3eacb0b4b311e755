#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/record_source.h"
#include "core/example/example.h"

namespace rl {

/// Changes to one record that are held back until all are known to be possible, so that a refused edit changes nothing.
class PendingChanges {
 public:
  /// With a step, the key is that of a feature list.
  void set(std::string_view key, std::optional<std::size_t> step, FeatureValues values) {
    changes_.push_back({std::string(key), step, std::move(values)});
  }

  void setObjectIds(ObjectIds ids) { ids_ = std::move(ids); }

  std::size_t size() const { return changes_.size(); }

  /// Makes the changes from `first` on, and still holds them all. For a draft of the record.
  void showOn(Record& record, std::size_t first = 0) const {
    Example& example = record.example;
    if (ids_) record.objectIds = *ids_;
    for (const Change& change : std::span(changes_).subspan(first)) {
      change.step ? example.setStep(change.key, *change.step, change.values) : example.set(change.key, change.values);
    }
  }
  void commit(Record& record) {
    showOn(record);
    discard();
  }
  void discard() {
    changes_.clear();
    ids_.reset();
  }

 private:
  struct Change {
    std::string key;
    std::optional<std::size_t> step;
    FeatureValues values;
  };

  std::vector<Change> changes_;
  std::optional<ObjectIds> ids_;
};

/// Puts a value at `index`, or at the end of a list that is shorter.
template <typename Value>
void putValue(std::vector<Value>& list, std::size_t index, const Value& value) {
  index < list.size() ? void(list[index] = value) : list.push_back(value);
}

/// The same for a list of either numeric kind.
inline void putNumber(FeatureValues& values, std::size_t index, double number) {
  if (auto* floats = std::get_if<FloatValues>(&values)) putValue(*floats, index, static_cast<float>(number));
  if (auto* ints = std::get_if<IntValues>(&values)) putValue<std::int64_t>(*ints, index, std::llround(number));
}

}  // namespace rl
