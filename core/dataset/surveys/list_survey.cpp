#include "core/dataset/surveys/list_survey.h"

#include "core/dataset/pass.h"
#include "core/layout/companion_keys.h"
#include "core/layout/inference/list_evidence.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// Calls `visit(features, key, feature, objects)` for each list of each frame that has values.
template <typename Visit>
void forEachFilledList(const Example& example, const Layout& layout, Visit visit) {
  for (const auto step : objectSteps(example, layout)) {
    const FrameFeatures features{example, step};
    const std::size_t objects = countObjects(features, layout);
    forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
      if (feature.size() > 0) visit(features, key, feature, objects);
    });
  }
}

/// Gathers the lists about which an edit of objects could be wrong, either by cutting them or by leaving them.
class DoubtfulLists {
 public:
  explicit DoubtfulLists(const Layout& layout) : layout_(layout) {
    const CompanionKeys companions(layout);
    seen_ = {companions.sourceId, companions.digest, companions.format};
  }

  void add(const Example& example) {
    forEachFilledList(
        example, layout_,
        [&](const FrameFeatures& features, std::string_view key, const FeatureView& feature, std::size_t objects) {
          if (seen_.contains(key)) return;
          if (!layout_.isPerObject(key) && (objects == 0 || feature.size() % objects != 0)) return;
          seen_.emplace(key);
          if (isUnsettledList(key, layout_) && !isMeasuredList(features, layout_, key))
            found.emplace(key, feature.kind());
        });
  }

  std::map<std::string, FeatureKind> found;

 private:
  const Layout& layout_;
  std::set<std::string, std::less<>> seen_;
};

Result<std::map<std::string, FeatureKind>> findDoubtfulLists(const RecordSource& source, const RecordSet* only,
                                                             Job& job) {
  if (only && only->size() == 1) {
    const auto reader = source.reader();
    const Record& record = reader->read(only->runs().front().first, Payloads::Trust);
    DoubtfulLists lists(source.layoutOf(record));
    lists.add(record.example);
    return std::move(lists.found);
  }
  using Kinds = std::map<std::string, FeatureKind>;
  const Pass pass{.stage = "Reading lists", .records = Pass::Records::All, .only = only};
  RL_ASSIGN(auto ofChunk, mapChunks<Kinds>(source, pass, job, [&](ChunkRecords& records, Kinds& found) {
              DoubtfulLists lists(records.layout);
              while (const Record* record = records.next()) lists.add(record->example);
              found = std::move(lists.found);
            }));
  Kinds all;
  for (auto& found : ofChunk) all.merge(found);
  return all;
}

}  // namespace

Layout SurveyedLists::addedTo(Layout layout) const {
  layout.objectLists.insert(layout.objectLists.end(), perObject.begin(), perObject.end());
  layout.otherLists.insert(layout.otherLists.end(), others.begin(), others.end());
  return layout;
}

Result<SurveyedLists> surveyLists(const RecordSource& source, const RecordSet* only, Job& job) {
  constexpr std::size_t kEnoughRecords = 200;
  const Layouts& layouts = source.schema()->layouts;
  if (!layouts.any(&Layout::hasBoxes)) return SurveyedLists();
  RL_ASSIGN(const auto doubtful, findDoubtfulLists(source, only, job));
  std::map<std::string, ListEvidence, std::less<>> evidence;
  for (const auto& [key, kind] : doubtful) evidence[key];

  std::size_t open = evidence.size();
  const auto reader = source.reader();
  for (RecordId id; open > 0 && id.value < source.dataset().index.size(); ++id) {
    if (job.stopRequested()) return cancelled();
    const Record& record = reader->read(id, Payloads::Trust);
    forEachFilledList(record.example, source.layoutOf(record),
                      [&](const FrameFeatures&, std::string_view key, const FeatureView& feature, std::size_t objects) {
                        const auto known = evidence.find(key);
                        if (known == evidence.end()) return;
                        known->second.add(feature.size(), objects);
                        if (known->second.records() == kEnoughRecords) --open;
                      });
  }
  RL_TRY(reader->status());

  SurveyedLists lists;
  for (const auto& [key, seen] : evidence) {
    if (layouts.any([&name = key](const Layout& layout) { return layout.isPerObject(name); })) {
      if (seen.refutesPrefix(key)) lists.others.push_back(key);
    } else if (const std::size_t perObject = seen.valuesPerObject(key); perObject > 0) {
      lists.perObject.push_back({key, doubtful.at(key), perObject});
    }
  }
  return lists;
}

}  // namespace rl
