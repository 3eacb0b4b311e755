#include "core/formats/common/csv_text.h"
#include "core/formats/common/numbers.h"
#include "core/formats/format.h"
#include "core/formats/writing/label_writer.h"

namespace rl {
namespace {

class CsvWriter final : public LabelWriter {
 public:
  CsvWriter() : LabelWriter({.title = kCsv.title}) {}

  Location labelPlace(const std::string& split) const override {
    return split + (split.empty() ? "" : "_") + "labels.csv";
  }

  std::string opening(const ExportedClasses& /*classes*/) const override {
    return "filename,width,height,class,xmin,ymin,xmax,ymax\n";
  }

  void review(ImageInReview& each) const override {
    if (std::ranges::none_of(each.objects, &Box::isFinite, &Object::box))
      each.oddities.insert({100, "an image without boxes has no row in the CSV"});
  }

  Result<> addImage(const ExportedImage& each, Piece& piece) const override {
    for (const ExportedObject& object : each.objects) {
      const ExactBox& box = object.pixels;
      piece.bytes +=
          fmt::format("{},{},{},{},{},{},{},{}\n", csvCell(each.image.filename), each.size().width(),
                      each.size().height(), csvCell(each.classes[object.classIndex].name), formatPixels(box.xmin),
                      formatPixels(box.ymin), formatPixels(box.xmax), formatPixels(box.ymax));
    }
    return {};
  }
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeCsvSink(Export& run) {
  return makeLabelSink(run, std::make_unique<CsvWriter>());
}

}  // namespace rl
