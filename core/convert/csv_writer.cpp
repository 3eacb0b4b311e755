#include "core/convert/csv.h"
#include "core/convert/label_writer.h"
#include "core/convert/numbers.h"

namespace rl {
namespace {

class CsvWriter final : public LabelWriter {
 public:
  using LabelWriter::LabelWriter;

  Location labelPlace(const std::string& split) const override {
    return split + (split.empty() ? "" : "_") + "labels.csv";
  }

  Result<> addImage(const ExportedImage& each, LabelPieces& pieces, StagedFolder& /*folder*/) const override {
    for (const ExportedObject& object : each.objects) {
      const ExactBox& box = object.pixels;
      pieces.objects +=
          fmt::format("{},{},{},{},{},{},{},{}\n", csvCell(each.image.filename), each.size().width(),
                      each.size().height(), csvCell(classes()[object.classIndex].name), formatPixels(box.xmin),
                      formatPixels(box.ymin), formatPixels(box.xmax), formatPixels(box.ymax));
    }
    return {};
  }

  Result<> finishSplit(const std::string& split, std::span<const LabelPieces> pieces,
                       StagedFolder& folder) const override {
    RL_ASSIGN(const auto file, folder.createFile(labelPlace(split)));
    RL_TRY(file->write("filename,width,height,class,xmin,ymin,xmax,ymax\n"));
    for (const LabelPieces& piece : pieces) RL_TRY(file->write(piece.objects));
    return file->finish();
  }
};

}  // namespace

std::unique_ptr<LabelWriter> makeCsvWriter(const Layout& layout, const std::vector<ExportedClass>& classes) {
  return std::make_unique<CsvWriter>(layout, classes);
}

}  // namespace rl
