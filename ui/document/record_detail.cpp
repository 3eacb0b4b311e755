#include "ui/document/record_detail.h"

#include "core/example/compare.h"
#include "core/example/value_text.h"
#include "core/image/codec.h"
#include "core/layout/inference/feature_sample.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/features/feature_tensor.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr std::size_t kMostValuesListed = 500;
constexpr std::size_t kMostStepsListed = 500;
constexpr std::size_t kLongestEditableText = 4000;
constexpr int kReducedSide = 1600;

FeatureDetail::Value describeValue(float value) {
  return {qs(formatFloat(value)), true};
}

FeatureDetail::Value describeValue(std::int64_t value) {
  return {QString::number(value), true};
}

FeatureDetail::Value describeValue(std::string_view bytes) {
  if (const auto format = sniffImageFormat(bytes))
    return {qs(fmt::format("{}, {}", kImageFormatNames[*format], formatBytes(bytes.size())))};
  if (const auto tensor = summarizeSerialized(bytes)) return {.text = qs(*tensor), .isTensor = true};
  if (bytes.size() > kLongestEditableText || !isPlainText(bytes)) return {qs(formatBytes(bytes.size()))};
  const std::string line = printable(bytes, kLongestEditableText);
  return {qs(line), line == bytes};
}

FeatureDetail describeFeature(std::string_view key, std::optional<std::size_t> step, const FeatureView& feature) {
  FeatureDetail detail{std::string(key), step, feature.kind(), feature.size(), qs(summarizeValues(feature, 6))};
  const auto add = [&](const auto& values) {
    for (std::size_t i = 0; i < std::min(values.size(), kMostValuesListed); ++i)
      detail.values.push_back(describeValue(values[i]));
  };
  std::vector<std::string_view> bytes;
  feature.readBytes(bytes);
  add(bytes);
  FloatValues floats;
  feature.readFloats(floats);
  add(floats);
  IntValues ints;
  feature.readInts(ints);
  add(ints);
  if (detail.values.size() == 1 && !detail.values[0].editable) detail.summary = detail.values[0].text;
  return detail;
}

std::vector<ObjectDetail> describeObjects(const ObjectSet& set, std::vector<ObjectValues> others) {
  others.resize(set.ids.size());
  std::vector<ObjectDetail> objects(set.ids.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    objects[i] = {set.ids[i], classTitle(set.objects[i].label.id, set.objects[i].label.name), std::move(others[i])};
    for (const ObjectSlices& list : set.attributes) {
      if (i + 1 >= list.bounds.size() || list.bounds[i + 1] - list.bounds[i] != 1) continue;
      visitList(list.values, [&](const auto& values) {
        objects[i].attributes.emplace_back(shown(attributeName(list.key)), describeValue(values[list.bounds[i]]));
      });
    }
  }
  return objects;
}

std::optional<std::string> likeliestTensorIn(const Example& example, const Layout& layout) {
  std::optional<std::string> likeliest;
  std::pair<bool, std::uint64_t> best{false, 0};
  const auto consider = [&](std::string_view key, const FeatureView& feature, std::uint64_t steps) {
    const bool declared = layout.hasTensorFormat(key) || sniffTensorProto(feature.firstBytes().value_or(""));
    const bool allThereIs =
        !layout.hasImages() && !layout.hasBoxes() && feature.isNumeric() && feature.size() * steps > 1;
    const std::pair rank{declared, declared || allThereIs || isBulky(feature) ? rawCount(feature) * steps : 0};
    if (rank <= best) return;
    best = rank;
    likeliest = key;
  };
  for (const auto& [key, feature] : example.features()) consider(key, feature, 1);
  for (const auto& [key, steps] : example.lists()) {
    if (!steps.empty()) consider(key, steps.front(), steps.size());
  }
  return likeliest;
}

PayloadDetail describePayload(std::string_view payload) {
  constexpr std::size_t kMostBytesShown = 64 << 10;
  const std::string_view start = payload.substr(0, kMostBytesShown);
  const QString more = start.size() < payload.size() ? "\n…" : "";
  std::vector<std::string> lines;
  for (const std::string_view line : split(start, '\n')) lines.push_back(printable(line, kMostBytesShown));
  return {readFieldTree(payload).value_or(std::vector<FieldNode>()), qs(join(lines, "\n")) + more,
          qs(hexDump(start)) + more, isPlainText(payload)};
}

}  // namespace

const Overlay::Object* RecordDetail::findObject(std::size_t index) const {
  const auto found = std::ranges::find(picture.overlay.objects, index, &Overlay::Object::index);
  return found == picture.overlay.objects.end() ? nullptr : &*found;
}

RecordDetail loadDetail(const RecordSource& source, RecordId id, const PictureRequest& request) {
  const auto reader = source.reader();
  const Record& record = reader->read(id, Payloads::Check);
  RecordDetail detail{.id = id,
                      .place = record.place,
                      .payloadBytes = record.stored.payload.size(),
                      .edited = record.edited(),
                      .dropped = record.dropped,
                      .damaged = !record.damage.empty(),
                      .problem = sentence(record.damage.empty() ? record.refusal : record.damage),
                      .layout = source.layoutOf(record),
                      .split = record.splitIn(source.dataset())};
  if (!record.damage.empty()) {
    detail.picture.problem = record.damage;
    return detail;
  }
  if (record.example.kind() == PayloadKind::Other) {
    detail.payload = describePayload(record.example.payload());
    if (sniffTensorProto(record.example.payload())) detail.likeliestTensor = "";
    return detail;
  }
  const RecordContext context = source.contextOf(record);
  AnnotationReader annotations;
  const Annotations& found = annotations.read(record.example, context.layout, context.labelMaps);
  detail.filename = found.filename;
  detail.picture = loadPicture(context, found, request);
  detail.objects =
      describeObjects(source.objectSetsOf(record).front(), readObjectValues(record.example, context.layout));
  detail.likeliestTensor = likeliestTensorIn(record.example, context.layout);
  const QImage& pixels = detail.picture.image.pixels;
  if (std::max(pixels.width(), pixels.height()) > kReducedSide) detail.reduced = forDisplay(pixels, kReducedSide);
  detail.images = imageChoices(context, detail.picture.frame);
  for (const ClassRef& label : found.labels) detail.imageLabels.push_back(classTitle(label.id, label.name));
  for (const auto& [key, feature] : record.example.features())
    detail.features.push_back(describeFeature(key, std::nullopt, feature));
  for (const auto& [key, steps] : record.example.lists()) {
    FeatureListDetail& list = detail.lists.emplace_back(FeatureListDetail{std::string(key), steps.size()});
    for (std::size_t step = 0; step < std::min(steps.size(), kMostStepsListed); ++step)
      list.steps.push_back(describeFeature(key, step, steps[step]));
  }
  return detail;
}

}  // namespace rl::ui
