#pragma once

#include "core/demo/scene.h"
#include "tests/support/planted.h"

namespace rl::test {

/// Small copies of the demo's scenes with their true boxes, into which the tests of the vision model plant mistakes.
struct DrawnDataset {
  explicit DrawnDataset(std::uint32_t count) {
    for (std::uint32_t seed = 1; seed <= count; ++seed) {
      const Scene scene = drawScene(seed);
      images.push_back(scene.image.scaled(160, 160, Qt::KeepAspectRatio, Qt::SmoothTransformation));
      boxes.emplace_back();
      for (const Scene::Object& object : scene.objects) boxes.back().push_back(boxOf(object.box, object.figure));
    }
  }

  static PlantedBox boxOf(const Box& box, Figure figure) {
    return {box, static_cast<std::int64_t>(figure) + 1, std::string(kFigureNames[figure])};
  }

  /// The largest object of that figure, in the records from `first` on.
  ObjectRef largest(Figure figure, std::size_t first = 0) const {
    ObjectRef best;
    float area = 0;
    for (std::size_t record = first; record < boxes.size(); ++record) {
      for (std::uint32_t i = 0; i < boxes[record].size(); ++i) {
        if (boxes[record][i].text != kFigureNames[figure] || boxes[record][i].box.area() <= area) continue;
        best = {RecordId(record), i};
        area = boxes[record][i].box.area();
      }
    }
    return best;
  }
  PlantedBox& operator[](ObjectRef object) { return boxes[object.record.value][object.object]; }

  /// The records from `firstOfVal` on go into a split of their own. Returns the folder.
  fs::path write(std::size_t firstOfVal = ~0U) const {
    std::map<std::string, std::vector<std::string>> files;
    for (std::size_t i = 0; i < images.size(); ++i) {
      Features features{{kImage, BytesValues{jpegOf(images[i])}}, {kFilename, BytesValues{fmt::format("{}.jpg", i)}}};
      setBoxes(features, boxes[i]);
      files[i < firstOfVal ? "data/train.tfrecord" : "data/val.tfrecord"].push_back(payloadOf(features));
    }
    for (const auto& [name, payloads] : files) folder.write(name, fileOf(payloads));
    return folder / "data";
  }

  std::vector<QImage> images;
  std::vector<std::vector<PlantedBox>> boxes;
  TempFolder folder;
};

}  // namespace rl::test
