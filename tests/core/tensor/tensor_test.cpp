#include "core/tensor/element.h"
#include "core/tensor/encodings/nested.h"
#include "core/tensor/encodings/npy.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/encodings/variant.h"
#include "core/tensor/rows.h"
#include "tests/app/run_rlens.h"
#include "tests/core/tensor/tensor_cases.h"

namespace rl::test {
namespace {

/// JSON holds the shortest decimal of a float32, which is that float only when read as one.
Json inPrecisionOf(DType dtype, Json values) {
  if (values.is_number_float() && partOf(dtype) != DType::Float64) return static_cast<double>(values.get<float>());
  for (std::size_t i = 0; values.is_array() && i < values.size(); ++i) values[i] = inPrecisionOf(dtype, values[i]);
  return values;
}

void expectValuesAndEdit(const TensorCase& each, const RaggedTensor& tensor) {
  EXPECT_EQ(inPrecisionOf(tensor.values.dtype(), nestedToJson(tensor, false)), Json::parse(each.text("values")));
  if (!each.has("edited")) return;
  EXPECT_EQ(must(withTensorValue(each.text("proto"), each.number("element"), each.text("typed"))), each.text("edited"))
      << each.text("typed");
}

Result<FeatureTensor> readFrom(const Features& features, const TensorFormat& format) {
  const std::string payload = payloadOf(features);
  Example example;
  example.parse(payload);
  return readTensor({example}, format);
}

std::string textOfTensor(const Result<FeatureTensor>& read) {
  return read ? nestedToText(read->tensor) : read.error().message();
}

TEST(Tensors, SerializedOnesAreReadEditedAndSavedAsTensorFlowAndNumpyDo) {
  const TempFolder folder;
  Job job;
  const auto cases = tensorCases("dense");
  ASSERT_EQ(cases.size(), 320);
  for (const TensorCase& each : cases) {
    SCOPED_TRACE(&each - cases.data());
    const Tensor tensor = must(parseTensorProto(each.text("proto")));
    EXPECT_EQ(kDTypeNames[tensor.dtype()], each.text("dtype"));
    EXPECT_EQ(sniffTensorProto(each.text("proto")).value().shape, tensor.shape());
    EXPECT_EQ(serializeTensor(tensor), each.text("proto"));
    expectValuesAndEdit(each, {tensor});
    for (std::int64_t i = 0; i < tensor.size(); ++i)
      EXPECT_EQ(must(parseElement(tensor.dtype(), formatElement(tensor.dtype(), tensor.element(i)))),
                tensor.element(i));
    if (&each - cases.data() >= 96) continue;  // each file is synced to the disk
    must(writeNpy(folder / "x.npy", tensor, job));
    EXPECT_EQ(bytesOf(folder / "x.npy"), each.text("npy"));
  }
}

TEST(Tensors, OddProtosAndRawBytesGiveWhatTensorFlowGives) {
  for (const char* name : {"odd-protos", "raw"}) {
    const auto cases = tensorCases(name);
    int refused = 0;
    for (const TensorCase& each : cases) {
      const Result<Tensor> tensor = each.has("proto")
                                        ? parseTensorProto(each.text("proto"))
                                        : decodeRaw(each.text("bytes"), must(kDTypeNames.parse(each.text("dtype"))),
                                                    must(kByteOrderNames.parse(each.text("order"))));
      refused += tensor ? 0 : 1;
      EXPECT_EQ(tensor ? serializeTensor(*tensor) : "error", each.has("error") ? "error" : each.text("expected"))
          << name << ' ' << &each - cases.data() << ": " << errorOf(tensor);
    }
    EXPECT_GT(refused, 20);
  }
}

TEST(Tensors, RaggedVariantsAreReadAndEditedAsTensorFlowDoes) {
  const auto cases = tensorCases("ragged");
  ASSERT_EQ(cases.size(), 640);
  for (const TensorCase& each : cases) {
    SCOPED_TRACE(&each - cases.data());
    const Result<SerializedTensor> parsed = parseSerialized(each.text("proto"));
    ASSERT_EQ(parsed.has_value(), !each.has("error")) << errorOf(parsed);
    if (!parsed) continue;
    expectValuesAndEdit(each, parsed->tensor);
    if (each.number("whole64") == 0) continue;
    EXPECT_EQ(serializeRagged(parsed->tensor), each.text("proto"));
  }
}

TEST(Tensors, EveryCutAndFlippedByteIsRefusedOrGivesAValidTensor) {
  const auto cases = tensorCases("ragged");
  for (const TensorCase& each : std::span(cases).first(32)) {
    const std::string& proto = each.text("proto");
    for (std::size_t at = 0; at < std::min<std::size_t>(proto.size(), 120); ++at) {
      std::string flipped = proto;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 7));
      for (const std::string& spoiled : {flipped, proto.substr(0, at)}) {
        const auto parsed = parseSerialized(spoiled);
        EXPECT_TRUE(!parsed || parsed->tensor.validate()) << at;
      }
    }
  }
}

TEST(Tensors, ValuesThatDoNotFitAreRefused) {
  const std::string bytes = serializeTensor(Tensor(DType::UInt8, "ab"));
  EXPECT_EQ(errorOf(withTensorValue(bytes, 0, "256")), "256 does not fit uint8");
  EXPECT_EQ(errorOf(withTensorValue(bytes, 0, "-1")), "-1 does not fit uint8");
  EXPECT_EQ(errorOf(withTensorValue(bytes, 0, "1.5")), "1.5 is not a whole number");
  EXPECT_EQ(errorOf(withTensorValue(bytes, 2, "1")), "the tensor has 2 values, so none has the index 2");
  EXPECT_EQ(errorOf(parseElement(DType::Float16, "70000")), "70000 is too large for float16");
  EXPECT_EQ(errorOf(withTensorValue("words", 0, "1")), "the bytes are not a serialized tensor");
}

TEST(Tensors, AWrongOrHugeShapeGetsBothNumbers) {
  const Features features{{"raw", BytesValues{std::string(24, '\1')}}, {"list", FloatValues(6)}};
  const auto error = [&](const char* key, std::optional<DType> dtype, Shape shape) {
    return errorOf(readFrom(features, {.key = key, .dtype = dtype, .shape = std::move(shape)}));
  };
  EXPECT_EQ(error("raw", DType::Int16, {5, 2}), "\"raw\": 5 × 2 of int16 takes 20 bytes, but there are 24");
  EXPECT_EQ(error("list", {}, {4, -1}), "\"list\": the shape 4 × ? takes a multiple of 4 values, but there are 6");
  EXPECT_THAT(error("raw", {}, {5, 2}), HasSubstr("has 10 values, and 24 bytes are not"));
  EXPECT_THAT(error("list", {}, {1024, 1024, 1024}), HasSubstr("4,294,967,296 bytes, and the limit is 2,147,483,648"));
  EXPECT_THAT(error("raw", DType::Int8, {1LL << 62, 1LL << 62}), HasSubstr("2.13e+37 bytes, and the limit is"));
  EXPECT_THAT(error("lost", {}, {}), HasSubstr("did you mean"));
  // Nineteen bytes whose one value would be repeated a million million times.
  EXPECT_THAT(errorOf(parseTensorProto(fromHex("08 01 12 09 12 07 08 80 a0 94 a5 8d 1d 2a 04 00 00 80 3f"))),
              HasSubstr("4,000,000,000,000 bytes"));
  EXPECT_THAT(errorOf(parseTensorProto(fromHex("08 07 12 07 12 05 08 80 80 80 10 42 01 61"))),
              HasSubstr("33,554,431 times, and the limit is 16,777,216"));
}

TEST(Tensors, TheLastValueOfAShortListFillsTheShape) {
  const Tensor tensor = must(parseTensorProto(fromHex("08 05 12 06 12 04 08 c3 84 3d 3a 03 01 02 03")));
  std::string expected = fromHex("01 00 02 00");
  for (int i = 2; i < 1'000'003; ++i) expected.append("\3\0", 2);
  EXPECT_EQ(tensor.shape(), Shape{1'000'003});
  EXPECT_TRUE(tensor.bytes() == expected);
}

TEST(Tensors, SiblingsGiveShapeTypeAndRows) {
  const std::string bytes = fromHex("01 00 02 00 03 00 04 00 05 00 06 00");
  EXPECT_EQ(textOfTensor(readFrom({{"x/encoded", BytesValues{bytes}}, {"x/shape", IntValues{3, 2}}}, {"x/encoded"})),
            "[[1, 2], [3, 4], [5, 6]]");
  EXPECT_EQ(textOfTensor(readFrom({{"x", BytesValues{bytes}}, {"x_dtype", BytesValues{"int32"}}}, {"x"})),
            "[131073, 262147, 393221]");
  EXPECT_EQ(textOfTensor(readFrom({{"x", IntValues{1, 2}}, {"crop_size", IntValues{5, 5}}}, {"x"})), "[1, 2]");
  Features ragged{{"w/ragged_flat_values", IntValues{7, 8, 9}}, {"w/ragged_row_lengths_0", IntValues{2, 0, 1}}};
  const FeatureTensor rows = must(readFrom(ragged, {"w/ragged_flat_values"}));
  EXPECT_EQ(nestedToText(rows.tensor), "[[7, 8], [], [9]]");
  EXPECT_EQ(nestedToText({must(padToDense(rows.tensor))}), "[[7, 8], [0, 0], [9, 0]]");
  ragged["w/ragged_row_lengths_0"] = IntValues{2, 2};
  EXPECT_THAT(textOfTensor(readFrom(ragged, {"w/ragged_flat_values"})), HasSubstr("take 4 values, but there are 3"));
}

TEST(Tensors, EveryTfdsEncodingGivesWhatWasWritten) {
  const RecordSource source(open(fixture("tensors/tfds")));
  const Json expected = jsonIn(fixture("tensors/tfds.json"));
  ASSERT_EQ(source.mainLayout().tensors.size(), expected.size());
  for (const TensorFormat& format : source.mainLayout().tensors) {
    EXPECT_EQ(nestedToJson(must(tensorAt(source, 0, format.key)).tensor, false),
              expected[format.key.substr(0, format.key.find('/'))])
        << format.key;
  }
  EXPECT_EQ(source.mainLayout()[Role::Volume], "volume");
  EXPECT_EQ(source.mainLayout()[Role::LabelVolume], "mask/value");
}

TEST(Tensors, TheRecordsOfASavedDatasetAreTensorsAndCanBeEdited) {
  const DatasetPtr dataset = open(fixture("tensors/saved.snapshot"));
  const auto source = edited(dataset, {editOf(RecordId(1), op::SetTensorValue{.element = 2, .value = "-9"}),
                                       editOf(RecordId(3), op::SetTensorValue{.element = 1, .value = "two"})});
  std::vector<std::string> texts;
  for (std::size_t record = 0; record < 4; ++record) texts.push_back(textOfTensor(tensorAt(*source, record, "")));
  EXPECT_THAT(
      texts, ElementsAre("[[1.5, 2], [3, 4]]", "[[1], [], [2, -9]]", "[[0, 7], [8, 0]]", R"(["one", "two", "three"])"));
}

TEST(Tensors, ATableHasALineForEachInnermostOrEmptyRow) {
  const auto lines = [](const RaggedTensor& tensor) {
    const TensorRows rows(tensor);
    std::vector<std::string> texts;
    for (std::int64_t i = 0; i < rows.size(); ++i)
      texts.push_back(fmt::format("{} {}", formatList(rows.at(i).path), rows.at(i).count));
    texts.push_back(rows.indicesOf(rows.size() - 1, 1));
    return texts;
  };
  const Tensor twelve = Tensor::of(IntValues(12));
  EXPECT_THAT(lines({twelve}), ElementsAre("[0] 10", "[10] 2", "[11]"));
  EXPECT_THAT(lines({must(twelve.reshaped({2, 6, 1}))}), ElementsAre("[0] 6", "[1] 6", "[1, 1, 0]"));
  EXPECT_THAT(lines({twelve, {{0, 2, 2, 3}, {0, 5, 5, 12}}}),
              ElementsAre("[0, 0] 5", "[0, 1] 0", "[1] 0", "[2, 0] 7", "[2, 0, 1]"));
  EXPECT_THAT(lines({must(twelve.reshaped({3, 4})), {{0, 0, 3}}}),
              ElementsAre("[0] 0", "[1, 0] 4", "[1, 1] 4", "[1, 2] 4", "[1, 2, 1]"));
}

TEST(Tensors, TheSummaryCountsWhatIsNotFinite) {
  const ValueSummary summary = summarizeTensor(Tensor::of(FloatValues{1, NAN, 3, -INFINITY, 3, 5}));
  EXPECT_THAT((std::array{summary.finite, summary.nans, summary.infinities}), ElementsAre(4, 1, 1));
  EXPECT_THAT((std::array{summary.least, summary.most, summary.mean}), ElementsAre(1, 5, 3));
  EXPECT_THAT(summarizeTensor(Tensor::of(IntValues{4, 2, 4, 5})).histogram, ElementsAre(1, 0, 2, 1));
}

TEST(Tensors, RlensPrintsValuesAndPatchesAndNeverWritesOverASource) {
  const TempFolder folder;
  const fs::path file = folder.write("v.tfrecord", fileOf({payloadOf({{"v", IntValues{1, 2, 3, 4, 5, 6, 7, 8}}})}));
  const auto run = [&](const QStringList& arguments) {
    std::vector<std::string> words{"tensor", file, "--record", "0", "--key", "v"};
    for (const QString& argument : arguments) words.push_back(argument.toStdString());
    const Outcome outcome = rlens(words);
    return fmt::format("{} {}", outcome.status, trimmed(outcome.out + outcome.err));
  };
  EXPECT_EQ(run({"--shape", "2,-1", "--dtype", "uint8", "--json"}),
            R"(0 {"dtype":"uint8","shape":[2,4],"values":[[1,2,3,4],[5,6,7,8]]})");
  const QStringList patches{"--shape", "1,1,8", "--ksizes", "1,1,2", "--strides", "1,1,4", "--padding", "SAME"};
  EXPECT_EQ(run(patches + QStringList{"--json"}),
            R"(0 {"dtype":"int64","shape":[1,1,1,2,2],"values":[[[[[2,3],[6,7]]]]]})");
  EXPECT_THAT(run(patches + QStringList{"-o", (folder / "p.npy").c_str()}),
              testing::StartsWith("0 Wrote 1 × 1 × 1 × 2 × 2"));
  EXPECT_EQ(bytesOf(folder / "p.npy").substr(128), Tensor::of(IntValues{2, 3, 6, 7}).bytes());
  const auto before = filesIn(folder.path());
  EXPECT_THAT(run({"-o", file.c_str()}), testing::StartsWith("2 "));
  EXPECT_THAT(run({"--shape", "3,3", "-o", (folder / "p.npy").c_str()}), HasSubstr("takes 9 values, but there are 8"));
  EXPECT_EQ(filesIn(folder.path()), before);
}

}  // namespace
}  // namespace rl::test
