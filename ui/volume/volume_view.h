#pragma once

#include <QMenu>

#include "ui/document/current_record.h"
#include "ui/theme/widgets.h"
#include "ui/volume/patch_panel.h"
#include "ui/volume/slice_board.h"
#include "ui/volume/window_bar.h"

namespace rl::ui {

/// The current record's volume: its slices between the controls for seeing it, over the patch preview. It does nothing
/// while it is hidden.
class VolumeView : public QWidget {
  Q_OBJECT

 public:
  explicit VolumeView(CurrentRecord& record);

  SliceBoard& slices() const { return *board_; }
  void setLayers(const OverlayLayers& layers);
  bool showsPatches() const { return showPatches_->isChecked(); }

 Q_SIGNALS:
  void patchesToggled();

 protected:
  void showEvent(QShowEvent* /*event*/) override { followRecord(); }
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

  CurrentRecord& record_;
  std::shared_ptr<const RecordVolume> volume_;  // once its window is known
  std::int64_t channel_ = 0;
  std::vector<Shape> candidates_;
  OverlayLayers layers_;

  QToolButton* format_ = makeTextButton("volumeFormat", {}, tr("The volume's type and shape"));
  QMenu* menu_ = new QMenu(this);
  QComboBox* channels_ = makeBarChoice("channel", tr("Channel"));
  QLabel* readout_ = makeReadout("voxel", "", monoFont());
  QToolButton* labels_ = makeToggle("showLabels", tr("Labels"), tr("Show the label volume (L)"));
  QToolButton* maximum_ =
      makeToggle("showMaximum", tr("Max Projection"), tr("Show the maximum intensity projection (M)"));
  QToolButton* showPatches_ = makeToggle("showPatches", tr("Patches"), tr("Preview tf.extract_volume_patches (P)"));
  SliceBoard* board_ = new SliceBoard;
  WindowBar* window_ = new WindowBar;
  PatchPanel* patches_ = new PatchPanel(record_);
  Task measurer_;
};

}  // namespace rl::ui
