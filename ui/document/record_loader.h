#pragma once

#include <deque>
#include <mutex>
#include <unordered_set>

#include <QCache>
#include <QHash>

#include "ui/document/dataset_model.h"
#include "ui/document/task.h"

namespace rl::ui {

/// What a tile or a table row shows of one record.
struct RecordSummary {
  QString filename;
  std::optional<std::size_t> objects;  ///< nothing if its layout has no boxes
  bool edited = false;
  bool dropped = false;
  bool damaged = false;
  Picture picture;                ///< for tiles
  QHash<QString, QString> cells;  ///< for rows, by column

  int side = 0;
  std::uint64_t revision = 0;
  SchemaPtr startSchema;
};

/// The title of a feature's column in the table.
QString columnTitle(std::string_view key, bool inLists);

/// Loads summaries in the background into a cache that is bounded in bytes. Each request replaces the one before, so
/// only what is on screen now is ever worked on.
class RecordLoader : public QObject {
  Q_OBJECT

 public:
  enum class Content { Pictures, Cells };

  RecordLoader(const DatasetModel& data, Content content);

  /// May be out of date or too small, which is better to show than nothing. Valid until the event loop runs again.
  const RecordSummary* find(RecordId id) const { return cache_.object(id.value); }
  qsizetype cachedBytes() const { return cache_.totalCost(); }
  /// The most urgent first. `side` is the longer side of the pictures, in device pixels.
  void request(const std::vector<RecordId>& records, int side = 0);

 Q_SIGNALS:
  void loaded(rl::RecordId id);

 private:
  struct Request {
    EditedDatasetPtr source;
    int side = 0;
    std::deque<RecordId> records;
  };

  /// Takes records from the request until it has none left.
  struct Lane {
    EditedDatasetPtr source;
    std::unique_ptr<RecordReader> reader;  // kept, so that a compressed file is inflated onwards
    Task task;
  };

  Result<> work(Lane& lane, const Job& job, const std::function<void(RecordId, RecordSummary)>& deliver);
  void store(RecordId id, RecordSummary summary);

  const DatasetModel& data_;
  Content content_;
  QCache<std::uint32_t, RecordSummary> cache_;
  std::mutex mutex_;  // for the two below
  Request request_;
  std::unordered_set<RecordId> loading_;
  std::deque<Lane> lanes_;
};

}  // namespace rl::ui
