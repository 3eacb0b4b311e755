#include "core/io/files.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/mapped_file.h"
#include "core/io/output_file.h"
#include "core/io/staging_place.h"

namespace rl {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::string displayPath(const fs::path& path) {
  return printable(path.native(), 1000);
}

Failure systemFailure(const fs::path& path, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return fail("{}: {}{}{}", displayPath(path), action, action.empty() ? "" : ": ", cause);
}

Result<std::string> readFile(const fs::path& path, std::uint64_t maxBytes) {
  RL_ASSIGN(const auto file, MappedFile::open(path));
  if (file->bytes().size() > maxBytes) {
    return fail("{}: its size of {} is past the limit of {} for such a file", displayPath(path),
                countOf(file->bytes().size(), "byte"), formatByteLimit(maxBytes));
  }
  std::string bytes(file->bytes());
  RL_TRY(file->checkUnchanged());
  return bytes;
}

Result<std::string> readTextFile(const fs::path& path) {
  RL_ASSIGN(const std::string bytes, readFile(path, limits::kSidecarBytes));
  auto text = decodeText(bytes);
  if (!text) return failIn(displayPath(path), text.error());
  return text;
}

Result<> replaceFile(const fs::path& path, std::string_view bytes) {
  return replaceFile(path, [&](ByteSink& file) { return file.write(bytes); });
}

Result<> replaceFile(const fs::path& path, const std::function<Result<>(ByteSink&)>& fill) {
  const fs::path target = resolvedPath(path);
  RL_ASSIGN(const StagingPlace place, StagingPlace::create(target.parent_path(), path));
  const fs::path temporary = place.path() / "output";
  RL_ASSIGN(const auto file, OutputFile::create(temporary, path));
  RL_TRY(fill(*file));
  RL_TRY(file->finish());
  if (::rename(temporary.c_str(), target.c_str()) != 0) return systemFailure(path, "cannot write");
  return syncFolder(target.parent_path(), path);
}

Result<std::vector<fs::directory_entry>> listFolder(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  fs::directory_iterator entry(folder.empty() ? "." : folder, error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    entries.push_back(folder.empty() ? fs::directory_entry(entry->path().filename(), error) : *entry);
    error.clear();
  }
  if (error) return fail("{}: {}", displayPath(folder), error.message());
  std::ranges::sort(entries, {}, [](const auto& each) -> const std::string& { return each.path().native(); });
  return entries;
}

std::vector<fs::path> expandGlob(const std::string& pattern) {
  glob_t found{};
  std::vector<fs::path> paths;
  if (::glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

fs::path resolvedPath(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  fs::path resolved = fs::weakly_canonical(absolute, error);
  if (error) resolved = absolute.lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool isFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Result<> syncFolder(const fs::path& folder, const fs::path& shownAs) {
  const Descriptor descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot sync a folder, and say so.
  if (!descriptor || (::fsync(descriptor.get()) != 0 && errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP))
    return systemFailure(shownAs, "cannot sync");
  return {};
}

}  // namespace rl
