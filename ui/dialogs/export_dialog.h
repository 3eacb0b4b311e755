#pragma once

#include "core/formats/format.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// Sums up the changes and takes an export's options. A dry run behind it lists the files, and finds problems early.
class ExportDialog : public FormDialog {
  Q_OBJECT

 public:
  ExportDialog(QWidget* parent, const History& history, const Analysis& analysis, const RecordList& list,
               ExportOptions start, const Format* startFormat);

  Result<ExportOptions> options() const;
  const Format* format() const;

 private:
  void addSummary();
  void showStart();
  void invalidate();
  void rehearse();
  void show(const ExportReport& report);

  EditedDatasetPtr source_;
  const Analysis& analysis_;
  ExportOptions options_;  // but for what options() reads from the controls below
  RecordSet filtered_;
  QComboBox* format_ = makeChoice("format", {});
  QComboBox* scope_ = makeChoice("scope", {tr("All records")});
  QCheckBox* split_ = makeCheck("split", tr("Re-split"), !options_.splits.empty());
  QLineEdit* shares_ = makeField("shares", tr("Splits and their shares"));
  QLineEdit* groupBy_ = makeField("groupBy", tr("Group by"), tr("Optional: a filename regex, such as ^(video\\d+)_"));
  QCheckBox* keepDuplicates_ =
      makeCheck("keepDuplicates", tr("Duplicate and near-duplicate images"), !options_.partDuplicates);
  QSpinBox* shards_ = makeSpinBox("shards", 0, 99999, tr("Unchanged"));
  QCheckBox* shuffle_ = makeCheck("shuffle", tr("Shuffle, with seed"), options_.shuffleSeed.has_value());
  QSpinBox* seed_ = makeSpinBox("seed", 0, std::numeric_limits<int>::max());
  QComboBox* compression_ = makeChoice("compression", {tr("Unchanged"), tr("None"), "GZIP", "ZLIB"});
  QLabel* totals_ = makeProgressLabel("totals");
  OutputList* files_ = new OutputList("files", tr("Files to be written"));
};

}  // namespace rl::ui
