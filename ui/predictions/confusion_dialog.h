#pragma once

#include <QWidget>

#include "core/predictions/scores/confusion.h"

namespace rl::ui {

struct ConfusionQuery {
  QString title;
  ShownPredictions shown;
  RecordSet records;
  std::vector<ConfusionCell> cells;
};

/// Shows a crop of each box that those cells of the confusion matrix count, the model's surest first. Calls `open` if
/// the user chooses one.
void showConfusionCases(QWidget* parent, const ConfusionQuery& query, const ClassColours& colours,
                        const std::function<void(RecordId)>& open);

}  // namespace rl::ui
