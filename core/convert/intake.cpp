#include "core/convert/intake.h"

#include "core/dataset/shard_name.h"

namespace rl {

Intake::Intake(const ImportOptions& given, ImportFormat kind, const fs::path& labels, Job& running)
    : options(given), format(kind), job(running) {
  // A label file that is a link belongs with the images beside the link.
  const bool folder = isFolder(labels);
  root = resolvedPath(folder ? labels : labels.parent_path());
  source = folder ? root : root / labels.filename();
  const fs::path kept = canonicalSplit(root.filename().native()) ? root.parent_path() : root;
  const std::string name = lowerAscii(kept.filename().native());
  if (name == "annotations" || name == "annotation" || name == "labels" || name == "label" || name == "xmls") {
    // A folder that holds the images too is the dataset's own, whatever it is called.
    const auto entries = listFolder(root).value_or(std::vector<fs::directory_entry>());
    const auto isImage = [](const fs::directory_entry& entry) { return hasImageExtension(entry.path().native()); };
    if (std::ranges::none_of(entries, isImage)) root = kept.parent_path();
  }
}

Result<> Intake::indexImages() {
  job.beginStage("Finding images", 0);
  if (!options.images.empty()) return imageFiles.add(resolvedPath(options.images), job);
  RL_TRY(imageFiles.add(root, job));
  const fs::path beside = root.parent_path() / "images";
  return imageFiles.files().empty() && isFolder(beside) ? imageFiles.add(beside, job) : Result<>();
}

Result<std::vector<fs::path>> Intake::labelFiles(const std::vector<std::string>& extensions) {
  if (!isFolder(source)) return std::vector{source};
  FileIndex index([&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const std::string& each) { return hasExtension(name, each); });
  });
  RL_TRY(index.add(source, job));
  if (index.files().empty())
    return fail("{}: there is no {} file in this folder", displayPath(source), join(extensions, " or "));
  std::vector<fs::path> files;
  std::vector<fs::path> predictions;
  for (const FileIndex::File& file : index.files())
    (isNamedLikePredictions(file.path, root) ? predictions : files).emplace_back(file.path);
  if (files.empty()) return predictions;
  if (!predictions.empty()) {
    note(ImportFinding::Kind::NotImported, predictions.front(),
         fmt::format("it is named like a detector's output; {} passed over",
                     countOf(predictions.size(), "such file is", "such files are")));
  }
  return files;
}

std::string Intake::splitOfLabels(const fs::path& file) const {
  const std::string split = splitOfNames(file.lexically_relative(root));
  return split.empty() ? splitOfFolders(file, root) : split;
}

void Intake::addImage(SourceImage image, std::string_view name, const fs::path& labelFile) {
  const std::vector<std::size_t> found = imageFiles.find(name, labelFile, image.split);
  if (found.size() == 1) {
    image.file = found.front();
    image.labelFile = labelFile;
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
  const auto composed = classByName.find(composedName(name));
  return classByName[std::string(name)] =
             composed != classByName.end() ? composed->second : addClass({std::string(name)});
}

std::uint32_t Intake::addClass(SourceClass added) {
  const auto index = static_cast<std::uint32_t>(classes.size());
  // A category 0 may only head the others, and gives way to a namesake.
  const auto [place, isNew] = classByName.try_emplace(composedName(added.name), index);
  if (!isNew && classes[place->second].id == 0) place->second = index;
  classes.push_back(std::move(added));
  return index;
}

ImportFinding Intake::finding(ImportFinding::Kind kind, const fs::path& file, std::string_view message) const {
  return {kind, fmt::format("{}: {}", shortPath(file), message), file};
}

void Intake::note(ImportFinding::Kind kind, const fs::path& file, std::string_view message) {
  findings.push_back(finding(kind, file, message));
}

void Intake::noteScores(const fs::path& file) {
  if (!std::exchange(holdsScores, true))
    note(ImportFinding::Kind::NotImported, file,
         "it has a detector's scores, which are left out, here and in other files");
}

void Intake::noteFractions(const fs::path& file) {
  note(ImportFinding::Kind::UnitsGuessed, file,
       "no coordinate reaches 1.5, so they are read as fractions of the image and not as pixels");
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

}  // namespace rl
