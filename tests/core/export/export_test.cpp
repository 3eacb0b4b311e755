#include <csignal>
#include <set>

#include <sys/resource.h>

#include "core/dataset/catalog/statistics.h"
#include "core/formats/format.h"
#include "tests/core/two_layouts.h"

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
  EXPECT_TRUE(exportAs(kTfRecord.exporter, source, {out / "deep"}, nullptr, stopped).error().cancelled());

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

TEST_F(Exports, NeverPutTwoLayoutsIntoOneFile) {
  const TwoLayouts mixed(folder, "a", "b");
  const EditedDatasetPtr source = edited(open(mixed.folder), {});
  const auto refusal = HasSubstr("a.record and b.record have different layouts");
  EXPECT_THAT(errorOf(exportTo(source, {.folder = out, .shards = 2})), refusal);
  EXPECT_THAT(errorOf(exportTo(source, {.folder = out, .splits = {{"train", 0.5}, {"val", 0.5}}})), refusal);
  const RecordSet ofOneLayout({RecordId(4), RecordId(8)});
  EXPECT_EQ(must(exportTo(source, {.only = ofOneLayout, .shards = 2, .dryRun = true})).records, 4U);

  must(exportTo(source, {.folder = out, .shuffleSeed = 1}));
  for (const char* name : {"a.record", "b.record"})
    EXPECT_THAT(payloadsIn(out / name), testing::UnorderedElementsAreArray(payloadsIn(mixed.folder / name)));
}

TEST_F(Exports, ShardSplitsOfTwoLayoutsApart) {
  const TwoLayouts mixed(folder, "train", "val");
  EXPECT_EQ(must(exportTo(edited(open(mixed.folder), {}), {.folder = out, .shards = 2})).files.size(), 4U);
  EXPECT_EQ(open(out)->schema->layouts.all().size(), 2U);
}

}  // namespace
}  // namespace rl::test
