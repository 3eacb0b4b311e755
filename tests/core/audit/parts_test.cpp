#include "core/base/packer.h"
#include "core/dataset/parts/division.h"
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
  AuditRequest requestOfNewMachine(const std::shared_ptr<Division>& division = nullptr) const {
    auto dataset = std::make_shared<Dataset>(*open(data.folder / "in"));
    dataset->options.division = division;
    return {.source = edited(dataset, {editOf(RecordId(4), op::DropRecords())})};
  }

  std::shared_ptr<Division> join(Division::Role role, const std::string& part = {}) const {
    return must(Division::join({data.folder / "work", "one", 6}, role, part));
  }

  /// Empty once there are findings.
  std::vector<std::string> merge() {
    const auto division = join(Division::Role::Merger);
    merged = Auditor().run(requestOfNewMachine(division), job);
    return division->awaited();
  }

  void makePart(const std::string& part) {
    const auto division = join(Division::Role::Worker, part);
    EXPECT_EQ(errorOf(Auditor().run(requestOfNewMachine(division), job)), "interrupted");
    EXPECT_TRUE(division->hasOwnPart());
  }

  static auto everythingIn(const Statistics& statistics) {
    std::vector<std::string> classes;
    for (const ClassCount& each : statistics.classes)
      classes.push_back(fmt::format("{} {} {} {}", each.id.value_or(-1), each.name, each.uses(), each.records));
    return std::tuple(packed(statistics), classes, statistics.recordsByShard, statistics.recordsBySplit,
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
  Result<FindingsPtr> merged;
  Job job;
};

TEST_F(PartialResults, PartsOfAnAuditMergeInAnyOrder) {
  const AuditRequest request = requestOfNewMachine();
  ASSERT_EQ(request.source->dataset().index.chunkCount(), order.size());
  const FindingsPtr whole = must(Auditor().run(request, job));
  EXPECT_THAT(listed(*whole), testing::IsSupersetOf({"129 image-duplicate 2", "3 split-leak 131", "7 feature-missing",
                                                     "128 source-id-duplicate 5", "261 feature-type",
                                                     "9 box-inverted 0", "260 label-mismatch 0", "class-rare"}));
  std::vector<std::string> parts = merge();
  ASSERT_EQ(parts.size(), order.size());
  makePart(parts[2]);
  EXPECT_THAT(merge(), ElementsAre(parts[0], parts[1], parts[3]));
  std::vector<std::string> rounds;
  for (; !parts.empty(); parts = merge()) {
    rounds.push_back(parts[0].substr(0, parts[0].find('-')));
    std::ranges::reverse(parts);
    for (const std::string& part : parts) makePart(part);
  }
  EXPECT_EQ(everythingIn(*must(merged)), everythingIn(*whole));
  EXPECT_THAT(rounds, testing::IsSupersetOf({"audit", "keys", "repeats", "bands", "looks", "judge"}));
  EXPECT_EQ(must(merged)->catalog(), nullptr) << "the merger holds no labels";
}

TEST_F(PartialResults, APartThatIsSpoiltOrOfAnotherAuditIsRefused) {
  const std::vector<std::string> parts = merge();
  const auto division = join(Division::Role::Worker, parts[0]);
  AuditRequest other = requestOfNewMachine(division);
  other.settings.thresholds.tinyPixels = 9;
  EXPECT_THAT(errorOf(Auditor().run(other, job)), HasSubstr("is due here"));

  for (const std::string& part : parts) makePart(part);
  const fs::path folder = division->run().partsFolder().local();
  const std::string sound = bytesOf(folder / parts[1]);
  std::string inAnnex = sound;
  inAnnex.back() ^= 1;
  data.folder.write(folder / parts[1], inAnnex);
  EXPECT_THAT(errorOf(Auditor().run(requestOfNewMachine(join(Division::Role::Finisher)), job)),
              HasSubstr(parts[1] + ": this partial result is spoilt"));
  for (const std::string& spoilt :
       {std::string(), sound.substr(0, sound.size() - 1), sound + '0', bytesOf(folder / parts[3])}) {
    data.folder.write(folder / parts[1], spoilt);
    merge();
    EXPECT_THAT(errorOf(merged), HasSubstr(parts[1] + ": this partial result is spoilt"));
  }
}

TEST_F(PartialResults, TalliesOfChunksOrShardsMergeInAnyOrder) {
  const auto source = requestOfNewMachine().source;
  const auto expected = everythingIn(must(scanStatistics(*source, nullptr, nullptr, job)));
  std::vector<Tally> parts(order.size());
  for (const std::size_t chunk : order) {
    const std::string bytes = packed(catalogOf(requestOfNewMachine().source)->chunks[chunk]->tally);
    Unpacker unpack(bytes);
    Tally::fields(unpack, parts[chunk]);
    ASSERT_TRUE(unpack.fitted());
  }
  do {
    StatisticsSum ofChunks(*source);
    std::map<std::size_t, Tally> byShard;
    for (const std::size_t chunk : order) {
      const std::size_t shard = source->dataset().index.chunk(chunk).shard;
      ofChunks.add(shard, source->dataset().shards[shard].split, parts[chunk]);
      byShard[shard].add(parts[chunk]);
    }
    StatisticsSum ofShards(*source);
    for (const auto& [shard, tally] : byShard) ofShards.add(shard, source->dataset().shards[shard].split, tally);
    EXPECT_EQ(everythingIn(ofChunks.finish()), expected);
    EXPECT_EQ(everythingIn(ofShards.finish()), expected);
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace
}  // namespace rl::test
