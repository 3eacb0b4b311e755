#pragma once

#include <random>

#include <QPainter>

#include "core/audit/auditor.h"
#include "core/image/codec.h"
#include "tests/support/test_files.h"

/// Small datasets of the Object Detection API, into which the tests of the audit plant faults.
namespace rl::test {

inline const std::string kImage = "image/encoded";
inline const std::string kWidth = "image/width";
inline const std::string kSourceId = "image/source_id";
inline const std::string kXMin = "image/object/bbox/xmin";
inline const std::string kXMax = "image/object/bbox/xmax";
inline const std::string kYMin = "image/object/bbox/ymin";
inline const std::string kYMax = "image/object/bbox/ymax";

/// Coloured rectangles, 128 × 96, different for each seed.
inline QImage patchwork(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
  QImage image(128, 96, QImage::Format_RGB32);
  image.fill(Qt::gray);
  QPainter painter(&image);
  for (int i = 0; i < 40; ++i) {
    const QRect place{QPoint{below(120) - 8, below(90) - 8}, QSize{8 + below(30), 8 + below(30)}};
    painter.fillRect(place, QColor{below(256), below(256), below(256)});
  }
  return image;
}

inline std::string jpegOf(const QImage& image, int quality = 90) {
  return must(encodeImage(image, ImageFormat::Jpeg, quality));
}

struct PlantedBox {
  Box box;
  std::int64_t id = 1;
  std::string text = "cat";
};

inline void setBoxes(Features& features, const std::vector<PlantedBox>& boxes) {
  for (const auto& [key, side] :
       {std::pair(kXMin, &Box::xmin), {kYMin, &Box::ymin}, {kXMax, &Box::xmax}, {kYMax, &Box::ymax}}) {
    FloatValues& values = features[key].emplace<FloatValues>();
    for (const PlantedBox& each : boxes) values.push_back(each.box.*side);
  }
  IntValues& ids = features[kClassId].emplace<IntValues>();
  BytesValues& texts = features[kClassText].emplace<BytesValues>();
  for (const PlantedBox& each : boxes) {
    ids.push_back(each.id);
    texts.push_back(each.text);
  }
}

inline constexpr Box kCatBox{0.125F, 0.25F, 0.5F, 0.75F};
inline constexpr Box kDogBox{0.5F, 0.125F, 0.875F, 0.5F};

/// Sound records with a cat and a dog each, until a test spoils some.
class PlantedDataset {
 public:
  explicit PlantedDataset(std::size_t trained = 8, std::size_t heldOut = 0) : trained_(trained) {
    for (unsigned i = 0; i < trained + heldOut; ++i) {
      Features& features = records.emplace_back(Features{{kImage, BytesValues{jpegOf(patchwork(i))}},
                                                         {"image/format", BytesValues{"jpeg"}},
                                                         {kFilename, BytesValues{fmt::format("{}.jpg", i)}},
                                                         {kSourceId, BytesValues{std::to_string(i + 100)}},
                                                         {kWidth, IntValues{128}},
                                                         {"image/height", IntValues{96}}});
      setBoxes(features, {{kCatBox}, {kDogBox, 2, "dog"}});
    }
  }

  fs::path write() const {
    std::vector<std::string> payloads;
    for (const Features& features : records) payloads.push_back(payloadOf(features));
    const auto split = payloads.begin() + static_cast<std::ptrdiff_t>(trained_);
    folder.write("in/train.tfrecord", fileOf({payloads.begin(), split}));
    if (split != payloads.end()) folder.write("in/val.tfrecord", fileOf({split, payloads.end()}));
    if (!labelMap.empty()) folder.write("in/label_map.pbtxt", labelMap);
    return folder / "in";
  }
  EditedDatasetPtr with(std::vector<Edit> edits = {}) const { return edited(open(write()), std::move(edits)); }

  std::vector<Features> records;
  std::string labelMap = "item { id: 1 name: 'cat' }\nitem { id: 2 name: 'dog' }\n";
  TempFolder folder;

 private:
  std::size_t trained_;
};

inline FindingsPtr audit(const EditedDatasetPtr& source, const AuditSettings& settings = {},
                         AuditDepth depth = AuditDepth::Images) {
  Job job;
  return must(Auditor().run({.source = source, .settings = settings, .depth = depth}, job));
}

/// "3 box-inverted 1": the record, the check, and the object or related record. One about no record is just its check.
inline std::vector<std::string> listed(const Findings& findings) {
  std::vector<std::string> lines;
  for (const GeneralFinding& each : findings.survey->general) lines.emplace_back(infoOf(each.check).name);
  for (const Finding& each : findings.within({RecordId(0), RecordId(findings.source->dataset().index.size())})) {
    if (findings.isDismissed(each)) continue;
    lines.push_back(fmt::format("{} {}{}", each.record.value, infoOf(each.check).name,
                                each.object() || each.related() ? fmt::format(" {}", each.subject) : ""));
  }
  return lines;
}

inline std::vector<std::string> found(const EditedDatasetPtr& source, const AuditSettings& settings = {}) {
  return listed(*audit(source, settings));
}

inline std::string wordsFor(const Findings& findings, std::size_t record) {
  const auto reader = findings.source->reader();
  std::string words;
  for (const WordedFinding& each :
       FindingWriter(findings, *findings.source).write(reader->read(RecordId(record), Payloads::Check)))
    words += each.message + '\n';
  return words;
}

inline Edit fixOf(Check check, std::optional<Fix> fix = {}) {
  return {op::FixFindings{check, fix}};
}

}  // namespace rl::test
