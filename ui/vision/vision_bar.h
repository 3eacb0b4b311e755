#pragma once

#include <deque>

#include <QElapsedTimer>
#include <QProgressBar>

#include "ui/document/vision_pass.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// How far the vision model's pass has come and how long it will take, with a button to pause it. It shows only while
/// the pass is unfinished.
class VisionBar : public QWidget {
  Q_OBJECT

 public:
  explicit VisionBar(VisionPass& vision);

 private:
  struct Reading {
    qint64 milliseconds = 0;
    double fraction = 0;
  };

  void refill();
  /// By the recent pace, since images that the cache has take no time. Empty until that is known.
  QString timeLeft(const Job::Progress& progress);

  VisionPass& vision_;
  QLabel* text_ = makeReadout("visionProgress", "");
  QLabel* left_ = named(makeLabel({}, "muted"), "visionTimeLeft");
  QProgressBar* bar_ = new QProgressBar;
  QToolButton* pause_ = makeTextButton("pauseVision", {}, {}, "raised");
  QTimer ticker_;
  QElapsedTimer clock_;
  std::string stage_;
  std::deque<Reading> readings_;
};

}  // namespace rl::ui
