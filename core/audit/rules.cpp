#include "core/audit/rules.h"

#include "core/image/wrapping.h"
#include "core/layout/inference/known_layouts.h"

namespace rl {

bool keysMeanFractions(const Layout& layout) {
  const KnownLayout* known = findKnownLayout(layout.name);
  return known && !known->orderUnknown && known->layout.boxUnits == BoxUnits::Fractions &&
         known->layout.boxKeys == layout.boxKeys;
}

std::string formatNamed(std::string_view stated) {
  const std::string name = lowerAscii(trimmed(stated.substr(stated.find_last_of("./") + 1)));
  return name == "jpg" ? "jpeg" : name;
}

AuditRules::AuditRules(SchemaPtr schemaToCheck, const AuditSettings& chosen, std::size_t layoutIndex)
    : schema(std::move(schemaToCheck)),
      settings(chosen),
      layoutIndex(layoutIndex),
      profile(chosen.profile.value_or(usualProfile(schema->layouts.all()[layoutIndex]))),
      layout(schema->layouts.all()[layoutIndex]),
      keys(layout) {
  for (std::size_t i = 1; layoutIndex == 0 && i < schema->layouts.all().size(); ++i)
    ofOtherLayouts.emplace_back(schema, chosen, i);
  if (keysMeanFractions(layout)) layout.boxUnits = BoxUnits::Fractions;
  for (const CheckInfo& each : allChecks()) {
    on[each.check] = !settings.off[each.check] && concerns(each.check, profile);
    if (on[each.check] && each.onRecord) ofRecords.push_back(&each);
  }
  setParsed(nullptr);
  if (feedsDetector()) idKey = findKnownLayout(kProfileNames[Profile::ObjectDetectionApi])->layout[Role::ObjectId];
}

void AuditRules::setParsed(const TfdsMetadata* tfds) {
  parsed = featuresParsedBy(profile, layout, tfds);
  ofFixedLength.clear();
  singleValued.clear();
  for (const auto& [key, feature] : parsed) {
    if (feature.length >= ParsedFeature::Length::Fixed) ofFixedLength.emplace_back(key, feature);
    if (feature.length == ParsedFeature::Length::OneForEachObject) singleValued.push_back(key);
  }
}

bool AuditRules::reads(std::string_view key) const {
  // TFDS keeps the parts of a ragged or encoded feature below its key.
  return parsed.empty() || parsed.contains(key) ||
         (profile == Profile::Tfds && parsed.contains(key.substr(0, key.rfind('/'))));
}

FeatureKind AuditRules::kindOf(std::string_view key) const {
  const auto found = parsed.find(key);
  return found == parsed.end() ? FeatureKind::None : found->second.kind;
}

AuditRulesPtr AuditRules::of(const RecordSource& source, const AuditSettings& chosen) {
  auto rules = std::make_shared<AuditRules>(source.schema(), chosen);
  rules->lookAt(source);
  for (AuditRules& other : rules->ofOtherLayouts) other.lookAt(source);
  return rules;
}

void AuditRules::lookAt(const RecordSource& source) {
  constexpr std::uint64_t kSampled = 16;
  RecordSet own;
  const Dataset& dataset = source.dataset();
  std::set<std::optional<std::size_t>> metadata;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    if (schema->layouts.indexOf(shard) != layoutIndex) continue;
    own.insert(dataset.index.recordsOfShard(shard));
    metadata.insert(dataset.shards[shard].tfds);
  }
  if (const auto only = metadata.size() == 1 ? *metadata.begin() : std::nullopt) setParsed(&dataset.tfds[*only]);
  const auto readOwn = [&, reader = source.reader()](std::uint64_t number) -> const Record& {
    auto run = own.runs().begin();
    for (; number >= run->end - run->first; ++run) number -= run->end - run->first;
    return reader->read(run->first + number, Payloads::Trust);
  };
  imagesAreEncoded = false;
  imagesAreBeside = !source.dataset().options.imageFolder.empty();
  for (std::uint64_t number = 0; number < std::min(own.size(), kSampled); ++number) {
    const Record& record = readOwn(number);
    const FrameFeatures first{record.example, 0};
    const std::string_view image = textOf(first, layout[Role::Image]);
    const std::string format = formatNamed(textOf(first, keys.format));
    // Beside a key such as "image_raw", the format may be that of the file which the pixels came from.
    const bool saidToBe = layout[Role::Image].ends_with("encoded") && (format == "jpeg" || format == "png");
    imagesAreEncoded = imagesAreEncoded || saidToBe || (feedsDetector() && !image.empty()) || isImageFile(image) ||
                       isText(unwrapImage(image).wrapping);
  }
  // From all over the dataset, since the images that are missing may well be the first ones.
  constexpr std::uint64_t kPlaces = 64;
  if (!layout[Role::Image].empty() || layout[Role::ImagePath].empty()) return;
  const std::uint64_t places = std::min(own.size(), kPlaces);
  for (std::uint64_t place = 0; place < places && !imagesAreBeside; ++place) {
    const Record& record = readOwn(place * own.size() / places);
    const std::string_view path = textOf({record.example, 0}, layout[Role::ImagePath]);
    imagesAreBeside = !path.empty() && imageFolderOf(source.dataset(), record).find(path);
  }
}

std::optional<Check> judgeClass(const ClassRef& label, const LabelMap* map, bool ofObject, const AuditRules& rules) {
  if (ofObject && label.id == 0 && rules.on[Check::LabelZero] && label.name != "background") return Check::LabelZero;
  if (!map || (label.id.value_or(-1) == -1 && label.name.empty() && !trainsDetectors(rules.profile) &&
               rules.profile != Profile::Ultralytics))
    return std::nullopt;  // -1 is TFDS's mark for unlabelled
  const LabelClass* ofId = label.id ? map->findId(*label.id) : nullptr;
  if (ofId && (label.name.empty() || label.name == ofId->name || label.name == ofId->displayName)) return std::nullopt;
  const LabelClass* ofName = map->findName(label.name);
  if (ofId && ofName) return ofName->id == ofId->id ? std::nullopt : std::optional(Check::LabelMismatch);
  if (ofId && !rules.readsText()) return std::nullopt;
  return label.id || !label.name.empty() ? std::optional(Check::LabelUnknown) : std::nullopt;
}

std::string foldedName(std::string_view name) {
  std::string folded = QString::fromUtf8(name.data(), std::ssize(name)).toCaseFolded().simplified().toStdString();
  std::erase_if(folded, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return folded;
}

}  // namespace rl
