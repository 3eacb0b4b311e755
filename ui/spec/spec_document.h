#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/spec/spec_check.h"
#include "ui/document/viewing.h"

namespace rl::ui {

using SpecPtr = std::shared_ptr<const Spec>;

/// The spec that the panel shows, the specs before it, and the jobs that make, keep and check one.
class SpecDocument : public QObject {
  Q_OBJECT

 public:
  SpecDocument(const DatasetModel& data, Analysis& analysis, RecordList& list, const Viewing& viewing);

  /// Null until one is inferred or loaded. It has always passed checkSpec().
  const SpecPtr& spec() const { return state_.spec; }
  /// "Inferred", "spec.json, edited"
  QString origin() const;
  /// Of the last check, while neither the spec nor the records have changed.
  const std::optional<SpecReport>& report() const { return report_; }
  bool canUndo() const { return !earlier_.empty(); }
  /// Whether the last spec that was edited by hand is in no file, even if another has taken its place since.
  bool hasUnsavedEdits() const { return unsaved_ != nullptr; }
  /// Whether nothing has been tried yet for the open dataset.
  bool isUntouched() const { return untouched_; }

  /// The spec with the feature at `index` replaced or removed, or with one added if that is past the end.
  Result<Spec> with(std::size_t index, std::optional<FeatureSpec> feature) const;
  /// The feature as it was inferred or loaded.
  const FeatureSpec* original(const FeatureSpec& feature) const;
  void set(Spec spec);
  void undo();

  void infer();
  void load(const Location& path);
  void save(const Location& path);
  void copyPython();
  /// Filters the views to the records that fail, if any do.
  void checkAll();
  void showFailures();

  Task& task() { return task_; }

 Q_SIGNALS:
  void changed();
  void said(rl::Severity severity, const QString& text);

 private:
  struct State {
    SpecPtr spec;
    SpecPtr original;
    QString origin;

    SpecPtr edited() const { return spec == original ? nullptr : spec; }
  };

  void enter(State state);
  void forgetReport();

  const DatasetModel& data_;
  Analysis& analysis_;
  RecordList& list_;
  const Viewing& viewing_;
  State state_;
  std::vector<State> earlier_;
  SpecPtr unsaved_;
  std::vector<std::string> editedFor_;  // the inputs that were open when it was edited
  bool untouched_ = true;
  std::optional<SpecReport> report_;
  EditedDatasetPtr checked_;  // the records that report_ is about
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
