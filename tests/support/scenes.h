#pragma once

#include "tests/support/planted.h"

namespace rl::test {

/// Like real data, and unlike a PlantedDataset, its boxes lie all over pictures of several shapes, and on things.
class SceneDataset : public PlantedDataset {
 public:
  /// Gives the four numbers that a writer stores, from a box in pixels and the size of its image.
  using Writer = std::function<ExactBox(const ExactBox&, QSizeF)>;

  explicit SceneDataset(std::size_t trained = 30, std::size_t heldOut = 0, unsigned seed = 1,
                        const std::vector<QSize>& sizes = {{128, 96}, {128, 80}, {90, 128}})
      : PlantedDataset(trained, heldOut) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
    for (Features& features : records) {
      const QSize size = sizes[scenes_.size() % sizes.size()];
      QImage image(size, QImage::Format_RGB32);
      image.fill(Qt::gray);
      QPainter painter(&image);
      Scene& scene = scenes_.emplace_back(Scene{size});
      for (int i = 0; i < 3; ++i) {
        const QSize own{10 + below(30), 10 + below(30)};
        const QRectF place(QPoint{below(size.width() - own.width()), below(size.height() - own.height())}, own);
        painter.fillRect(place, QColor::fromHsv(below(360), 255, 255));
        scene.boxes.push_back({place.left(), place.top(), place.right(), place.bottom()});
      }
      features[kImage] = BytesValues{jpegOf(image)};
      features[kWidth] = IntValues{size.width()};
      features["image/height"] = IntValues{size.height()};
    }
    writeBoxes([](const ExactBox& box, QSizeF size) { return box.dividedBy(size); });
  }

  /// From record `first` on.
  void writeBoxes(const Writer& writer, std::size_t first = 0) {
    for (std::size_t record = first; record < records.size(); ++record) {
      std::vector<PlantedBox> boxes;
      for (const ExactBox& box : scenes_[record].boxes) {
        const bool isDog = boxes.size() % 2 == 1;
        boxes.push_back({writer(box, scenes_[record].size).as<float>(), isDog ? 2 : 1, isDog ? "dog" : "cat"});
      }
      setBoxes(records[record], boxes);
    }
  }

 private:
  struct Scene {
    QSize size;
    std::vector<ExactBox> boxes;
  };
  std::vector<Scene> scenes_;
};

inline ExactBox withAxesSwapped(const ExactBox& box, QSizeF size) {
  return ExactBox{box.ymin, box.xmin, box.ymax, box.xmax}.dividedBy(size);
}

/// "corner-order 30": each cause, with the number of its records.
inline std::vector<std::string> causesIn(const Findings& findings) {
  return listOf(findings.outline.causes, [](const Outline::Entry& each) {
    return fmt::format("{} {}", infoOf(each.cause->check).name, each.cause->records.size());
  });
}

}  // namespace rl::test
