#include "core/demo/demo.h"
#include "core/layout/inference/known_layouts.h"
#include "core/layout/record_volume.h"
#include "core/tensor/encodings/nested.h"
#include "core/tensor/encodings/npy.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/features/guess.h"
#include "tests/core/tensor/tensor_cases.h"

namespace rl::test {
namespace {

Picture volumePictureOf(const DatasetPtr& dataset, std::size_t record, std::optional<ImageChoice> choice = {}) {
  const RecordSource source(dataset);
  const auto reader = source.reader();
  const RecordContext context = source.contextOf(reader->read(RecordId(record), Payloads::Check));
  return loadPicture(context, {}, {.image = std::move(choice), .keepVolume = true});
}

double sumOfChannel(const Volume& volume) {
  const ValueSummary summary = summarizeRun(volume.tensor(), volume.channelRun(0));
  return std::round(summary.mean * static_cast<double>(summary.finite));
}

Json planeToJson(const Plane& plane) {
  const Tensor flat = Tensor::of(IntValues(plane.values.begin(), plane.values.end()));
  return nestedToJson({must(flat.reshaped({plane.rows, plane.columns}))}, false);
}

TEST(Patches, MatchTensorFlowWithTheirErrorsAndShares) {
  const auto cases = tensorCases("patches");
  ASSERT_EQ(cases.size(), 600);
  const Job job;
  int skipping = 0;
  for (const TensorCase& each : cases) {
    SCOPED_TRACE(&each - cases.data());
    PatchOptions options{.padding = must(kPaddingNames.parse(each.text("padding")))};
    std::ranges::copy(each.numbers("ksizes"), options.ksizes.begin());
    std::ranges::copy(each.numbers("strides"), options.strides.begin());
    const auto batch = PatchBatch::of(must(parseTensorProto(each.text("volume"))), false, options);
    ASSERT_EQ(batch.has_value(), !each.has("error")) << errorOf(batch);
    if (!batch) continue;
    const PatchGrid& grid = batch->grids.front();
    EXPECT_EQ(serializeTensor(must(batch->extract())), each.text("expected"));
    EXPECT_EQ(grid.uncoveredVoxels(), each.number("uncovered"));
    EXPECT_EQ(must(grid.countLabelled(must(Volume::of(must(parseTensorProto(each.text("labels"))))), job)),
              each.number("labelled"));
    skipping += std::min({grid.axis(0).before, grid.axis(1).before, grid.axis(2).before}) < 0 ? 1 : 0;
  }
  EXPECT_GT(skipping, 30) << "cases of negative padding";
}

TEST(Patches, ChannelsThatComeFirstAreInterleavedAsTensorFlowWantsThem) {
  const Tensor planar = must(Tensor::of(IntValues{1, 2, 3, 10, 20, 30}).reshaped({2, 1, 1, 3}));
  const PatchBatch batch = must(PatchBatch::of(planar, true, {{1, 1, 2}, {1, 1, 2}, Padding::Same}));
  EXPECT_EQ(nestedToText({must(batch.extract())}), "[[[[[1, 10, 2, 20], [3, 30, 0, 0]]]]]");
}

TEST(Patches, AHugeResultIsDescribedAndSampledButNeverMade) {
  const Tensor tensor = must(Tensor(DType::UInt8, std::string(1 << 27, '\7')).reshaped({512, 512, 512}));
  const PatchBatch batch = must(PatchBatch::of(tensor, false, {{128, 128, 128}, {1, 1, 1}, Padding::Same}));
  const PatchGrid& grid = batch.grids.front();
  EXPECT_THAT(batch.shape, ElementsAre(1, 512, 512, 512, 1 << 21));
  EXPECT_EQ(grid.nearestTo({511, 511, 511}), grid.count() - 1);
  std::string last;
  grid.appendPatch(grid.count() - 1, last);
  EXPECT_EQ(std::ranges::count(last, '\7'), 64 * 64 * 64);
  EXPECT_THAT(errorOf(batch.extract()), HasSubstr("281,474,976,710,656 bytes, and the limit is"));
  const TempFolder folder;
  Job job;
  EXPECT_THAT(errorOf(writeNpy(folder / "p.npy", batch, job)), HasSubstr("takes 281 TB, and the disk has"));
  job.requestStop();
  EXPECT_TRUE(writeNpy(folder / "v.npy", tensor, job).error().cancelled());
  EXPECT_THAT(filesIn(folder.path()), IsEmpty());
}

TEST(Volumes, EveryStorageIsFoundAndGivesNumpysSlices) {
  const Json facts = jsonIn(fixture("tensors/volumes.json"));
  const std::vector<std::array<std::string, 4>> cases{
      {"volume-proto", "volume", "mask", ""},
      {"volume-raw", "T1", "label", "taken to be big-endian int16"},
      {"volume-flat", "train/image", "train/mask", "taken to be 16 × 24 × 20 of float32"},
      {"volume-dims", "feature/value", "", ""}};
  for (const auto& [name, key, labelKey, guess] : cases) {
    SCOPED_TRACE(name);
    const DatasetPtr dataset = tensorFixture(name);
    const Layout& layout = dataset->schema->layouts.main();
    EXPECT_EQ(layout[Role::Volume], key);
    EXPECT_EQ(layout[Role::LabelVolume], labelKey);
    EXPECT_EQ(must(layoutFromJson(layoutToJson(layout))), layout);
    const std::string notices = join(messagesOf(dataset->notices()), "\n");
    EXPECT_TRUE(guess.empty() ? notices.empty() : notices.find(guess) != std::string::npos) << notices;

    const Picture picture = volumePictureOf(dataset, 0);
    ASSERT_TRUE(picture.volume) << picture.problem;
    EXPECT_EQ(picture.image.pixels.size(), QSize(20, 24));
    EXPECT_EQ(picture.overlay.classMask.has_value(), !labelKey.empty());
    const Volume& volume = picture.volume->voxels;
    const auto maxima = must(volume.projections(0, Job()));
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(planeToJson(volume.slice(axis, 3 + 2 * axis, 0)), facts["slices"][axis]);
      EXPECT_EQ(planeToJson(maxima[axis]), facts["maxima"][axis]);
    }
    const ValueSummary summary = summarizeRun(volume.tensor(), volume.channelRun(0));
    EXPECT_NEAR(summary.deviation, facts["deviation"].get<double>(), 1e-6);
    EXPECT_NEAR(summary.automatic.low, facts["percentiles"][0].get<double>(), 2);
    EXPECT_NEAR(summary.automatic.high, facts["percentiles"][1].get<double>(), 2);
    const auto second = volumePictureOf(dataset, 1).volume;
    EXPECT_EQ(sumOfChannel(second->voxels), facts["sums"][1]);
    EXPECT_EQ(second->labels ? sumOfChannel(*second->labels) : facts["labelled"][1].get<double>(),
              facts["labelled"][1]);
  }
}

TEST(Volumes, ADepthThatIsStoredLastAndASecondModalityAreFound) {
  EXPECT_THAT(volumePictureOf(tensorFixture("volume-depth-last"), 0).volume->voxels.size(), ElementsAre(24, 20, 16));
  const DatasetPtr dataset = tensorFixture("volume-raw");
  EXPECT_EQ(sumOfChannel(volumePictureOf(dataset, 0, ImageChoice{"T2"}).volume->voxels),
            -jsonIn(fixture("tensors/volumes.json"))["sums"][0].get<double>());
}

TEST(Volumes, ASerializedImageIsAnImageWithItsMask) {
  const DatasetPtr dataset = tensorFixture("image-proto");
  EXPECT_FALSE(dataset->schema->layouts.main().hasVolume());
  const Picture picture = volumePictureOf(dataset, 0);
  ASSERT_EQ(picture.image.pixels.size(), QSize(20, 24)) << picture.problem;
  EXPECT_EQ(picture.image.pixels.pixel(0, 0), qRgb(0, 0, 7));
  EXPECT_EQ(picture.image.pixels.pixel(8, 14), qRgb(200, 100, 7));
  EXPECT_EQ(picture.overlay.classMask.value().values.constScanLine(14)[8], 3);
}

TEST(Volumes, AFlatPictureIsNoVolumeThoughItsCountIsACube) {
  FloatValues disc;
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 64; ++x)
      disc.push_back(static_cast<float>(std::hypot(x - 25, y - 30) + 5 * std::sin(x * y / 90.0)));
  }
  EXPECT_THAT(shapeCandidates(Tensor::of(disc)).at(0).shape, ElementsAre(64, 64));
  const TempFolder folder;
  EXPECT_EQ(
      open(folder.write("a.tfrecord", fileOf({payloadOf({{"image", disc}})})))->schema->layouts.main()[Role::Image],
      "image");
}

TEST(Volumes, AWrongShapeInALayoutIsExplainedAndWrongLabelsLeaveTheVolume) {
  const TempFolder folder;
  Layout layout = tensorFixture("volume-raw")->schema->layouts.main();
  const auto pictureWith = [&](const TensorFormat& format) {
    Layout changed = layout;
    changed.setTensorFormat(format);
    must(writeLayoutFile(folder / "layout.json", changed));
    return volumePictureOf(open(fixture("tensors/volume-raw.tfrecord.gz"), {.layout = folder / "layout.json"}), 0);
  };
  EXPECT_EQ(pictureWith({.key = "T1", .dtype = DType::Int16, .shape = {16, 24, 21}}).problem,
            "\"T1\": 16 × 24 × 21 of int16 takes 16,128 bytes, but there are 15,360");
  const Picture picture = pictureWith({.key = "label", .shape = {24, 16, 20}});
  EXPECT_TRUE(picture.volume);
  EXPECT_THAT(picture.image.warning, HasSubstr("is 24 × 16 × 20, and the volume 16 × 24 × 20"));
}

TEST(Volumes, TheDemosSeedsLieInTheirLabels) {
  const TempFolder folder;
  Job job;
  must(writeVolumeDemo(folder / "demo", false, job));
  const DatasetPtr dataset = open(folder / "demo");
  const auto volume = volumePictureOf(dataset, 3).volume;
  const RaggedTensor seeds = must(tensorAt(RecordSource(dataset), 3, "seeds")).tensor;
  ASSERT_TRUE(volume && volume->labels && seeds.isRagged() && seeds.values.size() > 0);
  for (std::int64_t i = 0; i < seeds.values.size(); i += 3) {
    const auto part = [&](int axis) { return static_cast<std::int64_t>(seeds.values.number(i + axis)); };
    EXPECT_EQ(volume->titleOf(volume->labels->tensor().number(volume->labels->indexOf({part(0), part(1), part(2)}, 0))),
              "seed");
  }
}

TEST(Volumes, ThePublicCasesMatchTheirSums) {
  const auto folder = realData("cases/tensors");
  if (!folder) GTEST_SKIP() << "RECORDLENS_TEST_DATA is not set";
  const Json expected = jsonIn(*folder / "expected.json");
  for (const std::string name : {"floats-no-shape", "raw-int16", "tensorproto"}) {
    for (std::size_t record = 0; record < 2; ++record) {
      const auto volume = volumePictureOf(open(*folder / ("volume-" + name + ".tfrecord.gz")), record).volume;
      ASSERT_TRUE(volume) << name;
      EXPECT_EQ(Json(volume->voxels.size()), expected["volume_shape"]);
      EXPECT_EQ(sumOfChannel(volume->voxels), expected["volume_sums"][record]);
      if (name == "floats-no-shape") continue;
      EXPECT_EQ(sumOfChannel(volume->labels.value()), expected["mask_sums"][record]);
    }
  }
  for (const char* key : {"whole", "batched"}) {
    const RecordSource source(open(*folder / "ragged-variant.tfrecord"));
    EXPECT_EQ(nestedToJson(must(tensorAt(source, 0, key)).tensor, false), expected["ragged"]);
  }
}

}  // namespace
}  // namespace rl::test
