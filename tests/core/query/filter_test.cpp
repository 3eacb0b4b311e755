#include <random>

#include "core/query/select.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::string selected(const std::string& text) {
  Job job;
  std::string ids;
  for (const RecordId id :
       must(selectRecords(*catalogOf(edited(open(fixture("rich")), {})), filter(text), RecordSet(RecordId(2)), job))
           .toVector())
    ids += std::to_string(id.value);
  return ids;
}

// The records hold: 0 disc block; 1 block bar disc; 2 bar; 3 nothing; 4 block bar disc block; 5 bar disc.
TEST(Filters, SelectRecords) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "012345"},
      {"BLOCK", "014"},
      {"augmentation", "14"},
      {"scene_1 disc", "1"},
      {"label = bar", "1245"},
      {"label = #1", "0145"},
      {"label != bar", "0145"},
      {"not label = bar", "03"},
      {"label in (disc, 'block')", "0145"},
      {"boxes = 0", "3"},
      {"width > 64 or height >= 56", "1245"},
      {R"(filename ~ "_\d_data")", "14"},
      {"not reviewed and boxes < 2", "3"},
      {"boxes = 0 or boxes = 1 and width = 40", "3"},
      {"split = training and file ~ train", "012345"},
      {"record in (1, 5)", "15"},
      {"label = disc and label = bar", ""},
      {"label = disc and not label = bar", "0"},
      {"(label = disc or label = bar) and label = bar", "1245"},
      {R"(feature("team/confidence") > 2)", "14"},
      {R"(feature("image/width") in ("40", "72"))", "1245"},
      {R"(not feature("image/object/mask"))", "3"}};
  for (const auto& [text, ids] : cases) EXPECT_EQ(selected(text), ids) << text;
}

TEST(Filters, TermsJoinedByAndSpeakOfOneObject) {
  const Json scenes = jsonIn(fixture("scenes.json"));
  std::string expected;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    for (std::size_t object = 0; object < scenes[i]["boxes"].size(); ++object) {
      if (scenes[i]["labels"][object] == "disc" && scenes[i]["boxes"][object][0] > 0.3) expected += std::to_string(i);
    }
  }
  EXPECT_EQ(selected("label = disc and box.xmin > 0.3"), expected);
  EXPECT_NE(selected("label = disc and not not box.xmin > 0.3"), expected);
}

TEST(Filters, ErrorsPointAtTheirColumn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"é and lable = cat", "column 7: \"lable\" is not a field; did you mean \"label\"?"},
      {"boxes > many", "column 9: \"many\" is not a number"},
      {"label = traffic light", "column 17: expected \"and\""},
      {"(cat", "column 5: expected \")\""},
      {"label = \"cat", "column 9: the closing quote"},
      {"filename ~ \"(\"", "column 12: the pattern"},
      {std::string(5000, '('), "limit of 64 levels"}};
  for (const auto& [text, error] : cases) EXPECT_THAT(errorOf(Filter::parseOrExplain(text)), HasSubstr(error));
}

TEST(Filters, AnyValueCanBeWrittenAsALiteral) {
  for (const char* value : {"cat", "", "or", "traffic light", "a\"b\\x41", "\xff\n", "(x)"})
    EXPECT_THAT(filter("label = " + filterLiteral(value)).root()->values, ElementsAre(value));
}

TEST(Sorting, IsStable) {
  const std::vector<RecordId> ids = sortRecords(*catalogOf(edited(open(fixture("rich")), {})),
                                                RecordSet({RecordId(0), RecordId(6)}), {SortKey::Boxes, true});
  EXPECT_THAT(ids, ElementsAre(RecordId(4), RecordId(1), RecordId(0), RecordId(5), RecordId(2), RecordId(3)));
}

}  // namespace
}  // namespace rl::test
