#include "core/audit/settings.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::int64_t kAuditSettingsVersion = 1;

constexpr std::array<ThresholdInfo, 11> kThresholds{{
    {"tiny_pixels", &Thresholds::tinyPixels, Check::BoxTiny, 0, 10'000,
     "A box with a side shorter than this many pixels is tiny"},
    {"duplicate_iou", &Thresholds::duplicateIou, Check::BoxDuplicate, 0.1, 1, "IoU from which two boxes are the same"},
    {"clip_share", &Thresholds::clipShare, Check::BoxOutOfRange, 0, 1,
     "The most that clip may remove, as a fraction of the image's side"},
    {"outlier_deviations", &Thresholds::outlierDeviations, Check::BoxOutlier, 1, 100,
     "Standard deviations of log size or aspect from the class's mean"},
    {"box_limit", &Thresholds::boxLimit, Check::BoxesTooMany, 1, 1e9,
     "The trainer's limit on the boxes in a record, unless a config gives one"},
    {"present_share", &Thresholds::presentShare, Check::FeatureMissing, 0.5, 1,
     "Share of the other records that must have a feature"},
    {"rare_ratio", &Thresholds::rareRatio, Check::ClassRare, 1, 1e9, "Times rarer than the largest class"},
    {"near_distance", &Thresholds::nearDistance, Check::ImageNearDuplicate, 0, 31,
     "Bits of 128 in which the hashes of two pictures may differ, for their pixels to be compared"},
    {"dark_level", &Thresholds::darkLevel, Check::ImageDark, 0, 255,
     "An image can be dark only if 99% of its pixels are below this level (0 to 255)"},
    {"light_level", &Thresholds::lightLevel, Check::ImageLight, 0, 255,
     "An image can be light only if 99% of its pixels are above this level (0 to 255)"},
    {"blurry_edges", &Thresholds::blurryEdges, Check::ImageBlurry, 0, 255,
     "An image can be blurry only if its sharpest edges are weaker, in percent of the contrast"},
}};

}  // namespace

Profile usualProfile(const Layout& layout) {
  const Result<Profile> named = kProfileNames.parse(layout.name);
  return named.value_or(Profile::Generic);
}

bool concerns(Check check, Profile profile) {
  return !infoOf(check).onlyFor || infoOf(check).onlyFor(profile);
}

std::span<const ThresholdInfo> allThresholds() {
  return kThresholds;
}

Result<> setThreshold(Thresholds& thresholds, std::string_view name, double value) {
  const auto found = std::ranges::find(kThresholds, name, &ThresholdInfo::name);
  if (found == kThresholds.end()) {
    const std::vector<std::string> names = listOf(kThresholds, &ThresholdInfo::name);
    return fail("there is no threshold \"{}\"{}", printable(name), suggestion(name, names));
  }
  if (!(value >= found->least && value <= found->most))
    return fail("{} must be a number from {:g} to {:g}", name, found->least, found->most);
  thresholds.*found->value = value;
  return {};
}

Json thresholdsToJson(const Thresholds& thresholds) {
  Json json;
  for (const ThresholdInfo& each : kThresholds) json[std::string(each.name)] = thresholds.*each.value;
  return json;
}

Result<Thresholds> thresholdsFromJson(const Json& json) {
  if (!json.is_object()) return fail("expected names and numbers in braces");
  Thresholds thresholds;
  for (const auto& [name, value] : json.items())
    RL_TRY(setThreshold(thresholds, name, doubleFromJson(value).value_or(std::nan(""))));
  return thresholds;
}

Json auditSettingsToJson(const AuditSettings& settings) {
  Json json = {{"version", kAuditSettingsVersion},
               {"profile", settings.profile ? Json(kProfileNames[*settings.profile]) : Json()},
               {"off", Json::array()},
               {"thresholds", thresholdsToJson(settings.thresholds)}};
  for (const CheckInfo& each : allChecks()) {
    if (settings.off[each.check]) json["off"].push_back(each.name);
  }
  return json;
}

Result<AuditSettings> auditSettingsFromJson(const Json& json) {
  JsonFields fields(json);
  fields.requireVersion(kAuditSettingsVersion);
  AuditSettings settings{fields.choice("profile", kProfileNames)};
  for (const std::string& name : fields.strings("off")) {
    if (const auto check = fields.take("off", parseCheck(name))) settings.off[*check] = true;
  }
  if (const Json* thresholds = fields.find("thresholds"))
    settings.thresholds = fields.take("thresholds", thresholdsFromJson(*thresholds)).value_or(Thresholds());
  RL_TRY(fields.finish());
  return settings;
}

Result<AuditSettings> readAuditSettings(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  return inFile(path, parseJson(text).and_then(auditSettingsFromJson));
}

Result<> writeAuditSettings(const Location& path, const AuditSettings& settings) {
  return replaceFile(path, dumpJson(auditSettingsToJson(settings), 2) + '\n');
}

}  // namespace rl
