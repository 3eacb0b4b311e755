#include "core/io/output_file.h"

#include <algorithm>
#include <cerrno>
#include <new>

#include <fcntl.h>
#include <snappy.h>
#include <unistd.h>
#include <zlib.h>

#include <QtEndian>

#include "core/io/bucket_output.h"
#include "core/io/staging_place.h"
#include "core/storage/remote/transfers.h"

namespace rl {
namespace {

constexpr std::size_t kOutputBufferBytes = 256 << 10;

/// Calls `flush`, which must empty the buffer, each time that holds `block` bytes.
Result<> appendInBlocks(std::string& buffer, std::string_view bytes, std::size_t block, auto flush) {
  while (buffer.size() + bytes.size() >= block) {
    const std::size_t room = block - buffer.size();
    buffer += bytes.substr(0, room);
    bytes.remove_prefix(room);
    RL_TRY(flush());
  }
  buffer += bytes;
  return {};
}

class OutputFile final : public ByteSink {
 public:
  OutputFile(Descriptor descriptor, Location shownAs)
      : descriptor_(std::move(descriptor)), shownAs_(std::move(shownAs)) {}

  Result<> write(std::string_view bytes) override {
    // Even large pieces are copied: given a truncated mapping, the kernel would fail the write and blame the output.
    return appendInBlocks(buffer_, bytes, kOutputBufferBytes, [&] { return flush(); });
  }

  Result<> writeOwn(const std::string& bytes) override {
    if (bytes.size() < kOutputBufferBytes / 4) return write(bytes);
    RL_TRY(flush());
    if (!writeFully(descriptor_, bytes)) return systemFailure(shownAs_, "cannot write");
    return {};
  }

  Result<> finish() override {
    RL_TRY(flush());
    if (::fsync(descriptor_.get()) != 0 || ::close(descriptor_.release()) != 0) {
      return systemFailure(shownAs_, "cannot write");
    }
    return {};
  }

 private:
  Result<> flush() {
    if (!writeFully(descriptor_, buffer_)) return systemFailure(shownAs_, "cannot write");
    buffer_.clear();
    return {};
  }

  Descriptor descriptor_;
  Location shownAs_;
  std::string buffer_;
};

class DeflatingSink final : public ByteSink {
 public:
  DeflatingSink(std::unique_ptr<ByteSink> sink, Compression compression) : sink_(std::move(sink)) {
    const int windowBits = compression == Compression::Gzip ? 31 : 15;
    constexpr int kMemoryLevel = 9;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  DeflatingSink(const DeflatingSink&) = delete;
  DeflatingSink& operator=(const DeflatingSink&) = delete;
  ~DeflatingSink() override { deflateEnd(&stream_); }

  Result<> write(std::string_view bytes) override { return pump(bytes, Z_NO_FLUSH); }

  Result<> finish() override {
    RL_TRY(pump({}, Z_FINISH));
    return sink_->finish();
  }

 private:
  Result<> pump(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      deflate(&stream_, flush);
      RL_TRY(sink_->write({buffer_.data(), buffer_.size() - stream_.avail_out}));
    } while (stream_.avail_out == 0);
    return {};
  }

  std::unique_ptr<ByteSink> sink_;
  z_stream stream_{};
  std::vector<char> buffer_ = std::vector<char>(kOutputBufferBytes);
};

class SnappySink final : public ByteSink {
 public:
  explicit SnappySink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {}

  Result<> write(std::string_view bytes) override {
    // TensorFlow's reader has room for 256 KiB, both before and after inflating.
    constexpr std::size_t kBlock = 128 << 10;
    return appendInBlocks(buffer_, bytes, kBlock, [&] { return flush(); });
  }

  Result<> finish() override {
    if (!buffer_.empty()) RL_TRY(flush());
    return sink_->finish();
  }

 private:
  Result<> flush() {
    std::string block;
    const auto length = qToBigEndian(static_cast<quint32>(snappy::Compress(buffer_.data(), buffer_.size(), &block)));
    buffer_.clear();
    RL_TRY(sink_->write({reinterpret_cast<const char*>(&length), sizeof length}));
    return sink_->write(block);
  }

  std::unique_ptr<ByteSink> sink_;
  std::string buffer_;
};

}  // namespace

bool writeFully(const Descriptor& descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

Result<std::unique_ptr<ByteSink>> createOutputFile(const Location& path, const Location& shownAs) {
  Descriptor descriptor(::open(path.local().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!descriptor) return systemFailure(shownAs, "cannot create");
  return std::make_unique<OutputFile>(std::move(descriptor), shownAs);
}

Result<> replaceFile(const Location& path, std::string_view bytes) {
  return replaceFile(path, [&](ByteSink& file) { return file.write(bytes); });
}

Result<> replaceFile(const Location& path, const std::function<Result<>(ByteSink&)>& fill) {
  const Location target = resolvedPath(path);
  RL_TRY(checkWritable(target));
  RL_ASSIGN(const StagingPlace place,
            StagingPlace::create(target.isRemote() ? usualTemporaryFolder() : target.parent(), path));
  const Location temporary = place.path() / "output";
  RL_ASSIGN(const auto file, createOutputFile(temporary, path));
  RL_TRY(fill(*file));
  RL_TRY(file->finish());
  if (target.isRemote()) return BucketOutput().publish(target, temporary).map(forgetRemoteListings);
  if (::rename(temporary.local().c_str(), target.local().c_str()) != 0) return systemFailure(path, "cannot write");
  return syncFolder(target.parent(), path);
}

Result<> syncFolder(const Location& folder, const Location& shownAs) {
  const Descriptor descriptor(::open(folder.local().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot sync a folder, and say so.
  if (!descriptor || (::fsync(descriptor.get()) != 0 && errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP))
    return systemFailure(shownAs, "cannot sync");
  return {};
}

Result<> createFolders(const Location& folder, const Location& shownAs) {
  if (folder.isRemote()) return {};  // a bucket has none
  std::error_code error;
  fs::create_directories(folder.local(), error);
  return error ? failAt(shownAs, ErrorCode::System, "cannot create: {}", error.message()) : Result<>();
}

std::uint64_t freeSpaceIn(const Location& folder) {
  std::error_code unknown;
  return fs::space(folder.local(), unknown).available;
}

Result<> writeDurably(const Location& path, const std::vector<Patch>& patches) {
  const Descriptor file(::open(path.local().c_str(), O_WRONLY | O_CLOEXEC));
  const auto write = [&](const Patch& patch) {
    return ::lseek(file.get(), static_cast<off_t>(patch.offset), SEEK_SET) >= 0 && writeFully(file, patch.bytes);
  };
  if (!file || !std::ranges::all_of(patches, write) || ::fdatasync(file.get()) != 0)
    return systemFailure(path, "cannot write");
  return {};
}

Result<std::optional<Descriptor>> tryLock(const Location& path, std::span<const std::uint64_t> keys) {
  RL_TRY(createFolders(path.parent(), path.parent()));
  Descriptor file(::open(path.local().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return systemFailure(path, "cannot create");
  // A byte for each key, so that one descriptor serves thousands of them.
  for (const std::uint64_t key : keys) {
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(key >> 2), .l_len = 1};
    if (::fcntl(file.get(), F_OFD_SETLK, &byte) == 0) continue;
    if (errno == EAGAIN || errno == EACCES) return std::optional<Descriptor>();
    return systemFailure(path, "cannot lock");
  }
  return std::optional(std::move(file));
}

std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink, Compression compression) {
  if (compression == Compression::None) return sink;
  if (compression == Compression::Snappy) return std::make_unique<SnappySink>(std::move(sink));
  return std::make_unique<DeflatingSink>(std::move(sink), compression);
}

}  // namespace rl
