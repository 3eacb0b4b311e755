#include "core/query/object_order.h"

#include <random>

#include "core/query/select.h"
#include "tests/core/testing.h"
#include "tests/support/planted.h"

namespace rl::test {
namespace {

struct KnownBox {
  ObjectRef object;
  std::string name;
  float area = 0;
};

/// More records than a first chunk holds, many of them empty, and more classes than a byte counts.
class ListOfObjects : public testing::Test {
 protected:
  ListOfObjects() {
    std::mt19937 random(7);
    data.labelMap.clear();
    data.records.resize(kRecords, data.records.front());
    for (std::uint32_t record = 0; record < kRecords; ++record) {
      std::vector<PlantedBox> boxes(record / 50 % 3 == 1 ? 0 : random() % 6);
      for (std::uint32_t i = 0; i < boxes.size(); ++i) {
        const auto id = static_cast<std::int64_t>(1 + random() % (record < 128 ? 5 : 900));
        boxes[i] = {{0, 0, static_cast<float>(1 + random() % 8) / 8, 1}, id, fmt::format("c{}", id)};
        known.push_back({{RecordId(record), i}, boxes[i].text, boxes[i].box.xmax});
      }
      setBoxes(data.records[record], boxes);
    }
    catalog = must(buildCatalog(data.with(), nullptr, job));
  }

  ListedObjects list(std::string_view where, ObjectOrder order) {
    const RecordSet all({RecordId(0), RecordId(kRecords)});
    return must(listObjects(catalog, {all, filter(where), std::make_shared<RecordSet>(), {}, {}, order}, job));
  }

  static constexpr std::uint32_t kRecords = 600;
  PlantedDataset data{1};
  std::vector<KnownBox> known;
  Job job;
  CatalogPtr catalog;
};

TEST_F(ListOfObjects, GoesClassByClassInTheOrderAskedFor) {
  ASSERT_GT(
      std::ranges::max(catalog->chunks, {}, [](const auto& each) { return each->classes.size(); })->classes.size(),
      256);
  std::ranges::stable_sort(known, {}, [](const KnownBox& each) { return std::pair(each.name, -each.area); });
  const ListedObjects listed = list("", ObjectOrder::Largest);
  ASSERT_EQ(listed.size(), known.size());
  for (std::size_t place = 0; place < known.size(); ++place) EXPECT_EQ(listed[place], known[place].object) << place;
}

TEST_F(ListOfObjects, FindsTheLastClassToBeMet) {
  const std::string name = known.back().name;
  std::erase_if(known, [&](const KnownBox& each) { return each.name != name; });
  const ListedObjects listed = list("label = " + name, ObjectOrder::Record);
  ASSERT_EQ(listed.size(), known.size());
  for (std::size_t place = 0; place < known.size(); ++place) EXPECT_EQ(listed[place], known[place].object);
}

TEST_F(ListOfObjects, GivesASelectionInTheOrderOfItsRecords) {
  const ListedObjects listed = list("", ObjectOrder::Smallest);
  for (const std::size_t step : {1U, 3U, 200U, 10'000U}) {
    std::vector<bool> chosen(listed.size());
    std::vector<ObjectRef> expected;
    for (std::size_t place = 0; place < listed.size(); place += step) {
      chosen[place] = true;
      expected.push_back(listed[place]);
    }
    std::ranges::sort(expected);
    EXPECT_EQ(listed.pick(chosen, expected.size()), expected);
  }
}

}  // namespace
}  // namespace rl::test
