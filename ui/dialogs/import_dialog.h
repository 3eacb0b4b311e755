#pragma once

#include "core/import/import.h"
#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// Takes an import's options. A dry run behind it counts the images and boxes, and shows what would be left out.
class ImportDialog : public FormDialog {
  Q_OBJECT

 public:
  ImportDialog(QWidget* parent, ImportOptions start);

  ImportOptions options() const;

 private:
  void addRows();
  QWidget* makeSourceRow();
  void invalidate();
  /// Suggests the format and an output folder.
  void lookAtSource();
  void rehearse();
  void show(const ImportReport& report);

  ImportOptions options_;  // but for the format and the shards
  QLineEdit* source_ =
      fieldFor(options_.source, "source", tr("Annotations"), tr("An annotation file, or a dataset folder"));
  QComboBox* format_ = makeChoice("format", {});
  QCheckBox* masks_ =
      checkFor(options_.masks, "masks", tr("Include masks"), tr("Also store each segmentation as a PNG mask"));
  QCheckBox* statedSizes_ = checkFor(options_.statedSizes, "statedSizes", tr("Images were resized after labelling"),
                                     tr("Normalise boxes by the image size given in the annotations"));
  QLineEdit* folder_ = fieldFor(options_.folder, "folder", tr("Output folder"));
  QSpinBox* shards_ = makeSpinBox("shards", 0, 99999, tr("Automatic"));
  QLabel* totals_ = makeProgressLabel("totals");
  OutputList* findings_ = new OutputList("findings", tr("Findings and files to be written"));
  bool sourceIsNew_ = options_.folder.empty();
  QString suggestedFolder_;
};

}  // namespace rl::ui
