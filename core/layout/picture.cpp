#include "core/layout/picture.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/image/mask.h"
#include "core/layout/record_volume.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/volumes/shading.h"

namespace rl {
namespace {

constexpr int kIgnoredClass = 255;

Result<DecodedImage> decodeBeside(const RecordContext& record, const FrameFeatures& features, int maxSide) {
  const std::string_view storedPath = textOf(features, record.layout[Role::ImagePath]);
  if (storedPath.empty()) return fail("the record holds no image");
  RL_ASSIGN(const Location path, record.imageFolder.find(storedPath));
  RL_ASSIGN(const std::string bytes, readFile(path, limits::kRecordBytes));
  return inFile(path, decodeImage(bytes, maxSide));
}

/// Whether the feature says its own shape and type, or the layout does.
bool isTensor(const RecordContext& record, std::string_view key, std::string_view bytes) {
  return record.layout.hasTensorFormat(key) || sniffTensorProto(bytes);
}

Result<Tensor> readDense(const RecordContext& record, const FrameFeatures& features, const std::string& key,
                         std::size_t index) {
  RL_ASSIGN(FeatureTensor read, readTensor({record.example, features.step, index}, record.layout.tensorFormat(key)));
  if (read.tensor.isRagged()) return fail("\"{}\" is ragged, and so no image", printable(key));
  return std::move(read.tensor.values);
}

/// The key of the volume to show, unless an image is to be shown instead.
std::optional<std::string> chosenVolume(const RecordContext& record, const PictureRequest& request) {
  const Layout& layout = record.layout;
  if (!layout.hasVolume()) return std::nullopt;
  if (request.image && record.example.find(request.image->key)) {
    const std::string& key = request.image->key;
    const bool isVolume = key == layout[Role::Volume] || (layout.hasTensorFormat(key) && key != layout[Role::Image]);
    return isVolume ? std::optional(key) : std::nullopt;
  }
  const bool onlyImage = !record.example.find(layout[Role::Volume]) && record.example.find(layout[Role::Image]);
  return onlyImage ? std::nullopt : std::optional(layout[Role::Volume]);
}

Result<DecodedImage> decodeMiddleSlice(const RecordContext& record, const std::string& key,
                                       const PictureRequest& request, Picture& picture) {
  RL_ASSIGN(RecordVolume volume, loadVolume(record.example, record.layout, record.labelMaps.objects, key));
  const Volume& voxels = volume.voxels;
  const std::int64_t middle = voxels.size()[0] / 2;
  const QImage pixels =
      shade(voxels.slice(0, middle, 0), automaticWindow(voxels.tensor(), voxels.channelRun(0)), ColourMap::Grey);
  if (pixels.isNull()) return fail("there is not enough memory to show the volume");
  DecodedImage image{pixels, ImageFormat::Raw, pixels.size(), voxels.tensor().bytes().size(), volume.warning};
  if (volume.labels) picture.overlay.classMask = volume.maskOf(volume.labels->slice(0, middle, 0));
  if (request.keepVolume) picture.volume = std::make_shared<RecordVolume>(std::move(volume));
  return image;
}

Result<DecodedImage> decodeChoice(const RecordContext& record, const FrameFeatures& features,
                                  const PictureRequest& request) {
  const FeatureView* feature = request.image ? features.find(request.image->key) : nullptr;
  const std::size_t index = feature && request.image->index < feature->size() ? request.image->index : 0;
  const std::string& key = feature ? request.image->key : record.layout[Role::Image];
  if (!feature) feature = features.find(key);
  if (!feature || rawCount(*feature) == 0) return decodeBeside(record, features, request.maxSide);

  std::vector<std::string_view> values;
  feature->readBytes(values);
  const std::string_view bytes = index < values.size() ? values[index] : "";
  if (isTensor(record, key, bytes)) {
    RL_ASSIGN(const Tensor tensor, readDense(record, features, key, index));
    return decodeTensorPixels(tensor, record.layout.rawShape.bgr);
  }
  const RawShape shape = rawShapeOf(features, record.layout);
  const bool fitsRaw = fitRawShape(feature->kind(), rawCount(*feature), shape).has_value();
  // Raw pixels can begin like a JPEG by chance, and a JPEG can have the length of raw pixels.
  if (sniffImageFormat(bytes)) {
    auto image = decodeImage(bytes, request.maxSide);
    if (image || !fitsRaw) return image;
  }
  if (shape.width != 0 && shape.height != 0) return decodeRawPixels(*feature, shape);
  if (!feature->isNumeric()) return decodeImage(bytes, request.maxSide);
  return fail("the shape of its {} is unknown; give it in the layout", countOf(feature->size(), "number"));
}

/// Whether the layout shapes a feature that has no role as it does the volume or the image: a second modality, say.
bool isLikeMain(const Layout& layout, std::string_view key) {
  const std::string& mainKey = layout[layout.hasVolume() ? Role::Volume : Role::Image];
  if (layout.uses(key) || !layout.hasTensorFormat(key) || !layout.hasTensorFormat(mainKey)) return false;
  const TensorFormat main = layout.tensorFormat(mainKey);
  const TensorFormat other = layout.tensorFormat(key);
  return other.shape == main.shape && other.shapeKeys.size() == main.shapeKeys.size() && other.rowLengthKeys.empty();
}

class OverlayBuilder {
 public:
  OverlayBuilder(const RecordContext& record, Picture& picture)
      : record_(record), layout_(record.layout), picture_(picture) {}

  void addObjects(const Annotations& annotations) {
    for (const ClassRef& label : annotations.labels) picture_.overlay.imageLabels.push_back(displayTitle(label));
    const auto step = objectStepOf(record_.example, layout_, picture_.frame);
    for (std::size_t i = 0; i < annotations.objects.size(); ++i) {
      const Object& object = annotations.objects[i];
      if (object.step == step) picture_.overlay.objects.push_back({i, object.box, displayTitle(object.label)});
    }
    if (picture_.overlay.objects.empty()) return;
    addKeypoints(frameOf(record_.example, layout_, *step));
    addInstanceMasks(frameOf(record_.example, layout_, *step));
  }

  void addClassMask(const FrameFeatures& features) {
    const FeatureView* feature = features.find(layout_[Role::ClassMask]);
    if (!feature || picture_.overlay.classMask) return;
    const bool tensor = isTensor(record_, layout_[Role::ClassMask], feature->firstBytes().value_or(""));
    const auto values = tensor ? decodeTensorMask(features) : decode(*feature, 0, 1);
    if (!values) return;
    std::array<bool, 256> present{};
    for (int y = 0; y < values->height(); ++y) {
      for (const uchar value : std::span(values->constScanLine(y), static_cast<std::size_t>(values->width())))
        present[value] = true;
    }
    // In a mask of only 0 and 255, the 255 is the object and not the void.
    const bool binary = std::count(present.begin() + 1, present.end() - 1, true) == 0;
    Overlay::Mask mask{*values, std::vector<QString>(present.size())};
    for (std::size_t id = 1; id < present.size(); ++id) {
      if (!present[id] || (id == kIgnoredClass && !binary)) continue;
      const auto number = static_cast<std::int64_t>(id);
      const LabelClass* known = record_.labelMaps.objects ? record_.labelMaps.objects->findId(number) : nullptr;
      mask.labels[id] = displayTitle({number, known ? std::string_view(known->title()) : ""});
    }
    picture_.overlay.classMask = std::move(mask);
  }

 private:
  std::optional<QImage> decode(const FeatureView& feature, std::size_t index, std::size_t count) {
    if (picture_.image.pixels.isNull() || rawCount(feature) == 0) return std::nullopt;
    auto mask = decodeMask(feature, index, count, picture_.image.fullSize, picture_.image.pixels.size());
    if (mask) return std::move(*mask);
    if (picture_.image.warning.empty()) picture_.image.warning = "a mask cannot be shown: " + mask.error().message();
    return std::nullopt;
  }

  std::optional<QImage> decodeTensorMask(const FrameFeatures& features) {
    const auto tensor = readDense(record_, features, layout_[Role::ClassMask], 0);
    if (!tensor) {
      picture_.image.warning = "a mask cannot be shown: " + tensor.error().message();
      return std::nullopt;
    }
    std::vector<double> ids(static_cast<std::size_t>(tensor->size()));
    tensor->readNumbers(0, 1, ids);
    std::string storage;
    return decode(FeatureView::encode(FloatValues(ids.begin(), ids.end()), storage), 0, 1);
  }

  void addInstanceMasks(const FrameFeatures& features) {
    const FeatureView* feature = features.find(layout_[Role::InstanceMasks]);
    const auto& objects = picture_.overlay.objects;
    Overlay::Mask all{.labels = {QString()}};
    for (std::size_t i = 0; feature && i < objects.size(); ++i) {
      const auto mask = decode(*feature, i, objects.size());
      if (!mask) continue;
      if (all.values.isNull()) {
        all.values = QImage(mask->size(), QImage::Format_Indexed8);
        all.values.fill(0);
      }
      const QString label = objects[i].label.isNull() ? QString("") : objects[i].label;
      const auto value = std::ranges::find(all.labels.begin() + 1, all.labels.end(), label) - all.labels.begin();
      if (value > 255) break;
      if (value == std::ssize(all.labels)) all.labels.push_back(label);
      stamp(*mask, static_cast<uchar>(value), all.values);
    }
    if (!all.values.isNull()) picture_.overlay.instanceMasks = std::move(all);
  }

  static void stamp(const QImage& mask, uchar value, QImage& onto) {
    for (int y = 0; y < mask.height(); ++y) {
      const uchar* from = mask.constScanLine(y);
      uchar* to = onto.scanLine(y);
      for (int x = 0; x < mask.width(); ++x) to[x] = from[x] != 0 ? value : to[x];
    }
  }

  void addKeypoints(const FrameFeatures& features) {
    const auto numbers = [&](Role role) {
      std::vector<double> values;
      if (const FeatureView* feature = features.find(layout_[role])) feature->readNumbers(values);
      return values;
    };
    const std::vector<double> xs = numbers(Role::KeypointX);
    const std::vector<double> ys = numbers(Role::KeypointY);
    const std::vector<double> visibility = numbers(Role::KeypointVisibility);
    const auto& objects = picture_.overlay.objects;
    const std::size_t perObject = std::max<std::size_t>(1, xs.size() / objects.size());
    const bool inPixels = std::ranges::any_of(xs, [](double x) { return x > 2; }) && !picture_.image.fullSize.isEmpty();
    const QSizeF unit = inPixels ? picture_.image.fullSize : QSizeF(1, 1);
    const bool cocoFlags = std::ranges::count(visibility, 2) > 0;  // where 1 means labelled but hidden
    for (std::size_t i = 0; i < std::min(xs.size(), ys.size()); ++i) {
      const double flag = i < visibility.size() ? visibility[i] : 2;
      if (flag == 0 || !std::isfinite(xs[i] + ys[i])) continue;
      const Overlay::Object& owner = objects[std::min(i / perObject, objects.size() - 1)];
      picture_.overlay.keypoints.push_back({.position = {xs[i] / unit.width(), ys[i] / unit.height()},
                                            .occluded = cocoFlags && flag == 1,
                                            .label = owner.label,
                                            .object = owner.index,
                                            .number = i % perObject,
                                            .unit = unit});
    }
  }

  const RecordContext& record_;
  const Layout& layout_;
  Picture& picture_;
};

}  // namespace

Picture loadPicture(const RecordContext& record, const Annotations& annotations, const PictureRequest& request) {
  Picture picture;
  picture.frames = frameCount(record.example, record.layout);
  picture.frame = std::min(request.frame, picture.frames - 1);
  const FrameFeatures features = frameOf(record.example, record.layout, picture.frame);
  const auto volumeKey = chosenVolume(record, request);
  if (auto image = volumeKey ? decodeMiddleSlice(record, *volumeKey, request, picture)
                             : decodeChoice(record, features, request)) {
    picture.image = std::move(*image);
    picture.image.pixels = forDisplay(picture.image.pixels, request.maxSide);
  } else {
    constexpr double kLargestSide = 1e6;
    picture.problem = image.error().message();
    if (!annotations.size.isEmpty())
      picture.image.fullSize = annotations.size.boundedTo({kLargestSide, kLargestSide}).toSize();
  }
  OverlayBuilder overlay(record, picture);
  overlay.addObjects(annotations);
  overlay.addClassMask(features);
  return picture;
}

Result<ImageBytes> imageBytesOf(const RecordContext& record) {
  const FrameFeatures features{record.example};
  ImageBytes file;
  const FeatureView* feature = features.find(record.layout[Role::Image]);
  if (!feature || rawCount(*feature) == 0) {
    if (const auto found = record.imageFolder.find(textOf(features, record.layout[Role::ImagePath]))) {
      RL_ASSIGN(file.named, readFile(*found, limits::kRecordBytes));
    }
    return file;
  }
  file.stored = feature->firstBytes().value_or("");
  // Raw pixels can begin like an image file by chance.
  const bool fitsRaw =
      fitRawShape(feature->kind(), rawCount(*feature), rawShapeOf(features, record.layout)).has_value();
  file.areRaw = !sniffImageFormat(file.stored) || (fitsRaw && !probeImage(file.stored));
  return file;
}

std::vector<ImageChoice> imageChoices(const RecordContext& record, std::size_t frame) {
  constexpr std::size_t kMostChoices = 500;
  const Layout& layout = record.layout;
  const FrameFeatures features = frameOf(record.example, record.layout, frame);
  const RawShape shape = rawShapeOf(features, layout);
  std::vector<ImageChoice> choices;
  std::vector<std::string_view> values;
  const auto consider = [&](std::string_view key) {
    const FeatureView* feature = features.find(key);
    if (!feature || key == layout[Role::InstanceMasks] || key == layout[Role::LabelVolume]) return;
    const bool main = key == layout[Role::Image] || key == layout[Role::Volume] || isLikeMain(layout, key);
    const bool raw = !layout.uses(key) && rawCount(*feature) >= 64 &&
                     fitRawShape(feature->kind(), rawCount(*feature), {shape.height, shape.width});
    feature->readBytes(values);
    for (std::size_t i = 0; i < std::max<std::size_t>(values.size(), 1) && choices.size() < kMostChoices; ++i) {
      if ((i == 0 && (main || raw)) || (i < values.size() && sniffImageFormat(values[i])))
        choices.push_back({std::string(key), i});
    }
  };
  consider(layout[Role::Volume]);
  consider(layout[Role::Image]);
  for (const auto& [key, feature] : record.example.features()) {
    if (key != layout[Role::Image] && key != layout[Role::Volume]) consider(key);
  }
  for (const auto& [key, steps] : record.example.lists()) {
    if (key != layout[Role::Image] && layout.frames) consider(key);
  }
  return choices;
}

QString displayTitle(const ClassRef& label) {
  return QString::fromStdString(printable(classTitle(label.id, label.name)));
}

}  // namespace rl
