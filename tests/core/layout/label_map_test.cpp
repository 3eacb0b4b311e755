#include "core/layout/label_map/label_map_reader.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

std::string classesIn(const std::string& text, const std::string& file = "map.pbtxt") {
  std::string listed;
  const ParsedLabelMap parsed = must(parseLabelMap(text, file, 1));
  for (const LabelClass& each : parsed.map->classes()) listed += fmt::format("{}={};", each.id, each.title());
  return listed;
}

TEST(LabelMaps, ReadTheSameHoweverTheyAreWritten) {
  for (const char* text : {"item {\n id: 1\n name: 'cat'\n}\nitem {\n id: 2\n name: 'é dog'\n}\n",
                           "item{name:\"cat\",id:1,}\r\nitem:{id:2;name:\"\\303\\251\" \" dog\"} # two\r\n",
                           "item <id: 1 name: 'x' display_name: 'cat'>\titem: [{id: 2 name: 'é dog'}]"}) {
    EXPECT_EQ(classesIn(text), "1=cat;2=é dog;");
    EXPECT_THAT(must(parseLabelMap(text, "map.pbtxt", 1)).warnings, IsEmpty());
  }
  for (const char* text : {"cat\né dog\n",
                           "\xef\xbb\xbf"
                           "cat\r\n\r\né dog ",
                           "1:cat\n2:é dog", "cat,1\né dog,2"})
    EXPECT_EQ(classesIn(text, "labels.txt"), "1=cat;2=é dog;");
  EXPECT_EQ(classesIn("id,name\n1,cat\n2,dog", "labels.csv"), "1=cat;2=dog;");
  for (const char* text : {"names:\n  0: cat", "[\"cat\"]"})
    ASSERT_THROWS_WITH(classesIn(text, "labels.txt"), "JSON or YAML");
  EXPECT_EQ(classesIn("background\ncat", "labels.txt"), "0=background;1=cat;");
  EXPECT_EQ(classesIn("20 km/h\n30 km/h", "labels.txt"), "1=20 km/h;2=30 km/h;");
  EXPECT_EQ(classesIn(fromHex("0a07 0a03636174 1005")), "5=cat;");
  EXPECT_EQ(classesIn(fromHex("fffe 6300 6100 7400"), "labels.txt"), "1=cat;");
}

TEST(LabelMaps, WhatTheTrainerRefusesIsReadAsMeantWithAWarningAndItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"item {\n id: 1\n name: ‘cat’\n}\nitem { id: 2 name: “dog” }", "line 3: the trainer refuses curly quotes"},
      {"item { id: 1 name: 'cat' }\nitem {\n name: dog\n id: 2 }", "line 3: the trainer refuses a name without quotes"},
      {"\nitem { id: 1 name: 'cat' id: 2 name: 'dog' }", "line 2: one item holds 2 classes"},
      {"\xef\xbb\xbfitem { id: 1 name: 'cat' } item { id: 2 name: 'dog' }",
       "line 1: the file starts with a byte-order mark"},
      {"cat\ndog", "line 1: this is a plain list"},
      {"label { name: 'cat' label_id: 1 } label { name: 'dog' label_id: 2 }", "line 1: the trainer needs \"item\""},
      {"item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' colour: 'red' }",
       "line 2: the trainer refuses the unknown field \"colour\""}};
  for (const auto& [text, warning] : cases) {
    EXPECT_EQ(classesIn(text), "1=cat;2=dog;");
    EXPECT_THAT(must(parseLabelMap(text, "map.pbtxt", 1)).warnings, Contains(HasSubstr("map.pbtxt, " + warning)));
  }
  EXPECT_THAT(must(parseLabelMap("item { id: 0 name: 'cat' }", "map.pbtxt", 1)).warnings,
              ElementsAre(HasSubstr("reserved")));
  ASSERT_THROWS_WITH(classesIn("item {\n id: 1\n name: 'cat'\n"), "map.pbtxt: line");
  ASSERT_THROWS_WITH(classesIn("cat\ncaf\xe9\n", "labels.txt"), "line 2 is not UTF-8");
}

TEST(LabelMaps, RewritingKeepsKeypointsAndAnyName) {
  const LabelMapPtr map =
      must(parseLabelMap("item { id: 1 name: 'face' keypoints { id: 0 label: 'eye' } }", "map.pbtxt", 1)).map;
  std::vector<LabelClass> classes = map->classes();
  classes.push_back({2, "it's \"é\" \\ \t }"});
  const std::string text = withClasses(map, classes)->serialize();
  EXPECT_THAT(text, HasSubstr("label: \"eye\""));
  EXPECT_EQ(must(parseLabelMap(text, "map.pbtxt", 1)).map->classes(), classes);
}

}  // namespace
}  // namespace rl::test
