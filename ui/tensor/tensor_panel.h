#pragma once

#include <QStackedWidget>
#include <QTabBar>

#include "ui/document/current_record.h"
#include "ui/tensor/histogram_view.h"
#include "ui/tensor/tensor_detail.h"
#include "ui/tensor/tensor_picture.h"
#include "ui/tensor/tensor_table.h"

namespace rl::ui {

/// One feature of the current record as a tensor: how it is read, its statistics, and its values as a table or a
/// picture. It follows the current record while it is visible.
class TensorPanel : public QWidget {
  Q_OBJECT

 public:
  TensorPanel(Document& document, CurrentRecord& record);

  /// Until this is called, or the user chooses, it shows the feature that looks most like a tensor.
  void setTarget(const TensorTarget& target);

 protected:
  void showEvent(QShowEvent* event) override;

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

  Document& document_;
  CurrentRecord& record_;
  std::optional<TensorTarget> target_;
  bool targetChosen_ = false;
  std::vector<TensorTarget> listed_;
  TensorFormat kept_;  // the layout's, when the fields were last set from it
  std::optional<TensorDetail> detail_;

  QComboBox* features_;
  FormatFields* format_;
  QLabel* origin_;
  QWidget* statistics_;
  std::array<QLabel*, 4> figures_{};
  HistogramView* histogram_;
  QLabel* nested_;
  NoteLabel* note_;
  QTabBar* tabs_;
  QLabel* readout_;
  QToolButton* keep_;
  QToolButton* asVolume_;
  QToolButton* save_;
  QStackedWidget* pages_;
  TensorTable* table_;
  TensorPicture* picture_;
  NpySaver* saver_;
  Worker loader_;
};

/// Opens a TensorPanel in a window of its own, beside that of `parent`, whose keys for moving and undoing it shares.
void openTensorWindow(QWidget* parent, Document& document, CurrentRecord& record, const TensorTarget& target);

}  // namespace rl::ui
