#pragma once

#include <QComboBox>
#include <QSlider>
#include <QToolButton>

#include "ui/document/record_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The foot of the left dock while there are predictions: which are shown, from what score up, and how they fare.
class PredictionPanel : public QWidget {
  Q_OBJECT

 public:
  PredictionPanel(PredictionSets& sets, RecordList& list, QAction* hide, QAction* remove);

 private:
  void refill();
  QToolButton* makeFilterButton(const QString& objectName, const std::string& filter);

  PredictionSets& sets_;
  RecordList& list_;
  QComboBox* choice_ = named(new QComboBox, "predictionSet", tr("Predictions to show"));
  QLabel* score_ = named(makeLabel({}, "muted"), "minScoreText");
  QSlider* slider_ = named(new QSlider(Qt::Horizontal), "minScore", tr("Lowest score shown"));
  QToolButton* falsePositives_ = makeFilterButton("falsePositives", "prediction.false-positive");
  QToolButton* missed_ = makeFilterButton("missed", "box.missed");
};

}  // namespace rl::ui
