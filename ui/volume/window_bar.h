#pragma once

#include "ui/tensor/controls.h"
#include "ui/tensor/histogram_view.h"

namespace rl::ui {

/// Window and level: on the histogram, as numbers, or automatic. A window that the user chose stays from record to
/// record, so that they can be compared.
class WindowBar : public QWidget {
  Q_OBJECT

 public:
  WindowBar();

  ValueWindow valueWindow() const { return chosen_.value_or(automatic_); }
  ColourMap map() const { return static_cast<ColourMap>(map_->currentIndex()); }
  /// These three emit nothing.
  void setAutomatic(ValueWindow window);
  void setSummary(ValueSummary summary) { histogram_->setSummary(std::move(summary)); }
  void forgetChoice() { chosen_.reset(); }

 Q_SIGNALS:
  void changed();

 private:
  void choose(std::optional<ValueWindow> window);
  void takeNumbers();
  void refresh();

  ValueWindow automatic_;
  std::optional<ValueWindow> chosen_;
  QComboBox* map_ = makeColourMapChoice();
  HistogramView* histogram_ = new HistogramView;
  QLineEdit* level_ = makeField("level", tr("Level"));
  QLineEdit* width_ = makeField("windowWidth", tr("Window"));
  QToolButton* auto_ = makeToggle("autoWindow", tr("Auto"), tr("From percentile 0.5 to 99.5 of each volume"));
};

}  // namespace rl::ui
