#include "core/import/adding/record_mould.h"

#include "core/audit/records/image_facts.h"
#include "core/dataset/pass.h"
#include "core/dataset/surveys/list_survey.h"
#include "core/edit/changes/record_changes.h"
#include "core/formats/tfrecord/tfrecord.h"
#include "core/image/header.h"
#include "core/layout/companion_keys.h"
#include "core/layout/object_keys.h"

namespace rl {
namespace {

/// In the kind of `like`.
FeatureValues numbersLike(const FeatureValues& like, std::initializer_list<std::int64_t> numbers) {
  FeatureValues values = emptyValues(kindOf(like));
  for (const std::int64_t number : numbers) {
    std::visit(Overloaded{[&](BytesValues& texts) { texts.push_back(std::to_string(number)); },
                          [&](FloatValues& floats) { floats.push_back(static_cast<float>(number)); },
                          [&](IntValues& ints) { ints.push_back(number); }, [](std::monostate) {}},
               values);
  }
  return values;
}

std::string_view firstTextOf(const FeatureValues& values) {
  const auto* texts = std::get_if<BytesValues>(&values);
  return texts && !texts->empty() ? std::string_view(texts->front()) : "";
}

/// As many zeros or empty texts, so that a parser which expects a fixed length still reads it.
FeatureValues blankLike(FeatureValues values) {
  visitList(values, [](auto& list) { std::ranges::fill(list, std::ranges::range_value_t<decltype(list)>()); });
  return values;
}

Result<std::int64_t> findHighestId(const RecordSource& source, Job& job) {
  const auto note = [&](ChunkRecords& records, std::int64_t& highest) {
    constexpr std::int64_t kRoomToCountOn = 1'000'000'000'000'000'000;
    const std::string sourceId = CompanionKeys(records.layout).sourceId;
    while (const Record* record = records.next()) {
      for (const std::string_view key : {std::string_view(sourceId), kTfdsImageIdKey}) {
        const FeatureView* feature = record->example.find(key);
        if (!feature || feature->size() == 0) continue;
        const auto id = feature->kind() == FeatureKind::Int64 ? std::get<IntValues>(feature->values()).front()
                                                              : parseInt(feature->firstBytes().value_or(""));
        if (id < kRoomToCountOn) highest = std::max(highest, id.value_or(0));
      }
    }
  };
  RL_ASSIGN(const auto parts,
            mapChunks<std::int64_t>(source, {.stage = "Reading ids", .records = Pass::Records::All}, job, note));
  return std::ranges::max(parts);
}

/// The first sound record with objects among the file's first few, or else the first sound one.
std::optional<RecordId> chooseModelRecord(const RecordSource& source, std::size_t shard) {
  constexpr std::uint32_t kMostTried = 200;
  const RecordSet::Run records = source.dataset().index.recordsOfShard(shard);
  const auto reader = source.reader();
  std::optional<RecordId> chosen;
  for (RecordId id = records.first; id < records.end && id - records.first < kMostTried; ++id) {
    const Record& record = reader->read(id, Payloads::Check);
    if (!readImageHeader(textOf({record.example}, source.layoutOf(record)[Role::Image]))) continue;
    if (countObjects({record.example}, source.layoutOf(record)) > 0) return id;
    if (!chosen) chosen = id;
  }
  return chosen;
}

}  // namespace

Result<RecordMould> RecordMould::of(const EditedDataset& source, std::size_t shard, Job& job) {
  const Layout& layout = source.schema()->layouts.forShard(shard);
  const auto model = layout.frames || layout.hasVolume() ? std::nullopt : chooseModelRecord(source, shard);
  if (!model) {
    return failAt(source.dataset().shards[shard].name,
                  "records can be added only beside records that each hold one image file, such as a JPEG or a PNG");
  }
  const RecordSet only(*model);
  RL_ASSIGN(const SurveyedLists lists, surveyLists(source, &only, job));
  RL_ASSIGN(const std::int64_t highestId, findHighestId(source, job));
  RecordMould mould;
  mould.layout_ = lists.addedTo(layout);
  mould.firstId_ = highestId + 1;
  const auto reader = source.reader();
  const Example& example = reader->read(*model, Payloads::Check).example;
  RL_TRY(reader->status());
  mould.format_ = sniffImageFormat(textOf({example}, layout[Role::Image])).value_or(ImageFormat::Jpeg);
  for (const auto& [key, feature] : example.features()) {
    const bool isList = mould.layout_.isPerObject(key) || isMeasuredList({example}, layout, key) ||
                        key == layout[Role::LabelId] || key == layout[Role::LabelText];
    mould.wantsLabels_ |= feature.size() > 0 && (key == layout[Role::LabelId] || key == layout[Role::LabelText]);
    mould.features_.emplace(key, isList ? emptyValues(feature.kind()) : feature.values());
  }
  return mould;
}

FeatureValues RecordMould::imageFeature(const std::string& key, const FeatureValues& like, const Newcomer& newcomer,
                                        std::string_view image, std::int64_t number) const {
  const CompanionKeys companions(layout_);
  const ImageHeader header = *readImageHeader(image);
  const std::int64_t channels = header.pixels == PixelKind::Grey ? 1 : header.pixels == PixelKind::Alpha ? 4 : 3;
  const std::string_view text = firstTextOf(like);
  if (key == layout_[Role::Image]) return BytesValues{std::string(image)};
  if (key == layout_[Role::Filename] || key == layout_[Role::ImagePath]) return BytesValues{newcomer.known.filename};
  if (key == layout_[Role::Width]) return numbersLike(like, {header.size.width()});
  if (key == layout_[Role::Height]) return numbersLike(like, {header.size.height()});
  if (key == layout_[Role::Channels]) return numbersLike(like, {channels});
  if (key == layout_[Role::ObjectCount]) return numbersLike(like, {0});
  if (key == kSourceOrientationKey) return numbersLike(like, {1});
  if (key == layout_[Role::Shape]) {
    return sizeOf(like) == 2 ? numbersLike(like, {header.size.height(), header.size.width()})
                             : numbersLike(like, {header.size.height(), header.size.width(), channels});
  }
  if (key == companions.format)
    return header.format == format_ ? like : BytesValues{lowerAscii(kImageFormatNames[header.format])};
  if (key == companions.digest) return BytesValues{QByteArray::fromStdString(sha256Of(image)).toHex().toStdString()};
  if (key == companions.sourceId || key == kTfdsImageIdKey) {
    const bool isName = !text.empty() && !parseInt(text);
    return isName ? BytesValues{newcomer.known.filename} : numbersLike(like, {firstId_ + number});
  }
  const auto own = newcomer.known.features.find(key);
  return own != newcomer.known.features.end() && kindOf(own->second) == kindOf(like) ? own->second : blankLike(like);
}

Result<std::string> RecordMould::make(const Newcomer& given, std::int64_t number, RecordLabelMaps maps) const {
  Newcomer newcomer = given;
  std::string& image = newcomer.image;
  const auto header = readImageHeader(image);
  if (!header) return fail("it is not an image in any known format");
  if (header->format != ImageFormat::Jpeg && header->format != ImageFormat::Png) {  // which all trainers decode
    RL_ASSIGN(const DecodedImage decoded, decodeImage(image));
    RL_ASSIGN(image, encodeImage(decoded.pixels, ImageFormat::Png));
    if (std::string& name = newcomer.known.filename; hasImageExtension(name))
      name.replace(name.rfind('.'), name.size(), ".png");
  }
  if (readImageHeader(image)->size.isEmpty()) return fail("the image's header is damaged");

  Record record;
  record.example.parse({});
  for (const auto& [key, like] : features_) {
    FeatureValues values = imageFeature(key, like, newcomer, image, number);
    // Empty bytes in place of a mask or a tensor would stop the dataset's parser.
    if (firstTextOf(values).empty() && !isPlainText(firstTextOf(like)))
      return fail("it has nothing for \"{}\", which cannot be made up", printable(key));
    record.example.set(key, values);
  }
  const auto targetIn = [](const LabelMap* map, std::string_view title) {
    const LabelClass* known = map ? map->findName(title) : nullptr;
    if (const auto id = known ? std::nullopt : idInTitle(title)) {
      known = map ? map->findId(*id) : nullptr;
      return ClassTarget{id, known ? known->title() : ""};
    }
    return ClassTarget{known ? std::optional(known->id) : std::nullopt, std::string(title)};
  };
  ObjectChanges objects;
  for (const ObjectVersion& object : newcomer.known.objects) {
    if (!object.box.isFinite()) return fail("one of its boxes is not finite");
    const auto label = object.title.empty() ? std::nullopt : std::optional(object.title);
    objects.push_back({.box = object.box.as<double>(), .label = label, .values = object.values});
  }
  PendingChanges pending;
  RL_TRY(makeObjectChanges(
      record, layout_, objects, [&](std::string_view title) { return targetIn(maps.objects, title); }, pending));
  std::vector<ClassTarget> labels;
  for (const std::string& title : newcomer.known.labels) labels.push_back(targetIn(maps.image, title));
  if (features_.contains(layout_[Role::LabelId]) || features_.contains(layout_[Role::LabelText]))
    RL_TRY(setImageLabels(record.example, layout_, labels, pending));
  pending.commit(record);
  return tfRecordOf(record.example);
}

}  // namespace rl
