#include "core/layout/tfds/tfds_rewrite.h"

#include <algorithm>
#include <numeric>

#include "core/layout/tfds/tfds_json.h"

namespace rl {
namespace tfds_json {
namespace {

constexpr std::string_view kFeaturesModule = "tensorflow_datasets.core.features.";

/// Such a node may stand in an old FeaturesDict, which takes any dialect, but in no current one.
bool isOldNode(const Json& node) {
  return node.contains("type");
}

bool holdsOldNodes(Json& node) {
  return (isOldNode(node) && !node.contains("proto_cls")) || node.contains("jsonFeature");
}

Json tensorNode(const std::vector<std::int64_t>& shape, FeatureKind kind, bool old) {
  const std::string name = fmt::format("{}tensor_feature.Tensor", kFeaturesModule);
  const char* dtype = kind == FeatureKind::Int64 ? "int64" : kind == FeatureKind::Float ? "float32" : "string";
  Json sizes = Json::array();
  for (const std::int64_t size : shape)
    sizes.push_back(!old ? Json(std::to_string(size)) : size < 0 ? Json() : Json(size));
  if (old) return {{"type", name}, {"content", {{"shape", sizes}, {"dtype", dtype}, {"encoding", "none"}}}};
  const Json dimensions = shape.empty() ? Json::object() : Json{{"dimensions", sizes}};
  return {{"pythonClassName", name}, {"tensor", {{"shape", dimensions}, {"dtype", dtype}, {"encoding", "none"}}}};
}

Json sequenceNode(Json element) {
  const std::string name = fmt::format("{}sequence_feature.Sequence", kFeaturesModule);
  if (isOldNode(element)) return {{"type", name}, {"content", {{"feature", std::move(element)}, {"length", nullptr}}}};
  return {{"pythonClassName", name}, {"sequence", {{"feature", std::move(element)}, {"length", "-1"}}}};
}

/// A leaf of features.json apart from its place: `feature` gives its key, and how many Sequences must hold it.
struct Leaf {
  TfdsFeature feature;
  Json node;
};

/// The keys under which TFDS stores a leaf. The first holds its values.
std::vector<std::string> storedKeysOf(const Leaf& leaf) {
  const TfdsFeature& feature = leaf.feature;
  std::vector<std::string> keys{feature.key};
  if (feature.dtype && std::ranges::count(feature.shape, kUnknownSize) > 1)
    keys = {feature.key + "/value", feature.key + "/shape"};
  if (feature.sequenceDepth < 2) return keys;
  std::vector<std::string> ragged;
  for (const std::string& key : keys) {
    ragged.push_back(key + "/ragged_flat_values");
    for (int level = 0; level + 1 < feature.sequenceDepth; ++level)
      ragged.push_back(fmt::format("{}/ragged_row_lengths_{}", key, level));
  }
  return ragged;
}

/// The shape of what one element stores. An image, a text or an encoded tensor is one value, whatever its own shape.
std::vector<std::int64_t> storedShapeOf(Leaf& leaf) {
  const std::string type = typeOf(leaf.node);
  const std::string& encoding = leaf.feature.encoding;
  if (type == "BBoxFeature") return {4};
  if (type == "Tensor" && (encoding.empty() || encoding == "none")) return leaf.feature.shape;
  if (type == "Audio" || type == "Video") return {kUnknownSize};
  return {};
}

class FeatureRewriter {
 public:
  FeatureRewriter(Json& root, const FeatureEdits& edits) : root_(root), edits_(edits) {}

  /// Returns the keys that each leaf has come to have.
  Result<std::map<std::string, std::vector<std::string>>> run() {
    for (const auto& [key, tally] : edits_.keys) {
      if (tally.kinds.size() < 2 || !edits_.changed.contains(key)) continue;
      return fail("\"{}\" would be {} in some records and {} in others, which TFDS cannot read; cast it in all of them",
                  printable(key), kFeatureKindNames[*tally.kinds.begin()], kFeatureKindNames[*tally.kinds.rbegin()]);
    }
    std::vector<Leaf> leaves;
    forEachLeaf(root_, [&](const TfdsFeature& feature, Json& node) { leaves.push_back({feature, node}); });
    // A feature has the first claim to its own key.
    for (const Leaf& leaf : leaves) followInPlace(leaf);
    for (const Leaf& leaf : leaves) {
      for (const std::string& key : laterKeysOf(leaf)) {
        if (key != leaf.feature.key && !described_.contains(key)) follow(leaf, key);
      }
    }
    removeLeaving(root_, "");
    for (Leaf& leaf : arrivals_) RL_TRY(insert(std::move(leaf)));
    for (const auto& [key, tally] : edits_.keys) {
      const bool needed = edits_.changed.contains(key) || freed_.contains(key);
      if (needed && !described_.contains(key) && !tally.kinds.empty()) RL_TRY(insertPlain(key));
    }
    if (removeLeaving(root_, "")) return fail("no feature would be left, and TFDS needs one");
    return std::move(successors_);
  }

 private:
  /// A step may have renamed it in some records only, so it may live on under several keys.
  std::set<std::string> laterKeysOf(const Leaf& leaf) const {
    std::set<std::string> keys{leaf.feature.key};
    if (storedKeysOf(leaf).size() > 1) return keys;  // no record has that key
    for (const auto& [from, to, inAllRecords] : edits_.moves) {
      if (!keys.contains(from)) continue;
      if (inAllRecords) keys.erase(from);
      if (!to.empty()) keys.insert(to);
    }
    return keys;
  }

  /// The keys of a leaf of several parts, such as a Translation, which features.json does not spell out.
  std::vector<std::string> unlistedPartsOf(const Leaf& leaf) const {
    const std::string& own = leaf.feature.key;
    std::vector<std::string> parts;
    if (storedKeysOf(leaf).size() > 1 || edits_.keys.contains(own) || edits_.changed.contains(own)) return parts;
    const auto collect = [&](const auto& map) {
      for (auto each = map.lower_bound(own + '/'); each != map.end() && each->first.starts_with(own + '/'); ++each)
        parts.push_back(each->first);
    };
    collect(edits_.keys);
    collect(edits_.changed);
    return parts;
  }

  void followInPlace(const Leaf& leaf) {
    const std::string& own = leaf.feature.key;
    const std::vector<std::string> parts = unlistedPartsOf(leaf);
    const std::vector<std::string> stored = parts.empty() ? storedKeysOf(leaf) : parts;
    const bool remains = !parts.empty() || laterKeysOf(leaf).contains(own);
    if (remains && std::ranges::none_of(stored, [&](const std::string& key) { return edits_.changed.contains(key); })) {
      described_.insert(stored.begin(), stored.end());
      return successors_[own].push_back(own);
    }
    leaving_.insert(own);
    freed_.insert(stored.begin(), stored.end());
    if (remains && parts.empty()) follow(leaf, own);
  }

  void follow(const Leaf& leaf, const std::string& key) {
    Leaf later = leaf;
    later.feature.key = key;
    if (!adapt(later, storedKeysOf(leaf))) return;
    for (const std::string& stored : storedKeysOf(later)) described_.insert(stored);
    successors_[leaf.feature.key].push_back(key);
    if (later.feature == leaf.feature && later.node == leaf.node) {
      leaving_.erase(key);
    } else {
      arrivals_.push_back(std::move(later));
    }
  }

  bool keepsKind(const std::string& before, const KeyTally& now) const {
    const auto changed = edits_.changed.find(before);
    return changed == edits_.changed.end() || changed->second.empty() || now.kinds.empty() ||
           changed->second == now.kinds;
  }

  /// Makes `leaf` describe what is now under its key. False if that is nothing, or is better described from scratch.
  bool adapt(Leaf& leaf, const std::vector<std::string>& keysBefore) const {
    std::vector<const KeyTally*> tallies;
    for (const std::string& key : storedKeysOf(leaf)) {
      const auto found = edits_.keys.find(key);
      if (found == edits_.keys.end()) return false;
      tallies.push_back(&found->second);
    }
    const KeyTally& values = *tallies.front();
    for (std::size_t part = 1; part < tallies.size(); ++part) {
      if (tallies[part]->records != values.records || !keepsKind(keysBefore[part], *tallies[part])) return false;
    }
    const std::vector<std::int64_t> shape = storedShapeOf(leaf);
    const bool isDynamic = leaf.feature.dtype && std::ranges::count(leaf.feature.shape, kUnknownSize) > 1;
    if (!keepsKind(keysBefore.front(), values)) {
      if (isDynamic) return false;
      leaf.node = tensorNode(shape, *values.kinds.begin(), isOldNode(leaf.node));
    }
    std::uint64_t each = 1;
    for (const std::int64_t size : shape) each *= size > 0 ? static_cast<std::uint64_t>(size) : 1;
    if (each == 0 || values.commonDivisor % each != 0) return false;
    const bool isList = leaf.feature.sequenceDepth > 0 || std::ranges::count(shape, kUnknownSize) > 0;
    if (isList || (values.mostValues == each && values.values == each * edits_.records)) return true;
    leaf.feature.sequenceDepth = 1;  // TFDS has no other way to say that a record may lack it
    return !isDynamic;
  }

  /// Also frees the length of each Sequence whose records no longer keep to it. Returns whether nothing is left.
  bool removeLeaving(Json& node, const std::string& key) {
    if (Json* element = elementOf(node)) {
      Json* length = memberOf(*contentOf(node), {"length"});
      if (length && integerOf(*length) >= 0 && hasOtherLength(key)) *length = holdsOldNodes(node) ? Json() : Json("-1");
      return removeLeaving(*element, key);
    }
    Json* children = childrenOf(node);
    if (!children) return leaving_.erase(key) > 0;
    std::vector<std::string> gone;
    for (auto&& [name, child] : children->items()) {
      if (removeLeaving(child, key.empty() ? name : key + '/' + name)) gone.push_back(name);
    }
    for (const std::string& name : gone) children->erase(name);
    return children->empty();
  }

  bool hasOtherLength(const std::string& sequence) const {
    return std::ranges::any_of(edits_.changed, [&](const auto& each) {
      const std::string& key = each.first;
      return edits_.keys.contains(key) && (sequence.empty() || key == sequence || key.starts_with(sequence + '/'));
    });
  }

  struct Container {
    Json* children = nullptr;
    std::string prefix;
    int sequenceDepth = 0;
    bool old = false;
  };

  /// The innermost FeaturesDict that the key leads into, among those that can hold such a leaf.
  Container findContainer(const std::string& key, int mostSequences, bool forOldNode) {
    Container best;
    const std::function<void(Json&, const std::string&, int)> search = [&](Json& node, const std::string& prefix,
                                                                           int sequences) {
      if (Json* element = elementOf(node)) return search(*element, prefix, sequences + 1);
      Json* children = childrenOf(node);
      if (!children || sequences > mostSequences || (forOldNode && !holdsOldNodes(node))) return;
      if (!best.children || prefix.size() > best.prefix.size())
        best = {children, prefix, sequences, holdsOldNodes(node)};
      for (auto&& [name, child] : children->items()) {
        if (key.starts_with(prefix + name + '/')) search(child, prefix + name + '/', sequences);
      }
    };
    search(root_, "", 0);
    return best;
  }

  Result<> insert(Leaf leaf) {
    const std::string& key = leaf.feature.key;
    const Container container = findContainer(key, leaf.feature.sequenceDepth, isOldNode(leaf.node));
    if (!container.children || container.children->contains(key.substr(container.prefix.size())))
      return fail("TFDS cannot have a feature \"{}\" beside those that it has; choose another key", printable(key));
    for (int depth = container.sequenceDepth; depth < leaf.feature.sequenceDepth; ++depth)
      leaf.node = sequenceNode(std::move(leaf.node));
    (*container.children)[key.substr(container.prefix.size())] = std::move(leaf.node);
    return {};
  }

  Result<> insertPlain(const std::string& key) {
    const KeyTally& tally = edits_.keys.find(key)->second;
    const Container container = findContainer(key, 1, false);
    std::vector<std::int64_t> shape;
    const bool isFixed = tally.mostValues > 0 && tally.values == tally.mostValues * edits_.records;
    if (container.sequenceDepth == 0 && !(isFixed && tally.mostValues == 1))
      shape = {isFixed ? static_cast<std::int64_t>(tally.mostValues) : kUnknownSize};
    return insert({{.key = key, .sequenceDepth = container.sequenceDepth},
                   tensorNode(shape, *tally.kinds.begin(), container.old)});
  }

  Json& root_;
  const FeatureEdits& edits_;
  std::set<std::string> described_;  // stored keys
  std::set<std::string> freed_;      // stored keys of the leaves that changed
  std::set<std::string> leaving_;
  std::vector<Leaf> arrivals_;
  std::map<std::string, std::vector<std::string>> successors_;
};

/// False if one of the keys in it is gone.
bool followSupervisedKeys(Json& keys, const RewrittenFeatures& features, Json& topLevel) {
  if (keys.is_structured()) {
    return std::ranges::all_of(keys, [&](Json& inner) { return followSupervisedKeys(inner, features, topLevel); });
  }
  if (!keys.is_string()) return true;
  for (const auto& [before, after] : features.successors) {
    if (keys != before.key) continue;
    if (after.empty()) return false;
    keys = after.front().key;
    break;
  }
  return topLevel.contains(keys.get<std::string>());
}

void followFeatures(Json& info, const RewrittenFeatures& features) {
  Json root = parseJson(features.json).value_or(Json());
  if (info.contains("features")) info["features"] = root;
  Json* topLevel = childrenOf(root);
  Json* keys = memberOf(info, {"supervisedKeys"});
  if (keys && topLevel && !followSupervisedKeys(*keys, features, *topLevel)) info.erase("supervisedKeys");
}

}  // namespace
}  // namespace tfds_json

void KeyTally::add(const FeatureView& feature) {
  ++records;
  if (feature.kind() != FeatureKind::None) kinds.insert(feature.kind());
  mostValues = std::max<std::uint64_t>(mostValues, feature.size());
  commonDivisor = std::gcd(commonDivisor, feature.size());
  values += feature.size();
}

void KeyTally::add(const KeyTally& other) {
  records += other.records;
  kinds.insert(other.kinds.begin(), other.kinds.end());
  mostValues = std::max(mostValues, other.mostValues);
  commonDivisor = std::gcd(commonDivisor, other.commonDivisor);
  values += other.values;
}

Result<RewrittenFeatures> rewriteTfdsFeatures(const std::string& featuresJson, const FeatureEdits& edits,
                                              const std::map<std::string, std::size_t>& classCounts) {
  using namespace tfds_json;
  RL_ASSIGN(Json root, decodeText(featuresJson).and_then(parseJson));
  RewrittenFeatures rewritten;
  forEachLeaf(root, [&](const TfdsFeature& feature, Json&) { rewritten.successors.push_back({feature, {}}); });
  const Json before = root;
  forEachLeaf(root, [&](const TfdsFeature& feature, Json& node) {
    const auto count = classCounts.find(feature.labelsFile);
    Json* stored = memberOf(*contentOf(node), {"numClasses", "num_classes"});
    if (count == classCounts.end() || !stored) return;
    *stored = stored->is_string() ? Json(std::to_string(count->second)) : Json(count->second);
  });
  RL_ASSIGN(auto keys, FeatureRewriter(root, edits).run());
  std::map<std::string, TfdsFeature> now;
  forEachLeaf(root, [&](const TfdsFeature& feature, Json&) { now[feature.key] = feature; });
  for (auto& [feature, successors] : rewritten.successors) {
    for (const std::string& key : keys[feature.key]) successors.push_back(now[key]);
  }
  const bool same = root == before;
  packJsonFeatures(root);
  rewritten.json = same ? featuresJson : dumpJson(root, 4);
  return rewritten;
}

Result<std::string> rewriteTfdsInfo(std::string_view infoJson, const std::map<std::string, TfdsSplit>& splits,
                                    const RewrittenFeatures* features) {
  using namespace tfds_json;
  RL_ASSIGN(Json info, decodeText(infoJson).and_then(parseJson));
  Json* before = memberOf(info, {"splits"});
  if (!before || !before->is_array() || before->empty() || !before->front().is_object())
    return fail("it lists no splits");
  Json after = Json::array();
  for (const auto& [name, split] : splits) {
    const auto same =
        std::ranges::find_if(*before, [&name = name](Json& old) { return textOf(old, {"name"}) == name; });
    Json entry = same != before->end() && same->is_object() ? *same : before->front();
    entry.erase("statistics");  // of records that may be gone
    if (entry.contains("numShards")) entry["numShards"] = std::to_string(split.shardLengths.size());
    if (entry.contains("filepathTemplate") || split.pathTemplate != kTfdsUsualTemplate)
      entry["filepathTemplate"] = split.pathTemplate;
    entry["name"] = name;
    entry["numBytes"] = std::to_string(split.payloadBytes);
    entry["shardLengths"] = Json::array();
    for (const std::int64_t length : split.shardLengths) entry["shardLengths"].push_back(std::to_string(length));
    after.push_back(std::move(entry));
  }
  *before = std::move(after);
  if (features) followFeatures(info, *features);
  return dumpJson(info, 2);
}

}  // namespace rl
