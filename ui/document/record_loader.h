#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_set>

#include <QCache>
#include <QHash>
#include <QObject>

#include "ui/document/document.h"

namespace rl::ui {

/// What a tile or a table row shows of one record.
struct RecordSummary {
  QString filename;
  std::size_t objects = 0;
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

/// Loads summaries on its own threads into a cache that is bounded in bytes. Each request replaces the one before, so
/// only what is on screen now is ever worked on.
class RecordLoader : public QObject {
  Q_OBJECT

 public:
  enum class Content { Pictures, Cells };

  RecordLoader(Document& document, Content content, QObject* parent = nullptr);
  ~RecordLoader() override;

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
    std::uint64_t generation = 0;
    std::deque<RecordId> records;
  };

  void loop(const std::stop_token& stop);
  /// One record for each turn of the event loop, where the system had no thread to spare.
  void loadWithoutThread();
  void store(RecordId id, std::uint64_t generation, RecordSummary summary);

  Document& document_;
  Content content_;
  QCache<std::uint32_t, RecordSummary> cache_;
  std::mutex mutex_;
  std::condition_variable_any requested_;
  Request request_;
  std::unordered_set<RecordId> loading_;
  std::vector<std::jthread> threads_;
};

}  // namespace rl::ui
