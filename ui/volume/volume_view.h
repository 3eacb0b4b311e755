#pragma once

#include <QMenu>

#include "ui/document/current_record.h"
#include "ui/volume/patch_panel.h"
#include "ui/volume/slice_board.h"
#include "ui/volume/window_bar.h"

namespace rl::ui {

/// The current record's volume: its slices between the controls for seeing it, over the patch preview. It does nothing
/// while it is hidden.
class VolumeView : public QWidget {
  Q_OBJECT

 public:
  VolumeView(Document& document, CurrentRecord& record);

  SliceBoard& slices() const { return *board_; }
  void setLayers(OverlayLayers layers);
  bool showsPatches() const { return showPatches_->isChecked(); }

 Q_SIGNALS:
  void patchesToggled();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void connectControls();
  void followRecord();
  void measure();
  void refresh();
  void showReadout(std::optional<Voxel> pointed = std::nullopt);
  void fillMenu();
  void keepShape(const Shape& shape);

  Document& document_;
  CurrentRecord& record_;
  std::shared_ptr<const RecordVolume> volume_;  // once its window is known
  std::int64_t channel_ = 0;
  std::vector<Shape> candidates_;
  OverlayLayers layers_;

  QToolButton* format_;
  QMenu* menu_;
  QComboBox* channels_;
  QLabel* readout_;
  QToolButton* labels_;
  QToolButton* maximum_;
  QToolButton* showPatches_;
  SliceBoard* board_;
  WindowBar* window_;
  PatchPanel* patches_;
  Worker measurer_;
};

}  // namespace rl::ui
