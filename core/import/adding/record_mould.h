#pragma once

#include "core/edit/edited_dataset.h"
#include "core/report/record_changes.h"

namespace rl {

/// A picture that is to become a record, with what is known of it.
struct Newcomer {
  std::string image;  ///< a file's bytes
  RecordVersion known;
};

/// Makes records with the features, types and spellings of one that a dataset has. Immutable.
class RecordMould {
 public:
  /// Fails if the file's records hold anything but one encoded image each.
  static Result<RecordMould> of(const EditedDataset& source, std::size_t shard, Job& job);

  const Layout& layout() const { return layout_; }
  /// Whether its records have a class of the whole image.
  bool wantsLabels() const { return wantsLabels_; }
  /// With its framing. `number` counts the newcomers, and `maps` must have their classes.
  Result<std::string> make(const Newcomer& given, std::int64_t number, RecordLabelMaps maps) const;

 private:
  FeatureValues imageFeature(const std::string& key, const FeatureValues& like, const Newcomer& newcomer,
                             std::string_view image, std::int64_t number) const;

  Layout layout_;
  bool wantsLabels_ = false;
  std::map<std::string, FeatureValues> features_;  // the model's; those of objects and labels are empty
  ImageFormat format_ = ImageFormat::Jpeg;         // of its image
  std::int64_t firstId_ = 0;                       // that no record has
};

}  // namespace rl
