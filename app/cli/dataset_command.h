#pragma once

#include <optional>
#include <string>

#include "app/cli/command.h"
#include "core/audit/settings.h"
#include "core/vision/sight.h"
#include "core/workspace/history.h"

namespace rl::cli {

/// A dataset as a command sees it: with the workspace's edits, and narrowed by `--where`.
struct OpenedDataset {
  History history;
  std::optional<RecordSet> only;
  FindingsPtr findings;             ///< if anything has needed them yet
  std::vector<ComparedPtr> models;  ///< if the user has named them, or anything has needed them
  std::optional<double> minScore;

  const EditedDataset& source() const { return *history.source; }
  const Dataset& dataset() const { return history.source->dataset(); }
  const RecordSet* selection() const { return only ? &*only : nullptr; }
  bool selects(RecordId id) const { return !only || only->contains(id); }
  ShownPredictions shown(const ComparedPtr& model) const { return {model, minScore.value_or(model->bestMinScore)}; }
  /// The first model's, which filters and pictures go by.
  ShownPredictions shown() const { return models.empty() ? ShownPredictions() : shown(models.front()); }
  /// Fails if the user has named a record that is not there.
  Result<> checkRecord(std::optional<std::uint64_t> number) const;
};

/// A command that takes a DATASET, and the options that say how to read it.
class DatasetCommand : public Command {
 protected:
  enum class Where { Taken, NotTaken };

  /// With `takesInputs` false the command declares its own positional arguments, and calls setInputs().
  DatasetCommand(CLI::App& app, Where where, bool takesInputs = true);
  void setInputs(std::vector<std::string> inputs) { reading_.inputs = std::move(inputs); }
  const std::string& where() const { return where_; }
  bool hasInputs() const { return !reading_.inputs.empty(); }

  /// Whether it reads only a few records, so that a remote dataset with index files need not be scanned.
  virtual bool onlyLooks() const { return false; }

  /// Opens, reports the dataset's notices, and selects.
  Result<OpenedDataset> open(Console& console, bool withWorkspace = true) const;

  /// The separate steps, for commands that do something between them.
  Result<OpenedDataset> load(Console& console, Payloads payloads, bool withWorkspace = true) const;
  Result<> select(OpenedDataset& opened, Job& job) const;
  /// Reads those that the user has named, or else those of the workspace and of the records themselves.
  static Result<> requirePredictions(OpenedDataset& opened, Console& console);
  bool namesModel() const { return !model_.empty(); }
  /// Shows the images to the vision model, and says so before that is downloaded. Unless it `judges`, the sight serves
  /// only to compare things.
  Result<vision::SightPtr> look(const OpenedDataset& opened, bool judges, Console& console) const;
  /// How many edits the window holds for these files that `load()` has not applied.
  Result<std::size_t> countUnusedEdits(const Dataset& dataset, Job& job) const;

 private:
  /// A settings file replaces `inherited`, and the other options change the result.
  Result<AuditSettings> auditSettings(AuditSettings inherited) const;
  /// Leaves findings from which every later audit takes them over.
  Result<> addAlteredCopies(OpenedDataset& opened, Console& console) const;

  OpenOptions reading_;
  std::string model_;
  std::string workspace_;
  std::string where_;
  std::vector<std::string> predictions_;
  std::optional<double> minScore_;
  bool windowEdits_ = false;
  bool noCache_ = false;

  // What counts as a finding, wherever a filter can ask for those.
  std::optional<Profile> profile_;
  std::string settingsFile_;
  std::vector<std::string> off_;
  std::vector<std::string> thresholds_;
  bool alteredCopies_ = false;
};

}  // namespace rl::cli
