#pragma once

#include <set>

#include <QObject>

#include "core/workspace/history.h"

namespace rl::ui {

/// What views may read of the open dataset and its edits: the newest snapshot, with a signal for each new one.
class DatasetModel : public QObject {
  Q_OBJECT

 public:
  bool isOpen() const { return source() != nullptr; }
  /// Indexed to its end, with the journal restored.
  bool isComplete() const { return isOpen() && dataset().indexComplete; }
  virtual bool changesPending() const = 0;
  /// Counts the changes that can renumber a record's objects unseen: batches, undo, restoring the journal. Nothing
  /// while one is on its way. What was read in another epoch is no basis for an edit by hand.
  virtual std::optional<std::uint64_t> epoch() const = 0;

  const History& history() const { return snapshot_.history; }
  const EditedDatasetPtr& source() const { return history().source; }
  bool readOnly() const { return snapshot_.readOnly; }
  const std::optional<Error>& journalError() const { return snapshot_.journalError; }

  // These need isOpen().
  const Dataset& dataset() const { return source()->dataset(); }
  const Layouts& layouts() const { return source()->schema()->layouts; }
  /// The keys in the dataset's sample and those that edits have brought, in order.
  std::vector<std::string> featureKeys() const {
    std::set<std::string> keys;
    for (const FeatureKey& feature : dataset().sampledKeys) keys.insert(feature.key);
    for (const StepPtr& step : source()->steps()) keys.emplace(step->traits.addedKey);
    keys.erase("");
    return {keys.begin(), keys.end()};
  }

 Q_SIGNALS:
  /// Another dataset, or none: everything known about records is void.
  void replaced();
  /// More records, other edits, or other marks.
  void sourceChanged();
  void completed();
  /// No change is waiting any more.
  void settled();
  void changeRefused(const QString& message);

 protected:
  struct Snapshot {
    History history;
    bool readOnly = false;
    bool joinsOtherFiles = false;
    std::optional<Error> journalError;
    std::vector<std::string> warnings;
  };

  Snapshot snapshot_;
};

}  // namespace rl::ui
