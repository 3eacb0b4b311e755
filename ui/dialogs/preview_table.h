#pragma once

#include <QTreeWidget>

#include "core/edit/preview.h"
#include "core/workspace/history.h"

namespace rl::ui {

/// An edit that has been resolved and tried, but not made.
struct Rehearsal {
  StepPtr step;
  EditPreview preview;

  bool changesAnything() const { return preview.matches > 0 || step->before != step->after; }
};

/// Reads records, so not for the GUI thread.
Result<Rehearsal> rehearse(Edit edit, const History& history, const Known& known, Job& job);

/// The first changes that an edit would make, before and after.
class PreviewTable : public QTreeWidget {
  Q_OBJECT

 public:
  PreviewTable();
  void show(const Rehearsal& rehearsal);
  /// "12 records match."
  static QString summaryOf(const EditPreview& preview);

 Q_SIGNALS:
  void recordClicked(rl::RecordId record);

 private:
  std::vector<RecordId> records_;  // of the first rows; any others are about label maps
};

}  // namespace rl::ui
