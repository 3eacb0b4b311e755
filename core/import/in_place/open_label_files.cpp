#include "core/import/import.h"
#include "core/import/in_place/opened_labels.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl {
namespace {

/// Its one label file, or else the folder of them all. Where splits share that, each has its name after it.
std::vector<Location> placesOfParts(const OpenedLabels& labels) {
  std::vector<Location> places;
  for (const OpenedLabels::Part& part : labels.parts()) {
    std::optional<std::string_view> common;
    bool isOneFile = true;
    for (const SourceImage* image : part.images) {
      if (image->labelFile.empty()) continue;
      const std::string_view before = common.value_or(image->labelFile);
      common = {before.begin(), std::ranges::mismatch(before, image->labelFile).in1};
      isOneFile = isOneFile && before == image->labelFile && !labels.intake().format.importer.filePerImage;
    }
    const Location place =
        !common ? labels.intake().root : Location(isOneFile ? *common : common->substr(0, common->rfind('/')));
    places.push_back(isWithin(place, labels.intake().root) && place != labels.intake().root
                         ? place
                         : labels.intake().root / "labels");
  }
  const std::vector<Location> plain = places;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (std::ranges::count(plain, plain[i]) > 1 || !isPresent(plain[i]))
      places[i] =
          (isPresent(plain[i]) ? plain[i].text() : plain[i].parent().text() + '/') + '#' + labels.parts()[i].split;
  }
  return places;
}

/// What an import would warn of, one notice for each kind. Labels that cannot be read are damage, each by itself.
void noteFindings(const Intake& intake, std::vector<Notice>& notices) {
  std::map<ImportFinding::Kind, std::vector<const ImportFinding*>> byKind;
  for (const ImportFinding& finding : intake.findings) {
    if (finding.kind == ImportFinding::Kind::LabelDamaged) {
      notices.push_back({.kind = Notice::Kind::FileUnreadable,
                         .message = finding.message,
                         .file = finding.file,
                         .key = RecordKey(notices.size())});
    } else if (finding.severity() <= Severity::Warning) {
      byKind[finding.kind].push_back(&finding);
    }
  }
  for (const auto& [kind, all] : byKind) {
    const std::string more = all.size() == 1 ? "" : fmt::format(" (and {} more like it)", formatCount(all.size() - 1));
    notices.push_back({Notice::Kind::LabelsUnused, all.front()->message + more, all.front()->file});
  }
}

}  // namespace

Result<bool> openLabelFiles(Dataset& dataset, Job& job) {
  const OpenOptions& options = dataset.options;
  const Location source = options.inputs.front();
  const Result<FormatSet> formats = findImportFormats(source, job);
  if (!formats) return formats.error().cancelled() ? Result<bool>(cancelled()) : false;
  if (options.compression || std::ranges::any_of(options.byteOffsets, std::identity()))
    return failAt(source, "labels have neither a compression nor byte offsets");
  RL_ASSIGN(auto read, OpenedLabels::read({.source = source,
                                           .format = formats->size() == 1 ? *formats->begin() : nullptr,
                                           .images = options.imageFolder,
                                           .labelMap = options.labelMap,
                                           .skipDamaged = true},
                                          job));
  const auto& [labels, labelMap] = read;
  const Intake& intake = labels->intake();
  if (intake.images.empty()) {
    return fail({ErrorCode::NotRecords, displayPath(source), Remedy::ChooseImages}, "these {} labels have no images{}",
                intake.format.title,
                intake.findings.empty() ? "" : fmt::format(" ({})", intake.findings.front().message));
  }
  dataset.root = intake.root;
  dataset.inputFolders = {intake.root};
  if (!options.imageFolder.empty()) dataset.inputFolders.push_back(options.imageFolder);
  std::erase_if(dataset.fileNotices,
                [&](const Notice& notice) { return notice.file == source; });  // that it holds no records
  noteFindings(intake, dataset.fileNotices);
  const std::vector<Location> places = placesOfParts(*labels);
  for (std::size_t part = 0; part < places.size(); ++part) {
    dataset.shards.push_back({.path = places[part],
                              .name = places[part].relativeTo(intake.root),
                              .split = labels->parts()[part].split,
                              .container = makeLabelContainer(labels, part, places[part]),
                              .inputFolder = intake.root});
  }
  const Result<ParsedLabelMap> parsed = parseLabelMap(labelMap, intake.root / kLabelMapName, 1);
  dataset.ownLabelMap =
      parsed ? parsed->map
             : std::make_shared<LabelMap>(std::vector<LabelClass>(), LabelMapFile{intake.root / kLabelMapName});
  dataset.labels = labels;
  return true;
}

}  // namespace rl
