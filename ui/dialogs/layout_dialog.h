#pragma once

#include <QCheckBox>
#include <QTimer>

#include "ui/canvas/picture_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/record_list.h"
#include "ui/tensor/format_fields.h"

namespace rl::ui {

/// Corrects which feature plays which role, beside a record drawn as the layout so far would have it. The change is an
/// edit, so it can be undone and is remembered with the dataset.
class LayoutDialog : public FormDialog {
  Q_OBJECT

 public:
  LayoutDialog(QWidget* parent, Document& document, const RecordList& list);

  void accept() override;

 private:
  QWidget* makeFields();
  QLayout* makePreview();
  void setLayoutShown(const Layout& layout);
  void showVolumeFormat();
  Result<Layout> chosenLayout() const;
  void preview();
  void load();
  void save();

  Document& document_;
  Layout base_;  // for all that the dialog has no field for
  RecordId previewed_;
  std::vector<std::pair<Role, KeyChoice*>> roles_;
  QFormLayout* fields_ = nullptr;
  std::array<KeyChoice*, 4> boxKeys_{};
  QComboBox* packing_;
  QComboBox* order_;
  QComboBox* units_;
  QSpinBox* rawHeight_;
  QSpinBox* rawWidth_;
  QSpinBox* rawChannels_;
  QCheckBox* channelsFirst_;
  KeyChoice* volume_ = nullptr;
  FormatFields* volumeFormat_;
  QCheckBox* volumeChannelsFirst_;
  PictureView* picture_;
  QLabel* caption_;
  QTimer pause_;
  Worker files_;
  Worker worker_;
};

}  // namespace rl::ui
