#pragma once

#include <string>
#include <vector>

#include "core/audit/records/image_facts.h"
#include "core/audit/records/overlaps.h"
#include "core/image/header.h"

namespace rl {

/// One record with what several checks need of it, and the place where they report. Reuse one on a thread.
///
/// A check gives its words as a format or a function, which is used only if they are wanted. So the code that finds a
/// fault also words it, and the fixes ask the same code where to act.
class CheckedRecord {
 public:
  enum class Words { Unwanted, Wanted };

  /// The arguments must outlive it.
  CheckedRecord(const AuditRules& rules, const Dataset& dataset, Words words)
      : rules(rules), layout(rules.layout), dataset(dataset), words_(words) {}

  /// `record` must stay as it is while checks run. Without facts, nothing that needs decoding is found.
  void load(const Record& record, const ImageFacts& facts = {});
  void run(Check check);
  /// Runs those that are on. A record that is damaged or no Example gets only the finding that says so.
  void runAll();

  template <typename... Args>
  void report(fmt::format_string<Args...> words, Args&&... args) {
    report([&] { return fmt::format(words, std::forward<Args>(args)...); });
  }
  void report(std::invocable auto makeWords) { report(Finding::kNoSubject, makeWords); }
  void report(std::size_t subject, std::invocable auto makeWords) {
    findings.push_back({record_->id, static_cast<std::uint32_t>(subject), running_});
    if (words_ == Words::Wanted) messages.push_back(makeWords());
  }

  /// Says of the last finding whether the trainer reads the record as it was meant all the same.
  void soften(bool isMild) { findings.back().isMild = isMild; }

  const Record& record() const { return *record_; }
  Check running() const { return running_; }
  bool isReadable() const { return record_->damage.empty() && record_->example.kind() != PayloadKind::Other; }
  /// Of the first frame.
  FrameFeatures features() const { return frameOf(record_->example, layout, 0); }
  std::string_view text(std::string_view key) const { return textOf(features(), key); }
  const Annotations& annotations() const { return *annotations_; }
  const std::vector<Object>& objects() const { return annotations_->objects; }
  RecordLabelMaps labelMaps() const { return rules.schema->labelMaps.forShard(record_->place.shard); }
  /// What the trainer's config says of the record's file; null if there is none, or it is for another trainer.
  const TrainerConfig::Reader* configured() const {
    return isDetectionApi(rules.profile) ? dataset.shards[record_->place.shard].reader : nullptr;
  }
  bool judgesImageLabels() const { return rules.judgesImageLabels(labelMaps()); }
  /// "box 2 (dog)"
  std::string nameOf(std::size_t object) const;
  static std::string nameOfImageLabel(const ClassRef& label);

  const AuditRules& rules;
  const Layout& layout;
  const Dataset& dataset;

  std::string_view imageBytes;
  std::optional<ImageHeader> header;
  ImageFacts image;
  QSizeF imageSize;  ///< from the header, or else as stated; empty if unknown
  bool inPixels = false;
  /// The first thing that is wrong with each box, and with each box's class.
  std::vector<std::optional<Check>> boxFaults;
  std::vector<std::optional<Check>> classFaults;
  std::span<const Overlap> overlaps;

  std::vector<Finding> findings;      ///< since the last load
  std::vector<std::string> messages;  ///< one for each, if they are wanted

 private:
  std::optional<Check> judgeBox(const Box& box) const;

  Words words_;
  const Record* record_ = nullptr;
  const Annotations* annotations_ = nullptr;
  AnnotationReader reader_;
  OverlapFinder overlapFinder_;
  Check running_ = Check::RecordCorrupt;
};

}  // namespace rl
