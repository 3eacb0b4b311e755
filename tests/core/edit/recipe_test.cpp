#include "core/edit/recipe/recipe.h"

#include "tests/core/testing.h"

namespace rl::test {
namespace {

TEST(Recipes, AreStrictAboutOpsFieldsAndVersions) {
  const TempFolder folder;
  const DatasetPtr dataset = open(fixture("detection"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"version": 5, "steps": []})", "version 5 is unknown"},
      {R"({"steps": []})", "\"version\" is missing"},
      {R"({"version": 1, "steps": [{"op": "relable"}]})", "step 1: unknown op \"relable\"; did you mean \"relabel\"?"},
      {R"({"version": 1, "steps": [{"op": "relabel", "form": "a", "to": "b"}]})", "step 1: unknown field \"form\""},
      {R"({"version": 1, "steps": [{"op": "set-feature", "key": "a", "int64": [1.5]}]})",
       "step 1: \"int64\": expected a whole number"},
      {R"({"version": 1, "steps": [{"op": "drop-records", "where": ""}]})", "step 1: say what to drop"},
      {R"({"version": 1, "steps": [{"op": "drop-objects"}]})", "step 1: say what to drop"},
      {R"({"version": 1, "steps": [{"op": "relabel", "from": "a", "to": "b", "objects": [[1]]}]})",
       "step 1: unknown field \"objects\""},
      {"{\n,", "not valid JSON: parse error at line 2"},
      {std::string(99, '['), "the JSON nests deeper"},
      {"// a 5\" screen\n" + std::string(99, '['), "the JSON nests deeper"}};
  for (const auto& [text, error] : cases)
    EXPECT_THAT(errorOf(readRecipe(folder.write("r.json", text), *dataset)), HasSubstr("r.json: " + error));
  const std::string windows =
      "\xef\xbb\xbf{\"version\": 1,\r\n\"steps\": [{\"op\": \"set-feature\", \"key\": \"a\", \"bytes\": [{\"size\": 1, "
      "\"base64\": \"/w==\"}]}]}";
  EXPECT_EQ(must(readRecipe(folder.write("r.json", windows), *dataset)).edits.at(0).op.as<op::SetFeature>()->values,
            FeatureValues(BytesValues{"\xff"}));
}

TEST(Recipes, MayDropEverythingIfTheySaySo) {
  const TempFolder folder;
  const DatasetPtr dataset = open(fixture("detection"));
  must(writeRecipe(folder / "r.json", *edited(dataset, {{op::DropObjects()}, {op::DropRecords()}})));
  EXPECT_EQ(jsonIn(folder / "r.json")["steps"][1]["all"], true);
  EXPECT_EQ(must(readRecipe(folder / "r.json", *dataset)).edits.size(), 2);
}

TEST(Recipes, AHandEditIsRefusedOnOtherData) {
  const TempFolder folder;
  must(writeRecipe(folder / "r.json", *edited(open(fixture("detection")), {editOf(RecordId(0), op::DeleteObject{0})})));
  EXPECT_THAT(errorOf(readRecipe(folder / "r.json", *open(fixture("pixels")))), HasSubstr("made on other data"));
  EXPECT_TRUE(readRecipe(folder / "r.json", *open(fixture("gzip"))));
}

}  // namespace
}  // namespace rl::test
