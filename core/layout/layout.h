#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/base/names.h"
#include "core/example/feature.h"
#include "core/image/box.h"
#include "core/image/raw_pixels.h"
#include "core/tensor/features/format.h"

namespace rl {

/// What a feature is for. Object roles have values for each box; label roles speak of the whole image.
enum class Role {
  Image,
  ImagePath,  ///< names a file beside the dataset, for records whose image is absent or empty
  Filename,
  Width,
  Height,
  Channels,
  Shape,  ///< height, width and channels in one list
  ObjectId,
  ObjectText,
  ObjectCount,
  ObjectArea,
  InstanceMasks,
  KeypointX,
  KeypointY,
  KeypointVisibility,
  LabelId,
  LabelText,
  ClassMask,
  FrameTime,
  ObjectTime,  ///< where a sequence's boxes have timestamps of their own
  Volume,
  LabelVolume,  ///< a class id for each voxel
};
inline constexpr std::size_t kRoleCount = 22;
inline constexpr EnumNames<Role, kRoleCount> kRoleNames{
    {"image",       "image_path",     "filename",   "width",       "height",
     "channels",    "shape",          "object_id",  "object_text", "object_count",
     "object_area", "instance_masks", "keypoint_x", "keypoint_y",  "keypoint_visibility",
     "label_id",    "label_text",     "class_mask", "frame_time",  "object_time",
     "volume",      "label_volume"}};

enum class BoxOrder { Xyxy, Yxyx, Xywh, Yxhw, Cxcywh, Xxyy };
inline constexpr EnumNames<BoxOrder, 6> kBoxOrderNames{{"xyxy", "yxyx", "xywh", "yxhw", "cxcywh", "xxyy"}};

enum class BoxUnits { Fractions, Pixels };
inline constexpr EnumNames<BoxUnits, 2> kBoxUnitNames{{"fractions", "pixels"}};

/// A box's four numbers as a record stores them.
using StoredBox = std::array<double, 4>;
ExactBox toCorners(const StoredBox& stored, BoxOrder order);
StoredBox fromCorners(const ExactBox& box, BoxOrder order);
/// "xmin, ymin, xmax, ymax"
std::string_view describe(BoxOrder order);

/// A list known to hold values for each object. It tells what to write when a record gets its first object.
struct ObjectList {
  std::string key;
  FeatureKind kind = FeatureKind::None;
  std::size_t perObject = 1;

  bool operator==(const ObjectList&) const = default;
};

/// Which feature plays which role in a dataset. An empty key means that nothing does.
struct Layout {
  std::string name = "generic";
  std::array<std::string, kRoleCount> keys;
  std::vector<std::string> boxKeys;  ///< none, one list of 4N numbers, or four lists of N
  BoxOrder boxOrder = BoxOrder::Xyxy;
  BoxUnits boxUnits = BoxUnits::Fractions;
  RawShape rawShape;                        ///< overrides what records say of raw pixels
  std::vector<std::string> objectPrefixes;  ///< every list whose key starts so is per object
  std::vector<ObjectList> objectLists;
  std::vector<std::string> otherLists;    ///< under a prefix, and yet not per object
  std::vector<std::string> classIdLists;  ///< further features that hold class ids
  std::vector<TensorFormat> tensors;      ///< how to read the volumes, and any other features that are tensors
  std::int64_t firstClassId = 0;
  bool frames = false;  ///< images and objects are in a SequenceExample's lists, a step for each frame

  std::string& operator[](Role role) { return keys[static_cast<std::size_t>(role)]; }
  const std::string& operator[](Role role) const { return keys[static_cast<std::size_t>(role)]; }
  bool hasBoxes() const { return !boxKeys.empty(); }
  bool hasVolume() const { return !(*this)[Role::Volume].empty(); }
  /// Whether records have a picture to show. That of a volume is its middle slice.
  bool hasImages() const { return !(*this)[Role::Image].empty() || !(*this)[Role::ImagePath].empty() || hasVolume(); }
  bool hasTensorFormat(std::string_view key) const;
  /// Its entry in `tensors`, or else one that leaves everything open.
  TensorFormat tensorFormat(std::string_view key) const;
  void setTensorFormat(TensorFormat format);
  /// Whether a feature has a role, or is one of the box lists.
  bool uses(std::string_view key) const;
  /// Whether it is declared to hold values for each object: by its role, by a prefix, or in `objectLists`.
  bool isPerObject(std::string_view key) const;

  bool operator==(const Layout&) const = default;
};

Json layoutToJson(const Layout& layout);
Result<Layout> layoutFromJson(const Json& json);

}  // namespace rl
