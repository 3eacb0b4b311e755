#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/storage/byte_source.h"
#include "core/storage/local/local_storage.h"
#include "core/storage/storage.h"

namespace rl {

/// Somewhere to write bytes in order. Nothing is certain to be stored until finish() succeeds.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual Result<> write(std::string_view bytes) = 0;
  /// For bytes that lie in no mapped file, which can be written without a copy.
  virtual Result<> writeOwn(const std::string& bytes) { return write(bytes); }
  virtual Result<> finish() = 0;
};

/// A new, buffered file in which every write, the sync and the close are checked. Fails if `path` exists. Errors speak
/// of `shownAs`, the name that the user knows.
Result<std::unique_ptr<ByteSink>> createOutputFile(const Location& path, const Location& shownAs);

/// Writes beside `path` and renames, so that the file is whole or as it was.
Result<> replaceFile(const Location& path, std::string_view bytes);
Result<> replaceFile(const Location& path, const std::function<Result<>(ByteSink&)>& fill);
/// Makes a folder's entries durable, as after a rename.
Result<> syncFolder(const Location& folder, const Location& shownAs);
/// With those above it. Errors speak of `shownAs`.
Result<> createFolders(const Location& folder, const Location& shownAs);
/// On the disk that holds `folder`; the greatest number if that is unknown.
std::uint64_t freeSpaceIn(const Location& folder);

/// Writes all of `bytes`, carrying on after interruptions. On failure `errno` holds the cause.
bool writeFully(const Descriptor& descriptor, std::string_view bytes);

struct Patch {
  std::uint64_t offset = 0;
  std::string_view bytes;
};
/// Writes into an existing file, in order, and returns once the bytes are on the disk.
Result<> writeDurably(const Location& path, const std::vector<Patch>& patches);

/// Locks all of `keys` or none, among those who use `path`, which is created with its folder. The locks last as long as
/// the descriptor, and so end with the process however that ends. Nothing if someone else holds one.
Result<std::optional<Descriptor>> tryLock(const Location& path, std::span<const std::uint64_t> keys);

/// Compresses into `sink` as one member with TensorFlow's settings, or returns `sink` for no compression.
std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink, Compression compression);

}  // namespace rl
