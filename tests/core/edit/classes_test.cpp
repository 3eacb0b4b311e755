#include <random>

#include "core/edit/recipe/recipe.h"
#include "core/formats/common/category_note.h"
#include "core/layout/label_map/label_map_reader.h"
#include "core/query/select.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

class ClassEdits : public testing::Test {
 protected:
  /// One record, with a box of each class. Their ids count from 1.
  DatasetPtr datasetOf(const BytesValues& names, bool withMap, bool withTexts = true) {
    folder = TempFolder();
    IntValues ids;
    std::string map;
    for (const std::string& name : names) {
      ids.push_back(std::ssize(ids) + 1);
      map += fmt::format("item {{ id: {} name: '{}' }}\n", ids.back(), name);
    }
    Features features{{kClassId, ids}, {"image/encoded", BytesValues{bytesOf(fixture("images/colour.jpg"))}}};
    for (const std::string side : {"xmin", "ymin", "xmax", "ymax"})
      features["image/object/bbox/" + side] = FloatValues(names.size(), side.ends_with("min") ? 0.25F : 0.75F);
    if (withTexts) features[kClassText] = names;
    if (withMap) folder.write("label_map.pbtxt", map);
    return open(folder.write("train.record", fileOf({payloadOf(features)})));
  }

  static BytesValues namesIn(const EditedDatasetPtr& source) {
    BytesValues names;
    const auto reader = source->reader();
    AnnotationReader annotations;
    const Example& example = reader->read(RecordId(0), Payloads::Trust).example;
    for (const Object& each :
         annotations.read(example, source->mainLayout(), source->schema()->labelMaps.forShard(0)).objects)
      names.emplace_back(each.label.name);
    return names;
  }

  TempFolder folder;
  Job job;
};

TEST_F(ClassEdits, ATitleLikeAnIdIsANameWhereAClassHasIt) {
  for (const auto& [withMap, withTexts] : {std::pair(true, true), {true, false}, {false, true}}) {
    SCOPED_TRACE(fmt::format("{} {}", withMap, withTexts));
    const DatasetPtr dataset = datasetOf({"#2", "ball", "goal"}, withMap, withTexts);
    const auto after = [&](Edit edit) { return namesIn(edited(dataset, {std::move(edit)})); };
    EXPECT_THAT(after({op::Relabel{"#2", "two"}}), ElementsAre("two", "ball", "goal"));
    EXPECT_THAT(after({op::Relabel{"goal", "#2"}}), ElementsAre("#2", "ball", "#2"));
    EXPECT_THAT(after({op::Relabel{"#3", "net"}}), ElementsAre("#2", "ball", "net"));
    EXPECT_THAT(after({op::DeleteClass{"#2"}}), ElementsAre("ball", "goal"));
    EXPECT_THAT(after({op::DropObjects(), {}, filter("label = #2")}), ElementsAre("ball", "goal"));
    EXPECT_THAT(after(editOf(RecordId(0), op::SetObject{2, {}, "#2"})), ElementsAre("#2", "ball", "#2"));
    EXPECT_THAT(after({op::RegexReplace{"", "2|goal", "1"}}), ElementsAre("#1", "ball", "1"));
    const Filter both = filter("label = #2 and label = ball");
    EXPECT_TRUE(must(scanForRecords(RecordSource(dataset), both, {}, job)).empty());
  }
}

TEST_F(ClassEdits, AnAccentMeansTheSameHoweverItIsStored) {
  const std::string one = "caf\u00e9";
  const std::string two = "cafe\u0301";
  for (const auto& [stored, typed] : {std::pair(one, two), {two, one}}) {
    const DatasetPtr dataset = datasetOf({stored, "bar"}, stored == one);
    const auto after = [&](Edit edit) { return namesIn(edited(dataset, {std::move(edit)})); };
    EXPECT_THAT(after({op::Relabel{typed, "x"}}), ElementsAre("x", "bar"));
    EXPECT_THAT(after({op::Relabel{"bar", typed}}), ElementsAre(stored, stored));
    EXPECT_THAT(after({op::DropObjects(), {}, filter("label = " + typed)}), ElementsAre("bar"));
  }
  EXPECT_THAT(namesIn(edited(datasetOf({one, two}, true), {{op::Relabel{two, one}}})), ElementsAre(one, one));
  EXPECT_THAT(namesIn(edited(datasetOf({"a"}, true), {{op::Relabel{"a", two}}})), ElementsAre(one));
}

TEST_F(ClassEdits, ARecipeMayHaveItsNumbersInQuotes) {
  const DatasetPtr dataset = datasetOf({"a", "b"}, true);
  const fs::path recipe = folder.write(
      "r.json", R"({"version": "1", "steps": [{"op": "set-object", "object": "1", "box": ["0.5", "0", "1", "1"]}]})");
  EXPECT_EQ(featuresAt(*edited(dataset, must(readRecipe(recipe, *dataset)).edits), 0).at("image/object/bbox/xmin"),
            FeatureValues(FloatValues{0.25F, 0.5F}));
}

TEST_F(ClassEdits, AFileWithAnotherLayoutIsJudgedAndEditedByItsOwn) {
  datasetOf({"a", "b"}, true);
  const Features other{{"image", BytesValues{bytesOf(fixture("images/colour.jpg"))}},
                       {"objects/bbox", FloatValues{0.1F, 0.1F, 0.5F, 0.5F}},
                       {"objects/label", IntValues{2}}};
  folder.write("val.record", fileOf({payloadOf(other)}));
  const DatasetPtr dataset = open(folder.path());
  ASSERT_EQ(dataset->schema->layouts.all().size(), 2U);
  const EditedDatasetPtr source =
      edited(dataset, {{op::DropRecords(), {}, filter("boxes = 0 or severity = error")}, {op::Relabel{"b", "a"}}});
  EXPECT_FALSE(source->reader()->read(RecordId(1), Payloads::Trust).dropped);
  EXPECT_THAT(namesIn(source), ElementsAre("a", "a"));
  EXPECT_EQ(featuresAt(*source, 1).at("objects/label"), FeatureValues(IntValues{1}));
  EXPECT_TRUE(edited(dataset, {{op::DropRecords(), {}, filter("split = val")}})
                  ->reader()
                  ->read(RecordId(1), Payloads::Trust)
                  .dropped);
}

TEST_F(ClassEdits, ALongRowOfRelabelsDoesWhatEachWouldInTurn) {
  std::mt19937 random(1);
  const auto anyName = [&] { return fmt::format("c{}", random() % 30); };
  for (int round = 0; round < 12; ++round) {
    BytesValues names;
    for (int i = 0; i < 20; ++i) names.push_back(fmt::format("c{}", i));
    const DatasetPtr dataset = datasetOf(names, true, round % 2 == 0);
    std::vector<Edit> edits;
    for (int i = 0; i < 40; ++i) {
      const op::Relabel relabel{anyName(), anyName()};
      if (random() % 10 == 0) {
        edits.push_back(editOf(RecordId(0), op::SetObject{3, {}, names[3] = relabel.to}));
      } else {
        edits.push_back({relabel});
        std::ranges::replace(names, relabel.from, relabel.to);
      }
    }
    EXPECT_EQ(namesIn(edited(dataset, edits)), names);
  }
}

TEST_F(ClassEdits, VersionsOfALabelMapShareTheClassesThatDidNotChange) {
  const EditedDatasetPtr source = edited(datasetOf({"a", "b"}, true), {{op::Relabel{"a", "c"}}});
  const LabelMap& before = *source->startSchema()->labelMaps.maps.at(0);
  const LabelMap& after = *source->schema()->labelMaps.maps.at(0);
  EXPECT_EQ(before.findName("b"), after.findName("b"));
  EXPECT_EQ(before.findId(1)->name + after.findId(1)->name, "ac");
  EXPECT_EQ(after.findName("a"), nullptr);
}

TEST_F(ClassEdits, TheFirstClassTakesItsCommentWithIt) {
  datasetOf({"a", "b"}, false);
  folder.write("label_map.pbtxt", "# pets\n# about a\nitem { id: 1 name: 'a' }\n# about b\nitem { id: 2 name: 'b' }\n");
  EXPECT_EQ(edited(open(folder.path()), {{op::DeleteClass{"a"}}})->schema()->labelMaps.maps.at(0)->serialize(),
            "# pets\n# about b\nitem {\n  id: 2\n  name: 'b'\n}\n");
}

TEST_F(ClassEdits, ACategoryNoteFollowsItsClassThroughNewNamesAndIds) {
  datasetOf({"a", "b"}, false);
  folder.write("label_map.pbtxt", commentOf({1, "a", "first"}) + "item { id: 1 name: 'a' }\n" +
                                      commentOf({2, "b", "second"}) + "item { id: 2 name: 'b' }\n");
  const EditedDatasetPtr source =
      edited(open(folder.path()), {{op::DeleteClass{"a"}}, {op::Renumber{{{"b", 1}}}}, {op::Relabel{"b", "a"}}});
  const std::vector<CategoryNote> notes = categoryNotesIn(*source->schema()->labelMaps.maps.at(0));
  ASSERT_EQ(notes.size(), 1);
  EXPECT_EQ(fmt::format("{} {} {}", notes[0].id, notes[0].name, notes[0].supercategory), "1 a second");
}

TEST_F(ClassEdits, FixingAllDoesNotGiveAClassTheIdThatAnotherStillHas) {
  datasetOf({"a", "b", "c"}, false);
  const auto idsAfterFixing = [&](const std::string& map) {
    folder.write("label_map.pbtxt", map);
    return std::get<IntValues>(featuresAt(*edited(open(folder.path()), {{op::FixFindings()}}), 0).at(kClassId));
  };
  EXPECT_THAT(idsAfterFixing("item { id: 2 name: 'c' } item { id: 1 name: 'b' } item { id: 7 name: 'a' }"),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(idsAfterFixing("item { id: 1 name: 'a' } item { id: 2 name: 'b' } item { id: 7 name: 'c' }"),
              ElementsAre(1, 2, 7));
}

TEST_F(ClassEdits, ARewrittenLabelMapKeepsItsComments) {
  datasetOf({"a", "b#", "c"}, false);
  folder.write("label_map.pbtxt",
               "# Licence: CC0\nitem {\n  id: 1  # never change\n  name: 'a'\n}\n\n# about b\nitem { id: 2 name: 'b#' }"
               "  # rare\n# about c\nitem { id: 3 name: 'c' }\n# the end\n");
  const EditedDatasetPtr source = edited(open(folder.path()), {{op::Relabel{"a", "z"}}, {op::DeleteClass{"c"}}});
  const std::string text = source->schema()->labelMaps.maps.at(0)->serialize();
  EXPECT_EQ(text,
            "# Licence: CC0\nitem {\n  id: 1\n  name: 'z'\n  # never change\n}\n\n# about b\nitem {\n  id: 2\n"
            "  name: 'b#'\n  # rare\n}\n# the end\n");
  EXPECT_THAT(must(parseLabelMap(text, "x.pbtxt", 1)).warnings, IsEmpty());
}

}  // namespace
}  // namespace rl::test
