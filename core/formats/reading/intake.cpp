#include "core/formats/reading/intake.h"

#include "core/dataset/open/shard_name.h"

namespace rl {

Intake::Intake(const ImportOptions& given, const Format& kind, const Location& labels, Job& running)
    : options(given), format(kind), job(running) {
  // A label file that is a link belongs with the images beside the link.
  const bool folder = isFolder(labels);
  root = resolvedPath(folder ? labels : labels.parent());
  source = folder ? root : root / labels.filename();
  const Location kept = canonicalSplit(root.filename().text()) ? root.parent() : root;
  const std::string name = lowerAscii(kept.filename().text());
  if (name == "annotations" || name == "annotation" || name == "labels" || name == "label" || name == "xmls") {
    // A folder that holds the images too is the dataset's own, whatever it is called.
    const auto entries = entriesOf(root);
    const auto isImage = [](const FolderEntry& entry) { return hasImageExtension(entry.location.text()); };
    if (std::ranges::none_of(entries, isImage)) root = kept.parent();
  }
}

Result<> Intake::indexImages() {
  job.beginStage("Finding images", 0);
  if (!options.images.empty()) return imageFiles.add(resolvedPath(options.images), job);
  RL_TRY(imageFiles.add(root, job));
  const Location beside = root.parent() / "images";
  return imageFiles.files().empty() && isFolder(beside) ? imageFiles.add(beside, job) : Result<>();
}

Result<std::vector<Location>> Intake::labelFiles(const std::vector<std::string>& extensions) {
  if (!isFolder(source)) return std::vector{source};
  FileIndex index([&](std::string_view name) {
    return std::ranges::any_of(extensions, [&](const std::string& each) { return hasExtension(name, each); });
  });
  RL_TRY(index.add(source, job));
  if (index.files().empty())
    return failAt(source, ErrorCode::NotFound, "there is no {} file in this folder", join(extensions, " or "));
  std::vector<Location> files;
  std::vector<Location> predictions;
  for (const FileIndex::File& file : index.files())
    (isNamedLikePredictions(file.path, root) ? predictions : files).emplace_back(file.path);
  if (files.empty()) return predictions;
  if (!predictions.empty()) {
    note(ImportFinding::Kind::NotImported, predictions.front(), "it is named like a detector's output; {} passed over",
         countOf(predictions.size(), "such file is", "such files are"));
  }
  return files;
}

std::string Intake::splitOfLabels(const Location& file) const {
  const std::string split = splitOfNames(file.relativeTo(root));
  return split.empty() ? splitOfFolders(file, root) : split;
}

Result<> Intake::readObjectLines(const Location& file, std::string_view text, SourceImage& image,
                                 const std::function<Result<SourceObject>(std::string_view line)>& objectOf) {
  for (std::size_t number = 0; const std::string_view line : split(text, '\n')) {
    ++number;
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
    if (auto object = objectOf(trimmed(line))) {
      object->entry = static_cast<std::uint32_t>(number - 1);
      image.objects.push_back(addObject(std::move(*object)));
    } else {
      RL_TRY(reject(file, fmt::format("line {}: {}", number, object.error().message())));
    }
  }
  return {};
}

void Intake::addImage(SourceImage image, std::string_view name, const Location& labelFile) {
  const std::vector<std::size_t> found = imageFiles.find(name, labelFile, image.split);
  if (found.size() == 1) {
    image.file = found.front();
    image.labelFile = labelFile;
    images.push_back(std::move(image));
    return;
  }
  const std::string loss = fmt::format("it is left out, with {}", countOf(image.objects.size(), "box", "boxes"));
  if (found.empty()) {
    return note(ImportFinding::Kind::LabelWithoutImage, labelFile, "the image \"{}\" was not found; {}",
                printable(name), loss);
  }
  accountedFor.insert(found.begin(), found.end());
  note(ImportFinding::Kind::ImageAmbiguous, labelFile, "\"{}\" could be {} or {}; {}", printable(name),
       shortPath(imageFiles.files()[found[0]].path), shortPath(imageFiles.files()[found[1]].path), loss);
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
  added.ownName = added.name;
  added.ownId = added.id;
  // A category 0 may only head the others, and gives way to a namesake.
  const auto [place, isNew] = classByName.try_emplace(composedName(added.name), index);
  if (!isNew && classes[place->second].id == 0) place->second = index;
  classes.push_back(std::move(added));
  return index;
}

ImportFinding Intake::finding(ImportFinding::Kind kind, const Location& file, std::string_view message) const {
  return {kind, fmt::format("{}: {}", shortPath(file), message), file};
}

void Intake::note(ImportFinding::Kind kind, const Location& file, std::string_view message) {
  findings.push_back(finding(kind, file, message));
}

void Intake::noteScores(const Location& file) {
  if (!std::exchange(holdsScores, true))
    note(ImportFinding::Kind::NotImported, file,
         "it has a detector's scores, which are left out, here and in other files");
}

void Intake::noteFractions(const Location& file) {
  note(ImportFinding::Kind::UnitsGuessed, file,
       "no coordinate reaches 1.5, so they are read as fractions of the image and not as pixels");
}

Result<> Intake::reject(const Location& file, std::string_view message) {
  if (!options.skipDamaged) {
    return fail({ErrorCode::Damaged, displayPath(file), Remedy::SkipDamaged}, "{}. Nothing was written", message);
  }
  note(ImportFinding::Kind::LabelDamaged, file, "{}; it is left out", message);
  return {};
}

std::string Intake::shortPath(const Location& file) const {
  return displayPath(file != root && isWithin(file, root) ? file.relativeTo(root) : file);
}

}  // namespace rl
