#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <QSizeF>

#include "core/example/example.h"
#include "core/image/box.h"
#include "core/layout/label_map/label_map.h"
#include "core/layout/layout.h"

namespace rl {

/// The features that apply to one frame: its step of each feature list, and the context. Without a step, only the
/// plain features.
struct FrameFeatures {
  const Example& example;
  std::optional<std::size_t> step;

  const FeatureView* find(std::string_view key) const;
  double number(std::string_view key) const;  ///< 0 if absent
};

/// The features of one frame; the plain ones, if the layout has no frames.
inline FrameFeatures frameOf(const Example& example, const Layout& layout, std::size_t frame) {
  return {example, layout.frames ? std::optional(frame) : std::nullopt};
}

/// 0 if the feature is absent.
inline std::size_t sizeOfList(const FrameFeatures& features, std::string_view key) {
  const FeatureView* feature = features.find(key);
  return feature ? feature->size() : 0;
}

/// The first value of a bytes feature; empty if there is none.
inline std::string_view textOf(const FrameFeatures& features, std::string_view key) {
  const FeatureView* feature = features.find(key);
  return feature ? feature->firstBytes().value_or("") : "";
}

/// A class as one record gives it. The name is the record's text, or else the label map's.
struct ClassRef {
  std::optional<std::int64_t> id;
  std::string_view name;
};

/// How a class is shown, and named in filters and edits: its name, or else "#3". Empty if it has neither.
std::string classTitle(std::optional<std::int64_t> id, std::string_view name);
/// 3 for "#3".
std::optional<std::int64_t> idInTitle(std::string_view title);

struct Object {
  Box box;
  ClassRef label;
  std::uint32_t step = 0;  ///< in the lists of a sequence
};

/// What a layout finds in one record. The views point into the record and its label maps.
struct Annotations {
  std::string_view filename;
  QSizeF size;  ///< as the record states it; empty if it does not
  std::vector<Object> objects;
  std::vector<ClassRef> labels;
  bool hasEmptyText = false;  ///< among those of the objects, whose names then come from the label map
};

/// Reads annotations without touching pixels. Reuse one on a thread, and it stops allocating.
class AnnotationReader {
 public:
  /// Valid until the next call.
  const Annotations& read(const Example& example, const Layout& layout, RecordLabelMaps maps);

 private:
  bool readPlainObjects(const FrameFeatures& features, const Layout& layout, const LabelMap* map);
  void readObjects(const FrameFeatures& features, const Layout& layout, const LabelMap* map);
  void readClasses(const FrameFeatures& features, const std::string& idKey, const std::string& textKey);
  /// Fills in an empty `label` where it lies, as copying one for each of millions of boxes is slow.
  void readClass(std::size_t index, const LabelMap* map, ClassRef& label) const;

  Annotations annotations_;
  std::array<std::vector<double>, 4> coordinates_;
  std::vector<double> floatIds_;
  IntValues ids_;
  std::vector<std::string_view> texts_;
};

std::string_view filenameOf(const Example& example, const Layout& layout);

/// The size that boxes in pixels are measured against: the stated one, or else the one in the image's header.
QSizeF imageSizeOf(const FrameFeatures& features, const Layout& layout);
RawShape rawShapeOf(const FrameFeatures& features, const Layout& layout);

std::size_t frameCount(const Example& example, const Layout& layout);
/// The step of the object lists that belongs to a frame: by timestamp where objects have their own.
std::optional<std::size_t> objectStepOf(const Example& example, const Layout& layout, std::size_t frame);

}  // namespace rl
