#pragma once

#include <chrono>
#include <mutex>

#include "core/dataset/label_source.h"
#include "core/import/record_maker.h"

namespace rl {

/// Label files as they were read, and the state of all their files at that time.
class OpenedLabels final : public LabelSource {
 public:
  /// One split.
  struct Part {
    std::string split;
    std::vector<const SourceImage*> images;
    std::vector<std::uint64_t> ends;  ///< of each image's bytes, if they all stood in one file
    std::size_t folderLength = 0;     ///< of what their filenames leave out
  };

  /// Returns the content of the label map, too.
  static Result<std::pair<std::shared_ptr<const OpenedLabels>, std::string>> read(ImportOptions options, Job& job);

  const Intake& intake() const override { return *intake_; }
  const SourceImage& imageAt(const RecordPlace& place) const override {
    return *parts_[place.shard].images[place.key.value];
  }
  Result<ExactBox> asLabelled(const SourceImage& image, const ExactBox& fractions) const override;
  Result<bool> keepsItsScale(const RevisedBoxes& revised, Job& job) const override;
  bool holds(const Location& path) const override;

  const std::vector<Part>& parts() const { return parts_; }
  /// Equal only while every file has its size and time. Empty if one has only just changed.
  const std::string& version() const { return version_; }
  /// Looks at the label files, and not at the images: a change to one of those shows when it is read.
  Result<> checkUnchanged() const;
  /// The record of an image, with its framing.
  Result<std::string> recordOf(const Part& part, std::size_t index) const;
  /// Stands for that record, without a look at the image.
  std::uint32_t checksumOf(const Part& part, std::size_t index) const;

 private:
  struct Stamp {
    std::uint64_t size = 0;
    std::int64_t modified = 0;
    bool operator==(const Stamp&) const = default;
  };

  static Stamp stampOf(const Location& file);
  Result<> takeStamps(Job& job);
  bool wereResized() const;
  Result<WholeFilePtr> readImage(const SourceImage& image) const;

  ImportOptions options_;
  std::unique_ptr<Intake> intake_;
  std::optional<RecordMaker> maker_;
  std::vector<Part> parts_;
  std::vector<Stamp> imageStamps_;  // by Intake::imageFiles
  std::vector<std::pair<std::string, Stamp>> labelStamps_;
  std::string version_;

  mutable std::mutex resizedMutex_;
  mutable std::optional<bool> wereResized_;
  mutable std::mutex checkMutex_;
  mutable std::chrono::steady_clock::time_point nextCheck_;
};

/// One part as a file of records. A record's key is its number in the part.
ContainerPtr makeLabelContainer(std::shared_ptr<const OpenedLabels> labels, std::size_t part, Location shownAs);

}  // namespace rl
