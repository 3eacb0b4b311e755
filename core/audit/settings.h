#pragma once

#include <optional>
#include <set>

#include "core/audit/check.h"
#include "core/base/json.h"
#include "core/base/record_set.h"
#include "core/layout/layout.h"

namespace rl {

/// The trainer that will read the data, which decides what is an error.
enum class Profile { ObjectDetectionApi, ModelGarden, EfficientDet, Tfds, Ultralytics, Generic };
inline constexpr EnumNames<Profile, 6> kProfileNames{
    {"object-detection-api", "model-garden", "efficientdet", "tfds", "ultralytics", "generic"}};

/// These read the Object Detection API's keys, and keep the class id 0 for the background.
inline bool trainsDetectors(Profile profile) {
  return profile <= Profile::EfficientDet;
}
inline bool isDetectionApi(Profile profile) {
  return profile == Profile::ObjectDetectionApi;
}
Profile usualProfile(const Layout& layout);
/// Whether a check means anything for that trainer.
bool concerns(Check check, Profile profile);

struct Thresholds {
  double tinyPixels = 2;
  double duplicateIou = 0.95;
  double clipShare = 0.02;
  double outlierDeviations = 4;
  double boxLimit = 100;
  double presentShare = 0.95;
  double rareRatio = 50;
  double nearDistance = 12;
  double darkLevel = 64;
  double lightLevel = 200;
  double blurryEdges = 18;

  bool operator==(const Thresholds&) const = default;
};

struct ThresholdInfo {
  std::string_view name;
  double Thresholds::* value;
  Check check;
  double least;
  double most;
  std::string_view meaning;
};
std::span<const ThresholdInfo> allThresholds();
Result<> setThreshold(Thresholds& thresholds, std::string_view name, double value);

Json thresholdsToJson(const Thresholds& thresholds);
/// Those that it does not name keep their usual values.
Result<Thresholds> thresholdsFromJson(const Json& json);

struct AuditSettings {
  std::optional<Profile> profile;  ///< the layout's usual one if not given
  Thresholds thresholds;
  CheckSet off{};

  bool operator==(const AuditSettings&) const = default;
};

Json auditSettingsToJson(const AuditSettings& settings);
Result<AuditSettings> auditSettingsFromJson(const Json& json);
Result<AuditSettings> readAuditSettings(const Location& path);
Result<> writeAuditSettings(const Location& path, const AuditSettings& settings);

/// Findings that the user has seen and accepts. All of one check's findings in a record are dismissed together, since
/// edits renumber its objects.
struct Dismissals {
  ByCheck<RecordSet> records;
  ByCheck<std::set<std::string>> subjects;  ///< of findings that are about no record

  bool operator==(const Dismissals&) const = default;
};

/// What to dismiss, or to bring back.
struct Dismissal {
  Check check = Check::RecordCorrupt;
  RecordSet records;
  std::set<std::string> subjects;
};

}  // namespace rl
