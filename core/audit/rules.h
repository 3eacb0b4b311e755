#pragma once

#include <memory>

#include "core/audit/parsed_features.h"
#include "core/dataset/record_source.h"
#include "core/layout/companion_keys.h"

namespace rl {

/// What records are held to: the settings, worked out for the files of one layout. Those of the main layout stand
/// for the dataset, and hold the others. Immutable once shared.
struct AuditRules {
  /// Reads no record.
  AuditRules(SchemaPtr schemaToCheck, const AuditSettings& chosen, std::size_t layoutIndex = 0);
  /// Also looks at a few records of each layout, to learn how they keep their images, and at the files beside them.
  static std::shared_ptr<const AuditRules> of(const RecordSource& source, const AuditSettings& chosen);

  const AuditRules& forShard(std::size_t shard) const {
    const std::size_t index = schema->layouts.indexOf(shard);
    return index == layoutIndex ? *this : ofOtherLayouts[index - 1];
  }

  const Thresholds& thresholds() const { return settings.thresholds; }
  bool readsText() const { return profile != Profile::ModelGarden && profile != Profile::EfficientDet; }
  /// Whether the trainer may read the feature. A fault in one that it passes over is only a warning.
  bool reads(std::string_view key) const;
  /// None if the trainer insists on no kind.
  FeatureKind kindOf(std::string_view key) const;
  /// Whether the records are for a detector whose decoder is known.
  bool feedsDetector() const { return trainsDetectors(profile) && !parsed.empty(); }
  /// Whether the boxes are shown as pixels, though the trainer takes them for fractions.
  bool overridesUnits() const { return layout.boxUnits != schema->layouts.all()[layoutIndex].boxUnits; }
  /// Image labels are held to a label map only if it is theirs, and not just that of the boxes.
  bool judgesImageLabels(const RecordLabelMaps& maps) const { return !layout.hasBoxes() || maps.image != maps.objects; }

  SchemaPtr schema;
  AuditSettings settings;
  std::size_t layoutIndex;  ///< into the schema's layouts
  Profile profile;
  Layout layout;  ///< as the trainer reads it
  CompanionKeys keys;
  CheckSet on{};
  std::vector<const CheckInfo*> ofRecords;  ///< those that are on, and look at single records
  ParsedFeatures parsed;
  std::vector<std::pair<std::string, ParsedFeature>> ofFixedLength;  ///< those of `parsed`
  std::vector<std::string> singleValued;                             ///< likewise, with one value for each object
  std::string idKey;  ///< where the trainer looks for class ids, if it is known

  bool imagesAreEncoded = true;  ///< some are image files, or their records say so
  bool imagesAreBeside = false;  ///< records name image files, and those can be found
  std::vector<AuditRules> ofOtherLayouts;

 private:
  void setParsed(const TfdsMetadata* tfds);
  void lookAt(const RecordSource& source);
};
using AuditRulesPtr = std::shared_ptr<const AuditRules>;

/// What is wrong with a class, if anything: label-zero, label-unknown or label-mismatch. `map` may be null.
std::optional<Check> judgeClass(const ClassRef& label, const LabelMap* map, bool ofObject, const AuditRules& rules);

/// Whether these are the box keys of a writer whose readers take them for fractions.
bool keysMeanFractions(const Layout& layout);

/// "jpeg" for "JPG", ".jpg" and "image/jpeg".
std::string formatNamed(std::string_view stated);

/// Equal for names that differ only in letter case and spacing.
std::string foldedName(std::string_view name);

}  // namespace rl
