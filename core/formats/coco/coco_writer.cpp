#include <nlohmann/json.hpp>

#include "core/formats/common/numbers.h"
#include "core/formats/common/outline.h"
#include "core/formats/format.h"
#include "core/formats/writing/label_writer.h"
#include "core/image/mask.h"

namespace rl {
namespace {

/// Entries are put together as text, since a JSON tree of millions of boxes would not fit.
class CocoWriter final : public LabelWriter {
 public:
  CocoWriter() : LabelWriter({.title = kCoco.title, .hasIds = true, .hasHeadings = true}) {}

  Location labelPlace(const std::string& split) const override {
    return fmt::format("annotations/instances{}{}.json", split.empty() ? "" : "_", split);
  }

  std::string opening(const ExportedClasses& classes) const override {
    std::vector<std::string> categories;
    for (const CategoryNote& each : classes) {
      Json json = {{"id", each.id}, {"name", each.name}, {"supercategory", each.supercategory}};
      if (!each.keypoints.empty()) json.update({{"keypoints", each.keypoints}, {"skeleton", each.skeleton}});
      categories.push_back('\n' + dumpJson(json));
    }
    return R"({"info":{"description":"Exported by RecordLens"},"licenses":[])"
           ",\n\"categories\":[" +
           join(categories, ",") + "\n],\n\"images\":[";
  }

  std::vector<std::string> extraKeys(const Layout& layout, const ObjectKeys& keys) const override {
    return {layout[Role::ObjectArea],
            layout[Role::InstanceMasks],
            layout[Role::KeypointX],
            layout[Role::KeypointY],
            layout[Role::KeypointVisibility],
            keys.keypointCount,
            keys.keypointNames,
            keys.id,
            keys.outline,
            keys.crowd};
  }

  Result<> addImage(const ExportedImage& each, Piece& piece) const override {
    const SurveyedImage& image = each.image;
    piece.bytes += (each.isFirst ? "\n" : ",\n") + dumpJson({{"id", *image.id},
                                                             {"file_name", image.filename},
                                                             {"width", each.size().width()},
                                                             {"height", each.size().height()}});
    const std::vector<double> areas = each.perObject(each.layout[Role::ObjectArea]);
    const std::vector<double> crowds = each.perObject(each.keys.crowd);
    const Keypoints keypoints{each.perObject(each.layout[Role::KeypointX]),
                              each.perObject(each.layout[Role::KeypointY]),
                              each.perObject(each.layout[Role::KeypointVisibility])};
    if (image.objectIds.size() != each.objects.size())
      return fail({ErrorCode::SourceChanged}, "it changed during the export");
    std::vector<std::string_view> outlines;
    if (const FeatureView* feature = FrameFeatures{each.example}.find(each.keys.outline)) feature->readBytes(outlines);
    if (outlines.size() != each.storedObjects) outlines.clear();
    if (piece.tally.deferred.empty() && !each.objects.empty()) piece.tally.deferred.emplace_back();
    for (auto id = image.objectIds.begin(); const ExportedObject& object : each.objects) {
      const ExactBox& box = object.pixels;
      RL_ASSIGN(const Shape shape, shapeOf(each, object, outlines, storedAreaOf(object, areas)));
      const std::string area =
          shape.area ? fmt::format("{}", static_cast<float>(*shape.area)) : formatPixels(box.area());
      piece.tally.deferred.back() += fmt::format(
          ",\n"
          R"({{"id":{},"image_id":{},"category_id":{},"bbox":[{},{},{},{}],"area":{},"iscrowd":{},"segmentation":{}{}}})",
          **id++, *image.id, each.classes[object.classIndex].id, formatPixels(box.xmin), formatPixels(box.ymin),
          formatPixels(box.width()), formatPixels(box.height()), area,
          !crowds.empty() && crowds[object.index] != 0 ? 1 : 0, shape.segmentation,
          keypointFields(each, object, keypoints));
    }
    return {};
  }

  Result<> close(const ExportTally& written, ByteSink& file) const override {
    RL_TRY(file.write("\n],\n\"annotations\":["));
    // Each has a comma before it, which the first does not need.
    for (std::size_t comma = 1; const std::string_view text : written.deferred)
      RL_TRY(file.write(text.substr(std::exchange(comma, 0))));
    return file.write("\n]}\n");
  }

  std::vector<Sidecar> sidecars(const ExportedClasses& /*classes*/, ExportReport& /*report*/) const override {
    return {};
  }

 private:
  struct Keypoints {
    std::vector<double> xs;
    std::vector<double> ys;
    std::vector<double> visibility;
  };

  struct Shape {
    std::string segmentation = "[]";
    std::optional<double> area;  ///< if it is not the box's
  };

  static std::optional<double> storedAreaOf(const ExportedObject& object, const std::vector<double>& areas) {
    const double stored = areas.empty() ? -1 : areas[object.index];
    return isAreaInPixels(stored, object.fractions) ? std::optional(stored) : std::nullopt;
  }

  /// On the upright picture. Null if the record has no masks.
  static Result<QImage> maskOf(const ExportedImage& each, const ExportedObject& object) {
    const FeatureView* masks = FrameFeatures{each.example}.find(each.layout[Role::InstanceMasks]);
    if (!masks || rawCount(*masks) == 0) return QImage();
    const QSize size = each.image.size;
    RL_TRY(checkImageSize(size.width(), size.height()));
    const auto mask = decodeMask(*masks, object.index, each.storedObjects, size, size);
    if (!mask) return failIn(fmt::format("the mask of box {}", object.index), mask.error());
    return movedMask(*mask, each.image.orientation.toUpright(), each.size());
  }

  /// A record's mask is what the window shows and trainers read, so an outline only stands in for one that it draws.
  static Result<Shape> shapeOf(const ExportedImage& each, const ExportedObject& object,
                               const std::vector<std::string_view>& outlines, std::optional<double> area) {
    RL_ASSIGN(const QImage mask, maskOf(each, object));
    const std::optional<ObjectOutline> outline = outlines.empty() ? std::nullopt : readOutline(outlines[object.index]);
    const std::string runs = mask.isNull() ? "" : compressedRunsOf(mask);
    if (outline) {
      const QTransform move = mask.isNull() ? outline->moveAlongWith(object.stored) : QTransform();
      const auto placed = outline->mask.placed(outline->size, move * each.image.orientation.toUpright(), each.size());
      if (!placed) return failIn(fmt::format("the segmentation of box {}", object.index), placed.error());
      if (!placed->empty() && outline->area && outline->isLeftBy(object.stored))
        area = *outline->area * move.determinant();
      const bool mustDraw = !mask.isNull() || (!area && !placed->empty());
      const QImage drawn = mustDraw ? placed->draw(each.size()).value_or(QImage()) : QImage();
      if (!area && !drawn.isNull() && !placed->empty()) area = countPixels(drawn);
      if (mask.isNull() || runs == compressedRunsOf(drawn)) return Shape{placed->json(), area};
    }
    CocoMask made;
    if (!mask.isNull()) {
      made.setRuns(runs, each.size());
      if (!area) area = countPixels(mask);
    } else if (!outlines.empty()) {
      // pycocotools fails on an object without a segmentation among others that have one.
      const ExactBox& box = object.pixels;
      made.addPolygon(std::array{box.xmin, box.ymin, box.xmax, box.ymin, box.xmax, box.ymax, box.xmin, box.ymax});
    }
    return Shape{made.json(), area};
  }

  static std::string keypointFields(const ExportedImage& each, const ExportedObject& object, const Keypoints& all) {
    if (all.xs.empty() || all.xs.size() != all.ys.size()) return "";
    const std::size_t stored = all.xs.size() / each.storedObjects;
    const std::size_t named = each.classes[object.classIndex].keypoints.size();
    const bool inPixels = std::ranges::any_of(all.xs, [](double x) { return x > 2; });
    const QSizeF unit = inPixels ? each.image.size : QSize(1, 1);
    std::vector<std::string> points;
    std::size_t labelled = 0;
    for (std::size_t at = object.index * stored; points.size() < (named > 0 ? std::min(named, stored) : stored); ++at) {
      const double flag = all.visibility.size() == all.xs.size() ? all.visibility[at] : 2;
      const bool placed = flag > 0 && std::isfinite(all.xs[at] + all.ys[at]);
      labelled += placed ? 1 : 0;
      const double x = all.xs[at] / unit.width();
      const double y = all.ys[at] / unit.height();
      const ExactBox point = each.image.orientation.toUpright({x, y, x, y});
      points.push_back(!placed ? "0,0,0"
                               : fmt::format("{},{},{}", formatPixels(point.xmin * each.size().width()),
                                             formatPixels(point.ymin * each.size().height()), flag == 1 ? 1 : 2));
    }
    return fmt::format(R"(,"num_keypoints":{},"keypoints":[{}])", labelled, join(points, ","));
  }
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeCocoSink(Export& run) {
  return makeLabelSink(run, std::make_unique<CocoWriter>());
}

}  // namespace rl
