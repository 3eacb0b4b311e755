#pragma once

#include <QStackedWidget>
#include <QTabBar>

#include "ui/document/current_record.h"
#include "ui/tensor/histogram_view.h"
#include "ui/tensor/tensor_detail.h"
#include "ui/tensor/tensor_picture.h"
#include "ui/tensor/tensor_table.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// One feature of the current record as a tensor: how it is read, its statistics, and its values as a table or a
/// picture. It follows the current record while it is visible.
class TensorPanel : public QWidget {
  Q_OBJECT

 public:
  explicit TensorPanel(CurrentRecord& record);

  /// Until this is called, or the user chooses, it shows the feature that looks most like a tensor.
  void setTarget(const TensorTarget& target);

 protected:
  void showEvent(QShowEvent* /*event*/) override { followRecord(); }

 private:
  QLayout* makeStatistics();
  void connectControls();
  void followRecord();
  void listFeatures(const RecordDetail& record);
  void load();
  void showDetail(TensorDetail detail);
  void showStatistics();
  void showPage();
  void setValue(std::int64_t element, const QString& text);
  void keepFormat(bool asVolume);
  void save();

  CurrentRecord& record_;
  std::optional<TensorTarget> target_;
  bool targetChosen_ = false;
  std::vector<TensorTarget> listed_;
  TensorFormat kept_;  // the layout's, when the fields were last set from it
  std::optional<TensorDetail> detail_;

  QComboBox* features_ = makeBarChoice("tensorFeature", tr("Feature"));
  FormatFields* format_ = new FormatFields;
  QLabel* origin_ = makeReadout("tensorOrigin");
  QWidget* statistics_ = new QWidget;
  std::array<QLabel*, 4> figures_{};
  HistogramView* histogram_ = new HistogramView;
  QLabel* nested_ = makeReadout("nestedRows", "", monoFont());
  NoteLabel* note_ = named(new NoteLabel, "tensorNote");
  QTabBar* tabs_ = named(new QTabBar, "tensorTabs");
  QLabel* readout_ = makeReadout("tensorReadout", "muted", monoFont());
  QToolButton* keep_ =
      makeTextButton("keepFormat", tr("Remember Format"), tr("Save this type and shape in the feature layout"));
  QToolButton* asVolume_ =
      makeTextButton("showAsVolume", tr("Show as Volume"), tr("Make this feature the dataset's volume"));
  QToolButton* save_ = makeTextButton("saveNpy", tr("Save .npy…"), {});
  QStackedWidget* pages_ = new QStackedWidget;
  TensorTable* table_ = new TensorTable;
  TensorPicture* picture_ = new TensorPicture;
  NpySaver saver_{*note_, this};
  Task loader_;
};

/// Opens a TensorPanel in a window of its own, beside that of `parent`, whose keys for moving and undoing it shares.
void openTensorWindow(QWidget* parent, CurrentRecord& record, const TensorTarget& target);

}  // namespace rl::ui
