#pragma once

#include <QSlider>
#include <QSpinBox>

#include "ui/document/current_record.h"
#include "ui/tensor/controls.h"
#include "ui/volume/patch_gallery.h"

namespace rl::ui {

/// The arguments of tf.extract_volume_patches, what they would give, and the gallery.
class PatchPanel : public QFrame {
  Q_OBJECT

 public:
  explicit PatchPanel(const CurrentRecord& record);

  /// A volume of null empties it.
  void setVolume(const ShadedVolume& shaded);
  const std::optional<PatchGrid>& grid() const { return grid_; }
  std::optional<std::int64_t> chosenPatch() const { return chosen_; }
  /// Chooses the patch around a voxel, and the plane that holds it.
  void chooseAt(const Voxel& voxel);

 Q_SIGNALS:
  /// The grid, or the patch that is chosen.
  void changed();
  /// The user went to a patch, or to one of its planes. `centre` is the middle of that plane, and may lie in padding.
  void visited(const rl::Voxel& centre);

 private:
  PatchOptions options() const;
  void suggestOptions(const Voxel& size);
  void layOut();
  void showShares(std::optional<std::int64_t> labelled);
  void countInAllRecords();
  void showChoice();
  void visit();
  void save();

  const CurrentRecord& record_;
  ShadedVolume shaded_;
  std::optional<PatchGrid> grid_;
  std::optional<std::int64_t> chosen_;
  bool optionsChosen_ = false;
  Voxel near_{};  // where to choose a patch when the grid changes

  std::array<QSpinBox*, 3> ksizes_{};
  std::array<QSpinBox*, 3> strides_{};
  QComboBox* padding_ = makeBarChoice("padding", tr("Padding"), {"SAME", "VALID"});
  QToolButton* save_ = makeTextButton("savePatches", tr("Save .npy…"), tr("Save all the patches for numpy"));
  QToolButton* all_ = makeToggle("allPatches", tr("All Records"), tr("Count the patches of every record too"));
  QLabel* totals_ = makeReadout("patchTotals", "", sizedFont(12));
  QLabel* output_ = named(makeLabel(), "patchOutput");
  QLabel* shares_ = makeReadout("patchShares", "muted", sizedFont(12));
  QLabel* place_ = makeReadout("patchPlace", "muted", sizedFont(12));
  QSlider* plane_ = named(new QSlider(Qt::Horizontal), "patchPlane", tr("Plane of the patch"));
  NoteLabel* note_ = named(new NoteLabel, "patchNote");
  PatchGallery* gallery_ = new PatchGallery;
  NpySaver saver_{*note_, this};
  /// What `totals_` is about.
  std::tuple<EditedDatasetPtr, std::string, PatchOptions> surveyed_;
  Task surveyor_{Task::Priority::Background};
  Task counter_{Task::Priority::Background};
};

}  // namespace rl::ui
