#include <QStringEncoder>

#include "core/example/value_text.h"
#include "core/spec/infer_spec.h"
#include "core/spec/python/python_reader.h"
#include "core/spec/python/python_text.h"
#include "core/spec/spec_check.h"
#include "core/spec/spec_file.h"
#include "core/spec/spec_parser.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// What tests/fixtures/write_spec_cases.py had TensorFlow do.
std::vector<Json> specCases(const std::string& name) {
  const RecordSource source(open(fixture("specs/" + name + ".tfrecord.gz")));
  const auto reader = source.reader();
  std::vector<Json> cases;
  for (RecordId id; id.value < source.dataset().index.size(); ++id)
    cases.push_back(Json::parse(reader->read(id, Payloads::Check).stored.payload));
  return cases;
}

/// Text in which floats are equal only if their bits are, and the order of fields does not count.
std::string comparable(const Json& json) {
  if (json.is_number_float()) return formatFloat(json.get<float>()) + "f";
  if (!json.is_structured()) return json.dump();
  std::vector<std::string> parts;
  for (const auto& [name, value] : json.items())
    parts.push_back((json.is_object() ? name + ":" : "") + comparable(value));
  if (json.is_object()) std::ranges::sort(parts);
  return "[" + join(parts, ",") + "]";
}

/// As the fixtures describe a tensor: what `rlens parse` prints, and the parts that it is made of.
Json describedLikeTensorFlow(const ParsedTensor& tensor) {
  Json json = must(parsedToJson(tensor, false));
  if (tensor.form == ParsedTensor::Form::Sparse) {
    const Result<ParsedTensor> dense = denseForm(tensor);
    json["dense"] = dense ? describedLikeTensorFlow(*dense) : Json();
  }
  if (tensor.form != ParsedTensor::Form::Ragged) return json;
  for (const RowLevel& level : tensor.levels) json["splits"].push_back(level.splits);
  json["flat"] = describedLikeTensorFlow({.values = tensor.values, .shape = tensor.shape});
  if (tensor.malformation()) {
    json["malformed"] = true;
    if (tensor.levels.size() > 1) json.erase("values");  // TensorFlow cannot always list these
  } else {
    for (const std::int64_t size : tensor.fullShape()) json["shape"].push_back(size < 0 ? Json() : Json(size));
  }
  return json;
}

Result<Json> parsedLikeTensorFlow(const Json& given) {
  RL_ASSIGN(const Spec read, specFromJson(given["spec"]));
  const Spec spec = must(specFromJson(Json::parse(specToText(read))));
  std::vector<std::string> payloads;
  for (const Json& hex : given["records"]) payloads.push_back(fromHex(hex.get<std::string>()));
  std::vector<SpecParser::Input> batch;
  for (const std::string& payload : payloads) batch.push_back({RecordId(batch.size()), payload});
  SpecParser parser(spec);
  RL_TRY(given["batched"] == true ? parser.setBatch(batch) : parser.setRecord(payloads[0]));
  RL_ASSIGN(const std::vector<ParsedTensor> tensors, parser.parseAll());
  Json json = {{"features", Json::object()}, {"lists", Json::object()}, {"lengths", Json::object()}};
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const FeatureSpec& feature = spec.features[i];
    json[feature.inLists ? "lists" : "features"][feature.name] = describedLikeTensorFlow(tensors[i]);
    if (!tensors[i].stepCounts.empty()) json["lengths"][feature.name] = tensors[i].stepCounts;
  }
  return json;
}

class SpecCases : public testing::TestWithParam<std::string> {};

TEST_P(SpecCases, MatchTensorFlow) {
  const std::vector<Json> cases = specCases(GetParam());
  std::size_t errors = 0;
  for (const Json& given : cases) {
    const Result<Json> ours = parsedLikeTensorFlow(given);
    if (!given.contains("error")) {
      const Json theirs = {{"features", given["features"]}, {"lists", given["lists"]}, {"lengths", given["lengths"]}};
      EXPECT_EQ(ours ? comparable(*ours) : errorOf(ours), comparable(theirs)) << given;
      continue;
    }
    ++errors;
    EXPECT_FALSE(ours) << given;
    // With one feature and one record there is one cause.
    if (given["error"] != "vague" && given["records"].size() == 1 &&
        given["spec"]["features"].size() + given["spec"].value("sequence_features", Json()).size() == 1) {
      EXPECT_EQ(errorOf(ours).find("is missing") != std::string::npos, given["error"] == "missing")
          << given << errorOf(ours);
    }
  }
  EXPECT_GE(errors, 100);
  EXPECT_GE(cases.size() - errors, 250);
}
INSTANTIATE_TEST_SUITE_P(Parsing, SpecCases, testing::Values("examples", "sequences", "encodings"),
                         [](const auto& named) { return named.param; });

TEST(TrainerView, RejectsWhatTensorFlowRejects) {
  std::size_t rejected = 0;
  for (const Json& given : specCases("rejections")) {
    const auto why =
        whyTensorFlowRejects(fromHex(given["record"].get<std::string>()),
                             given["sequence"] == true ? PayloadKind::SequenceExample : PayloadKind::Example);
    EXPECT_EQ(why.has_value(), given["rejected"] == true) << given << why.value_or("");
    rejected += why ? 1U : 0U;
  }
  EXPECT_GE(rejected, 100);
}

Spec specOf(const std::string& features) {
  return must(parseJson(fmt::format(R"({{"version": 1, "features": {{{}}}}})", features)).and_then(specFromJson));
}

TEST(SpecFile, NamesTheFeatureAndTheCause) {
  ASSERT_THROWS_WITH(specOf(""), "no features");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixd", "dtype": "int64"})"),
                     R"(feature "a": "kind": "fixd" is not one of)");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed", "dtype": "int32"})"), "string, float32, int64");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed"})"), "\"dtype\" is missing");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed", "dtype": "int64", "shap": []})"), "did you mean");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed", "dtype": "int64", "shape": [null, 4]})"), "fixed-sequence");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed", "dtype": "int64", "shape": [2], "default": 7})"),
                     "default has 1 value, but the shape [2] takes 2");
  ASSERT_THROWS_WITH(specOf(R"("a": {"kind": "fixed", "dtype": "int64", "shape": [4294967296, 4294967296]})"), "limit");
  ASSERT_THROWS_WITH(
      specOf(
          R"("a": {"kind": "varlen", "dtype": "int64"}, "b": {"kind": "ragged", "dtype": "int64", "value_key": "a"})"),
      "one way only");
  ASSERT_THROWS_WITH(must(specFromJson({{"version", 2}})), "version 2 is unknown");
}

TEST(SpecFile, ReadsTheSameHoweverItWasSaved) {
  Spec spec =
      specOf(R"("é": {"kind": "fixed", "dtype": "float32", "shape": [2, 1], "default": [[0.1], ["-Infinity"]]})");
  spec.features.push_back({.name = "\xff\n\"", .dtype = FeatureKind::Bytes, .defaultValue = BytesValues{"\xfe"}});
  const QString text = QString::fromStdString(specToText(spec)).replace("\n", "\r\n");
  const TempFolder folder;
  for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE}) {
    const QByteArray bytes = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(text);
    EXPECT_EQ(must(loadSpec(folder.write("spec.json", bytes.toStdString()))), spec);
  }
  EXPECT_THAT(errorOf(loadSpec(folder.write("cut.json", "{\"version\": 1,"))), HasSubstr("cut.json: not valid JSON"));
}

TEST(SpecFile, NeverReplacesAFileOfTheDataset) {
  const TempFolder folder;
  const fs::path copy = folder.copyFixture("tfds");

  const DatasetPtr dataset = open(copy);
  const auto before = filesIn(copy);
  const Spec spec = specOf(R"("a": {"kind": "varlen", "dtype": "int64"})");
  EXPECT_FALSE(saveSpec(spec, dataset->shards[0].path, *dataset));
  EXPECT_FALSE(saveSpec(spec, copy / "features.json", *dataset));
  EXPECT_EQ(filesIn(copy), before);
  must(saveSpec(spec, copy / "spec.json", *dataset));
  EXPECT_EQ(must(loadSpec(copy / "spec.json")), spec);
}

TEST(SpecParser, RefusesToMakeHugeTensors) {
  const std::string payload = payloadOf({{"i", IntValues{2'000'000'000}}, {"v", IntValues{7}}});
  const auto parsed = [&](const std::string& feature) {
    const Spec spec = specOf(feature);
    SpecParser parser(spec);
    must(parser.setRecord(payload));
    return parser.parse(spec.features[0]);
  };
  EXPECT_THAT(errorOf(parsed(R"("v": {"kind": "ragged", "dtype": "int64", "partitions": [{"value_rowids": "i"}]})")),
              HasSubstr("2,000,000,001 values; the limit is 16,777,216"));
  const auto sparse =
      parsed(R"("s": {"kind": "sparse", "dtype": "int64", "index_key": "i", "value_key": "v", "size": 4000000000})");
  EXPECT_THAT(errorOf(denseForm(must(sparse))), HasSubstr("4,000,000,000 values; the limit is 16,777,216"));
}

Spec inferredFrom(const RecordSource& source) {
  Job job;
  return must(inferSpec(must(surveyRecords(source, nullptr, job)), source));
}

SpecReport reportOn(const Spec& spec, const RecordSource& source) {
  Job job;
  return must(checkRecords(spec, source, job));
}

TEST(SpecInference, GivesTheReasonForEachChoice) {
  const TempFolder folder;
  const RecordSource source(open(folder.write(
      "x.tfrecord",
      fileOf({payloadOf({{"blob", BytesValues{"a"}},
                         {"n", IntValues{1, 2, 3}},
                         {"pair", FloatValues{1, 2}},
                         {"rare", IntValues{4}},
                         {"odd", IntValues{1}}}),
              payloadOf({{"blob", BytesValues{"bcd"}}, {"pair", FloatValues{3, 4}}, {"odd", IntValues{1}}}),
              payloadOf({{"blob", BytesValues{""}},
                         {"n", IntValues{1}},
                         {"pair", FloatValues{5, 6}},
                         {"rare", {}},
                         {"odd", FloatValues{1}}})}))));
  const Spec spec = inferredFrom(source);
  EXPECT_EQ(spec, specOf(R"(
    "blob": {"kind": "fixed", "dtype": "string", "reason": "always one bytes value, so fixed, though its size varies"},
    "n": {"kind": "varlen", "dtype": "int64", "reason": "0 to 3 values, so variable"},
    "odd": {"kind": "fixed", "dtype": "int64", "reason": "always one int64 value, so fixed; it is float in 1 record, which will fail"},
    "pair": {"kind": "fixed", "dtype": "float32", "shape": [2], "reason": "always 2 float values, so fixed"},
    "rare": {"kind": "fixed", "dtype": "int64", "default": 0, "reason": "one int64 value, but missing from 2 records, so fixed with a default"})"))
      << specToText(spec);
  const SpecReport report = reportOn(spec, source);
  EXPECT_EQ(report.failures, RecordSet(RecordId(2)));
  EXPECT_THAT(report.byFeature, ElementsAre(0, 0, 1, 0, 0));
}

TEST(SpecInference, JoinsTheRaggedFeaturesOfTfds) {
  const TempFolder folder;
  const RecordSource source(
      open(folder.write("x.tfrecord", fileOf({payloadOf({{"w/ragged_flat_values", IntValues{7, 8, 9}},
                                                         {"w/ragged_row_lengths_0", IntValues{2, 0, 1}}})}))));
  const Spec spec = inferredFrom(source);
  ASSERT_EQ(spec.features.size(), 1);
  EXPECT_EQ(spec.features[0].name, "w");
  EXPECT_THAT(spec.features[0].partitions, ElementsAre(Partition{PartitionKind::RowLengths, "w/ragged_row_lengths_0"}));
  EXPECT_TRUE(reportOn(spec, source).failures.empty());
}

void expectInferredSpecReads(const fs::path& path) {
  const RecordSource source(open(path));
  const SpecReport report = reportOn(inferredFrom(source), source);
  EXPECT_EQ(report.checked, source.dataset().index.size()) << path;
  EXPECT_EQ(report.failures.size(), 0) << path;
}

TEST(SpecInference, ReadsEveryFixture) {
  for (const char* name : {"detection", "gzip", "raw", "rich", "sequence", "tao", "tfds"})
    expectInferredSpecReads(fixture(name));
  EXPECT_TRUE(inferredFrom(RecordSource(open(fixture("sequence")))).sequence);
}

TEST(SpecInference, ReadsEveryPublicDataset) {
  if (!realData("corpus")) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  for (const char* name : {"cifar10", "datumaro", "flowers", "mnist", "pets", "raccoon", "raw-tensors",
                           "sequences/data.tfrecord", "serengeti"})
    expectInferredSpecReads(*realData("corpus") / name);
}

TEST(SpecCheck, SeesEditsAndDamage) {
  const TempFolder folder;
  const std::string one = payloadOf({{"a", IntValues{1}}});
  std::string file = fileOf({one, payloadOf({{"a", IntValues{1, 2}}}), payloadOf({}), one});
  file[file.size() - 5] ^= 2;
  const DatasetPtr dataset = open(folder.write("x.tfrecord", file));
  const Spec spec = specOf(R"("a": {"kind": "fixed", "dtype": "int64"})");
  const SpecReport before = reportOn(spec, RecordSource(dataset));
  EXPECT_EQ(before.failures, RecordSet({RecordId(1), RecordId(4)}));
  EXPECT_EQ(before.unreadable, 1);
  const SpecReport after = reportOn(spec, *edited(dataset, {{op::SetFeature{"a", IntValues{5}}}}));
  EXPECT_EQ(after.failures, RecordSet(RecordId(3)));
}

TEST(PythonReader, KeepsDatasetTextAsText) {
  EXPECT_EQ(pythonString("a\"\\\n é"), R"("a\"\\\x0a é")");
  EXPECT_EQ(pythonString("\xe2\x80\xae"), R"("\u202e")");
  EXPECT_EQ(pythonString("é\xff"), R"(b"\xc3\xa9\xff")");
  const TempFolder folder;
  const RecordSource source(
      open(folder.write("a\"\nimport os.tfrecord", fileOf({payloadOf({{"\"\nimport os", IntValues{1}}})}))));
  Spec spec = inferredFrom(source);
  spec.features[0].reason = "\rimport os\nimport os";
  Job job;
  const std::string code = must(pythonReader(&spec, must(surveyRecords(source, nullptr, job)), source));
  EXPECT_THAT(code, HasSubstr(R"("\"\x0aimport os": tf.io.FixedLenFeature([], tf.int64))"));
  EXPECT_THAT(code, Not(testing::ContainsRegex("[\r\n]import os")));
}

}  // namespace
}  // namespace rl::test
