// The label and prediction files of other tools. Each import has a folder with one image, a.jpg, and the input as one
// file in it.

#include "core/formats/format.h"
#include "core/import/import.h"
#include "core/import/predictions/loaded_predictions.h"
#include "core/predictions/scores/evaluation.h"
#include "core/predictions/suspects/suspects.h"
#include "tests/fuzz/support.h"
#include "tests/fuzz/targets.h"

namespace rl::fuzz {
namespace {

constexpr std::string_view kYoloConfig = "path: .\ntrain: images\nnames:\n  0: cat\n  1: 'dog'\n";
constexpr std::string_view kYoloLabels = "0 0.5 0.5 0.2 0.4\n1 0.1 0.1 0.3 0.1 0.3 0.4\n";

Target importing(std::string_view name, const Format* format, const std::string& file, std::vector<std::string> seeds) {
  const auto run = [=](std::string_view input) {
    const fs::path folder = scratch() / name;
    if (!fs::exists(folder)) {
      scratch().write(folder / "images/a.jpg", bytesOf(fixture("images/colour.jpg")));
      if (format == &kYolo) {
        scratch().write(folder / "data.yaml", kYoloConfig);
        scratch().write(folder / "labels/a.txt", kYoloLabels);
      }
    }
    const fs::path labels = scratch().write(folder / file, input);
    Job job(1);
    const auto report = importDataset({.source = format == &kYolo ? folder : labels,
                                       .format = format,
                                       .images = folder,
                                       .folder = scratch() / "imported",
                                       .masks = format == &kCoco},
                                      job);
    if (report && report->records > 0) require(open(scratch() / "imported")->index.size() == report->records);
    fs::remove_all(scratch() / "imported");
    return report && report->boxes > 0;
  };
  return {name, run, [seeds = std::move(seeds)] { return seeds; }};
}

bool usePredictions(std::string_view input) {
  const Location path = scratch().write(input.starts_with('0') ? "scene_0.txt" : "results.json", input);
  Job job(1);
  LoadedPredictions loaded;
  loaded.update(edited(sampleDataset(), {}), std::array{path}, job);
  if (loaded.compared().empty()) return false;
  const Metrics metrics = must(evaluate({loaded.compared().front()}, nullptr, job)).metrics;
  for (const std::optional<double>& value : metrics.values) require(!value || (*value >= 0 && *value <= 1));
  const Suspects suspects = must(findSuspects(loaded.compared(), {}, nullptr, job));
  for (const Suspect& each : suspects.list) require(each.chance > 0 && each.chance <= 1);
  return true;
}

std::vector<std::string> predictionSeeds() {
  return {"0 0.5 0.5 0.2 0.4 0.9\n1 0.3 0.3 0.2 0.1 0.25\n",
          R"([{"image_id": "scene_0", "category_id": 1, "bbox": [1, 2, 30.5, 20], "score": 0.9},
{"image_id": "1", "file_name": "scene_1.jpg", "category_id": 2, "category_name": "hoop", "bbox": [9, 9, 20, 20], "score": 0.2}])"};
}

}  // namespace

std::vector<Target> importTargets() {
  return {
      importing("coco", &kCoco, "a.json", {R"({
"images": [{"id": 1, "file_name": "a.jpg", "width": 4, "height": 3}],
"categories": [{"id": 2, "name": "cat", "keypoints": ["nose"]}],
"annotations": [
{"id": 1, "image_id": 1, "category_id": 2, "bbox": [0, 1, 2.5, 2], "area": 3, "keypoints": [1, 1, 2],
 "segmentation": [[0, 0, 3, 0, 3, 2]]},
{"image_id": 1, "category_id": 2, "bbox": [1, 1, 1, 1], "iscrowd": 1, "segmentation": {"size": [3, 4], "counts": [2, 4, 6]}},
{"image_id": 1, "category_id": 2, "bbox": [1, 1, 1, 1], "segmentation": {"size": [3, 4], "counts": "246"}}]})"}),
      {"predictions", usePredictions, predictionSeeds},
      importing("voc", &kVoc, "a.xml", {R"(<annotation><filename>a.jpg</filename>
<size><width>4</width><height>3</height></size><object><name>cat</name><difficult>0</difficult><pose>Left</pose>
<bndbox><xmin>1</xmin><ymin>1.5</ymin><xmax>3</xmax><ymax>3</ymax></bndbox></object></annotation>)"}),
      importing("yolo", &kYolo, "labels/a.txt", {std::string(kYoloLabels)}),
      importing("yolo-config", &kYolo, "data.yaml",
                {std::string(kYoloConfig), "val: [images]\nnc: 2\nnames: [cat, dog]\n"}),
      importing("open-images", &kOpenImages, "Label/a.txt", {"Traffic light 1 1.5 3 3\ncat 0 0 2 2 difficult\n"}),
      importing("csv", &kCsv, "a.csv",
                {"filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,4,3,\"c,\"\"t\",1,1,3,2.5\n",
                 "\xef\xbb\xbfLabels\r\nClass;File;xmin;ymin;xmax;ymax\r\ncat;C:\\x\\A.JPG;0,5;1;3;2\r\n",
                 "a.jpg,1,1,3,2,cat\n"}),
  };
}

}  // namespace rl::fuzz
