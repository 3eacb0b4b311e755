#pragma once

#include <memory>
#include <string>

#include "core/base/job.h"
#include "core/dataset/dataset.h"
#include "core/layout/objects.h"
#include "core/layout/picture.h"

namespace rl {

/// An object that a fix took out of a record.
struct RemovedObject {
  RecordId record;
  std::size_t object = 0;  ///< its index at the time
  std::string_view check;
  std::string label;
  Box box;
};

struct Record {
  RecordId id;
  RecordPlace place;
  StoredRecord stored;  ///< the source's bytes; empty if they cannot be read
  Example example;      ///< with edits applied; empty if the record is damaged
  bool dropped = false;
  std::string movedTo;    ///< the split that an edit has put it in, if that is not its file's
  std::string damage;     ///< why it cannot be trusted
  bool tooLarge = false;  ///< the damage is only that it is past the limit
  std::string refusal;    ///< why an edit could not be applied to it
  std::vector<RemovedObject> removedByFixes;
  FormerImageName formerImageName;
  ObjectIds objectIds;

  bool edited() const { return example.changed(); }
  const std::string& splitIn(const Dataset& dataset) const {
    return movedTo.empty() ? dataset.shards[place.shard].split : movedTo;
  }
};

/// Where to look for the image that `record` names.
ImageFolder imageFolderOf(const Dataset& dataset, const Record& record);

/// One thread's way to the records of a RecordSource, which must outlive it.
class RecordReader {
 public:
  explicit RecordReader(const Dataset& dataset) : dataset_(dataset) {}
  virtual ~RecordReader() = default;

  /// Valid until the next read. Ascending order is cheapest.
  Record& read(RecordId id, Payloads payloads);
  /// Has `prepare` called before the next read, if there is one.
  void beforeNextRead(std::function<void()> prepare) { prepare_ = std::move(prepare); }
  /// The first read that failed. Its record looked damaged, but nothing that was made of it may be kept.
  const Result<>& status() const { return status_; }
  /// The same, after making sure that the bytes of the last record were not lost while they were looked at.
  Result<> confirm();

 protected:
  virtual void applyEdits(Record& /*record*/) {}

 private:
  void noteFailure(const Error& error);

  const Dataset& dataset_;
  std::unique_ptr<Container::Reader> stored_;
  Result<> status_;
  std::function<void()> prepare_;
  std::size_t shard_ = 0;
  std::size_t chunk_ = 0;
  Record record_;
};

/// The records of a dataset as the user is meant to see them. This base gives them unedited. Immutable.
class RecordSource {
 public:
  explicit RecordSource(DatasetPtr dataset) : dataset_(std::move(dataset)) {}
  virtual ~RecordSource() = default;

  const Dataset& dataset() const { return *dataset_; }
  const DatasetPtr& sharedDataset() const { return dataset_; }
  virtual const SchemaPtr& schema() const { return dataset_->schema; }
  /// The schema before any edit.
  virtual const SchemaPtr& startSchema() const { return dataset_->schema; }
  bool sameOrigin(const RecordSource& other) const {
    return dataset_ == other.dataset_ && startSchema() == other.startSchema();
  }
  const Layout& mainLayout() const { return schema()->layouts.main(); }
  const Layout& layoutOf(const Record& record) const { return schema()->layouts.forShard(record.place.shard); }
  RecordContext contextOf(const Record& record) const;
  /// Its labels first.
  std::vector<ObjectSet> objectSetsOf(const Record& record) const;

  virtual std::unique_ptr<RecordReader> reader() const { return std::make_unique<RecordReader>(*dataset_); }

  /// What a class of the source files is called after the edits that renamed or merged all of it.
  virtual std::string titleNow(const std::string& title) const { return title; }
  /// Equal between two sources with one origin only if they give these records alike; 0 if no edit reaches them.
  virtual std::uint64_t revisionOf(RecordSet::Run /*records*/) const { return 0; }
  /// Equal between two sources, in any two processes, only if they give all records alike and read them alike.
  virtual std::string identity() const { return dataset_->fingerprint(); }
  /// The records that edits have named one by one, and not reached by a rule.
  virtual RecordSet editedByHand() const { return {}; }

 private:
  DatasetPtr dataset_;
};

}  // namespace rl
