#include <unordered_map>

#include "core/audit/copies/first_records.h"
#include "core/audit/copies/split_numbers.h"

namespace rl::checks {
namespace {

/// Calls `visit(record, split)` for each record whose look another has too.
template <typename Visit>
void forEachLookalike(const DatasetSurvey& survey, Visit visit) {
  const std::vector<std::uint32_t>& groups = survey.images.sameLook;
  if (groups.empty()) return;
  std::vector<bool> shared(groups.size());
  for (std::size_t record = 0; record < groups.size(); ++record) {
    if (groups[record] != ImageGroups::kAlone && groups[record] != record)
      shared[record] = shared[groups[record]] = true;
  }
  const SplitNumbers splits(survey);
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    for (auto [record, end] = survey.dataset().index.recordsOfShard(shard); record < end; ++record) {
      if (shared[record.value]) visit(record, splits.of(record, shard));
    }
  }
}

/// Reports the first of each of `pairs` that has no finding yet, and words that with `words` and the second's number.
void reportAltered(const AlteredCopies& pairs, std::string_view words, SurveyResult& result) {
  std::set<RecordId> reported;
  for (const Finding& finding : result.findings) reported.insert(finding.record);
  std::set<RecordId> altered;
  for (const auto& [record, other] : pairs) {
    if (!reported.contains(record) && altered.insert(record).second) result.report(record, other.value);
  }
  std::ranges::stable_sort(result.findings, {}, &Finding::record);
  result.word = [usual = result.word, altered, words](const CheckedRecord& record, const Finding& finding) {
    return altered.contains(finding.record) ? fmt::format(fmt::runtime(words), formatCount(finding.subject))
                                            : usual(record, finding);
  };
}

std::pair<std::uint32_t, std::uint32_t> splitsOf(const std::pair<RecordId, RecordId>& records, const Dataset& dataset,
                                                 const SplitNumbers& splits) {
  return {splits.of(records.first, dataset), splits.of(records.second, dataset)};
}

}  // namespace

static void repeatedNames(const DatasetSurvey& survey, SurveyResult& result) {
  const bool ofFilenames = result.check == Check::FilenameDuplicate;
  for (const auto [record, first] : ofFilenames ? survey.repeats.filenames : survey.repeats.sourceIds)
    result.report(record, first.value);
  result.word = [](const CheckedRecord& record, const Finding& finding) {
    if (finding.check == Check::FilenameDuplicate) {
      return fmt::format("record {} is called \"{}\" too, so tools that go by name confuse the two",
                         formatCount(finding.subject), printable(record.annotations().filename, 80));
    }
    const bool isRounded = record.rules.profile == Profile::EfficientDet;
    return fmt::format("record {} has the source id \"{}\" too{}, so evaluation takes the two for one image",
                       formatCount(finding.subject), printable(record.text(record.rules.keys.sourceId), 80),
                       isRounded ? ", at least as the 32-bit float that the trainer makes of it" : "");
  };
}
const CheckInfo kSourceIdDuplicate{{"source-id-duplicate", "Duplicate source id", Severity::Warning,
                                    "The source id of an earlier record in its split"},
                                   {.onDataset = repeatedNames, .subject = Subject::OtherRecord}};
const CheckInfo kFilenameDuplicate{
    {"filename-duplicate", "Duplicate filename", Severity::Warning, "The filename of an earlier record in its split"},
    {.onDataset = repeatedNames, .subject = Subject::OtherRecord}};

static void repeatedImages(const DatasetSurvey& survey, SurveyResult& result) {
  FirstRecords byBytes;
  FirstRecords byLook;
  // Two files can leak only if both say which split they are; otherwise their repeats are plain duplicates.
  const SplitNumbers splits(survey);
  const bool splitsKnown = splits.areAllKnown();
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    const std::uint64_t inSplit = splitsKnown ? std::uint64_t{split} << 32 : 0;
    const RecordId same = byBytes(inSplit | survey.images.sameBytes[record.value], record);
    const RecordId alike = byLook(inSplit | survey.images.sameLook[record.value], record);
    if (result.check == Check::ImageDuplicate && same != record) result.report(record, same.value);
    if (result.check == Check::ImageNearDuplicate && same == record && alike != record)
      result.report(record, alike.value);
  });
  result.word = [](const CheckedRecord&, const Finding& finding) {
    return fmt::format("record {} has {}, so it is counted twice", formatCount(finding.subject),
                       finding.check == Check::ImageDuplicate ? "the same image" : "nearly the same picture");
  };
  if (result.check != Check::ImageNearDuplicate) return;
  AlteredCopies inOneSplit = survey.images.altered;
  std::erase_if(inOneSplit, [&](const auto& pair) {
    const auto [ofPart, ofWhole] = splitsOf(pair, survey.dataset(), splits);
    return splitsKnown && ofPart != ofWhole;
  });
  reportAltered(inOneSplit, "it is a cropped or mirrored copy of record {}, so it is counted twice", result);
}
const CheckInfo kImageDuplicate{{"image-duplicate", "Duplicate image", Severity::Warning,
                                 "An exact copy of an earlier image or volume in the same split"},
                                {.onDataset = repeatedImages, .subject = Subject::OtherRecord, .decodes = true}};
const CheckInfo kImageNearDuplicate{
    {"image-near-duplicate", "Near-duplicate image", Severity::Warning, "The same picture, resized or recompressed"},
    {.onDataset = repeatedImages, .subject = Subject::OtherRecord, .decodes = true}};

static void leakedImages(const DatasetSurvey& survey, SurveyResult& result) {
  constexpr std::uint32_t kTraining = 1;
  std::unordered_map<std::uint32_t, std::pair<RecordId, std::uint32_t>> firstHeldOut;
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    if (split > kTraining) firstHeldOut.try_emplace(survey.images.sameLook[record.value], record, split);
  });
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    const auto other = firstHeldOut.find(survey.images.sameLook[record.value]);
    if (split != 0 && other != firstHeldOut.end() && other->second.second != split)
      result.report(record, other->second.first.value);
  });
  const SplitNumbers splits(survey);
  result.word = [splits](const CheckedRecord& record, const Finding& finding) {
    return fmt::format("the same picture is record {} in {}, whose scores will look better than they are",
                       formatCount(finding.subject),
                       printable(splits.nameOf(splits.of(RecordId(finding.subject), record.dataset))));
  };
  AlteredCopies leaks;
  for (const auto& pair : survey.images.altered) {
    const auto [ofPart, ofWhole] = splitsOf(pair, survey.dataset(), splits);
    if (ofPart != 0 && ofWhole != 0 && ofPart != ofWhole)
      leaks.push_back(ofWhole == kTraining ? std::pair(pair.second, pair.first) : pair);
  }
  reportAltered(leaks,
                "record {} in another split has the same picture, cropped or mirrored, so its scores will look better "
                "than they are",
                result);
}
const CheckInfo kSplitLeak{{"split-leak", "Also in another split", Severity::Warning,
                            "A duplicate or near-duplicate of an image in another split"},
                           {.onDataset = leakedImages, .subject = Subject::OtherRecord, .decodes = true}};

}  // namespace rl::checks
