#include "core/edit/recipe/recipe.h"
#include "core/query/object_order.h"
#include "core/query/select.h"
#include "core/workspace/workspace.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// One record from the Object Detection API's writer, and one with TFDS's keys.
class TwoLayouts : public testing::Test {
 protected:
  TwoLayouts() {
    const BytesValues photo{bytesOf(fixture("images/colour.jpg"))};
    Features train{{"image/encoded", photo}, {kClassId, IntValues{1, 2}}, {"image/object/is_crowd", IntValues{0, 1}}};
    for (const char* side : {"xmin", "ymin"})
      train[std::string("image/object/bbox/") + side] = FloatValues{0.25F, 0.5F};
    for (const char* side : {"xmax", "ymax"})
      train[std::string("image/object/bbox/") + side] = FloatValues{0.5F, 0.75F};
    const Features val{{"image", photo},
                       {"objects/bbox", FloatValues{0.125F, 0.25F, 0.5F, 0.75F, 0.5F, 0.75F, 0.25F, 0.25F}},
                       {"objects/label", IntValues{2, 1}},
                       {"objects/is_crowd", IntValues{1, 0}}};
    folder.write("ds/label_map.pbtxt", "item {id: 1 name: 'cat'} item {id: 2 name: 'dog'}");
    folder.write("ds/train.record", fileOf({payloadOf(train)}));
    folder.write("ds/val.record", fileOf({payloadOf(val)}));
    dataset = open(folder / "ds");
  }

  static std::vector<std::string> classesIn(const RecordSource& source, std::size_t record) {
    const auto reader = source.reader();
    const std::vector<ObjectSet> sets = source.objectSetsOf(reader->read(RecordId(record), Payloads::Check));
    std::vector<std::string> names;
    for (const Object& object : sets.front().objects) names.emplace_back(object.label.name);
    return names;
  }

  TempFolder folder;
  DatasetPtr dataset;
  Job job;
};

TEST_F(TwoLayouts, EditsAndFixesGoByEachFilesOwnKeys) {
  const EditedDatasetPtr source = edited(dataset, {{op::FixFindings{Check::BoxInverted}},
                                                   {op::DropObjects(), {}, filter("object.is_crowd = 1")},
                                                   {op::Relabel{"cat", "dog"}}});
  EXPECT_EQ(featuresAt(*source, 0).at(kClassId), FeatureValues(IntValues{2}));
  EXPECT_EQ(featuresAt(*source, 1).at("objects/label"), FeatureValues(IntValues{2}));
  EXPECT_EQ(featuresAt(*source, 1).at("objects/bbox"), FeatureValues(FloatValues{0.25F, 0.25F, 0.5F, 0.75F}));
}

TEST_F(TwoLayouts, ALayoutIsCorrectedForItsOwnFilesAndComesBackFromTheJournal) {
  Layout corrected = dataset->schema->layouts.forShard(1);
  corrected.boxOrder = BoxOrder::Xyxy;
  auto workspace = must(Workspace::open(dataset, folder / "journals", job));
  must(workspace->apply(editOf(RecordId(1), op::SetLayout{corrected}), nullptr, job));
  must(workspace->apply(editOf(RecordId(1), op::SetObject{0, ExactBox{0, 0.25, 0.5, 1}}), nullptr, job));
  must(workspace->apply({op::DeleteClass{"cat"}}, nullptr, job));
  for (const char* opened : {"ds", "ds/val.record"}) {
    workspace.reset();
    workspace = must(Workspace::open(open(folder / opened), folder / "journals", job));
    const EditedDataset& source = *workspace->history().source;
    const std::size_t val = source.dataset().shards.size() - 1;
    EXPECT_THAT(workspace->takeWarnings(), IsEmpty());
    EXPECT_EQ(source.schema()->layouts.forShard(val), corrected);
    EXPECT_EQ(featuresAt(source, val).at("objects/bbox"), FeatureValues(FloatValues{0, 0.25F, 0.5F, 1}));
    EXPECT_THAT(classesIn(source, 0), ElementsAre("dog"));
  }
}

TEST_F(TwoLayouts, ARecipeWithOneLayoutReadsEveryFileByIt) {
  Json recipe = recipeToJson(*edited(dataset, {{op::DropRecords(), {}, filter("boxes = 0")}}));
  const auto dropsVal = [&] {
    const Recipe read = must(readRecipe(folder.write("recipe.json", dumpJson(recipe)), *dataset));
    return edited(dataset, read.edits)->reader()->read(RecordId(1), Payloads::Check).dropped;
  };
  EXPECT_FALSE(dropsVal());
  recipe.erase("other_layouts");
  recipe["version"] = 1;
  EXPECT_TRUE(dropsVal());
}

TEST_F(TwoLayouts, AnyPerObjectListIsAFilterByTheEndOfItsKey) {
  const auto count = [&](std::string_view text) {
    return must(scanForRecords(RecordSource(dataset), filter(text), {}, job)).size();
  };
  EXPECT_EQ(count("object.is_crowd = 1"), 2);
  EXPECT_EQ(count("object.is_crowd = 1 and label = dog"), 2);
  EXPECT_EQ(count("object.is_crowd = 1 and label = cat"), 0);
  EXPECT_EQ(count("object.xmin >= 0.5"), 1);
  EXPECT_EQ(count("object.difficult != 1"), 0);
}

TEST_F(TwoLayouts, TheListOfObjectsGoesByAnAttribute) {
  const CatalogPtr catalog = must(buildCatalog(edited(dataset, {}), nullptr, job));
  const auto count = [&](std::string_view text) {
    const ObjectQuery query{RecordSet({RecordId(0), RecordId(2)}), filter(text), std::make_shared<RecordSet>()};
    return must(listObjects(catalog, query, job)).size();
  };
  EXPECT_EQ(count("object.is_crowd = 1"), 2);
  EXPECT_EQ(count("object.is_crowd = 1 and label = cat"), 0);
  EXPECT_EQ(count("not object.is_crowd = 1"), count("") - 2);
}

TEST_F(TwoLayouts, AnObjectKeepsItsIdAndAttributesWhenItsNeighboursComeAndGo) {
  const EditedDatasetPtr source = edited(
      dataset, {editOf(RecordId(0), op::AddObject{{0, 0, 1, 1}, "cat"}), editOf(RecordId(0), op::DeleteObject{0}),
                editOf(RecordId(0), op::DeleteObject{1}), editOf(RecordId(0), op::AddObject{{0, 0, 1, 1}, "cat"})});
  const auto reader = source->reader();
  const ObjectSet labels = source->objectSetsOf(reader->read(RecordId(0), Payloads::Check)).front();
  EXPECT_THAT(labels.ids, ElementsAre(1, 3));
  ASSERT_EQ(labels.attributes.size(), 1);
  EXPECT_EQ(attributeName(labels.attributes[0].key), "is_crowd");
  EXPECT_EQ(labels.attributes[0].values, FeatureValues(IntValues{1, 0}));
}

TEST_F(TwoLayouts, ASavedFixActsWhereItSaysAndAsksNoCheck) {
  Json recipe = recipeToJson(*edited(dataset, {{op::FixFindings{Check::BoxInverted, Fix::DropObject}}}));
  Json& objects = recipe["steps"][0]["resolved"]["found"][0]["objects"];
  ASSERT_EQ(objects, Json::parse("[[1]]"));
  objects[0][0] = 0;  // a sound box
  const Recipe read = must(readRecipe(folder.write("recipe.json", dumpJson(recipe)), *dataset));
  EXPECT_THAT(classesIn(*edited(dataset, read.edits), 1), ElementsAre("cat"));
}

TEST_F(TwoLayouts, ASavedFixKeepsToItsObjectWhenOtherStepsComeFirstOrAreLost) {
  const Edit fix{op::FixFindings{Check::BoxInverted, Fix::DropObject}};
  const Edit deletion = editOf(RecordId(1), op::DeleteObject{0});
  const Edit alone = edited(dataset, {fix})->steps().back()->edit;
  const Edit afterDeletion = edited(dataset, {deletion, fix})->steps().back()->edit;
  EXPECT_THAT(classesIn(*edited(dataset, {deletion, alone}), 1), IsEmpty());
  EXPECT_THAT(classesIn(*edited(dataset, {alone, alone}), 1), ElementsAre("dog"));
  EXPECT_THAT(classesIn(*edited(dataset, {afterDeletion}), 1), ElementsAre("dog"));

  EditResolver resolver(*edited(dataset, {editOf(RecordId(1), op::SetObject{1, ExactBox{0, 0, 1, 1}})}), {}, nullptr,
                        job);
  must(resolver.addAll({alone}));
  EXPECT_THAT(classesIn(*resolver.result(), 1), ElementsAre("dog", "cat"));
}

TEST_F(TwoLayouts, ShiftedIdsKeepTheClassesOfEveryFileThatSharesTheMap) {
  const auto fromZero = [&](const char* file, const std::string& key) {
    Features features = featuresOf(payloadsIn(folder / "ds" / file).at(0));
    for (std::int64_t& id : std::get<IntValues>(features[key])) --id;
    folder.write(fs::path("zero") / file, fileOf({payloadOf(features)}));
  };
  fromZero("train.record", kClassId);
  fromZero("val.record", "objects/label");
  folder.write("zero/label_map.pbtxt", "item {id: 0 name: 'cat'} item {id: 1 name: 'dog'}");
  const EditedDatasetPtr source = edited(open(folder / "zero"), {{op::FixFindings{Check::LabelZero, Fix::ShiftIds}}});
  EXPECT_EQ(featuresAt(*source, 0).at(kClassId), FeatureValues(IntValues{1, 2}));
  EXPECT_THAT(classesIn(*source, 0), ElementsAre("cat", "dog"));
  EXPECT_THAT(classesIn(*source, 1), ElementsAre("dog", "cat"));
}

TEST_F(TwoLayouts, FilesThatShareOnlyTheirBoxKeysEachKeepTheirClasses) {
  Features slim = featuresOf(payloadsIn(folder / "ds/train.record").at(0));
  slim["image/object/bbox/label"] = slim.extract(kClassId).mapped();
  slim["image/class/label"] = IntValues{1};
  slim["image/class/synset"] = BytesValues{"n01"};
  folder.write("ds/val.record", fileOf({payloadOf(slim)}));
  const RecordSource source(open(folder / "ds"));
  EXPECT_THAT(classesIn(source, 0), ElementsAre("cat", "dog"));
  EXPECT_THAT(classesIn(source, 1), ElementsAre("cat", "dog"));
}

}  // namespace
}  // namespace rl::test
