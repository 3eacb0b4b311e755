#include "core/formats/reading/file_kind.h"
#include "core/import/import.h"
#include "core/import/stages.h"

namespace rl {
namespace {

/// The first format that has a use for this file, if any does.
std::pair<const Format*, FileRole> formatOfContent(const Location& file) {
  const LabelFileKind kind = kindOfFile(file);
  for (const Format* format : importFormats()) {
    if (const FileRole role = format->importer.roleOf(file, kind); role != FileRole::None) return {format, role};
  }
  return {nullptr, FileRole::None};
}

/// For files whose content says nothing, so that the likeliest reader can say what is wrong with them. May be null.
const Format* formatOfName(std::string_view name) {
  for (const Format* format : importFormats()) {
    if (format->importer.isNamedLike && format->importer.isNamedLike(name)) return format;
  }
  return nullptr;
}

Result<FormatSet> formatsOfFolder(const Location& folder, Job& job) {
  FileIndex index(mayHoldLabels);
  RL_TRY(index.add(folder, job));
  RL_ASSIGN(FormatSet formats, formatsAmong(index, folder, job));
  if (formats.size() == 1) return formats;
  FormatSet byName;
  for (const FileIndex::File& file : index.files()) {
    const Format* format = formatOfName(Location(file.path).filename().text());
    if (!format || (!formats.empty() && !formats.contains(format))) continue;
    // A dataset that describes itself to a trainer is trained on in that format, whatever it was made from.
    if (format->importer.hasSettings && formatOfContent(file.path).second == FileRole::Settings)
      return FormatSet{format};
    if (!isYamlName(file.path)) byName.insert(format);
  }
  return formats.empty() && byName.size() == 1 ? byName : formats;
}

}  // namespace

bool mayHoldLabels(std::string_view name) {
  return name.ends_with(".txt") || (!hasImageExtension(name) && (hasExtension(name, ".txt") || formatOfName(name)));
}

Result<FormatSet> formatsAmong(const FileIndex& files, const Location& root, Job& job) {
  FormatSet formats;
  FormatSet predicted;
  std::set<std::pair<std::string_view, std::string_view>>
      settled;  // a folder and an extension, where there is a file for each image
  for (const FileIndex::File& file : files.files()) {
    if (job.stopRequested()) return cancelled();
    const std::pair group(file.folder(),
                          std::string_view(file.path).substr(std::min(file.path.rfind('.'), file.path.size())));
    if (settled.contains(group)) continue;
    const Location path = file.path;
    const auto [format, role] = formatOfContent(path);
    if (role != FileRole::Labels) continue;
    (isNamedLikePredictions(path, root) ? predicted : formats).insert(format);
    if (format->importer.filePerImage) settled.insert(group);
  }
  return formats.empty() ? predicted : formats;
}

Result<FormatSet> findImportFormats(const Location& source, Job& job) {
  if (isFolder(source)) {
    RL_ASSIGN(FormatSet formats, formatsOfFolder(resolvedPath(source), job));
    if (!formats.empty()) return formats;
  } else if (!isFile(source)) {
    return failAt(source, ErrorCode::NotFound, "no such file or folder");
  } else if (const Format* byContent = formatOfContent(source).first) {
    return FormatSet{byContent};
  } else if (const Format* byName = formatOfName(source.filename().text())) {
    return FormatSet{byName};
  }
  return fail({.subject = displayPath(source), .remedy = Remedy::ChooseFormat}, "this does not look like {}",
              anyOf(importFormats()));
}

}  // namespace rl
