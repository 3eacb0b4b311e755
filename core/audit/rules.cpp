#include "core/audit/rules.h"

#include "core/image/header.h"
#include "core/layout/inference/known_layouts.h"

namespace rl {
namespace {

/// Whether these are the box keys of a writer whose readers take them for fractions.
bool keysMeanFractions(const Layout& layout) {
  const KnownLayout* known = findKnownLayout(layout.name);
  return known && !known->orderUnknown && known->layout.boxUnits == BoxUnits::Fractions &&
         known->layout.boxKeys == layout.boxKeys;
}

/// Raw pixels can begin with a JPEG's three bytes by chance.
bool isImageFile(std::string_view bytes) {
  const auto header = readImageHeader(bytes);
  return header && (header->format != ImageFormat::Jpeg || !header->size.isEmpty());
}

}  // namespace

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
  for (const CheckInfo& each : allChecks()) on[each.check] = !settings.off[each.check] && concerns(each.check, profile);
  if (!trainsDetectors(profile) || usualProfile(layout) != Profile::ObjectDetectionApi) return;
  // The trainer's own keys, since a layout gives no role to one that mostly holds the wrong type.
  const Layout& trainers = findKnownLayout(kProfileNames[Profile::ObjectDetectionApi])->layout;
  for (const Role role : {Role::Width, Role::Height, Role::ObjectId}) kinds[trainers[role]] = FeatureKind::Int64;
  for (const std::string& key : layout.boxKeys) kinds[key] = FeatureKind::Float;
  kinds[trainers[Role::ObjectArea]] = FeatureKind::Float;
  kinds["image/object/is_crowd"] = FeatureKind::Int64;
  if (profile == Profile::ObjectDetectionApi) {
    kinds["image/object/difficult"] = kinds["image/object/group_of"] = FeatureKind::Int64;
    kinds["image/object/weight"] = FeatureKind::Float;
  }
  for (const std::string& key :
       {trainers[Role::Filename], trainers[Role::ObjectText], keys.sourceId, keys.digest, keys.format})
    kinds[key] = FeatureKind::Bytes;
  kinds.erase("");
  idKey = trainers[Role::ObjectId];
}

AuditRulesPtr AuditRules::of(const RecordSource& source, const AuditSettings& chosen) {
  auto rules = std::make_shared<AuditRules>(source.schema(), chosen);
  rules->sampleImages(source);
  for (AuditRules& other : rules->ofOtherLayouts) other.sampleImages(source);
  return rules;
}

void AuditRules::sampleImages(const RecordSource& source) {
  constexpr std::uint64_t kSampled = 16;
  RecordSet own;
  for (std::size_t shard = 0; shard < source.dataset().shards.size(); ++shard) {
    if (schema->layouts.indexOf(shard) == layoutIndex) own.insert(source.dataset().index.recordsOfShard(shard));
  }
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
    imagesAreEncoded = imagesAreEncoded || saidToBe || isImageFile(image);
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
  if (!map || (label.id.value_or(-1) == -1 && label.name.empty() && !trainsDetectors(rules.profile)))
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
