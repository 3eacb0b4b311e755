#include "core/spec/infer_spec.h"

#include <set>

namespace rl {
namespace {

/// "one int64 value", "0 to 63 values"
std::string valuesInWords(SizeRange counts, FeatureKind kind) {
  if (!counts.isConstant()) return fmt::format("{} to {} values", formatCount(counts.least), formatCount(counts.most));
  if (counts.most == 1) return fmt::format("one {} value", kFeatureKindNames[kind]);
  return fmt::format("{} {} values", formatCount(counts.most), kFeatureKindNames[kind]);
}

class SpecInferrer {
 public:
  SpecInferrer(const FeatureSurvey& survey, const RecordSource& source) : survey_(survey), source_(source) {
    spec_.sequence = source.dataset().payloadKind == PayloadKind::SequenceExample ||
                     std::ranges::any_of(survey.features, [](const FeatureUse& use) { return use.feature.inLists; });
  }

  Spec infer() {
    for (const FeatureUse& use : survey_.features) addTfdsRagged(use);
    for (const FeatureUse& use : survey_.features) {
      if (use.feature.inLists || !inRagged_.contains(use.feature.key)) addPlain(use);
    }
    std::ranges::sort(spec_.features, {},
                      [](const FeatureSpec& feature) { return std::tie(feature.inLists, feature.name); });
    return std::move(spec_);
  }

 private:
  static std::uint64_t typedRecords(const FeatureUse& use) { return use.records - use.recordsByKind[0]; }

  /// TFDS stores a sequence of sequences as flat values, and the row lengths of each level.
  void addTfdsRagged(const FeatureUse& use) {
    constexpr std::string_view kEnding = "/ragged_flat_values";
    const std::string& key = use.feature.key;
    if (use.feature.inLists || !key.ends_with(kEnding) || use.feature.kind == FeatureKind::None || !isUtf8(key)) return;
    FeatureSpec feature{.name = key.substr(0, key.size() - kEnding.size()),
                        .kind = SpecKind::Ragged,
                        .dtype = use.feature.kind,
                        .valueKey = key,
                        .validate = true};
    while (const FeatureUse* lengths =
               survey_.find(fmt::format("{}/ragged_row_lengths_{}", feature.name, feature.partitions.size()), false)) {
      if (lengths->feature.kind != FeatureKind::Int64) return;
      feature.partitions.push_back({PartitionKind::RowLengths, lengths->feature.key});
    }
    if (feature.partitions.empty() || survey_.find(feature.name, false)) return;
    inRagged_.insert(key);
    for (const Partition& partition : feature.partitions) inRagged_.insert(partition.key);
    for (const TfdsMetadata& tfds : source_.dataset().tfds) {
      const TfdsFeature* described = tfds.find(feature.name);
      if (!described || feature.dtype == FeatureKind::Bytes) continue;
      for (const std::int64_t size : described->kind == TfdsFeature::Kind::Box ? IntValues{4} : described->shape) {
        if (size > 0) feature.partitions.push_back({PartitionKind::UniformRowLength, {}, size});
      }
      break;
    }
    feature.reason = "flat values with their row lengths, as TFDS writes them, so ragged";
    spec_.features.push_back(std::move(feature));
  }

  void addPlain(const FeatureUse& use) {
    FeatureSpec feature{
        .name = use.feature.key, .inLists = use.feature.inLists, .kind = SpecKind::VarLen, .dtype = use.feature.kind};
    if (use.feature.kind == FeatureKind::None) {
      feature.dtype = FeatureKind::Bytes;
      feature.reason = "never a type or a value, so variable";
    } else if (use.counts.most == 0) {
      feature.reason = "always empty, so variable";
    } else {
      feature.reason = use.feature.inLists ? chooseForList(use, feature) : chooseForFeature(use, feature);
    }
    for (const FeatureKind other : {FeatureKind::Bytes, FeatureKind::Float, FeatureKind::Int64}) {
      const std::uint64_t records = use.recordsByKind[static_cast<std::size_t>(other)];
      if (other != use.feature.kind && records > 0)
        feature.reason +=
            fmt::format("; it is {} in {}, which will fail", kFeatureKindNames[other], countOf(records, "record"));
    }
    spec_.features.push_back(std::move(feature));
  }

  bool isPerObject(const FeatureUse& use) const {
    return source_.schema()->layouts.any([&](const Layout& layout) {
      return use.feature.inLists == layout.frames && layout.isPerObject(use.feature.key);
    });
  }

  static void fix(const FeatureUse& use, FeatureSpec& feature) {
    feature.kind = feature.inLists ? SpecKind::FixedSequence : SpecKind::Fixed;
    if (use.counts.most > 1) feature.shape = {static_cast<std::int64_t>(use.counts.most)};
  }

  std::string chooseForFeature(const FeatureUse& use, FeatureSpec& feature) const {
    const std::uint64_t missing = survey_.records - typedRecords(use);
    const std::string values = valuesInWords(use.counts, feature.dtype);
    if (!use.counts.isConstant())
      return valuesInWords({missing > 0 ? 0 : use.counts.least, use.counts.most}, feature.dtype) + ", so variable";
    if (isPerObject(use)) return fmt::format("{} here, but a list of objects, so variable", values);
    if (missing == 0) {
      fix(use, feature);
      const bool sizeVaries =
          use.counts.most == 1 && feature.dtype == FeatureKind::Bytes && !use.valueBytes.isConstant();
      return fmt::format("always {}, so fixed{}", values, sizeVaries ? ", though its size varies" : "");
    }
    // In a SequenceExample's context, a default does not stand in for a feature that has no type.
    const bool defaultServes = use.counts.most == 1 && (!spec_.sequence || use.recordsByKind[0] == 0);
    if (defaultServes) {
      fix(use, feature);
      feature.defaultValue = emptyValues(feature.dtype);
      visitList(feature.defaultValue, [](auto& list) { list.resize(1); });
    }
    return fmt::format("{}, but missing from {}, so {}", values, countOf(missing, "record"),
                       defaultServes ? "fixed with a default" : "variable");
  }

  std::string chooseForList(const FeatureUse& use, FeatureSpec& feature) const {
    const std::string values = valuesInWords(use.counts, feature.dtype);
    if (!use.counts.isConstant()) return values + " a step, so variable";
    if (isPerObject(use)) return fmt::format("{} a step here, but a list of objects, so variable", values);
    fix(use, feature);
    const std::uint64_t missing = survey_.records - use.records;
    feature.allowMissing = missing > 0;
    return fmt::format("always {} a step, so a fixed sequence{}", values,
                       missing > 0 ? fmt::format("; missing from {}", countOf(missing, "record")) : "");
  }

  const FeatureSurvey& survey_;
  const RecordSource& source_;
  Spec spec_;
  std::set<std::string> inRagged_;
};

}  // namespace

Result<Spec> inferSpec(const FeatureSurvey& survey, const RecordSource& source) {
  if (source.dataset().payloadKind == PayloadKind::Other)
    return fail("the records are not Examples or SequenceExamples, so no spec can read them");
  if (survey.records == 0) return fail("there are no records to infer a spec from");
  if (survey.features.empty()) return fail("the records have no features");
  Spec spec = SpecInferrer(survey, source).infer();
  RL_TRY(checkSpec(spec));
  return spec;
}

}  // namespace rl
