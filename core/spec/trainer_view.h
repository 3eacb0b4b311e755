#pragma once

#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/example/example.h"

namespace rl {

/// A record as `tf.io.parse_example` or `tf.io.parse_sequence_example` reads it.
///
/// Each has a parser of its own, which accepts things that protobuf (and so `Example`) refuses, refuses things that it
/// accepts, and looks inside a feature only when that is asked for. docs/specs.md lists the differences. Views that
/// this gives out last until the next parse(). Reuse one object to spare allocations.
class TrainerView {
 public:
  /// What a repeated key reads as when its last entry has no kind. parse_example hides the earlier entries only from
  /// sparse and ragged features in a batch; parse_sequence_example always does.
  enum class Untyped { Skipped, Hides };

  /// `kind` chooses the parser. Fails where that would, whichever keys were requested.
  Result<> parse(std::string_view payload, PayloadKind kind);

  /// A feature of an Example or of a SequenceExample's context; nothing if it is missing. Errors name the key.
  Result<std::optional<FeatureView>> feature(std::string_view key, Untyped untyped = Untyped::Skipped);
  /// Replaces `steps` with those of a feature list, each in its own kind. False if the list is missing.
  Result<bool> list(std::string_view key, std::vector<FeatureView>& steps);

  /// Fails if any of the record's keys cannot be read in the type that it has.
  Result<> checkEveryKey();

 private:
  class Stream;
  struct Entry {
    std::string_view key;
    std::string_view value;
    std::size_t position = 0;
  };

  Result<> readMap(Stream& stream, std::vector<Entry>& entries) const;
  Result<FeatureView> readFeature(Stream& stream);
  Result<FeatureView> readPackedRun(Stream& stream, FeatureKind kind);
  static std::span<const Entry> entriesOf(const std::vector<Entry>& entries, std::string_view key);

  bool sequence_ = false;
  std::vector<Entry> features_;  // both in order of key, and then of position
  std::vector<Entry> lists_;
  std::forward_list<std::string> storage_;
};

/// Why TensorFlow's parser for `kind` would fail on the record whichever keys are requested, or when one of its keys is
/// requested in its own type. Nothing for PayloadKind::Other, which has no parser.
std::optional<std::string> whyTensorFlowRejects(std::string_view payload, PayloadKind kind);

}  // namespace rl
