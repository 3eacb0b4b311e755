#include "tests/app/run_rlens.h"

namespace rl::test {
namespace {

fs::path writeUnevenRecords(const TempFolder& folder) {
  return folder.write("in/x.tfrecord",
                      fileOf({payloadOf({{"a", IntValues{1, 2}}}), payloadOf({}), payloadOf({{"a", IntValues{}}}),
                              payloadOf({{"a", IntValues{3, 4, 5}}}), payloadOf({{"a", {}}})}));
}

fs::path writeSpecOfOne(const TempFolder& folder, const std::string& feature) {
  return folder.write("spec.json", fmt::format(R"({{"version": 1, "features": {{"a": {}}}}})", feature));
}

TEST(RlensSpec, PrintsASpecThatParseReads) {
  const TempFolder folder;
  const Outcome inferred = rlens({"spec", fixture("detection")});
  EXPECT_EQ(inferred.status, 0);
  EXPECT_EQ(Json::parse(inferred.out)["features"]["image/encoded"]["reason"],
            "always one bytes value, so fixed, though its size varies");
  const Outcome parsed =
      rlens({"parse", fixture("detection"), "--spec", folder.write("spec.json", inferred.out), "--record", "1"});
  EXPECT_EQ(parsed.status, 0);
  const Json tensors = Json::parse(parsed.out)["tensors"];
  const Json scene = jsonIn(fixture("scenes.json"))[1];
  EXPECT_EQ(tensors[kFilename], Json({{"shape", Json::array()}, {"values", Json::array({scene["filename"]})}}));
  EXPECT_EQ(tensors[kClassId]["values"], scene["ids"]);
}

TEST(RlensSpec, KeepsTheListsOfASequenceApart) {
  const TempFolder folder;
  const Outcome inferred = rlens({"spec", fixture("sequence")});
  EXPECT_EQ(Json::parse(inferred.out)["sequence_features"]["image/encoded"]["kind"], "fixed-sequence");
  const Json batch = Json::parse(
      rlens({"parse", fixture("sequence"), "--spec", folder.write("spec.json", inferred.out), "--batch", "1"}).line(0));
  EXPECT_EQ(batch["lengths"]["image/encoded"][0], batch["tensors"]["image/encoded"]["shape"][1]);
}

TEST(RlensSpec, WritesPythonWithCompressionAndDecoding) {
  const std::string gzip = rlens({"spec", "--python", fixture("gzip")}).out;
  EXPECT_THAT(gzip, HasSubstr(R"(compression_type="GZIP")"));
  EXPECT_THAT(gzip, HasSubstr(R"(tf.io.decode_image(example["image/encoded"], channels=3)"));
  EXPECT_THAT(rlens({"spec", "--python", fixture("raw")}).out,
              HasSubstr(R"(tf.io.decode_raw(example["image_raw"], tf.uint8), [example["height"], example["width"], )"));
  const std::string mixed = rlens({"spec", "--python", fixture("gzip"), fixture("zlib")}).out;
  EXPECT_THAT(mixed, HasSubstr(R"(gzip/train.tfrecord", "GZIP")"));
  EXPECT_THAT(mixed, HasSubstr(R"(zlib/train.tfrecord", "ZLIB")"));
}

TEST(RlensParse, PrintsBatchesInEachForm) {
  const TempFolder folder;
  const fs::path data = writeUnevenRecords(folder);
  const auto tensorOf = [&](const std::string& kind, const std::string& option) {
    const fs::path spec = writeSpecOfOne(folder, fmt::format(R"({{"kind": "{}", "dtype": "int64"}})", kind));
    return Json::parse(rlens({"parse", data, "--spec", spec, "--batch", "5", option}).out)["tensors"]["a"].dump();
  };
  EXPECT_EQ(tensorOf("varlen", "--json"),
            R"({"indices":[[0,0],[0,1],[3,0],[3,1],[3,2]],"values":[1,2,3,4,5],"dense_shape":[5,3]})");
  EXPECT_EQ(tensorOf("varlen", "--dense"), R"({"shape":[5,3],"values":[1,2,0,0,0,0,0,0,0,3,4,5,0,0,0]})");
  EXPECT_EQ(tensorOf("ragged", "--json"), R"({"values":[[1,2],[],[],[3,4,5],[]]})");
}

TEST(RlensParse, GoesOnAfterARecordThatFails) {
  const TempFolder folder;
  const fs::path data = writeUnevenRecords(folder);
  const fs::path spec =
      writeSpecOfOne(folder, R"({"kind": "fixed", "dtype": "int64", "shape": [2], "default": [7, 8]})");
  const Outcome run = rlens({"parse", data, "--spec", spec});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.line(1), R"({"record":1,"tensors":{"a":{"shape":[2],"values":[7,8]}}})");
  EXPECT_EQ(run.line(3), R"({"record":3,"error":"\"a\" has 3 values, but the shape [2] takes 2"})");
  EXPECT_THAT(run.line(4), HasSubstr("tensors"));
  EXPECT_THAT(run.err, HasSubstr("2 of 5 records"));
  const Outcome batches = rlens({"parse", data, "--spec", spec, "--batch", "2", "--errors"});
  EXPECT_THAT(batches.out, testing::StartsWith(R"({"record":2,"records":[2,3],"error":"record 2: )"));
  EXPECT_EQ(std::ranges::count(batches.out, '\n'), 1);
}

TEST(RlensParse, RefusesWhatItCannotUse) {
  const TempFolder folder;
  const Outcome badSpec = rlens(
      {"parse", fixture("detection"), "--spec", writeSpecOfOne(folder, R"({"kind": "fixed", "dtype": "uint8"})")});
  EXPECT_EQ(badSpec.status, 2);
  EXPECT_EQ(badSpec.out, "");
  EXPECT_THAT(badSpec.err, HasSubstr(R"(spec.json: feature "a": "dtype": "uint8" is not one of)"));
  const Outcome text = rlens({"spec", folder.write("text.tfrecord", fileOf({"not an Example"}))});
  EXPECT_EQ(text.status, 2);
  EXPECT_THAT(text.err, HasSubstr("not Examples"));
}

}  // namespace
}  // namespace rl::test
