#pragma once

#include <functional>

#include <QColor>

#include "core/edit/corrections.h"
#include "core/edit/ops/ops.h"
#include "core/workspace/workspace.h"

namespace rl::ui {

/// How a view changes the dataset. Each call returns at once; the changes are made in order, and show in DatasetModel.
class Editor {
 public:
  /// Whether a change can renumber objects unseen.
  enum class Reach { Known, Sweeping, UndoOrRedo };
  using MakeEdit = std::function<Result<Edit>(const History&)>;

  virtual ~Editor() = default;

  void apply(Edit edit);
  /// For a view that keeps track of the objects' numbers itself.
  void apply(Edit edit, Reach reach);
  /// For an edit that takes reading to make, such as one whose value is a file. It is made in the background.
  void apply(MakeEdit makeEdit);
  /// For several edits that are made together, or not at all.
  void applyAll(std::function<Result<>(EditResolver&)> make);
  void undo();
  void redo();
  void goTo(std::size_t position);
  void mark(RecordSet records, bool asReviewed);
  void setColour(std::string title, QColor colour);
  /// Gives a class one of the digit keys, from 1.
  void setKey(std::string title, std::size_t key);
  void annotate(Annotating request);
  void dismiss(Dismissal dismissal, bool dismissed);
  void keep(std::vector<Kept> answers, bool kept);
  void listPredictions(Location path, bool listed);
  void setAuditSettings(const AuditSettings& settings);

 protected:
  virtual void change(Reach reach, std::function<Result<>(Workspace&, Job&)> action) = 0;
  virtual Known known() const = 0;
};

}  // namespace rl::ui
