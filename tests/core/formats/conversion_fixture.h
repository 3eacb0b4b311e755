#pragma once

#include "core/formats/format.h"
#include "core/import/import.h"
#include "tests/core/testing.h"

namespace rl::test {

using TextList = std::vector<std::string>;

inline constexpr std::array kExportFormats{&kCoco, &kVoc, &kYolo, &kCsv};
inline const std::string kCsvHeader = "filename,width,height,class,xmin,ymin,xmax,ymax\n";

/// "a.jpg cat 2 4 8 12": each box of a dataset in pixels, as protobuf's generated classes read it.
inline TextList pixelBoxesIn(const fs::path& folder) {
  TextList boxes;
  for (const Shard& shard : std::vector(open(folder)->shards)) {
    for (const std::string& payload : payloadsIn(shard.path)) {
      const Features record = featuresOf(payload);
      if (!record.contains(kClassText)) continue;
      const auto& names = std::get<BytesValues>(record.at(kClassText));
      for (std::size_t i = 0; i < names.size(); ++i) {
        boxes.push_back(std::get<BytesValues>(record.at(kFilename))[0] + ' ' + names[i]);
        for (const std::string side : {"xmin", "ymin", "xmax", "ymax"}) {
          const auto length = std::get<IntValues>(record.at(side[0] == 'x' ? "image/width" : "image/height"))[0];
          const double fraction = std::get<FloatValues>(record.at("image/object/bbox/" + side))[i];
          boxes.back() += fmt::format(" {:g}", std::round(fraction * static_cast<double>(length) * 100) / 100);
        }
      }
    }
  }
  std::ranges::sort(boxes);
  return boxes;
}

/// A source folder, in which every image is 16 × 16.
class Conversion : public testing::Test {
 protected:
  void addImage(const std::string& name) const { folder.write("in/" + name, photo); }

  Result<ImportReport> tryImport(const Format* format, const fs::path& source, ImportOptions options = {}) {
    options.format = format;
    options.source = folder / source;
    options.folder = records = folder / fmt::format("records{}", ++runs);
    Job job;
    return importDataset(options, job);
  }

  /// The boxes that come of one label file, or the error.
  TextList boxesOf(const Format* format, const std::string& name, std::string_view text) {
    folder.write("in/" + name, text);
    const auto report = tryImport(format, format == &kYolo ? "in" : "in/" + name);
    return report ? pixelBoxesIn(records) : TextList{errorOf(report)};
  }

  Result<ExportReport> tryExport(const Format* format, const fs::path& dataset, ExportOptions options = {},
                                 std::vector<Edit> edits = {}) {
    options.folder = labels = folder / fmt::format("labels{}", ++runs);
    Job job;
    return exportAs(format->exporter, edited(open(dataset), std::move(edits)), options, {}, job);
  }

  fs::path writeRecords(const std::vector<std::pair<std::string, std::string>>& namesAndClasses) const {
    TextList payloads;
    for (const auto& [name, label] : namesAndClasses) {
      payloads.push_back(payloadOf({{"image/encoded", BytesValues{photo}},
                                    {kFilename, BytesValues{name}},
                                    {"image/width", IntValues{16}},
                                    {"image/height", IntValues{16}},
                                    {kClassText, BytesValues{label}},
                                    {"image/object/bbox/xmin", FloatValues{0.125F}},
                                    {"image/object/bbox/ymin", FloatValues{0.25F}},
                                    {"image/object/bbox/xmax", FloatValues{0.5F}},
                                    {"image/object/bbox/ymax", FloatValues{0.75F}}}));
    }
    return folder.write("written/x.tfrecord", fileOf(payloads));
  }

  /// "train a.jpg 2": each image of an import whose format is told by content, with its number of boxes; or the error.
  TextList imagesOf(const fs::path& source, const ImportOptions& options = {}) {
    const auto report = tryImport({}, source, options);
    if (!report) return {errorOf(report)};
    findings = findingsOf(*report);
    TextList images;
    for (const ExportedFile& file : report->files) {
      for (const std::string& payload : payloadsIn(records / file.name)) {
        const Features record = featuresOf(payload);
        images.push_back(fmt::format("{} {} {}", file.split.empty() ? "-" : file.split,
                                     std::get<BytesValues>(record.at(kFilename))[0],
                                     sizeOf(record.at("image/object/bbox/xmin"))));
      }
    }
    std::ranges::sort(images);
    return images;
  }

  Features firstRecord() const { return featuresOf(payloadsIn(open(records)->shards.front().path).front()); }

  static TextList findingsOf(const ImportReport& report) {
    TextList lines;
    for (const ImportFinding& each : report.findings)
      lines.push_back(fmt::format("{} {}", kImportFindingNames[each.kind], each.message));
    return lines;
  }

  const TempFolder folder;
  const std::string photo = bytesOf(fixture("images/colour.jpg"));
  fs::path records;
  fs::path labels;
  TextList findings;  ///< of the last imagesOf()
  int runs = 0;
};

}  // namespace rl::test
