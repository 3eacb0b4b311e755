#pragma once

#include "core/predictions/labelled_images.h"

/// A dataset's labels in the form in which they are held against its pictures.
namespace rl::vision {

struct SeenImage;

inline constexpr Box kWholeImage{0, 0, 1, 1};

/// The part of `box` that lies in `other`.
inline double shareIn(const Box& box, const Box& other) {
  return PixelBox::of(box.as<double>(), {1, 1}).shareIn(PixelBox::of(other.as<double>(), {1, 1}));
}

/// An object, or in a dataset without boxes an image that has one label.
struct Thing {
  std::uint32_t object = 0;
  Box box;
  std::uint32_t classIndex = 0;
  float likeness = 0;  ///< to the others of its class, up to 1; known once it is ranked
};

struct Scene {
  RecordId record;
  std::size_t shard = 0;
  double aspect = 1;  ///< the image's width over its height
  std::vector<Thing> things;
  std::vector<Box> crowds;
  /// Whether an object outside its boxes is one that lacks a box. Not so if it has a box that could be anywhere, such
  /// as an inverted one, or if its split has no labels at all.
  bool isAllLabelled = true;
  std::shared_ptr<const SeenImage> seen;  ///< null until it has been looked at, or if it has no picture

  std::vector<Box> boxes() const;
  bool isInCrowd(const Box& box) const;
};

struct Scenes {
  explicit Scenes(const LabelledImages& labelled);

  const std::string& splitOf(const Scene& scene) const { return source->dataset().shards[scene.shard].split; }
  /// Null if that record is dropped or damaged.
  const Scene* find(RecordId record) const;

  std::shared_ptr<const RecordSource> source;
  bool ofBoxes = false;  ///< or else more of its images have only a label of their own
  std::vector<std::string> classes;
  std::vector<Scene> all;  ///< in the order of their records
};

}  // namespace rl::vision
