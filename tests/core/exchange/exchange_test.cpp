#include <csignal>
#include <set>

#include <sys/resource.h>

#include "core/dataset/catalog/statistics.h"
#include "core/exchange/diff.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class Exports : public testing::Test {
 protected:
  /// 200 frames of 40 videos; one video in five is of a rare class.
  EditedDatasetPtr videos() const {
    std::vector<std::string> payloads;
    for (int i = 0; i < 200; ++i)
      payloads.push_back(payloadOf(
          {{"filename", BytesValues{fmt::format("v{}_{}.jpg", i / 5, i)}}, {"label", IntValues{i / 5 % 5 == 0}}}));
    return edited(open(folder.write("in/all.tfrecord", fileOf(payloads))), {});
  }

  std::vector<std::string> leftovers() const {
    std::vector<std::string> names;
    for (const auto& entry : must(listFolder(folder.path()))) names.push_back(entry.location.filename());
    return names;
  }

  TempFolder folder;
  fs::path out = folder / "out";
};

TEST_F(Exports, KeepUntouchedFilesByteForByte) {
  for (const char* name : {"detection", "gzip", "zlib", "sequence", "raw"}) {
    must(exportTo(edited(open(fixture(name)), {}), {.folder = out, .force = true}));
    auto written = filesIn(out);
    written.erase(".recordlens-export");
    EXPECT_EQ(written, filesIn(fixture(name))) << name;
  }
}

TEST_F(Exports, NeverEndangerOtherFiles) {
  const fs::path set = folder.copyFixture("detection");
  const auto source = edited(open(set), {});
  EXPECT_THAT(errorOf(exportTo(source, {.folder = set, .force = true})), HasSubstr("holds the source"));
  EXPECT_THAT(errorOf(exportTo(source, {set / "clean"})), HasSubstr("inside the dataset's folder"));
  must(exportTo(source, {out}));
  EXPECT_THAT(errorOf(exportTo(source, {out})), HasSubstr("not empty"));
  folder.write("out/notes.txt", "mine");
  EXPECT_THAT(errorOf(exportTo(source, {.folder = out, .force = true})), HasSubstr("notes.txt was added"));
  EXPECT_EQ(bytesOf(out / "notes.txt"), "mine");
}

TEST_F(Exports, ThatFailOrAreCancelledLeaveNothing) {
  const auto source = edited(open(fixture("rich")), {});
  Job stopped;
  stopped.requestStop();
  EXPECT_TRUE(exportRecords(source, {out / "deep"}, nullptr, stopped).error().cancelled());

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Result<ExportReport> outcome = exportTo(source, {out});
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(errorOf(outcome), HasSubstr("out/train.tfrecord: cannot write"));
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_F(Exports, RefuseDamageUnlessToldToSkipIt) {
  std::string bytes = bytesOf(fixture("detection/train.tfrecord"));
  bytes[300] ^= 1;
  const DatasetPtr dataset = open(folder.write("in/x.tfrecord", bytes));
  const Edit touchAll{op::SetFeature{"a", IntValues{1}}};
  EXPECT_THAT(errorOf(exportTo(edited(dataset, {touchAll}), {out})),
              HasSubstr("record 0 at byte 0: the payload fails its checksum"));
  EXPECT_THAT(leftovers(), ElementsAre("in"));
  EXPECT_EQ(must(exportTo(edited(dataset, {editOf(RecordId(0), op::DropRecords())}), {.dryRun = true})).records, 5);
  EXPECT_EQ(must(exportTo(edited(dataset, {touchAll}), {.folder = out, .skipDamaged = true})).skipped.size(), 1);
  EXPECT_EQ(payloadsIn(out / "x.tfrecord").size(), 5);
}

TEST_F(Exports, ShuffleTheSameWayFromCompressedAndPlainFiles) {
  const ExportOptions options{
      .folder = out, .shards = 2, .shuffleSeed = 5, .compression = Compression::None, .force = true};
  std::vector<std::vector<std::string>> orders;
  for (const char* name : {"detection", "gzip"}) {
    must(exportTo(edited(open(fixture(name)), {}), options));
    orders.push_back(payloadsIn(out / "train-00000-of-00002.tfrecord"));
    std::ranges::move(payloadsIn(out / "train-00001-of-00002.tfrecord"), std::back_inserter(orders.back()));
  }
  const std::vector<std::string> source = payloadsIn(fixture("detection/train.tfrecord"));
  EXPECT_TRUE(orders[0] == orders[1]);
  EXPECT_TRUE(orders[0] != source && std::ranges::is_permutation(orders[0], source));
}

TEST_F(Exports, SplitEachClassInItsSharesAndKeepGroupsTogether) {
  must(
      exportTo(videos(), {.folder = out, .splits = must(parseSplitShares("train=75,val=25")), .groupBy = "^(v\\d+)_"}));
  std::map<std::string, int> frames;
  std::int64_t rare = 0;
  for (const std::string& payload : payloadsIn(out / "val.tfrecord")) {
    const std::string name = std::get<BytesValues>(featuresOf(payload).at("filename"))[0];
    ++frames[name.substr(0, name.find('_'))];
    rare += std::get<IntValues>(featuresOf(payload).at("label"))[0];
  }
  EXPECT_EQ(frames.size(), 10);
  EXPECT_THAT(frames, testing::Each(testing::Pair(testing::_, 5)));
  EXPECT_EQ(rare, 10);
  EXPECT_EQ(payloadsIn(out / "train.tfrecord").size(), 150);
  EXPECT_THAT(errorOf(parseSplitShares("train=0.8,val=0.3")), HasSubstr("add up to 1.1"));
  EXPECT_THAT(errorOf(exportTo(videos(), {.splits = {{"all", 1}}, .groupBy = "typo", .dryRun = true})),
              HasSubstr("no filename matches"));
  EXPECT_THAT(errorOf(parseSplitShares("../x=1")), HasSubstr("only letters"));
}

TEST_F(Exports, MergeLabelMapsOnlyWhenAsked) {
  const fs::path first = folder.copyFixture("detection");
  const fs::path second = folder / "other";
  must(exportTo(edited(open(first), {{op::Renumber{{{"disc", 3}, {"bar", 1}}}}, {op::Relabel{"block", "cube"}}}),
                {second}));
  const auto both = edited(open(first, {.inputs = {second}}), {});
  EXPECT_THAT(errorOf(exportTo(both, {out})), HasSubstr("--merge-labels"));
  EXPECT_EQ(must(exportTo(both, {.folder = out, .mergeLabels = true})).mergedClasses.size(), 3);
  const DatasetPtr merged = open(out);
  EXPECT_EQ(featuresAt(RecordSource(merged), 7).at(kClassId), FeatureValues(IntValues{4, 3, 1}));
  EXPECT_EQ(merged->schema->labelMaps.forShard(1).objects->findId(4)->name, "cube");
}

TEST_F(Exports, KeepIndexesAndCountedNamesTrue) {
  folder.write("in/train00-3.tfrec", fileOf({"a", "bb", "ccc"}));
  folder.write("in/train00-3.idx", "stale");
  must(exportTo(edited(open(folder / "in"), {editOf(RecordId(0), op::DropRecords())}), {out}));
  EXPECT_THAT(payloadsIn(out / "train00-2.tfrec"), ElementsAre("bb", "ccc"));
  EXPECT_EQ(bytesOf(out / "train00-2.idx"), "0 18\n18 19\n");
}

TEST_F(Exports, KeepTfdsMetadataTrue) {
  const fs::path set = folder.copyFixture("tfds");
  folder.write("tfds/objects-label.labels.txt", "disc\nblock\nbar\n");
  folder.write("tfds/dataset_info.json", R"({"name": "shapes", "splits": [{"name": "train", "shardLengths": ["6"]}]})");
  folder.write("tfds/features.json",
               R"({"type": "FeaturesDict", "content": {"objects": {"type": "Sequence", "content": {"feature":
      {"type": "FeaturesDict", "content": {"bbox": {"type": "BBoxFeature", "content": {}},
      "label": {"type": "ClassLabel", "content": {"num_classes": 3}}}}}}}})");
  must(exportTo(edited(open(set), {editOf(RecordId(0), op::DropRecords()),
                                   editOf(RecordId(1), op::SetObject{0, {}, "ring"}),
                                   {op::Relabel{"disc", "bar"}}}),
                {.folder = out, .shards = 2}));
  EXPECT_EQ(jsonIn(out / "dataset_info.json")["splits"][0]["shardLengths"], Json({"2", "3"}));
  EXPECT_EQ(bytesOf(out / "objects-label.labels.txt"), "disc\nblock\nbar\nring\n");
  EXPECT_THAT(bytesOf(out / "features.json"), HasSubstr("\"num_classes\": 4"));
  EXPECT_EQ(featuresOf(payloadsIn(out / "shapes-train.tfrecord-00000-of-00002")[0]).at("objects/label"),
            FeatureValues(IntValues{3, 2, 2}));
  EXPECT_THAT(open(out)->notices(), IsEmpty());

  folder.write("out/objects-label.labels.txt", "ring\nbar\nblock\ndisc\n");
  must(exportTo(edited(open(set, {.inputs = {out}}), {}), {.folder = folder / "both", .mergeLabels = true}));
  EXPECT_EQ(bytesOf(folder / "both/tfds/objects-label.labels.txt"), "ring\nbar\nblock\ndisc\n");
  EXPECT_EQ(featuresAt(RecordSource(open(folder / "both/tfds")), 1).at("objects/label"),
            FeatureValues(IntValues{2, 1, 3}));
}

TEST_F(Exports, DiffPairsRecordsByNameOrElseByPosition) {
  const auto compare = [&](const char* name, std::vector<Edit> edits, std::optional<std::uint64_t> seed) {
    must(exportTo(edited(open(fixture(name)), std::move(edits)), {.folder = out, .shuffleSeed = seed, .force = true}));
    Job job;
    const DatasetDiff diff =
        must(diffDatasets({RecordSource(open(fixture(name)))}, {RecordSource(open(out))}, 10, job));
    return fmt::format("+{} -{} ~{}", diff.added, diff.removed, diff.changed);
  };
  EXPECT_EQ(compare("detection", {}, 3), "+0 -0 ~0");
  EXPECT_EQ(compare("detection", {{op::RegexReplace{kFilename, "_data", ""}}}, 3), "+0 -0 ~2");
  EXPECT_EQ(compare("detection", {editOf(RecordId(0), op::DropRecords()), editOf(RecordId(4), op::DeleteObject{0})}, 3),
            "+0 -1 ~1");
  EXPECT_EQ(compare("raw", {editOf(RecordId(5), op::DropRecords()), editOf(RecordId(1), op::DeleteObject{0})}, {}),
            "+0 -1 ~1");
}

TEST_F(Exports, DiffComparesWhatTheLabelMapsSay) {
  const std::string records =
      fileOf({payloadOf({{"image/class/label", IntValues{1}}}), payloadOf({{"image/class/label", IntValues{3}}})});
  const auto compare = [&](const std::string& map) {
    for (const std::string side : {"a", "b"}) folder.write(side + "/x.record", records);
    folder.write("a/map.pbtxt", "item {id: 1 name: 'cat'} item {id: 2 name: 'dog'} item {id: 3 name: 'fox'}");
    folder.write("b/map.pbtxt", map);
    Job job;
    return must(diffDatasets({RecordSource(open(folder / "a"))}, {RecordSource(open(folder / "b"))}, 10, job));
  };
  EXPECT_TRUE(
      compare("item {name: \"fox\" id: 3}\nitem {id: 2, # a note\nname: 'dog'} item {id: 1 name: 'cat'}").isEmpty());

  const DatasetDiff swapped = compare("item {id: 2 name: 'cat'} item {id: 1 name: 'dog'} item {id: 3 name: 'fox'}");
  EXPECT_EQ(swapped.classes.size(), 2);
  EXPECT_EQ(swapped.same, 1);
  ASSERT_EQ(swapped.changed, 1);
  EXPECT_EQ(swapped.differences[0].changes.at(0).after, "\"dog\"");

  const DatasetDiff unusedGone = compare("item {id: 1 name: 'cat'} item {id: 3 name: 'fox'}");
  EXPECT_FALSE(unusedGone.isEmpty());
  EXPECT_EQ(unusedGone.changed, 0);
  EXPECT_EQ(unusedGone.classes.at(0).before, "dog");
}

}  // namespace
}  // namespace rl::test
