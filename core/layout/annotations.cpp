#include "core/layout/annotations.h"

#include <algorithm>

#include <QtEndian>

#include "core/image/codec.h"

namespace rl {
namespace {

std::size_t stepsOf(const Example& example, std::string_view key) {
  return example.findList(key).value_or(Example::Steps()).size();
}

QSizeF statedSize(const FrameFeatures& features, const Layout& layout) {
  const QSizeF size(features.number(layout[Role::Width]), features.number(layout[Role::Height]));
  if (!size.isEmpty() || (layout[Role::Shape].empty() && layout.rawShape.width == 0)) return size;
  const RawShape shape = rawShapeOf(features, layout);
  return {static_cast<double>(shape.width), static_cast<double>(shape.height)};
}

}  // namespace

const FeatureView* FrameFeatures::find(std::string_view key) const {
  if (key.empty()) return nullptr;
  if (const auto steps = step ? example.findList(key) : std::nullopt) {
    return *step < steps->size() ? steps->data() + *step : nullptr;
  }
  return example.find(key);
}

double FrameFeatures::number(std::string_view key) const {
  const FeatureView* feature = find(key);
  return feature ? feature->firstNumber().value_or(0) : 0;
}

std::string classTitle(std::optional<std::int64_t> id, std::string_view name) {
  return name.empty() && id ? fmt::format("#{}", *id) : std::string(name);
}

std::optional<std::int64_t> idInTitle(std::string_view title) {
  return title.starts_with('#') ? parseInt(title.substr(1)) : std::nullopt;
}

const Annotations& AnnotationReader::read(const Example& example, const Layout& layout, RecordLabelMaps maps) {
  annotations_.filename = {};
  annotations_.size = {0, 0};
  annotations_.objects.clear();
  annotations_.labels.clear();
  annotations_.hasEmptyText = false;
  if (example.kind() == PayloadKind::Other) return annotations_;

  const FrameFeatures first = frameOf(example, layout, 0);
  annotations_.filename = filenameOf(example, layout);
  annotations_.size = statedSize(first, layout);
  if (layout.hasBoxes() && !layout.frames) {
    readObjects(first, layout, maps.objects);
    annotations_.hasEmptyText = !annotations_.objects.empty() && std::ranges::any_of(texts_, &std::string_view::empty);
  }
  const std::size_t steps = layout.hasBoxes() && layout.frames ? stepsOf(example, layout.boxKeys[0]) : 0;
  for (std::size_t step = 0; step < steps; ++step) readObjects({example, step}, layout, maps.objects);

  readClasses(first, layout[Role::LabelId], layout[Role::LabelText]);
  for (std::size_t i = 0; i < std::max(ids_.size(), texts_.size()); ++i) {
    ClassRef label;
    readClass(i, maps.image, label);
    if (label.name.empty() && label.id.value_or(-1) == -1) continue;  // TFDS's mark for unlabelled
    annotations_.labels.push_back(label);
    // ImageNet names the class only once, for the image, and its boxes repeat the id.
    for (Object& object : annotations_.objects) {
      if (maps.objects == maps.image && object.label.name.empty() && object.label.id == label.id)
        object.label.name = label.name;
    }
  }
  return annotations_;
}

/// The usual case, without conversions: four plain lists of floats that are the corners as fractions.
bool AnnotationReader::readPlainObjects(const FrameFeatures& features, const Layout& layout, const LabelMap* map) {
  if (layout.boxKeys.size() != 4 || layout.boxUnits == BoxUnits::Pixels || layout.boxOrder != BoxOrder::Xyxy)
    return false;
  std::array<std::string_view, 4> lists;
  for (std::size_t i = 0; i < 4; ++i) {
    const FeatureView* list = features.find(layout.boxKeys[i]);
    lists[i] = list ? list->packedFloats() : "";
    if (lists[i].empty() || lists[i].size() != lists[0].size()) return false;
  }
  readClasses(features, layout[Role::ObjectId], layout[Role::ObjectText]);
  for (std::size_t index = 0; index < lists[0].size() / sizeof(float); ++index) {
    const auto corner = [&](std::size_t i) { return qFromLittleEndian<float>(&lists[i][index * sizeof(float)]); };
    Object& object = annotations_.objects.emplace_back(Box{corner(0), corner(1), corner(2), corner(3)});
    readClass(index, map, object.label);
    object.step = static_cast<std::uint32_t>(features.step.value_or(0));
  }
  return true;
}

void AnnotationReader::readObjects(const FrameFeatures& features, const Layout& layout, const LabelMap* map) {
  if (readPlainObjects(features, layout, map)) return;
  const bool packed = layout.boxKeys.size() == 1;
  std::size_t count = std::numeric_limits<std::size_t>::max();
  for (std::size_t i = 0; i < layout.boxKeys.size(); ++i) {
    const FeatureView* list = features.find(layout.boxKeys[i]);
    if (!list) return;
    list->readNumbers(coordinates_[i]);
    count = std::min(count, coordinates_[i].size() / (packed ? 4 : 1));
  }
  if (count == 0) return;
  readClasses(features, layout[Role::ObjectId], layout[Role::ObjectText]);
  QSizeF unit = layout.boxUnits == BoxUnits::Pixels ? imageSizeOf(features, layout) : QSizeF();
  if (unit.isEmpty()) unit = {1, 1};
  for (std::size_t object = 0; object < count; ++object) {
    StoredBox stored;
    for (std::size_t i = 0; i < 4; ++i) stored[i] = packed ? coordinates_[0][object * 4 + i] : coordinates_[i][object];
    ExactBox box = toCorners(stored, layout.boxOrder);
    if (layout.boxUnits == BoxUnits::Pixels) box = box.dividedBy(unit);
    annotations_.objects.push_back({box.as<float>(), {}, static_cast<std::uint32_t>(features.step.value_or(0))});
    readClass(object, map, annotations_.objects.back().label);
  }
}

void AnnotationReader::readClasses(const FrameFeatures& features, const std::string& idKey,
                                   const std::string& textKey) {
  ids_.clear();
  texts_.clear();
  if (const FeatureView* texts = features.find(textKey)) texts->readBytes(texts_);
  const FeatureView* ids = features.find(idKey);
  if (!ids) return;
  ids->readInts(ids_);
  if (ids->kind() != FeatureKind::Float) return;
  ids->readNumbers(floatIds_);
  for (const double id : floatIds_) ids_.push_back(std::abs(id) < 1e18 ? std::llround(id) : -1);
}

inline void AnnotationReader::readClass(std::size_t index, const LabelMap* map, ClassRef& label) const {
  if (index < ids_.size()) label.id = ids_[index];
  if (index < texts_.size()) label.name = texts_[index];
  if (!map || (label.id && !label.name.empty())) return;
  if (const LabelClass* known = label.id ? map->findId(*label.id) : map->findName(label.name)) {
    label = {known->id, label.name.empty() ? known->title() : label.name};
  }
}

std::string_view filenameOf(const Example& example, const Layout& layout) {
  return textOf({example, 0}, layout[Role::Filename]);
}

QSizeF imageSizeOf(const FrameFeatures& features, const Layout& layout) {
  const QSizeF stated = statedSize(features, layout);
  const FeatureView* image = stated.isEmpty() ? features.find(layout[Role::Image]) : nullptr;
  return image ? probeImage(image->firstBytes().value_or("")).value_or(QSize(0, 0)) : stated;
}

RawShape rawShapeOf(const FrameFeatures& features, const Layout& layout) {
  std::vector<double> list;
  if (const FeatureView* shape = features.find(layout[Role::Shape]); shape && shape->size() <= 3)
    shape->readNumbers(list);
  return combineShape(layout.rawShape, features.number(layout[Role::Height]), features.number(layout[Role::Width]),
                      features.number(layout[Role::Channels]), list);
}

std::size_t frameCount(const Example& example, const Layout& layout) {
  if (!layout.frames) return 1;
  const std::size_t images = stepsOf(example, layout[Role::Image]);
  return std::max<std::size_t>(1, images > 0 || !layout.hasBoxes() ? images : stepsOf(example, layout.boxKeys[0]));
}

std::optional<std::size_t> objectStepOf(const Example& example, const Layout& layout, std::size_t frame) {
  if (!layout.frames) return 0;
  const auto frameTimes = example.findList(layout[Role::FrameTime]);
  const auto objectTimes = example.findList(layout[Role::ObjectTime]);
  if (!frameTimes || !objectTimes || frame >= frameTimes->size()) return frame;
  const auto found = std::ranges::find(*objectTimes, (*frameTimes)[frame].firstNumber(), &FeatureView::firstNumber);
  if (found == objectTimes->end()) return std::nullopt;
  return static_cast<std::size_t>(found - objectTimes->begin());
}

}  // namespace rl
