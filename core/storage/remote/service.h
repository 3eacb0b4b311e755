#pragma once

#include <memory>
#include <optional>

#include "core/storage/remote/http.h"

namespace rl::remote {

struct Object {
  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< in seconds
  std::string version;        ///< empty if the server tells none
};

struct Entry {
  bool isFolder = false;
  std::optional<Object> object;  ///< nothing for a folder, or where a listing gives only names
};

struct Page {
  std::map<std::string, Entry> entries;  ///< by name
  std::string next;                      ///< asks for the page after it; empty on the last
  bool isGuess = false;                  ///< there may be more than the pages list
};

/// An object that is sent in parts, in order, and appears only when it is finished. Otherwise it is given up.
class Upload {
 public:
  static constexpr std::size_t kPartUnit = 8 << 20;

  virtual ~Upload() = default;
  /// A multiple of kPartUnit.
  virtual Result<> addPart(std::string_view bytes) = 0;
  /// With a last part that is not empty.
  virtual Result<> finish(std::string_view bytes) = 0;
};

inline constexpr std::uint64_t kMostCopiedBytes = 5'000'000'000;  // what S3 copies in one request

/// One vendor's protocol. Locations are resolved, errors do not name them, and every call tries more than once.
/// Thread-safe.
class Service {
 public:
  virtual ~Service() = default;

  /// Fails with NotFound if nothing is there. A bucket knows folders only by listing them.
  virtual Result<Entry> describe(const Location& location) const = 0;
  virtual Result<Page> list(const Location& folder, const std::string& page) const = 0;
  /// Sends a request for the bytes of that version. `range` has the header for it, and the limit.
  virtual Result<Reply> get(const Location& file, const Object& object, Request range) const = 0;
  /// The version that such a reply is of; empty if it does not say.
  virtual std::string versionIn(const Reply& reply) const = 0;

  virtual bool isBucket() const { return true; }
  virtual Result<> put(const Location& file, std::string_view bytes) const = 0;
  virtual Result<std::unique_ptr<Upload>> beginUpload(const Location& file) const = 0;
  /// Within this service, and on its side.
  virtual Result<> copy(const Location& original, const Location& file) const = 0;
  /// It need not be there.
  virtual Result<> remove(const Location& file) const = 0;
};

const Service& s3Service();
const Service& gcsService();
const Service& webService();
const Service& serviceOf(const Location& location);

/// Takes the password and the query off a web address, and keeps them in memory for the requests to it.
Location setSecretsAside(const Location& location);

/// "bucket" and "some/key" of "gs://bucket/some/key".
std::string bucketOf(const Location& location);
std::string keyOf(const Location& location);
/// With a slash at its end, unless it is empty.
std::string prefixOf(const Location& folder);

}  // namespace rl::remote
