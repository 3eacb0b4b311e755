#include "core/container/tfrecord/framing.h"
#include "core/import/in_place/opened_labels.h"

namespace rl {
namespace {

/// The images of one part, as if they stood in one file. It serves for their size, their version and fetching ahead.
class JoinedImages final : public StoredFile {
 public:
  JoinedImages(const OpenedLabels& labels, const OpenedLabels::Part& part, Location shownAs)
      : StoredFile(std::move(shownAs), part.ends.back()), labels_(labels), part_(part) {}

  std::string version() const override {
    return labels_.version().empty() ? "" : labels_.version() + ' ' + part_.split;
  }
  Result<> checkUnchanged() const override { return labels_.checkUnchanged(); }
  bool isRemote() const override { return location().isRemote(); }

  Result<std::string_view> read(std::uint64_t /*offset*/, std::size_t count, std::string& /*scratch*/) const override {
    if (count == 0) return "";
    return failAt(location(), "its records are in no file");
  }

  std::uint64_t bytesToFetch(std::uint64_t offset, std::uint64_t count) const override {
    std::uint64_t bytes = 0;
    const std::scoped_lock lock(mutex_);
    for (auto [i, end] = imagesIn(offset, count); i < end && isRemote(); ++i)
      bytes += held_.contains(i) ? held_[i]->bytesToFetch(0, held_[i]->size()) : part_.ends[i] - startOf(i);
    return bytes;
  }

  /// Remote images stay open, so that the next pass finds what this one has fetched.
  void expect(std::uint64_t offset, std::uint64_t count) const override {
    for (auto [i, end] = imagesIn(offset, count); i < end && isRemote(); ++i) {
      for (StoredFilePtr& file : expectFiles({labels_.intake().pathOf(*part_.images[i])})) {
        const std::scoped_lock lock(mutex_);
        held_[i] = std::move(file);
      }
    }
  }

  std::uint64_t startOf(std::size_t image) const { return image == 0 ? 0 : part_.ends[image - 1]; }

 private:
  std::pair<std::size_t, std::size_t> imagesIn(std::uint64_t offset, std::uint64_t count) const {
    const auto indexAt = [&](std::uint64_t at) {
      return std::ranges::upper_bound(part_.ends, at) - part_.ends.begin();
    };
    return {indexAt(offset), indexAt(offset + count)};
  }

  const OpenedLabels& labels_;
  const OpenedLabels::Part& part_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, StoredFilePtr> held_;
};

class LabelContainer final : public Container {
 public:
  LabelContainer(std::shared_ptr<const OpenedLabels> labels, std::size_t part, Location shownAs)
      : labels_(std::move(labels)), part_(labels_->parts()[part]), images_(*labels_, part_, std::move(shownAs)) {}

  ContainerKind kind() const override { return ContainerKind::Labels; }
  const StoredFile& file() const override { return images_; }
  Compression compression() const override { return Compression::None; }
  std::optional<std::uint64_t> unpackedSize() const override { return images_.size(); }
  std::unique_ptr<Reader> reader() const override { return std::make_unique<RecordMaking>(*this); }

  std::string describe(RecordKey key) const override {
    return labels_->intake().shortPath(labels_->intake().pathOf(*part_.images[key.value]));
  }

  Result<> checkStart(RecordKey start, const Job& /*job*/) const override {
    return start == RecordKey(0) ? Result<>() : failAt(images_.location(), "labels have no byte offsets to start at");
  }

  Result<> peek(RecordKey start, const std::function<bool(std::string_view)>& visit) const override {
    for (std::size_t i = start.value; i < part_.images.size(); ++i) {
      const Result<std::string> record = labels_->recordOf(part_, i);
      if (!record && !isFaultOfRecord(record.error())) return Failure(record.error());
      if (record && !visit(Frame{*record}.payload())) break;
    }
    return {};
  }

  Result<std::vector<RecordKey>> proposeStarts(RecordKey start, std::uint64_t /*stretchBytes*/) const override {
    return std::vector{start};
  }

  Result<Listing> list(std::span<const RecordKey> /*starts*/, std::size_t firstRecords, Payloads payloads, Job& job,
                       const TakeList& take) const override {
    Listing listing;
    for (std::size_t i = 0, capacity = firstRecords; i < part_.images.size(); capacity = kListRecords) {
      if (job.stopRequested()) return cancelled();
      RecordList list;
      for (; i < part_.images.size() && list.keys.size() < capacity && list.bytes < kListBytes; ++i) {
        list.keys.emplace_back(i);
        list.checksums.push_back(labels_->checksumOf(part_, i));
        list.end = RecordKey(i + 1);
        list.bytes += bytesOf(list, list.keys.size() - 1);
      }
      if (payloads == Payloads::Check) RL_TRY(findDamage(list, listing.damage));
      job.advance(list.bytes);
      RL_TRY(take(std::move(list)));
    }
    return listing;
  }

  std::uint64_t bytesOf(const RecordList& list, std::size_t row) const override {
    return extentOf(list, row, row + 1).second;
  }

  std::pair<std::uint64_t, std::uint64_t> extentOf(const RecordList& list, std::size_t row,
                                                   std::size_t end) const override {
    const std::uint64_t start = images_.startOf(list.keys[row].value);
    return {start, part_.ends[list.keys[end - 1].value] - start};
  }

 private:
  class RecordMaking final : public Reader {
   public:
    explicit RecordMaking(const LabelContainer& container) : container_(container) {}

    Result<StoredRecord> read(const RecordList& list, std::size_t row, Payloads /*payloads*/) override {
      const auto [offset, size] = container_.extentOf(list, row, row + 1);
      container_.images_.expect(offset, size);
      RL_ASSIGN(record_, container_.labels_->recordOf(container_.part_, list.keys[row].value));
      return StoredRecord{.payload = Frame{record_}.payload(), .framed = record_};
    }

   private:
    const LabelContainer& container_;
    std::string record_;
  };

  Result<> findDamage(const RecordList& list, std::vector<Damage>& damage) const {
    images_.expect(images_.startOf(list.keys.front().value), list.bytes);
    for (const RecordKey key : list.keys) {
      const Result<std::string> record = labels_->recordOf(part_, key.value);
      if (!record && !isFaultOfRecord(record.error())) return Failure(record.error());
      if (!record) damage.push_back({.key = key, .message = record.error().cause, .listed = true});
    }
    return {};
  }

  std::shared_ptr<const OpenedLabels> labels_;
  const OpenedLabels::Part& part_;
  JoinedImages images_;
};

}  // namespace

ContainerPtr makeLabelContainer(std::shared_ptr<const OpenedLabels> labels, std::size_t part, Location shownAs) {
  return std::make_shared<LabelContainer>(std::move(labels), part, std::move(shownAs));
}

}  // namespace rl
