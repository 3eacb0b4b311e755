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
  QComboBox* map_;
  HistogramView* histogram_;
  QLineEdit* level_;
  QLineEdit* width_;
  QToolButton* auto_;
};

}  // namespace rl::ui
