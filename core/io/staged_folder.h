#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/base/result.h"
#include "core/io/files.h"
#include "core/io/output_file.h"
#include "core/io/staging_place.h"

namespace rl {

/// A folder that appears whole or not at all: it is written in a hidden sibling and renamed by commit(), and removed
/// if it is destroyed before that. Files may be created from several threads.
class StagedFolder {
 public:
  enum class Existing {
    Refuse,         ///< the destination must be absent or empty
    ReplaceOurOwn,  ///< or hold nothing but what an earlier StagedFolder wrote
  };

  /// Whether create() would accept the destination. Changes nothing.
  static Result<> check(const fs::path& destination, Existing existing);
  static Result<std::unique_ptr<StagedFolder>> create(const fs::path& destination, Existing existing);

  StagedFolder(fs::path destination, Existing existing);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  /// `name` is relative, may have folders in it, and must not have been used before.
  Result<std::unique_ptr<ByteSink>> createFile(const fs::path& name);
  Result<> writeFile(const fs::path& name, std::string_view bytes);
  Result<> renameFile(const fs::path& name, const fs::path& to);

  /// Fails, naming both sizes, if the disk has less room than `bytes`.
  Result<> requireSpace(std::uint64_t bytes) const;

  /// A place for temporary files, which is removed with this object.
  Result<fs::path> scratchFolder();

  /// Every file must have been finished.
  Result<> commit();

 private:
  Result<> moveIntoPlace();

  fs::path shownAs_;
  fs::path destination_;
  std::optional<StagingPlace> place_;
  fs::path staging_;                      // below place_
  std::vector<fs::path> createdParents_;  // innermost first
  Existing existing_;
  std::mutex mutex_;
  std::vector<fs::path> files_;
};

}  // namespace rl
