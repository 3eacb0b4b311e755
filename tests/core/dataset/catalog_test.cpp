#include "core/dataset/catalog/statistics.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(Catalog, ABareIdCountsWithTheOneNameThatItHas) {
  const TempFolder folder;
  const auto record = [](std::int64_t id, const char* text) {
    return payloadOf({{"bbox", FloatValues{0, 0, 1, 1}},
                      {"image/encoded", BytesValues{""}},
                      {"image/object/bbox/label", IntValues{5}},
                      {"image/class/label", IntValues{id}},
                      {"image/class/text", BytesValues{text}}});
  };
  const Statistics statistics = computeStatistics(
      *catalogOf(edited(open(folder.write("x.tfrecord", fileOf({record(5, "fish"), record(-1, "")}))), {})));
  ASSERT_EQ(statistics.classes.size(), 1);
  EXPECT_EQ(statistics.classes[0].name, "fish");
  EXPECT_EQ(statistics.classes[0].boxes, 2);
}

TEST(Catalog, CountsAndAHandEditReplacesOneChunk) {
  const TempFolder folder;
  const fs::path set = folder.copyFixture("detection");
  fs::copy_file(set / "train.tfrecord", set / "val.tfrecord");
  const DatasetPtr dataset = open(set);
  const CatalogPtr before = catalogOf(edited(dataset, {}));
  const CatalogPtr after = catalogOf(edited(dataset, {editOf(RecordId(7), op::DropRecords())}), before.get());
  EXPECT_EQ(after->chunks[0], before->chunks[0]);
  EXPECT_NE(after->chunks[1], before->chunks[1]);
  const Statistics statistics = computeStatistics(*after);
  EXPECT_EQ(statistics.boxes, 21);
  EXPECT_EQ(statistics.dropped, 1);
  EXPECT_EQ(statistics.recordsBySplit.at("val"), 5);
}

}  // namespace
}  // namespace rl::test
