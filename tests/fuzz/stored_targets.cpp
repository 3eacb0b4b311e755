// What users type, and what the program stores for them.

#include <nlohmann/json.hpp>

#include "core/base/packer.h"
#include "core/dataset/catalog/catalog.h"
#include "core/dataset/open/open.h"
#include "core/edit/recipe/recipe.h"
#include "core/layout/annotations.h"
#include "core/layout/inference/known_layouts.h"
#include "core/query/select.h"
#include "core/spec/spec_file.h"
#include "core/spec/spec_parser.h"
#include "core/workspace/journal/journal.h"
#include "core/workspace/workspace_file.h"
#include "tests/fuzz/support.h"
#include "tests/fuzz/targets.h"

namespace rl::fuzz {
namespace {

void readAll(const RecordSource& source) {
  const auto reader = source.reader();
  std::string written;
  for (RecordId id; id.value < source.dataset().index.size(); ++id) {
    reader->read(id, Payloads::Trust).example.serialize(written);
    require(Example().parse(written));
  }
}

/// An edit of every kind that the sample takes, and every kind of judgement.
History sampleHistory() {
  const RecordId first(0);
  const ExactBox box{0.1, 0.2, 0.6, 0.7};
  History history{edited(sampleDataset(), {{op::RegexReplace{kFilename, "_(\\w)", "-\\1", false, "flag"}},
                                           {op::SetFeature{"extra", IntValues{1, 2}}, {}, filter("boxes > 1")},
                                           {op::RenameFeature{"extra", "other"}},
                                           {op::CastFeature{"other", FeatureKind::Float}},
                                           {op::DeleteFeature{"other"}},
                                           {op::AddClass{"ring"}},
                                           {op::Relabel{"disc", "circle"}},
                                           {op::Renumber{{{"ring", 40}}}},
                                           editOf(first, op::AddObject{box, "ring"}),
                                           editOf(first, op::SetObject{0, box, "circle"}),
                                           editOf(first, op::DeleteObject{0}),
                                           {op::LabelObjects{"ring"}, {}, filter("box.area < 0.05")},
                                           {op::DropObjects(), {}, filter("label = bar")},
                                           {op::DeleteClass{"ring"}},
                                           {op::FixFindings()},
                                           {op::DropRecords(), {}, filter("severity = error")},
                                           editOf(first, op::RestoreRecords()),
                                           {op::SetLayout{sampleDataset()->schema->layouts.main()}}})};
  history.steps = history.source->steps();
  history.goTo(history.steps.size() - 1);
  history.mark(RecordSet(first), true);
  history.colours["circle"] = 0x123456;
  history.audit.thresholds.tinyPixels = 3;
  history.dismiss({Check::BoxTiny, RecordSet(first)}, true);
  return history;
}

bool parseFilter(std::string_view input) {
  Job job(1);
  static const CatalogPtr catalog = must(buildCatalog(std::make_shared<RecordSource>(sampleDataset()), nullptr, job));
  const auto parsed = Filter::parseOrExplain(input);
  if (!parsed) return false;
  const RecordSet reviewed(RecordId(1));
  require(must(selectRecords(*catalog, *parsed, reviewed, job)) ==
          must(scanForRecords(*catalog->source, *parsed, reviewed, job)));
  return true;
}

bool applyRecipe(std::string_view input) {
  auto recipe = readRecipe(scratch().write("recipe.json", input), *sampleDataset());
  if (!recipe) return false;
  const auto source = tryEdits(sampleDataset(), std::move(recipe->edits));
  if (!source) return false;
  readAll(**source);
  must(readRecipe(scratch().write("recipe.json", formatSavedJson(recipeToJson(**source))), *sampleDataset()));
  return true;
}

/// Each line is an entry, and is given its checksums here.
bool replayJournal(std::string_view input) {
  Job job(1);
  const std::vector<std::string_view> lines = split(input, '\n');
  const fs::path path = scratch().write("journals/x.journal", fileOf({lines.begin(), lines.end()}));
  const journal::Search search = must(journal::search(path.parent_path(), *sampleDataset(), job));
  const journal::Restored restored = must(journal::restore(search, sampleDataset(), job));
  readAll(*restored.history.source);
  must(journal::serialize(search.next, restored.history));
  return !search.sources.empty() && restored.problems.empty();
}

/// Without the entries that give its length and its files' checksums, which would not survive being made lines.
std::vector<std::string> journalSeeds() {
  const journal::Header header{.files = journal::filesOf(*sampleDataset())};
  std::vector<std::string> entries =
      payloadsIn(scratch().write("x.journal", must(journal::serialize(header, sampleHistory())).bytes));
  entries.erase(entries.begin() + 1, entries.begin() + 2 + std::ssize(header.files));
  return {join(entries, "\n")};
}

bool loadWorkspace(std::string_view input) {
  Job job(1);
  const auto loaded = readWorkspaceFile(scratch().write("x.rlens", input), sampleDataset(), job);
  if (loaded) readAll(*loaded->history.source);
  return loaded.has_value();
}

bool useLayout(std::string_view input) {
  const auto layout = readLayoutFile(scratch().write("layout.json", input));
  if (!layout) return false;
  static const std::string payload = payloadsOf(fixture("rich"), 1).front();
  Example example;
  example.parse(payload);
  AnnotationReader().read(example, *layout, {});
  require(must(layoutFromJson(layoutToJson(*layout))) == *layout);
  return true;
}

bool parseBySpec(std::string_view input) {
  const auto spec = loadSpec(scratch().write("spec.json", input));
  if (!spec) return false;
  static const auto payloads = payloadsOf(fixture("rich"), 2);
  static const auto clips = payloadsOf(fixture("sequence"), 1);
  SpecParser parser(*spec);
  if (parser.setRecord(clips.front())) (void)parser.parseAll();
  if (parser.setBatch({{{RecordId(0), payloads[0]}, {RecordId(1), payloads[1]}}})) (void)parser.parseAll();
  must(loadSpec(scratch().write("spec.json", specToText(*spec))));
  return true;
}

/// An entry's file with these bytes in it is a miss, and they may be taken for a value's fields without harm.
bool readCache(std::string_view input) {
  const Cache cache(scratch() / "cache");
  cache.write("key", input);
  require(cache.read("key") == input);
  scratch().write(fs::directory_iterator(scratch() / "cache")->path(), input);
  require(!cache.read("key"));

  Unpacker unpack(input);
  std::vector<std::vector<std::uint32_t>> lists;
  std::string checkpoints;
  unpack.each(lists, [&](auto& list) { unpack(list); });
  unpack(checkpoints);
  const auto source = makeByteSource(must(openFile(fixture("gzip/train.tfrecord"))), Compression::Gzip, 0);
  if (!unpack.fitted() || !source->restoreCheckpoints(checkpoints)) return false;
  (void)source->reader()->read(ByteOffset(2000), 100);
  return true;
}

std::vector<std::string> cacheSeeds() {
  Packer pack;
  pack.each(std::vector<std::vector<std::uint32_t>>{{1, 2}, {}}, [&](const auto& list) { pack(list); });
  pack(open(fixture("gzip"))->shards.front().container->saveSeekPoints());
  return {pack.bytes};
}

std::vector<std::string> recipeSeeds() {
  const Json whole = recipeToJson(*sampleHistory().source);
  return {dumpJson(whole), R"({"version": 1, "steps": [
    {"op": "relabel", "from": "disc", "to": "bar", "where": "boxes > 0"},
    {"op": "fix", "check": "box-out-of-range", "fix": "clip"},
    {"op": "set-feature", "key": "image/height", "int64": [3], "index": 0}]})"};
}

std::vector<std::string> specSeeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"specs/examples.tfrecord.gz", "specs/sequences.tfrecord.gz"}) {
    for (const std::string& payload : payloadsOf(fixture(name), 30))
      if (const Json spec = Json::parse(payload)["spec"]; specFromJson(spec)) seeds.push_back(dumpJson(spec));
  }
  return seeds;
}

}  // namespace

std::vector<Target> storedTargets() {
  using Seeds = std::vector<std::string>;
  return {
      {"filter", parseFilter,
       [] {
         return Seeds{R"(label in (disc, "bar") and box.area < 0.5 or not reviewed)",
                      "scene and split != val and record >= 2",
                      R"(filename ~ "s.*\d" and (feature("image/width") > 3 or feature("x")))",
                      "finding = box-tiny or severity = error or fails-spec or box.aspect > 2"};
       }},
      {"recipe", applyRecipe, recipeSeeds},
      {"journal", replayJournal, journalSeeds},
      {"workspace", loadWorkspace,
       [] {
         must(writeWorkspaceFile(scratch() / "x.rlens", sampleHistory()));
         return Seeds{bytesOf(scratch() / "x.rlens")};
       }},
      {"layout", useLayout,
       [] {
         Seeds seeds;
         for (const char* name : {"rich", "sequence", "pixels", "tfds", "tensors/volume-raw.tfrecord.gz"})
           seeds.push_back(dumpJson(layoutToJson(open(fixture(name))->schema->layouts.main())));
         return seeds;
       }},
      {"spec", parseBySpec, specSeeds},
      {"cache", readCache, cacheSeeds},
  };
}

}  // namespace rl::fuzz
