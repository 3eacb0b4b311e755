#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/example/feature.h"

namespace rl {

enum class PayloadKind { Example, SequenceExample, Other };
inline constexpr EnumNames<PayloadKind, 3> kPayloadKindNames{{"example", "sequence-example", "other"}};

/// A zero-copy view of an Example or SequenceExample, with changes laid over it.
///
/// It reads what protobuf's generated classes read, and also keys that are not UTF-8, as TensorFlow does. serialize()
/// copies every byte that no change touches, unknown fields and the order of features included. Views that it gives
/// out last until the next parse(), pointers and spans until the next change. Reuse one object to spare allocations.
class Example {
 public:
  using Steps = std::span<const FeatureView>;
  template <typename Value>
  struct Named {
    std::string_view key;
    Value value;
  };

  Example() = default;
  Example(const Example&) = delete;
  Example& operator=(const Example&) = delete;

  /// False, leaving no features, if `payload` is malformed.
  bool parse(std::string_view payload);

  /// Other messages often parse without error, so this also looks at the shape of what was parsed.
  PayloadKind kind() const { return kind_; }

  /// Whether it is encoded as TensorFlow's writers do. If not, TensorFlow's own parser may still refuse it.
  bool isPlain() const { return plain_; }

  /// Without the changes to features.
  std::string_view payload() const { return payload_; }
  /// For a payload that is no Example, and so has no features to change.
  void replacePayload(std::string_view payload);

  /// A feature of an Example, or of a SequenceExample's context.
  const FeatureView* find(std::string_view key) const;
  std::optional<Steps> findList(std::string_view key) const;

  /// Calls `visit(key, feature)` in no particular order, and allocates nothing.
  template <typename Visit>
  void forEachFeature(Visit visit) const {
    for (const FeatureEntry& entry : features_) {
      if (!entry.removed) visit(entry.key, entry.value);
    }
  }

  /// In bytewise order of keys.
  std::vector<Named<FeatureView>> features() const;
  std::vector<Named<Steps>> lists() const;

  /// Giving a feature the values that it had in the payload undoes the change.
  void set(std::string_view key, const FeatureValues& values);
  /// The list is created, and padded with empty steps, as needed.
  void setStep(std::string_view key, std::size_t step, const FeatureValues& values);
  /// These two act on the feature and on the list of that name. `to` must be free.
  void remove(std::string_view key);
  void rename(std::string_view key, std::string_view to);

  bool changed() const;
  void serialize(std::string& out) const;
  void appendTo(std::string& out) const;

 private:
  /// One entry of the map of features or of feature lists.
  template <typename Value>
  struct Entry {
    std::string_view key;
    Value value{};
    std::string_view source;  ///< the entry's whole field in the payload; empty if it was added
    bool removed = false;
    bool rewritten = false;
  };
  using FeatureEntry = Entry<FeatureView>;
  using ListEntry = Entry<std::vector<FeatureView>>;

  /// One occurrence of a top-level field. There are several where messages were concatenated.
  struct Block {
    std::uint32_t number;
    std::string_view whole;
    std::string_view content;
  };

  class Parser;
  class Writer;

  std::string& newStorage();
  std::string_view keep(std::string_view bytes) { return newStorage().assign(bytes); }

  std::string_view payload_;
  std::string_view parsed_;  // payload_, unless that was replaced
  bool plain_ = true;
  PayloadKind kind_ = PayloadKind::Example;
  std::vector<Block> blocks_;
  std::vector<FeatureEntry> features_;  // in payload order; of equal keys the last counts
  std::vector<ListEntry> lists_;
  std::vector<FeatureEntry> originals_;  // of the features that set() has rewritten
  bool touched_ = false;
  std::deque<std::string> storage_;
  std::size_t storageUsed_ = 0;
};

}  // namespace rl
