#include <random>

#include "core/dataset/open/open.h"
#include "core/formats/format.h"
#include "tests/core/dataset/learnt.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(SharedFile, StretchesFindWhatOneScanDoesEvenAmongNestedRecordsAndDamage) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::string> payloads;
    for (int i = 0; i < 40; ++i) {
      const std::string filler(random() % 200, 'x');
      payloads.push_back(random() % 4 == 0 ? fileOf({filler, filler, filler}) : filler);
    }
    std::string bytes = fileOf(payloads);
    for (int flips = round % 3; flips > 0; --flips) bytes[12 + random() % (bytes.size() - 12)] ^= 1;
    const TempFolder folder;
    const fs::path file = folder.write("x.tfrecord", bytes.substr(0, bytes.size() - round % 2 * 9));
    EXPECT_EQ(learntFrom(open(file, {.stretchBytes = 100 + random() % 900})), learntFrom(open(file))) << round;
  }
}

TEST(SharedFile, AnyNumberOfThreadsExportsTheSameBytes) {
  const TempFolder folder;
  std::vector<std::string> payloads;
  for (int i = 0; i < 600; ++i) {
    const BytesValues padding{std::string(5000 + i, 'x')};
    payloads.push_back(payloadOf({{kFilename, BytesValues{fmt::format("{}_old", i)}}, {"padding", padding}}));
  }
  const auto source =
      edited(open(folder.write("in/x.tfrecord", fileOf(payloads))), {{op::RegexReplace{kFilename, "_old", ""}}});
  for (const unsigned threads : {1U, 5U}) {
    Job job(threads);
    must(exportAs(kTfRecord.exporter, source, {.folder = folder / std::to_string(threads)}, {}, job));
  }
  const auto written = payloadsIn(folder / "5/x.tfrecord");
  EXPECT_EQ(written, payloadsIn(folder / "1/x.tfrecord"));
  ASSERT_EQ(written.size(), payloads.size());
  for (std::size_t i = 0; i < written.size(); ++i)
    EXPECT_EQ(featuresOf(written[i])[kFilename], FeatureValues(BytesValues{std::to_string(i)}));
}

}  // namespace
}  // namespace rl::test
