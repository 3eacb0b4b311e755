#include "core/layout/record_volume.h"

#include <cmath>

#include "core/image/codec.h"
#include "core/layout/picture.h"

namespace rl {
namespace {

Result<Volume> volumeOf(const FeatureTensor& read) {
  const std::string subject = fmt::format("\"{}\"", printable(read.format.key));
  const Tensor& values = read.tensor.values;
  if (read.tensor.isRagged() || values.size() == 0)
    return fail("{}: {} is no volume", subject, formatShape(read.tensor.shape()));
  if (read.isShapeless())
    return fail("{}: the shape of its {} is unknown; give it in the layout", subject, countOf(values.size(), "value"));
  auto volume = Volume::of(values, read.format.channelsFirst);
  if (!volume) return failIn(subject, volume.error());
  for (int axis = 0; axis < 3; ++axis)
    RL_TRY(checkImageSize(volume->size()[columnAxisOf(axis)], volume->size()[rowAxisOf(axis)]));
  return volume;
}

Result<Volume> loadLabels(const Example& example, const TensorFormat& format, const Voxel& size) {
  RL_ASSIGN(FeatureTensor read, readTensor({example}, format));
  // Labels with no shape of their own follow the volume's, so that correcting one corrects both.
  if (read.isShapeless()) {
    TensorFormat shaped = format;
    shaped.shape = {size[0], size[1], size[2]};
    if (format.dtype || read.format.encoding == TensorEncoding::List) shaped.shape.push_back(kUnknownSize);
    shaped.channelsFirst = false;
    RL_ASSIGN(read, readTensor({example}, shaped));
  }
  RL_ASSIGN(const Volume labels, volumeOf(read));
  if (labels.size() != size) {
    return fail("\"{}\" is {}, and the volume {}", printable(format.key), formatShape(read.tensor.shape()),
                formatShape({size.begin(), size.end()}));
  }
  return labels.channels() > 1 ? labels.strongestChannel() : labels;
}

}  // namespace

QString RecordVolume::titleOf(double label) const {
  if (!(std::abs(label) > 0)) return {};
  const std::int64_t id = std::llround(std::copysign(std::ceil(std::min(std::abs(label), 1e15)), label));
  const auto known = classTitles.find(id);
  return known != classTitles.end() ? known->second : displayTitle({id});
}

Overlay::Mask RecordVolume::maskOf(const Plane& plane) const {
  constexpr std::size_t kMostClasses = 255;
  Overlay::Mask mask{QImage(static_cast<int>(plane.columns), static_cast<int>(plane.rows), QImage::Format_Indexed8),
                     {QString()}};
  std::map<double, uchar> indices{{0, 0}};
  std::pair<double, uchar> last{0, 0};
  const double* value = plane.values.data();
  for (int y = 0; y < mask.values.height(); ++y) {
    for (uchar& index : std::span(mask.values.scanLine(y), mask.values.width())) {
      const double label = *value++;
      if (label != last.first) {
        const double id = std::isnan(label) ? 0 : std::copysign(std::ceil(std::abs(label)), label);
        const auto [known, fresh] = indices.try_emplace(id, std::min(mask.labels.size(), kMostClasses));
        if (fresh && mask.labels.size() <= kMostClasses) mask.labels.push_back(titleOf(id));
        last = {label, known->second};
      }
      index = last.second;
    }
  }
  return mask;
}

Result<RecordVolume> loadVolume(const Example& example, const Layout& layout, const LabelMap* classes,
                                const std::string& key) {
  RL_ASSIGN(FeatureTensor read, readTensor({example}, layout.tensorFormat(key)));
  RL_ASSIGN(Volume voxels, volumeOf(read));
  RecordVolume volume{std::move(read.format), std::move(voxels)};
  const std::string& labelKey = layout[Role::LabelVolume];
  if (labelKey.empty() || !example.find(labelKey)) return volume;
  if (auto labels = loadLabels(example, layout.tensorFormat(labelKey), volume.voxels.size())) {
    volume.labels = std::move(*labels);
  } else {
    volume.warning = "the labels cannot be shown: " + labels.error().message();
  }
  if (!classes) return volume;
  for (const LabelClass& known : classes->classes())
    volume.classTitles.emplace(known.id, displayTitle({known.id, known.title()}));
  return volume;
}

}  // namespace rl
