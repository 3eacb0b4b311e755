#include <yaml-cpp/yaml.h>
#include <zlib.h>

#include <QtEndian>

#include "core/dataset/open/shard_name.h"
#include "core/formats/common/numbers.h"
#include "core/formats/format.h"
#include "core/formats/reading/file_index.h"
#include "core/formats/writing/label_writer.h"
#include "core/image/codec.h"

namespace rl {
namespace {

// Ultralytics discards a whole image for one box or one property of the file that it dislikes.
constexpr Oddity kBoxMended{210, "boxes that are inverted or leave the image are put in order and cut to it"};
constexpr Oddity kBoxUnusable{220, "boxes without an area inside the image are left out"};
constexpr Oddity kBoxRepeated{230, "boxes that repeat another are written once"};
constexpr Oddity kImageRewritten{
    240, "an image that YOLO's trainers would discard, such as a GIF or one under ten pixels, is written as a PNG"};
constexpr Oddity kImageUnusable{250, "a record whose image is damaged is left out", true};
constexpr Oddity kLabelsUnusable{260, "a record none of whose boxes can be trained on is left out", true};

/// As Pillow's verify() sees it: every chunk up to the last is there, with the right checksum.
bool isWholePng(std::string_view bytes) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kFraming = 12;
  for (bytes.remove_prefix(std::min(kSignature, bytes.size())); bytes.size() >= kFraming;) {
    const std::size_t length = qFromBigEndian<quint32>(bytes.data());
    if (bytes.substr(4, 4) == "IEND") return true;
    if (bytes.size() < length + kFraming || crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[4]), length + 4) !=
                                                qFromBigEndian<quint32>(&bytes[length + 8]))
      return false;
    bytes.remove_prefix(length + kFraming);
  }
  return false;
}

/// The whole number by which an image must be enlarged to have sides of ten pixels.
int enlargementFor(QSize size) {
  constexpr int kShortestSide = 10;
  const int side = std::max(1, std::min(size.width(), size.height()));
  return side >= kShortestSide ? 1 : (kShortestSide + side - 1) / side;
}

/// Decodes only images whose bytes give a reason to.
void reviewFile(ImageInReview& each, const ImageHeader& header, int scale) {
  if (header.orientation != 1) each.image.orientation = Orientation(header.orientation);  // it always applies one
  const bool needsPng =
      header.format == ImageFormat::Gif || scale > 1 || (header.format == ImageFormat::Png && !isWholePng(each.file));
  const bool mayBeCut = header.format == ImageFormat::Jpeg
                            ? !each.file.ends_with("\xff\xd9") || header.size.isEmpty()
                            : header.format == ImageFormat::Bmp && !header.refusal.empty();
  if (!needsPng && !mayBeCut) return;
  if (const Result<DecodedImage> decoded = decodeImage(each.file); !decoded || !decoded->refusal.empty()) {
    each.oddities.insert(kImageUnusable);
  } else if (needsPng) {
    each.oddities.insert(kImageRewritten);
    each.image.format = ImageFormat::Raw;
    each.image.orientation = Orientation();
  }
}

/// With its corners in order and cut to the image; nothing if that leaves no area.
std::optional<ExactBox> trainableBox(const ExactBox& box) {
  constexpr double kThinnest = 1e-7;  // any less is written as 0
  const ExactBox cut = box.ordered().cutToImage();
  return box.isFinite() && cut.width() > kThinnest && cut.height() > kThinnest ? std::optional(cut) : std::nullopt;
}

void reviewBoxes(const std::vector<Object>& objects, std::set<Oddity>& oddities) {
  std::set<std::tuple<std::optional<std::int64_t>, std::string_view, double, double, double, double>> seen;
  for (const Object& object : objects) {
    const std::optional<ExactBox> box = trainableBox(object.box.as<double>());
    if (!box) {
      if (object.box.isFinite()) oddities.insert(kBoxUnusable);
      continue;
    }
    if (object.box.isInverted() || object.box.leavesImage()) oddities.insert(kBoxMended);
    if (!seen.emplace(object.label.id, object.label.name, box->xmin, box->ymin, box->xmax, box->ymax).second)
      oddities.insert(kBoxRepeated);
  }
  // Cutting boxes that are in pixels would leave nonsense, and an image that lost its boxes is no background.
  const auto inPixels = [](const Object& each) { return std::min(each.box.xmax, each.box.ymax) > 2; };
  if (!objects.empty() && (seen.empty() || std::ranges::all_of(objects, inPixels))) oddities.insert(kLabelsUnusable);
}

using SplitsByRole = std::map<std::string, std::vector<std::string>>;

/// Trainers know train, val and test. A split of another name takes a role that is free, but is only trained on if it
/// is the largest. Any that are left keep their names, and are in the YAML for people to point a trainer at.
SplitsByRole castSplits(const std::map<std::string, std::uint64_t>& records, std::vector<std::string>& warnings) {
  SplitsByRole roles;
  std::vector<std::string> bySize;
  for (const auto& [split, count] : records) {
    bySize.push_back(split);
    if (const auto role = canonicalSplit(split)) roles[*role].push_back(split);
  }
  std::ranges::stable_sort(bySize, std::greater(), [&](const std::string& split) { return records.at(split); });
  const std::set<std::string> otherKeys{"path", "nc", "names", "download", "channels", "kpt_shape", "flip_idx"};
  for (const std::string& split : bySize) {
    if (canonicalSplit(split)) continue;
    const bool isHeldOut = lowerAscii(split).starts_with("hold") || lowerAscii(split).starts_with("held");
    const bool mayTrain = split == "data" || (split == bySize.front() && !isHeldOut);
    const std::string role = mayTrain && !roles.contains("train") ? "train"
                             : !roles.contains("val")             ? "val"
                             : !roles.contains("test")            ? "test"
                             : otherKeys.contains(split)          ? split + "_split"
                                                                  : split;
    roles[role].push_back(split);
    if (!split.empty())
      warnings.push_back(fmt::format("data.yaml gives the split \"{}\" as {}", printable(split), role));
  }
  return roles;
}

class YoloWriter final : public LabelWriter {
 public:
  YoloWriter() : LabelWriter({.title = kYolo.title, .hasFilePerImage = true}) {}

  Location labelPlace(const std::string& split) const override { return below("labels", split) / ""; }

  bool findsImageNamed(std::string_view filename) const override {
    constexpr std::array kKnown{".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"};
    return std::ranges::any_of(kKnown, [&](const char* each) { return hasExtension(filename, each); });
  }

  void review(ImageInReview& each) const override {
    const int scale = enlargementFor(each.image.size);
    if (each.header) reviewFile(each, *each.header, scale);
    if (each.image.format == ImageFormat::Raw) each.image.pngScale = scale;
    reviewBoxes(each.objects, each.oddities);
  }

  Result<> addImage(const ExportedImage& each, Piece& piece) const override {
    std::string lines;
    std::set<std::string> written;
    for (const ExportedObject& object : each.objects) {
      const std::optional<ExactBox> box = trainableBox(object.fractions);
      if (!box) continue;
      const std::string line =
          fmt::format("{} {} {} {} {}\n", object.classIndex, formatFraction(box->centreX()),
                      formatFraction(box->centreY()), formatFraction(box->width()), formatFraction(box->height()));
      if (written.insert(line).second) lines += line;
    }
    piece.files.push_back({(labelPlace(each.image.split) / each.image.filename).withExtension(".txt"), lines});
    return {};
  }

  std::vector<Sidecar> sidecars(const ExportedClasses& classes, ExportReport& report) const override {
    std::vector<std::string>& warnings = report.warnings;
    std::map<std::string, std::uint64_t> recordsBySplit;
    for (const ExportedFile& file : report.files) recordsBySplit[file.split] = file.records;
    SplitsByRole places = castSplits(recordsBySplit, warnings);
    for (auto& [role, splits] : places) {
      for (std::string& split : splits) split = imageFolder(split);
    }
    if (recordsBySplit.contains("")) {
      places["val"] = places["train"];
      warnings.emplace_back("the dataset has no splits, so data.yaml gives the same images for train and val");
    } else if (!places.contains("train") || !places.contains("val")) {
      warnings.emplace_back("YOLO's trainers need both a train and a val split; make new splits to get them");
    }
    YAML::Emitter yaml;
    yaml << YAML::BeginMap;
    const auto put = [&](const std::string& role, const std::vector<std::string>& folders) {
      yaml << YAML::Key << role << YAML::Value;
      folders.size() == 1 ? yaml << folders.front() : yaml << folders;
    };
    for (const char* role : {"train", "val", "test"}) {
      if (const auto usual = places.extract(role)) put(role, usual.mapped());
    }
    for (const auto& [role, folders] : places) put(role, folders);
    yaml << YAML::Key << "nc" << YAML::Value << classes.size() << YAML::Key << "names" << YAML::Value << YAML::BeginMap;
    for (std::size_t number = 0; const CategoryNote& each : classes)
      yaml << YAML::Key << number++ << YAML::Value << YAML::DoubleQuoted << each.name;
    yaml << YAML::EndMap << YAML::EndMap;
    std::vector<Sidecar> files = LabelWriter::sidecars(classes, report);
    files.insert(files.begin(), {"data.yaml", std::string(yaml.c_str()) + '\n'});
    return files;
  }
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeYoloSink(Export& run) {
  return makeLabelSink(run, std::make_unique<YoloWriter>());
}

}  // namespace rl
