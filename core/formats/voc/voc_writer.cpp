#include <QXmlStreamWriter>

#include "core/formats/common/numbers.h"
#include "core/formats/format.h"
#include "core/formats/writing/label_writer.h"

namespace rl {
namespace {

class VocWriter final : public LabelWriter {
 public:
  VocWriter() : LabelWriter({.title = kVoc.title, .hasFilePerImage = true, .sharedFolder = "Annotations/"}) {}

  Location imageFolder(const std::string& /*split*/) const override { return "JPEGImages"; }
  Location labelPlace(const std::string& split) const override {
    return fmt::format("ImageSets/Main/{}.txt", split.empty() ? "default" : split);
  }
  std::vector<std::string> extraKeys(const Layout& /*layout*/, const ObjectKeys& keys) const override {
    return {keys.difficult, keys.truncated, keys.occluded, keys.pose};
  }

  Result<> addImage(const ExportedImage& each, Piece& piece) const override {
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    xml.setAutoFormatting(true);
    xml.setAutoFormattingIndent(-1);
    xml.writeStartElement("annotation");
    put(xml, "folder", imageFolder({}).text());
    put(xml, "filename", each.image.filename);
    xml.writeStartElement("size");
    put(xml, "width", std::to_string(each.size().width()));
    put(xml, "height", std::to_string(each.size().height()));
    put(xml, "depth", each.isGrey ? "1" : "3");
    xml.writeEndElement();
    put(xml, "segmented", "0");
    putObjects(xml, each);
    xml.writeEndDocument();
    if (xml.hasError()) return fail("its filename or a class has characters that XML cannot hold");
    const std::string stem = Location(each.image.filename).stem();
    piece.bytes += stem + '\n';
    piece.files.push_back({fmt::format("{}{}.xml", traits.sharedFolder, stem), bytes.trimmed().toStdString() + '\n'});
    return {};
  }

 private:
  static void put(QXmlStreamWriter& xml, const char* name, std::string_view text) {
    xml.writeTextElement(name, QString::fromUtf8(text.data(), std::ssize(text)));
  }

  static void putObjects(QXmlStreamWriter& xml, const ExportedImage& each) {
    const std::vector<double> truncated = each.perObject(each.keys.truncated);
    const std::vector<double> difficult = each.perObject(each.keys.difficult);
    const std::vector<double> occluded = each.perObject(each.keys.occluded);
    std::vector<std::string_view> poses;
    if (const FeatureView* feature = FrameFeatures{each.example}.find(each.keys.pose)) feature->readBytes(poses);
    for (const ExportedObject& object : each.objects) {
      const auto flag = [&](const std::vector<double>& list) {
        return !list.empty() && list[object.index] != 0 ? "1" : "0";
      };
      xml.writeStartElement("object");
      put(xml, "name", each.classes[object.classIndex].name);
      put(xml, "pose", object.index < poses.size() ? printable(poses[object.index]) : "Unspecified");
      put(xml, "truncated", flag(truncated));
      put(xml, "difficult", flag(difficult));
      if (!occluded.empty()) put(xml, "occluded", flag(occluded));
      xml.writeStartElement("bndbox");
      put(xml, "xmin", formatPixels(object.pixels.xmin));
      put(xml, "ymin", formatPixels(object.pixels.ymin));
      put(xml, "xmax", formatPixels(object.pixels.xmax));
      put(xml, "ymax", formatPixels(object.pixels.ymax));
      xml.writeEndElement();
      xml.writeEndElement();
    }
  }
};

}  // namespace

Result<std::unique_ptr<ExportSink>> makeVocSink(Export& run) {
  return makeLabelSink(run, std::make_unique<VocWriter>());
}

}  // namespace rl
