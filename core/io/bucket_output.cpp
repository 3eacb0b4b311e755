#include "core/io/bucket_output.h"

#include <future>

#include "core/storage/remote/transfers.h"

namespace rl {
namespace {

using remote::serviceOf;
using remote::Upload;

/// S3 takes 10,000 parts, so they grow: to 2 GiB a part and 10 TiB in all.
std::size_t sizeOfPart(std::size_t number) {
  return Upload::kPartUnit * (1 + number / 40);
}

/// Sends one part while the next is being written.
class PartSender final : public ByteSink {
 public:
  PartSender(Location target, std::unique_ptr<Upload>& upload, std::unique_ptr<ByteSink> rest)
      : target_(std::move(target)), upload_(upload), rest_(std::move(rest)) {}

  Result<> write(std::string_view bytes) override {
    while (buffer_.size() + bytes.size() > sizeOfPart(parts_)) {
      const std::size_t room = sizeOfPart(parts_++) - buffer_.size();
      buffer_ += bytes.substr(0, room);
      bytes.remove_prefix(room);
      RL_TRY(awaitPart());
      sending_ = std::async(std::launch::async | std::launch::deferred,
                            [this, part = std::exchange(buffer_, {})]() -> Result<> {
                              if (!upload_) {
                                RL_ASSIGN(upload_, serviceOf(target_).beginUpload(target_));
                              }
                              return upload_->addPart(part);
                            });
    }
    buffer_ += bytes;
    return {};
  }

  Result<> finish() override {
    RL_TRY(awaitPart());
    RL_TRY(rest_->writeOwn(buffer_));
    return rest_->finish();
  }

 private:
  Result<> awaitPart() { return sending_.valid() ? inFile(target_, sending_.get()) : Result<>(); }

  Location target_;
  std::unique_ptr<Upload>& upload_;
  std::unique_ptr<ByteSink> rest_;
  std::string buffer_;
  std::size_t parts_ = 0;
  std::future<Result<>> sending_;  // last, since it uses the others until it is done
};

Result<> forEachName(const std::vector<Location>& names, const std::function<Result<>(const Location&)>& act) {
  constexpr unsigned kParallelRequests = 16;
  Job job(kParallelRequests);
  return runInParallel(job, names.size(), [&](std::size_t i) { return act(names[i]); });
}

Result<> checkAllInBucket(const Location& folder, const std::vector<Location>& names, const FolderDigests& files) {
  forgetRemoteListings();
  for (Location listed; const Location& name : names) {
    if (const Location parent = (folder / name).parent(); std::exchange(listed, parent) != parent)
      RL_TRY(listFolder(parent));
    if (const FileStatus status = statusOf(folder / name);
        status.kind != EntryKind::File || status.size != files.find(name)->second.size)
      return failAt(folder / name, ErrorCode::System, "the bucket does not hold this file as it was sent");
  }
  return {};
}

}  // namespace

std::unique_ptr<ByteSink> BucketOutput::start(const Location& target, std::unique_ptr<ByteSink> rest) {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<PartSender>(target, uploads_[target], std::move(rest));
}

bool BucketOutput::planCopy(const Location& target, const Location& original, std::uint64_t size) {
  if (!original.isRemote() || &serviceOf(original) != &serviceOf(target) || size > remote::kMostCopiedBytes)
    return false;
  const std::scoped_lock lock(mutex_);
  originals_[target] = original;
  return true;
}

bool BucketOutput::redirectCopy(const Location& target, const Location& to) {
  const std::scoped_lock lock(mutex_);
  auto planned = originals_.extract(target);
  if (planned) originals_[to] = planned.mapped();
  return !planned.empty();
}

Result<> BucketOutput::publish(const Location& target, const Location& rest) {
  if (const auto planned = originals_.find(target); planned != originals_.end())
    return inFile(target, serviceOf(target).copy(planned->second, target));
  RL_ASSIGN(const WholeFilePtr file, readWhole(rest));
  std::string_view bytes = file->bytes();
  std::unique_lock lock(mutex_);
  std::unique_ptr<Upload> upload = std::move(uploads_[target]);
  lock.unlock();
  if (!upload && bytes.size() <= sizeOfPart(0)) return inFile(target, serviceOf(target).put(target, bytes));
  if (!upload) {
    RL_ASSIGN(upload, inFile(target, serviceOf(target).beginUpload(target)));
    for (std::size_t part = 0; bytes.size() > sizeOfPart(part); bytes.remove_prefix(sizeOfPart(part++)))
      RL_TRY(inFile(target, upload->addPart(bytes.substr(0, sizeOfPart(part)))));
  }
  return inFile(target, upload->finish(bytes));
}

Result<> BucketOutput::fill(const Location& folder, const Location& staging, const FolderDigests& files,
                            const FolderDigests& replaced) {
  const remote::Service& service = serviceOf(folder);
  std::vector<Location> names;
  for (const auto& [name, digest] : files) {
    if (name != kManifestName) names.push_back(name);
  }
  std::vector<Location> old;
  for (const auto& [name, digest] : replaced) old.push_back(name);
  FolderDigests both = replaced;
  both.insert(files.begin(), files.end());
  const auto remove = [&](const Location& name) { return inFile(folder / name, service.remove(folder / name)); };
  const auto put = [&](const Location& name) { return publish(folder / name, staging / name); };
  std::erase_if(old, [&](const Location& name) { return files.contains(name); });

  Result<> outcome = inFile(folder, service.put(folder / kUnfinishedName, formatManifest(both)))
                         .and_then([&] { return forEachName(names, put); })
                         .and_then([&] { return forEachName(old, remove); })
                         .and_then([&] { return checkAllInBucket(folder, names, files); })
                         .and_then([&] { return put(kManifestName); });
  forgetRemoteListings();
  // What has been replaced cannot be brought back, so then the mark stays. So it does after copies, since the same
  // files may be those of a twin of this process, which has finished.
  const bool isWhole = outcome || (replaced.empty() && originals_.empty() &&
                                   forEachName(names, remove).and_then([&] { return remove(kManifestName); }));
  const Result<> unmarked = isWhole ? remove(kUnfinishedName) : outcome;
  if (unmarked || (!outcome && outcome.error().code == ErrorCode::Invalid && !isPresent(folder))) return outcome;
  const Error& error = outcome ? unmarked.error() : outcome.error();
  return fail({error.code}, "{}. The folder is left unfinished; write to it again", error.message());
}

Result<> checkWritable(const Location& location) {
  if (!location.isRemote() || serviceOf(location).isBucket()) return {};
  return inFile(location, serviceOf(location).put(location, ""));
}

Result<> removeTree(const Location& location) {
  if (std::error_code error; !location.isRemote()) {
    fs::remove_all(location.local(), error);
    return error ? failAt(location, ErrorCode::System, "cannot remove: {}", error.message()) : Result<>();
  }
  forgetRemoteListings();
  const FailureWatch reads;
  std::vector<Location> files{location};
  for (std::vector<Location> folders{location}; !folders.empty();) {
    const std::vector<FolderEntry> entries = entriesOf(folders.back());
    folders.pop_back();
    for (const FolderEntry& entry : entries)
      (entry.kind == EntryKind::Folder ? folders : files).push_back(entry.location);
  }
  RL_TRY(reads.status());
  return forEachName(files, [](const Location& file) { return inFile(file, serviceOf(file).remove(file)); })
      .map(forgetRemoteListings);
}

Location usualTemporaryFolder() {
  return remote::settingOf({"TMPDIR"}, "/var/tmp");
}

}  // namespace rl
