#include "core/base/packer.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

/// Faults that only several chunks together show, in four chunks of two files.
class PartialResults : public testing::Test {
 protected:
  PartialResults() {
    data.labelMap.clear();
    data.records[129][kImage] = data.records[2][kImage];
    data.records[131][kImage] = BytesValues{jpegOf(patchwork(3), 60)};
    data.records[128][kSourceId] = data.records[5][kSourceId];
    data.records[7].erase(kFilename);
    data.records[261][kWidth] = FloatValues{128};
    setBoxes(data.records[9], {{{0.5F, 0, 0.25F, 1}}});
    setBoxes(data.records[260], {{kCatBox, 1, "owl"}});
    data.write();
  }

  /// Each machine opens the files for itself.
  AuditRequest requestOfNewMachine() const {
    return {.source = edited(open(data.folder / "in"), {editOf(RecordId(4), op::DropRecords())})};
  }

  static std::string bytesOfTally(const Tally& tally) {
    Packer pack;
    Tally::fields(pack, tally);
    return pack.bytes;
  }

  static auto everythingIn(const Statistics& statistics) {
    std::vector<std::string> classes;
    for (const ClassCount& each : statistics.classes)
      classes.push_back(fmt::format("{} {} {} {}", each.id.value_or(-1), each.name, each.uses(), each.records));
    return std::tuple(bytesOfTally({statistics}), classes, statistics.recordsByShard, statistics.recordsBySplit,
                      statistics.usesBySplit);
  }

  static std::vector<std::string> everythingIn(const Findings& findings) {
    std::vector<std::string> lines = listed(findings);
    for (const GeneralFinding& each : findings.survey->general) lines.push_back(each.message);
    for (const RecordId id : findings.recordsWith(everyCheck()).toVector())
      lines.push_back(wordsFor(findings, id.value));
    return lines;
  }

  static CheckSet everyCheck() {
    CheckSet checks;
    checks.fill(true);
    return checks;
  }

  PlantedDataset data{130, 132};
  std::vector<std::size_t> order{0, 1, 2, 3};
  Job job;
};

TEST_F(PartialResults, PartsOfAnAuditMergeInAnyOrder) {
  const AuditRequest request = requestOfNewMachine();
  ASSERT_EQ(request.source->dataset().index.chunkCount(), order.size());
  const FindingsPtr whole = must(Auditor().run(request, job));
  EXPECT_THAT(listed(*whole), testing::IsSupersetOf({"129 image-duplicate 2", "3 split-leak 131", "7 feature-missing",
                                                     "128 source-id-duplicate 5", "261 feature-type",
                                                     "9 box-inverted 0", "260 label-mismatch 0", "class-rare"}));
  std::vector<std::string> parts;
  for (const std::size_t chunk : order) parts.push_back(must(Auditor().makePart(requestOfNewMachine(), chunk, job)));
  do {
    Auditor merger;
    for (const std::size_t chunk : order) must(merger.addPart(request, chunk, parts[chunk]));
    const FindingsPtr merged = must(merger.run(request, job));
    EXPECT_EQ(everythingIn(*merged), everythingIn(*whole));
    EXPECT_EQ(everythingIn(computeStatistics(merged->catalog())), everythingIn(computeStatistics(whole->catalog())));
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(PartialResults, AChunkThatHasAPartIsNotReadAgain) {
  AuditRequest request{.source = edited(open(data.folder / "in"), {})};
  Auditor merger;
  must(merger.addPart(request, 0, must(Auditor().makePart(requestOfNewMachine(), 0, job))));
  EXPECT_EQ(computeStatistics(must(merger.run(request, job))->catalog()).dropped, 1) << "only the part knows of it";
}

TEST_F(PartialResults, APartThatIsSpoiltOrOfAnotherAuditIsRefused) {
  AuditRequest request = requestOfNewMachine();
  const std::string part = must(Auditor().makePart(request, 1, job));
  EXPECT_TRUE(Auditor().addPart(request, 1, part));
  EXPECT_FALSE(Auditor().addPart(request, 3, part));
  for (const std::string& spoilt : {std::string(), part.substr(0, part.size() - 1), part + '0'})
    EXPECT_FALSE(Auditor().addPart(request, 1, spoilt));
  request.settings.thresholds.tinyPixels = 9;
  EXPECT_THAT(errorOf(Auditor().addPart(request, 1, part)), HasSubstr("other records or settings"));
}

TEST_F(PartialResults, TalliesOfChunksOrShardsMergeInAnyOrder) {
  const auto source = requestOfNewMachine().source;
  const auto expected = everythingIn(must(scanStatistics(*source, nullptr, nullptr, job)));
  std::vector<Tally> parts(order.size());
  for (const std::size_t chunk : order) {
    const std::string bytes = bytesOfTally(catalogOf(requestOfNewMachine().source)->chunks[chunk]->tally);
    Unpacker unpack(bytes);
    Tally::fields(unpack, parts[chunk]);
    ASSERT_TRUE(unpack.fitted());
  }
  do {
    StatisticsSum ofChunks(*source);
    std::map<std::size_t, Tally> byShard;
    for (const std::size_t chunk : order) {
      const std::size_t shard = source->dataset().index.chunk(chunk).shard;
      ofChunks.add(shard, parts[chunk]);
      byShard[shard].add(parts[chunk]);
    }
    StatisticsSum ofShards(*source);
    for (const auto& [shard, tally] : byShard) ofShards.add(shard, tally);
    EXPECT_EQ(everythingIn(ofChunks.finish()), expected);
    EXPECT_EQ(everythingIn(ofShards.finish()), expected);
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace
}  // namespace rl::test
