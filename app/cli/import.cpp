#include "core/import/import.h"

#include "app/cli/command.h"
#include "app/cli/finding_output.h"
#include "core/audit/auditor.h"
#include "core/dataset/open/open.h"
#include "core/formats/common/category_note.h"

namespace rl::cli {
namespace {

class ImportCommand final : public Command {
 public:
  explicit ImportCommand(CLI::App& app) : Command(app) {
    app.add_option("SOURCE", options_.source, "A label file, or a folder of them")->required();
    app.add_option("--format", format_, "Annotation format (default: detected)")
        ->transform(CLI::IsMember(listOf(importFormats(), &Format::name), CLI::ignore_case));
    app.add_option("--images", options_.images, "Image folder (default: searched for near the annotations)")
        ->type_name("DIR");
    app.add_option("--label-map", options_.labelMap, "A label map or class list to take ids from")->type_name("FILE");
    app.add_flag("--masks", options_.masks, "Also store COCO's segmentations as PNG masks");
    app.add_flag("--keep-unlabelled", options_.keepUnlabelled, "Import images that no label mentions, without boxes");
    app.add_flag("--stated-sizes", options_.statedSizes, "For images that were resized after they were labelled");
    app.add_flag("--skip-damaged", options_.skipDamaged, "Leave out labels that cannot be read instead of refusing");
    const std::array output{
        app.add_option("-o,--output", options_.folder, "A folder that is absent or empty")->type_name("DIR"),
        addNumber(app, "--shards", options_.shards, 1, kMostShards, "Files for each split (default: one per 128 MiB)"),
        app.add_flag("--dry-run", options_.dryRun, "Say what would be imported, and write nothing"),
        app.add_flag("--force", options_.force, "Replace a folder that holds only an earlier import or export")};
    for (CLI::Option* option : output) option->group("Output");
  }

  Result<ExitStatus> run(Console& console) override {
    if (options_.folder.empty() && !options_.dryRun) return fail("say where to write, with -o DIR");
    options_.format = findFormat(format_);
    RL_ASSIGN(const ImportReport report, importDataset(options_, console.job()));
    FindingsPtr audit;
    if (!options_.dryRun) {
      RL_ASSIGN(const DatasetPtr written, openDataset({.inputs = {options_.folder.text()}}, console.job()));
      RL_ASSIGN(audit,
                Auditor().run({.source = std::make_shared<RecordSource>(written), .depth = AuditDepth::Checksums},
                              console.job()));
    }
    if (wantsJson()) {
      RL_TRY(stream(console, report, audit.get()));
    } else {
      print(console, report, audit.get());
    }
    return audit && countOf(audit->tallies, Severity::Error) > 0 ? ExitStatus::FoundProblems : ExitStatus::Done;
  }

 private:
  Result<> stream(Console& console, const ImportReport& report, const Findings* audit) const {
    Json head = {{"records", report.records},     {"boxes", report.boxes},  {"classes", report.classes},
                 {"format", report.format->name}, {"files", Json::array()}, {"dry_run", options_.dryRun}};
    for (const ExportedFile& file : report.files) {
      head["files"].push_back(
          {{"path", (options_.folder / file.name).text()}, {"records", file.records}, {"split", orNull(file.split)}});
    }
    std::vector<Json> own;
    for (const ImportFinding& each : report.findings) {
      own.push_back(findingToJson(kImportFindingNames[each.kind], each.severity(), each.message, each.file));
      if (each.record) own.back()["record"] = each.record->value;
    }
    return streamFindings(console, head, own, audit, nullptr);
  }

  void print(Console& console, const ImportReport& report, const Findings* audit) const {
    constexpr std::size_t kMostShown = 20;
    console.print("{} {} with {} of {}{}", options_.dryRun ? "Would write" : "Wrote", countOf(report.records, "record"),
                  countOf(report.boxes, "box", "boxes"), countOf(report.classes, "class", "classes"),
                  options_.folder.empty() ? "" : " to " + displayPath(options_.folder));
    std::vector<std::vector<std::string>> rows;
    for (const ExportedFile& file : report.files)
      rows.push_back({displayPath(file.name), countOf(file.records, "record")});
    rows.push_back({std::string(kLabelMapName)});
    console.printTable(rows, "lr");
    for (std::span<const ImportFinding> rest = report.findings; !rest.empty();) {
      const ImportFinding& first = rest.front();
      const auto count = static_cast<std::size_t>(std::ranges::count(rest, first.kind, &ImportFinding::kind));
      console.print("\n{} {}: {}", kSeverityNames[first.severity()], kImportFindingNames[first.kind],
                    formatCount(count));
      for (const ImportFinding& each : rest.first(std::min(count, kMostShown))) console.print("  " + each.message);
      if (count > kMostShown) console.print("  and {} more; --json lists all", formatCount(count - kMostShown));
      rest = rest.subspan(count);
    }
    if (!audit) return;
    console.print("\nQuick audit of the records:\n");
    printFindings(console, *audit, audit->tallies, nullptr);
  }

  std::string format_;
  ImportOptions options_;
};

}  // namespace

const CommandKind kImportCommand{"import", "Make TFRecords and a label map from " + anyOf(importFormats()),
                                 makeCommand<ImportCommand>};

}  // namespace rl::cli
