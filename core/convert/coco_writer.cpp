#include <nlohmann/json.hpp>

#include "core/convert/coco_mask.h"
#include "core/convert/label_writer.h"
#include "core/convert/numbers.h"
#include "core/image/mask.h"

namespace rl {
namespace {

/// Entries are put together as text, each after a comma, since a JSON tree of millions of boxes would not fit.
class CocoWriter final : public LabelWriter {
 public:
  using LabelWriter::LabelWriter;

  fs::path labelPlace(const std::string& split) const override {
    return fmt::format("annotations/instances{}{}.json", split.empty() ? "" : "_", split);
  }

  std::vector<std::string> extraKeys() const override {
    return {layout()[Role::ObjectArea],
            layout()[Role::InstanceMasks],
            layout()[Role::KeypointX],
            layout()[Role::KeypointY],
            layout()[Role::KeypointVisibility],
            keys().keypointCount,
            keys().keypointNames,
            keys().crowd};
  }

  Result<> addImage(const ExportedImage& each, LabelPieces& pieces, StagedFolder& /*folder*/) const override {
    const SurveyedImage& image = each.image;
    pieces.images += ",\n" + dumpJson({{"id", *image.id},
                                       {"file_name", image.filename},
                                       {"width", image.size.width()},
                                       {"height", image.size.height()}});
    const std::vector<double> areas = each.perObject(layout()[Role::ObjectArea]);
    const std::vector<double> crowds = each.perObject(keys().crowd);
    const Keypoints keypoints{each.perObject(layout()[Role::KeypointX]), each.perObject(layout()[Role::KeypointY]),
                              each.perObject(layout()[Role::KeypointVisibility])};
    for (std::uint64_t id = image.firstBox; const ExportedObject& object : each.objects) {
      const ExactBox& box = object.pixels;
      RL_ASSIGN(const std::string segmentation, segmentationOf(each, object));
      pieces.objects += fmt::format(
          ",\n"
          R"({{"id":{},"image_id":{},"category_id":{},"bbox":[{},{},{},{}],"area":{},"iscrowd":{},"segmentation":{}{}}})",
          ++id, *image.id, classes()[object.classIndex].id, formatPixels(box.xmin), formatPixels(box.ymin),
          formatPixels(box.width()), formatPixels(box.height()), areaOf(object, areas),
          !crowds.empty() && crowds[object.index] != 0 ? 1 : 0, segmentation, keypointFields(each, object, keypoints));
    }
    return {};
  }

  Result<> finishSplit(const std::string& split, std::span<const LabelPieces> pieces,
                       StagedFolder& folder) const override {
    RL_ASSIGN(const auto file, folder.createFile(labelPlace(split)));
    const auto writeList = [&](std::string_view name, std::span<const LabelPieces> from,
                               std::string LabelPieces::* part) -> Result<> {
      RL_TRY(file->write(fmt::format(",\n\"{}\":[", name)));
      for (bool first = true; const LabelPieces& piece : from) {
        const std::string_view text = piece.*part;
        if (!text.empty()) RL_TRY(file->write(text.substr(std::exchange(first, false) ? 1 : 0)));
      }
      return file->write("\n]");
    };
    LabelPieces categories;
    for (const ExportedClass& each : classes()) {
      Json json = {{"id", each.id}, {"name", each.name}, {"supercategory", ""}};
      if (!each.keypoints.empty()) json.update({{"keypoints", each.keypoints}, {"skeleton", Json::array()}});
      categories.objects += ",\n" + dumpJson(json);
    }
    RL_TRY(file->write(R"({"info":{"description":"Exported by RecordLens"},"licenses":[])"));
    RL_TRY(writeList("categories", {&categories, 1}, &LabelPieces::objects));
    RL_TRY(writeList("images", pieces, &LabelPieces::images));
    RL_TRY(writeList("annotations", pieces, &LabelPieces::objects));
    RL_TRY(file->write("}\n"));
    return file->finish();
  }

  std::vector<Sidecar> sidecars(const std::vector<std::string>& /*splits*/,
                                std::vector<std::string>& /*warnings*/) const override {
    return {};
  }

 private:
  struct Keypoints {
    std::vector<double> xs;
    std::vector<double> ys;
    std::vector<double> visibility;
  };

  /// Some writers store the box's share of the image as its area.
  static std::string areaOf(const ExportedObject& object, const std::vector<double>& areas) {
    const auto stored = static_cast<float>(areas.empty() ? -1 : areas[object.index]);
    const bool usable =
        std::isfinite(stored) && stored >= 0 && (stored == 0 || std::abs(stored - object.fractions.area()) > 1e-6);
    return usable ? fmt::format("{}", stored) : formatPixels(object.pixels.area());
  }

  Result<std::string> segmentationOf(const ExportedImage& each, const ExportedObject& object) const {
    const FeatureView* masks = FrameFeatures{each.example}.find(layout()[Role::InstanceMasks]);
    if (!masks || rawCount(*masks) == 0) return "[]";
    const QSize size = each.image.size;
    RL_TRY(checkImageSize(size.width(), size.height()));
    const auto mask = decodeMask(*masks, object.index, each.storedObjects, size, size);
    if (!mask) return failIn(fmt::format("the mask of box {}", object.index), mask.error());
    return dumpJson({{"size", {size.height(), size.width()}}, {"counts", compressedRunsOf(*mask)}});
  }

  std::string keypointFields(const ExportedImage& each, const ExportedObject& object, const Keypoints& all) const {
    if (all.xs.empty() || all.xs.size() != all.ys.size()) return "";
    const std::size_t stored = all.xs.size() / each.storedObjects;
    const std::size_t named = classes()[object.classIndex].keypoints.size();
    const bool inPixels = std::ranges::any_of(all.xs, [](double x) { return x > 2; });
    const QSize unit = inPixels ? QSize(1, 1) : each.image.size;
    std::vector<std::string> points;
    std::size_t labelled = 0;
    for (std::size_t at = object.index * stored; points.size() < (named > 0 ? std::min(named, stored) : stored); ++at) {
      const double flag = all.visibility.size() == all.xs.size() ? all.visibility[at] : 2;
      const bool placed = flag > 0 && std::isfinite(all.xs[at] + all.ys[at]);
      labelled += placed ? 1 : 0;
      points.push_back(!placed ? "0,0,0"
                               : fmt::format("{},{},{}", formatPixels(all.xs[at] * unit.width()),
                                             formatPixels(all.ys[at] * unit.height()), flag == 1 ? 1 : 2));
    }
    return fmt::format(R"(,"num_keypoints":{},"keypoints":[{}])", labelled, join(points, ","));
  }
};

}  // namespace

std::unique_ptr<LabelWriter> makeCocoWriter(const Layout& layout, const std::vector<ExportedClass>& classes) {
  return std::make_unique<CocoWriter>(layout, classes);
}

}  // namespace rl
