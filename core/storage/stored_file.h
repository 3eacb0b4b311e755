#pragma once

#include <memory>

#include "core/base/location.h"
#include "core/base/result.h"

namespace rl {

/// One version of a file, to be read in any order and from any thread.
class StoredFile {
 public:
  StoredFile(Location location, std::uint64_t size) : location_(std::move(location)), size_(size) {}
  StoredFile(const StoredFile&) = delete;
  StoredFile& operator=(const StoredFile&) = delete;
  virtual ~StoredFile() = default;

  const Location& location() const { return location_; }
  std::uint64_t size() const { return size_; }
  /// Equal only for the same file with the same content. Empty if a change might go unnoticed, so that nothing about
  /// the file may be cached.
  virtual std::string version() const = 0;

  /// `size` bytes at `offset`, or fewer where the file ends. They lie in the file's own memory or else in `scratch`,
  /// and last as long as both. Once bytes of its own have been lost, every read fails, even an empty one.
  virtual Result<std::string_view> read(std::uint64_t offset, std::size_t size, std::string& scratch) const = 0;
  /// Fails if the file was cut, rewritten, replaced or removed since it was opened. Bytes that were read earlier may
  /// then have changed too, so ask before trusting what was made of them.
  virtual Result<> checkUnchanged() const = 0;

  /// Whether reads go over a network, where each is slow to start and may cost money.
  virtual bool isRemote() const { return false; }
  /// How many of these bytes would have to come over the network.
  virtual std::uint64_t bytesToFetch(std::uint64_t /*offset*/, std::uint64_t /*size*/) const { return 0; }

  // Hints, which change nothing but speed.

  /// From now on, fetch only what is read or expected.
  virtual void readSparsely() const {}
  virtual bool isReadSparsely() const { return false; }
  virtual void expect(std::uint64_t /*offset*/, std::uint64_t /*size*/) const {}
  /// These bytes will not be read again soon.
  virtual void release(std::uint64_t /*offset*/, std::uint64_t /*size*/) const {}

 private:
  Location location_;
  std::uint64_t size_;
};
using StoredFilePtr = std::shared_ptr<const StoredFile>;

}  // namespace rl
