#include "core/layout/inference/tensor_inference.h"

#include <algorithm>

#include "core/tensor/features/feature_tensor.h"
#include "core/tensor/features/guess.h"

namespace rl {
namespace {

constexpr std::int64_t kMostImageChannels = 4;

struct FoundTensor {
  const SampledFeature* feature;
  FeatureTensor read;
  Shape sides;  // without a batch of one, and without channels
};

bool namesVolume(const SampledFeature& feature) {
  return feature.hasWord(
      {"volume", "volumes", "vol", "voxels", "voxel", "mri", "ct", "scan", "t1", "t2", "flair", "3d"});
}
bool namesPicture(const SampledFeature& feature) {
  return feature.hasWord({"image", "images", "img", "im", "pixels", "photo", "picture", "input"});
}
bool namesLabels(const SampledFeature& feature) {
  return feature.hasWord({"mask", "masks", "segmentation", "seg", "annotation", "label", "labels", "gt", "target"});
}
int rankAsSubject(const FoundTensor& found) {
  return 2 * int{namesVolume(*found.feature)} + int{namesPicture(*found.feature)} -
         4 * int{namesLabels(*found.feature)};
}

Shape sidesOfShape(Shape shape, bool& channelsFirst) {
  if (shape.size() > 3 && shape[0] == 1 && (shape.size() == 5 || shape[3] <= kMostImageChannels))
    shape.erase(shape.begin());
  if (shape.size() < 3 || shape.size() > 4) return shape;
  const bool first = shape[0] <= kMostImageChannels && shape.back() > kMostImageChannels;
  channelsFirst = first && shape.size() == 4;
  if (first) {
    shape.erase(shape.begin());
  } else if (shape.size() == 4 || shape.back() <= kMostImageChannels) {
    shape.pop_back();
  }
  return shape;
}

std::vector<FoundTensor> findTensors(const FeatureSample& sample, const Layout& layout,
                                     const std::function<bool(const SampledFeature&)>& wanted) {
  std::vector<FoundTensor> found;
  Example example;
  if (!example.parse(sample.bulkyPayload())) return found;
  for (const auto& [key, view] : example.features()) {
    const SampledFeature* feature = sample.find(key);
    if (!feature || !isBulky(view) || (layout.uses(key) && key != layout[Role::Image]) || !wanted(*feature)) continue;
    auto read = readTensor({example}, layout.tensorFormat(key));
    if (!read || read->tensor.isRagged() || read->tensor.values.dtype() == DType::String) continue;
    Shape sides = sidesOfShape(read->tensor.shape(), read->format.channelsFirst);
    found.push_back({feature, std::move(*read), std::move(sides)});
  }
  std::ranges::stable_sort(found, std::greater(), rankAsSubject);
  return found;
}

void adopt(const FoundTensor& found, Layout& layout) {
  TensorFormat format = found.read.format;
  // A dtype that the record states is kept as well, for code that must name it.
  format.dtype = found.read.tensor.values.dtype();
  layout.setTensorFormat(std::move(format));
}

/// A feature called depth counts slices for some writers and channels for others, who store it last.
void settleDepthOrder(FoundTensor& found, std::vector<std::string>& guesses) {
  std::vector<std::string>& keys = found.read.format.shapeKeys;
  Shape& sides = found.sides;
  if (keys.size() != 3 || keys[0].ends_with('0') || sides[0] == sides[2]) return;
  const Tensor& values = found.read.tensor.values;
  if (roughnessAt(values, sides[0]) + roughnessAt(values, sides[0] * sides[2]) >=
      roughnessAt(values, sides[2]) + roughnessAt(values, sides[1] * sides[2]))
    return;
  std::rotate(keys.begin(), keys.begin() + 1, keys.end());
  std::rotate(sides.begin(), sides.begin() + 1, sides.end());
  guesses.push_back(fmt::format("The order of the axes of \"{}\" is recorded nowhere; \"{}\" was taken to be the last.",
                                printable(found.feature->key), printable(keys[2])));
}

void adoptVolumes(std::vector<FoundTensor>& volumes, Layout& layout, std::vector<std::string>& guesses) {
  FoundTensor& main = volumes.front();
  const TensorFormat stated = main.read.format;
  const Shape statedSides = main.sides;
  settleDepthOrder(main, guesses);
  layout[Role::Image].clear();
  layout[Role::Volume] = stated.key;
  for (FoundTensor& other : volumes) {
    if (other.read.format.shapeKeys == stated.shapeKeys) other.read.format.shapeKeys = main.read.format.shapeKeys;
    adopt(other, layout);
    if (&other != &main && other.sides == statedSides && namesLabels(*other.feature) &&
        layout[Role::LabelVolume].empty())
      layout[Role::LabelVolume] = other.feature->key;
  }
  if (!stated.guessed) return;
  guesses.push_back(fmt::format("The type of \"{}\" is recorded nowhere; it was taken to be {}{}.",
                                printable(stated.key), stated.order == ByteOrder::Big ? "big-endian " : "",
                                kDTypeNames[*stated.dtype]));
}

void adoptImages(std::vector<FoundTensor>& images, Layout& layout) {
  // Raw pixels beside their sizes are found by other rules, which know more about them.
  std::erase_if(images, [&](const FoundTensor& found) {
    const TensorEncoding encoding = found.read.format.encoding;
    return encoding != TensorEncoding::Serialized && encoding != TensorEncoding::Zlib &&
           !layout.tensorFormat(found.feature->key).dtype;
  });
  if (images.empty()) return;
  const FoundTensor& main = images.front();
  const Shape& shape = main.read.tensor.values.shape();
  if (namesLabels(*main.feature) || (!namesPicture(*main.feature) && (shape.size() < 3 || shape.back() != 3))) return;
  layout[Role::Image] = main.feature->key;
  for (const FoundTensor& other : images) {
    if (other.sides != main.sides) continue;
    adopt(other, layout);
    if (namesLabels(*other.feature) && layout[Role::ClassMask].empty()) layout[Role::ClassMask] = other.feature->key;
  }
}

}  // namespace

void inferShapedTensors(const FeatureSample& sample, Layout& layout, std::vector<std::string>& guesses) {
  std::vector<FoundTensor> volumes;
  std::vector<FoundTensor> images;
  for (FoundTensor& found : findTensors(sample, layout, [](const SampledFeature&) { return true; })) {
    const Shape& sides = found.sides;
    if (sides.size() == 2 && std::ranges::min(sides) > kMostImageChannels) {
      images.push_back(std::move(found));
    } else if (sides.size() == 3 && sides[0] > 1 && std::min(sides[1], sides[2]) > kMostImageChannels) {
      const std::vector<std::string>& keys = found.read.format.shapeKeys;
      const bool hasBands = keys.size() == 3 && keys[2] == layout[Role::Channels];
      if (!hasBands && !layout.hasBoxes()) volumes.push_back(std::move(found));
    }
  }
  if (!images.empty() && (volumes.empty() || rankAsSubject(images[0]) > rankAsSubject(volumes[0])))
    return adoptImages(images, layout);
  if (!volumes.empty()) adoptVolumes(volumes, layout, guesses);
}

void guessFlatVolume(const FeatureSample& sample, Layout& layout, std::vector<std::string>& guesses) {
  constexpr std::uint64_t kLeastVoxels = 4096;
  const auto mayBeVolume = [&](const SampledFeature& feature) {
    const std::uint64_t count = feature.occurrences.begin()->second.rawCount;
    return count >= kLeastVoxels && feature.mostly([&](auto, const auto& each) { return each.rawCount == count; }, 0.9);
  };
  std::vector<FoundTensor> flat = findTensors(sample, layout, mayBeVolume);
  std::erase_if(flat, [](const FoundTensor& found) { return !found.read.isShapeless(); });
  if (flat.empty() || layout.hasBoxes()) return;

  FoundTensor& main = flat.front();
  const Tensor& values = main.read.tensor.values;
  const std::vector<ShapeCandidate> candidates = shapeCandidates(values);
  const auto best = std::ranges::find(candidates, true, &ShapeCandidate::isVolume);
  if (best == candidates.end() || !(namesVolume(*main.feature) || (best == candidates.begin() && best->convincing)))
    return;
  guesses.push_back(fmt::format("The {} of \"{}\" {} recorded nowhere; it was taken to be {} of {}.",
                                main.read.format.guessed ? "shape and type" : "shape", printable(main.feature->key),
                                main.read.format.guessed ? "are" : "is", formatShape(best->shape),
                                kDTypeNames[values.dtype()]));
  layout[Role::Image].clear();
  layout[Role::Volume] = main.feature->key;
  for (FoundTensor& other : flat) {
    const auto count = static_cast<std::int64_t>(other.feature->occurrences.begin()->second.rawCount);
    const bool labels = &other != &main && namesLabels(*other.feature) && layout[Role::LabelVolume].empty();
    if (labels && count % (best->shape[0] * best->shape[1] * best->shape[2]) == 0) {
      layout[Role::LabelVolume] = other.feature->key;
    } else if (other.read.tensor.values.size() == values.size()) {
      other.read.format.shape = best->shape;
      other.read.format.guessed = true;
      adopt(other, layout);
    }
  }
}

}  // namespace rl
