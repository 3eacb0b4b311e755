#pragma once

#include <limits>
#include <map>

#include "core/base/job.h"
#include "core/dataset/record_source.h"
#include "core/predictions/pixel_box.h"

/// A dataset's labels in the form in which predictions are measured against them.
namespace rl {

struct Label {
  Box stored;
  PixelBox box;
  double area = 0;  ///< that the record states, or else the box's; NaN if the image's size is unknown
  std::uint32_t classIndex = 0;
  bool crowd = false;

  /// Whether a model is expected to find it.
  bool counts() const { return !crowd && stored.isFinite(); }
  /// As COCO measures it: a crowd takes in whatever lies inside it.
  double overlap(const PixelBox& predicted) const { return crowd ? predicted.shareIn(box) : predicted.iou(box); }
};

struct LabelledImage {
  RecordId record;
  std::size_t shard = 0;
  std::string sourceId;
  std::string filename;
  std::string ownLabel;       ///< the title of the class of the whole image, if it has just one
  QSizeF size;                ///< empty if neither the record nor its image tells
  int orientation = 1;        ///< EXIF's, of the photo that it was imported from
  std::vector<Label> labels;  ///< one for each of its objects

  /// What its boxes are measured in.
  QSizeF unit() const { return size.isEmpty() ? QSizeF(1, 1) : size; }
};

/// The images of one chunk of the index, with classes of their own.
struct LabelledChunk {
  std::uint64_t revision = 0;
  std::vector<LabelledImage> images;
  std::vector<std::string> classes;                                         ///< titles
  std::map<std::pair<std::int64_t, std::uint32_t>, std::size_t> usesOfIds;  ///< by id and class

  /// For a Packer or an Unpacker: all but the revision, which means nothing to another process.
  static void fields(auto& pack, auto& chunk) {
    pack(chunk.classes, chunk.usesOfIds);
    pack.each(chunk.images, [&](auto& image) {
      pack(image.record, image.shard, image.sourceId, image.filename, image.ownLabel, image.size, image.orientation);
      pack(image.labels);
    });
  }
};

/// The records that are neither dropped nor damaged. Immutable.
struct LabelledImages {
  std::shared_ptr<const RecordSource> source;
  std::vector<std::shared_ptr<const LabelledChunk>> chunks;

  /// The titles of class ids: the label map's, or else the commonest in the data. Without the background.
  std::map<std::int64_t, std::string> titlesById(const RecordSet& records) const;
};

/// Given `earlier` ones of the same dataset, it reads only the chunks that have since been edited.
Result<LabelledImages> readLabelledImages(std::shared_ptr<const RecordSource> source, const LabelledImages* earlier,
                                          Job& job);

/// As text, whichever way it is stored. Empty if the record has none.
std::string sourceIdOf(const Example& example, const Layout& layout);

}  // namespace rl
