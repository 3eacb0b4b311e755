#pragma once

#include "core/base/json.h"
#include "core/predictions/compared.h"

/// What the commands that take predictions print alike.
namespace rl::cli {

inline Json boxToJson(const Box& box) {
  return {floatToJson(box.xmin), floatToJson(box.ymin), floatToJson(box.xmax), floatToJson(box.ymax)};
}

inline Json matchToJson(const Compared& compared) {
  const Predictions& predictions = *compared.predictions;
  return {{"path", predictions.path.empty() ? Json() : Json(predictions.path.text())},
          {"predictions", predictions.count()},
          {"images", predictions.imagesInFile},
          {"images_matched", predictions.images.size()},
          {"classes", predictions.classes.size()},
          {"classes_matched", compared.classesMatched},
          {"warnings", compared.warnings}};
}

}  // namespace rl::cli
