#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/job.h"
#include "core/storage/storage.h"

namespace rl {

/// A name with the differences that file systems disagree about taken out: letter case, and how accents are composed.
std::string comparableName(std::string_view name);
/// The parts of a path from any system.
std::vector<std::string> partsOfPath(std::string_view path);
/// Whether a file's name ends in this lower-case extension, in any letter case.
bool hasExtension(const Location& file, std::string_view extension);
/// As splitOf(), except that a name such as "train_val", which has two splits in it, announces neither.
std::string splitOfNames(const Location& path);
/// The split that the folders between `root` and `file` announce, or else the name of `root` itself.
std::string splitOfFolders(const Location& file, const Location& root);

/// Whether a file's name, or that of a folder between `root` and it, says that a detector wrote it.
bool isNamedLikePredictions(const Location& file, const Location& root);
/// Whether a label file is where an image's own would be: in its folder, above it, or in a folder for labels nearby.
bool liesBeside(const Location& labelFile, const Location& image);

/// The files of one kind below some folders. A name in a label file is looked up here and never opened as a path, so
/// that it may be stale or from another system, and leads nowhere else.
class FileIndex {
 public:
  struct File {
    std::string path;
    std::string split;  ///< as its folders announce it

    std::string_view folder() const { return std::string_view(path).substr(0, path.rfind('/')); }
  };

  explicit FileIndex(std::function<bool(std::string_view name)> wanted) : wanted_(std::move(wanted)) {}

  /// Searches downwards, following links and skipping what is hidden and the runs of YOLO's trainers. `folder` must be
  /// absolute.
  Result<> add(const Location& folder, Job& job);
  /// Folder by folder, in bytewise order.
  const std::vector<File>& files() const { return files_; }

  /// The files that fit `name` best: by its folders, then by `split`, then by how near they are to the label file. A
  /// name without an extension fits any. Several mean that it is ambiguous.
  std::vector<std::size_t> find(std::string_view name, const Location& labelFile, const std::string& split) const;
  /// The files of this name, whatever their extensions and folders.
  std::vector<std::size_t> withStem(std::string_view stem) const;

 private:
  Result<> walk(const Location& folder, const Location& root, std::vector<Location>& above, Job& job);

  std::function<bool(std::string_view)> wanted_;
  std::vector<File> files_;
  std::unordered_multimap<std::string, std::size_t> byStem_;  // and again as "folder/stem"
  std::set<std::string> folders_;
  std::set<std::string> folderNames_;  // comparable
  std::set<std::string> splits_;
};

}  // namespace rl
