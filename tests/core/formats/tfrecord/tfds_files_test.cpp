// TFDS 4.8 loads the descriptions that are expected here.

#include "tests/core/testing.h"

namespace rl::test {
namespace {

class TfdsExports : public testing::Test {
 protected:
  static Json node(const std::string& type, const std::string& field, const Json& content) {
    return {{"pythonClassName", "tensorflow_datasets.core.features." + type}, {field, content}};
  }
  static Json dict(const Json& features) {
    return node("features_dict.FeaturesDict", "featuresDict", {{"features", features}});
  }
  static Json sequence(const Json& element, const char* length = "-1") {
    return node("sequence_feature.Sequence", "sequence", {{"feature", element}, {"length", length}});
  }

  /// Two splits of two shards of two records.
  void build(const std::string& pathTemplate, const std::function<std::string(std::string, int)>& nameOf) const {
    const Json label = node("class_label_feature.ClassLabel", "classLabel", {{"numClasses", "2"}});
    const Json number = node("tensor_feature.Tensor", "tensor", {{"shape", Json::object()}, {"dtype", "int64"}});
    const Json objects = dict({{"label", label},
                               {"bbox", node("bounding_boxes.BBoxFeature", "boundingBox", Json::object())},
                               {"outline", sequence(number)}});
    folder.write("in/features.json", dict({{"image", node("image_feature.Image", "image", Json::object())},
                                           {"id", number},
                                           {"scene", label},
                                           {"pair", sequence(number, "2")},
                                           {"objects", sequence(objects)}})
                                         .dump());
    folder.write("in/objects-label.labels.txt", "cat\ndog\n");
    folder.write("in/scene.labels.txt", "day\nnight\n");
    Json info = {{"name", "toy"}, {"supervisedKeys", {{"input", "image"}, {"output", "scene"}}}};
    std::int64_t id = 0;
    const auto next = [&] {
      return payloadOf({{"image", BytesValues{bytesOf(fixture("images/grey.jpg"))}},
                        {"id", IntValues{id++}},
                        {"scene", IntValues{1}},
                        {"pair", IntValues{1, 2}},
                        {"objects/label", IntValues{1}},
                        {"objects/bbox", FloatValues{0, 0, 1, 1}},
                        {"objects/outline/ragged_flat_values", IntValues{1, 2, 3}},
                        {"objects/outline/ragged_row_lengths_0", IntValues{3}}});
    };
    for (const char* split : {"extra", "validation"}) {
      info["splits"].push_back({{"name", split}, {"filepathTemplate", pathTemplate}, {"shardLengths", {"2", "2"}}});
      for (int shard = 0; shard < 2; ++shard) folder.write("in/" + nameOf(split, shard), fileOf({next(), next()}));
    }
    folder.write("in/dataset_info.json", info.dump());
  }

  void buildInFolders() const {
    build("{SPLIT}/data.{FILEFORMAT}-{SHARD_INDEX}",
          [](const std::string& split, int shard) { return fmt::format("{}/data.tfrecord-{:05}", split, shard); });
  }

  /// "objects[label:ClassLabel]": brackets for a Sequence, and a Tensor as its dtype and sizes.
  static std::string outline(const Json& feature) {
    if (feature.contains("sequence")) {
      const std::string length = feature["sequence"]["length"];
      return '[' + outline(feature["sequence"]["feature"]) + ']' + (length == "-1" ? "" : length);
    }
    std::vector<std::string> parts;
    if (feature.contains("featuresDict")) {
      for (const auto& [name, child] : feature["featuresDict"]["features"].items())
        parts.push_back(name + ':' + outline(child));
      std::ranges::sort(parts);
      return join(parts, " ");
    }
    const std::string type = feature["pythonClassName"];
    if (!feature.contains("tensor")) return type.substr(type.rfind('.') + 1);
    parts = feature["tensor"]["shape"].value("dimensions", parts);
    parts.insert(parts.begin(), feature["tensor"]["dtype"].get<std::string>());
    return join(parts, ",");
  }

  std::string featuresAfter(std::vector<Edit> edits) const {
    must(exportTo(edited(open(folder / "in"), std::move(edits)), {.folder = out, .force = true}));
    return outline(jsonIn(out / "features.json"));
  }

  std::vector<std::string> namesWritten() const {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : filesIn(out)) {
      if (name.find("tfrecord") != std::string::npos) names.push_back(name);
    }
    return names;
  }

  TempFolder folder;
  fs::path out = folder / "out";
};

TEST_F(TfdsExports, FollowAFilenameTemplate) {
  buildInFolders();
  const DatasetPtr whole = open(folder / "in");
  EXPECT_THAT(whole->notices(), IsEmpty());
  EXPECT_EQ(whole->shards[0].split, "extra");
  must(exportTo(edited(whole, {}), {out}));
  for (const auto& [name, bytes] : filesIn(folder / "in")) {
    if (name != "dataset_info.json") {
      EXPECT_EQ(bytesOf(out / name), bytes);
    }
  }

  must(exportTo(edited(open(folder / "in/extra/data.tfrecord-00001"), {}), {.folder = out, .force = true}));
  EXPECT_THAT(namesWritten(), ElementsAre("extra/data.tfrecord-00000"));
  EXPECT_EQ(jsonIn(out / "dataset_info.json")["splits"].size(), 1);
  EXPECT_EQ(jsonIn(out / "dataset_info.json")["splits"][0]["shardLengths"], Json::array({"2"}));
  EXPECT_EQ(bytesOf(out / "objects-label.labels.txt"), "cat\ndog\n");

  must(exportTo(
      edited(whole, {}),
      {.folder = out, .shards = 2, .splits = {{"a", 0.5}, {"b", 0.5}}, .partDuplicates = true, .force = true}));
  EXPECT_THAT(namesWritten(), ElementsAre("a/data.tfrecord-00000", "a/data.tfrecord-00001", "b/data.tfrecord-00000",
                                          "b/data.tfrecord-00001"));
  EXPECT_THAT(open(out)->notices(), IsEmpty());
  EXPECT_EQ(open(out)->shards[3].split, "b");
}

TEST_F(TfdsExports, NoticeAMissingShardAndCloseTheGapWhenToldToSkipIt) {
  const std::vector<std::pair<std::string, std::string>> templates{
      {"{SPLIT}_{SHARD_INDEX}.bin", "{}_{:05}.bin"},
      {std::string(kTfdsUsualTemplate), "toy-{}.tfrecord-{:05}-of-00002"}};
  for (const auto& each : templates) {
    const auto nameOf = [&](const std::string& split, int shard) {
      return fmt::format(fmt::runtime(each.second), split, shard);
    };
    fs::remove_all(folder / "in");
    build(each.first, nameOf);
    fs::remove(folder / "in" / nameOf("extra", 0));
    const auto source = edited(open(folder / "in"), {});
    EXPECT_THAT(errorOf(exportTo(source, {.dryRun = true})), HasSubstr(nameOf("extra", 0) + ": this shard is missing"));
    must(exportTo(source, {.folder = out, .skipDamaged = true, .force = true}));
    EXPECT_THAT(open(out)->notices(), IsEmpty());
    EXPECT_EQ(open(out)->index.size(), 6);
  }
}

TEST_F(TfdsExports, DescribeRenamedFeaturesAndMoveTheirLabelFiles) {
  buildInFolders();
  EXPECT_EQ(featuresAfter({{op::RenameFeature{"objects/label", "objects/kind"}},
                           {op::RenameFeature{"scene", "meta/light"}},
                           {op::RenameFeature{"objects/bbox", "boxes"}}}),
            "boxes:[BBoxFeature] id:int64 image:Image meta/light:ClassLabel objects:[kind:ClassLabel outline:[int64]] "
            "pair:[int64]2");
  EXPECT_EQ(bytesOf(out / "objects-kind.labels.txt"), "cat\ndog\n");
  EXPECT_EQ(bytesOf(out / "meta.light.labels.txt"), "day\nnight\n");
  EXPECT_FALSE(fs::exists(out / "scene.labels.txt"));
  EXPECT_EQ(jsonIn(out / "dataset_info.json")["supervisedKeys"]["output"], "meta/light");

  EXPECT_THAT(
      featuresAfter(
          {{op::RenameFeature{"id", "x"}}, {op::RenameFeature{"scene", "id"}}, {op::RenameFeature{"x", "scene"}}}),
      testing::AllOf(HasSubstr("id:ClassLabel"), HasSubstr("scene:int64")));
  EXPECT_THAT(featuresAfter({{op::DeleteFeature{"id"}}, {op::RenameFeature{"scene", "id"}}}),
              testing::AllOf(HasSubstr("id:ClassLabel"), Not(HasSubstr("scene"))));
}

TEST_F(TfdsExports, DescribeAddedDeletedAndCastFeatures) {
  buildInFolders();
  EXPECT_EQ(featuresAfter({{op::DeleteFeature{"scene"}},
                           {op::DeleteFeature{"objects/outline/ragged_row_lengths_0"}},
                           {op::CastFeature{"id", FeatureKind::Bytes}},
                           {op::SetFeature{"origin", FloatValues{1, 2}}},
                           {op::SetFeature{"objects/score", FloatValues{1}}}}),
            "id:string image:Image objects:[bbox:BBoxFeature label:ClassLabel outline/ragged_flat_values:int64 "
            "score:float32] origin:float32,2 pair:[int64]2");
  EXPECT_FALSE(fs::exists(out / "scene.labels.txt"));
  EXPECT_FALSE(jsonIn(out / "dataset_info.json").contains("supervisedKeys"));
}

TEST_F(TfdsExports, DescribeWhatOnlySomeRecordsHaveAsLists) {
  buildInFolders();
  const RecordId one(1);
  EXPECT_EQ(featuresAfter({editOf(one, op::DeleteFeature{"scene"}), editOf(one, op::SetFeature{"pair", IntValues{7}}),
                           editOf(one, op::SetFeature{"note", BytesValues{"odd"}}), editOf(one, op::DeleteObject{0})}),
            "id:int64 image:Image note:string,-1 objects:[bbox:BBoxFeature label:ClassLabel outline:[int64]] "
            "pair:[int64] scene:[ClassLabel]");
  EXPECT_THAT(errorOf(exportTo(edited(open(folder / "in"), {editOf(one, op::CastFeature{"id", FeatureKind::Float})}),
                               {.dryRun = true})),
              HasSubstr("\"id\" would be float in some records and int64 in others"));
}

}  // namespace
}  // namespace rl::test
