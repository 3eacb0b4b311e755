#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/layout/tfds/tfds.h"

/// Making TFDS's files true of edited records.
namespace rl {

/// What records hold under one key.
struct KeyTally {
  std::uint64_t records = 0;
  std::set<FeatureKind> kinds;
  std::uint64_t mostValues = 0;
  std::uint64_t commonDivisor = 0;  ///< of the numbers of values
  std::uint64_t values = 0;

  void add(const FeatureView& feature);
  void add(const KeyTally& other);
  static void fields(auto& pack, auto& tally) {
    pack(tally.records, tally.kinds, tally.mostValues, tally.commonDivisor, tally.values);
  }
};

/// A step that renames a feature, or with an empty `to` deletes it.
struct KeyMove {
  std::string from;
  std::string to;
  bool inAllRecords = false;
};

/// How edits have changed the features of the records that are written.
struct FeatureEdits {
  std::uint64_t records = 0;
  std::map<std::string, KeyTally, std::less<>> keys;
  /// The keys that came, went, or changed their type or length in any record, with the types that they had.
  std::map<std::string, std::set<FeatureKind>, std::less<>> changed;
  std::vector<KeyMove> moves;  ///< in order

  /// For a Packer or an Unpacker: what the records show.
  static void fields(auto& pack, auto& edits) { pack(edits.records, edits.keys, edits.changed); }
};

struct RewrittenFeatures {
  std::string json;
  /// For each feature that there was, the features that it has become: none, itself, or others.
  std::vector<std::pair<TfdsFeature, std::vector<TfdsFeature>>> successors;
};

/// features.json after `edits`, with the class counts of the given label files; the same text if nothing changes. Fails
/// if no description would let TFDS read the records.
Result<RewrittenFeatures> rewriteTfdsFeatures(const std::string& featuresJson, const FeatureEdits& edits,
                                              const std::map<std::string, std::size_t>& classCounts);

/// dataset_info.json describing exactly these splits, and agreeing with `features` if that is given.
Result<std::string> rewriteTfdsInfo(std::string_view infoJson, const std::map<std::string, TfdsSplit>& splits,
                                    const RewrittenFeatures* features);

}  // namespace rl
