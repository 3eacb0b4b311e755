#pragma once

#include "ui/canvas/picture_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/dataset_model.h"
#include "ui/tensor/format_fields.h"

namespace rl::ui {

/// Corrects which feature plays which role, in one record's file and those that share its layout, beside a record drawn
/// as the layout so far would have it. The change is an edit, so it can be undone and is remembered with the dataset.
class LayoutDialog : public FormDialog {
  Q_OBJECT

 public:
  LayoutDialog(QWidget* parent, const DatasetModel& data, const ClassColours& colours, RecordId record);

  /// Empty if nothing was changed.
  std::function<Result<Edit>(const History&)> edit() const;

 private:
  void nameFiles();
  QWidget* makeFields(std::vector<std::string> keys);
  void stepPreview(int direction);
  const Layout& startLayout() const { return source_->schema()->layouts.forShard(shards_.front()); }
  void setLayoutShown(const Layout& layout);
  void showVolumeFormat();
  Result<Layout> chosenLayout() const;
  void preview();
  void load();
  void save();

  EditedDatasetPtr source_;
  std::vector<std::size_t> shards_;
  Layout base_;  // for all that the dialog has no field for
  RecordId previewed_;
  std::vector<std::pair<Role, KeyChoice*>> roles_;
  QFormLayout* fields_ = nullptr;
  std::array<KeyChoice*, 4> boxKeys_{};
  QComboBox* packing_ = makeChoice(
      "packing", {tr("No boxes"), tr("One list, four numbers per box"), tr("Four lists, one per coordinate")});
  QComboBox* order_ = makeChoice("order", orderDescriptions());
  QComboBox* units_ = makeChoice("units", {tr("Normalised (0 to 1)"), tr("Pixels")});
  QSpinBox* rawHeight_ = makeSpinBox("rawHeight", 0, 99999, tr("height"));
  QSpinBox* rawWidth_ = makeSpinBox("rawWidth", 0, 99999, tr("width"));
  QSpinBox* rawChannels_ = makeSpinBox("rawChannels", 0, 9999, tr("channels"));
  QCheckBox* channelsFirst_ = new QCheckBox(tr("Channels first"));
  KeyChoice* volume_ = nullptr;
  FormatFields* volumeFormat_ = new FormatFields;
  QCheckBox* volumeChannelsFirst_ = new QCheckBox(tr("Channels first"));
  PictureView* picture_ = named(new PictureView, "preview");
  QLabel* caption_ = makeLabel({}, "muted");
  Task files_;
};

}  // namespace rl::ui
