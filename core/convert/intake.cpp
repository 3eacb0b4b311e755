#include "core/convert/intake.h"

#include "core/dataset/shard_name.h"

namespace rl {

Intake::Intake(const ImportOptions& given, Job& running) : options(given), job(running) {
  // A label file that is a link belongs with the images beside the link.
  const bool folder = isFolder(given.source);
  root = resolvedPath(folder ? given.source : given.source.parent_path());
  source = folder ? root : root / given.source.filename();
  const std::string name = lowerAscii(root.filename().native());
  if (name == "annotations" || name == "annotation" || name == "labels" || name == "xmls") root = root.parent_path();
}

Result<> Intake::indexImages() {
  job.beginStage("Finding images", 0);
  if (!options.images.empty()) return imageFiles.add(resolvedPath(options.images), job);
  RL_TRY(imageFiles.add(root, job));
  const fs::path beside = root.parent_path() / "images";
  return imageFiles.files().empty() && isFolder(beside) ? imageFiles.add(beside, job) : Result<>();
}

Result<std::vector<fs::path>> Intake::labelFiles(const std::vector<std::string>& extensions) const {
  if (!isFolder(source)) return std::vector{source};
  FileIndex index([&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const std::string& each) { return hasExtension(name, each); });
  });
  RL_TRY(index.add(source, job));
  if (index.files().empty())
    return fail("{}: there is no {} file in this folder", displayPath(source), join(extensions, " or "));
  std::vector<fs::path> files;
  for (const FileIndex::File& file : index.files()) files.emplace_back(file.path);
  return files;
}

std::string Intake::splitOfLabels(const fs::path& file) const {
  const std::string split = splitOf(file.lexically_relative(root));
  return split.empty() ? splitOfFolders(file, root) : split;
}

void Intake::addImage(SourceImage image, std::string_view name, const fs::path& labelFile) {
  const std::vector<std::size_t> found = imageFiles.find(name, labelFile, image.split);
  if (found.size() == 1) {
    image.file = found.front();
    images.push_back(std::move(image));
    return;
  }
  const std::string loss = fmt::format("it is left out, with {}", countOf(image.objects.size(), "box", "boxes"));
  if (found.empty()) {
    return note(ImportFinding::Kind::LabelWithoutImage, labelFile,
                fmt::format("the image \"{}\" was not found; {}", printable(name), loss));
  }
  accountedFor.insert(found.begin(), found.end());
  note(ImportFinding::Kind::ImageAmbiguous, labelFile,
       fmt::format("\"{}\" could be {} or {}; {}", printable(name), shortPath(imageFiles.files()[found[0]].path),
                   shortPath(imageFiles.files()[found[1]].path), loss));
}

std::uint32_t Intake::addObject(SourceObject object) {
  objects.push_back(std::move(object));
  return static_cast<std::uint32_t>(objects.size() - 1);
}

std::uint32_t Intake::classNamed(std::string_view name) {
  if (const auto known = classByName.find(name); known != classByName.end()) return known->second;
  // An accent may be typed as part of its letter or after it.
  const std::string composed =
      QString::fromUtf8(name.data(), std::ssize(name)).normalized(QString::NormalizationForm_C).toStdString();
  const auto [place, isNew] = classByName.try_emplace(composed, static_cast<std::uint32_t>(classes.size()));
  if (isNew) classes.push_back({std::string(name)});
  return classByName[std::string(name)] = place->second;
}

ImportFinding Intake::finding(ImportFinding::Kind kind, const fs::path& file, std::string_view message) const {
  return {kind, fmt::format("{}: {}", shortPath(file), message), file};
}

void Intake::note(ImportFinding::Kind kind, const fs::path& file, std::string_view message) {
  findings.push_back(finding(kind, file, message));
}

Result<> Intake::reject(const fs::path& file, std::string_view message) {
  if (!options.skipDamaged) {
    return fail("{}: {}. Nothing was written; to import the rest, skip what is damaged (--skip-damaged)",
                displayPath(file), message);
  }
  note(ImportFinding::Kind::LabelDamaged, file, fmt::format("{}; it is left out", message));
  return {};
}

std::string Intake::shortPath(const fs::path& file) const {
  return displayPath(file != root && isWithin(file, root) ? file.lexically_relative(root) : file);
}

ExactBox boundsOf(std::span<const double> coordinates, std::optional<ExactBox> box) {
  for (std::size_t i = 0; i + 1 < coordinates.size(); i += 2) {
    const double x = coordinates[i];
    const double y = coordinates[i + 1];
    box = box ? ExactBox{std::min(box->xmin, x), std::min(box->ymin, y), std::max(box->xmax, x), std::max(box->ymax, y)}
              : ExactBox{x, y, x, y};
  }
  return box.value_or(ExactBox());
}

}  // namespace rl
