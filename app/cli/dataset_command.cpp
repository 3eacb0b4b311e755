#include "app/cli/dataset_command.h"

#include "core/dataset/open/open.h"
#include "core/dataset/parts/shared_pass.h"
#include "core/import/predictions/loaded_predictions.h"
#include "core/query/outside_terms.h"
#include "core/query/select.h"
#include "core/vision/looker.h"
#include "core/vision/model/model_files.h"
#include "core/vision/similar.h"
#include "core/workspace/journal/journal.h"
#include "core/workspace/run_folder.h"
#include "core/workspace/workspace_file.h"

namespace rl::cli {

Result<> OpenedDataset::checkRecord(std::optional<std::uint64_t> number) const {
  if (!number || *number < dataset().index.size()) return {};
  return fail({ErrorCode::NotFound}, "there is no record {}: the dataset has {}, numbered from 0", *number,
              countOf(dataset().index.size(), "record"));
}

DatasetCommand::DatasetCommand(CLI::App& app, Where where, bool takesInputs) : Command(app) {
  if (takesInputs)
    app.add_option("DATASET", reading_.inputs, "Files, folders, globs or name@N, here or at gs://, s3:// or https://")
        ->required();
  if (where == Where::Taken) {
    app.add_option("--where", where_, "Only the records that pass this filter")->type_name("FILTER");
    const std::array findings{
        addChoice(app, "--profile", profile_, kProfileNames,
                  "The training framework to check for (default: chosen from the layout)"),
        app.add_option("--settings", settingsFile_, "Audit settings, as the window saves them")->type_name("FILE"),
        app.add_option("--config", reading_.config, "Hold the data to this pipeline.config instead of the nearest")
            ->type_name("FILE"),
        app.add_option("--off", off_, "Leave out a check")->type_name("CHECK")->allow_extra_args(false)->delimiter(','),
        app.add_option("--set", thresholds_, "Set a threshold")->type_name("NAME=NUMBER")->allow_extra_args(false),
        app.add_flag("--altered-copies", alteredCopies_,
                     "Count cropped and mirrored images as copies, with the vision model")};
    for (CLI::Option* option : findings) option->group("Findings");
    app.add_option("--model", model_,
                   fmt::format("A folder with a DINOv2 model (default: {}, downloaded once)", vision::kUsualModelName))
        ->type_name("DIR")
        ->group("Vision");
  }
  const std::array reading{
      app.add_option("--label-map", reading_.labelMap, "Use this label map instead of the nearest")->type_name("FILE"),
      app.add_option("--layout", reading_.layout, "A known layout, or a layout file (default: inferred)")
          ->type_name("NAME|FILE"),
      app.add_option("--images", reading_.imageFolder, "Where the images are, if records hold only their paths")
          ->type_name("DIR"),
      addChoice(app, "--compression", reading_.compression, kCompressionNames, "Of the input (default: detected)"),
      addNumber(app, "--byte-offset", reading_.byteOffsets, 0, kAnyCount,
                "Start here, in uncompressed bytes; once, or once per file"),
      addNumber(app, "--buffer-size", reading_.bufferSize, -1, kAnyCount, "Bytes to decompress ahead"),
      app.add_option("--workspace", workspace_, "Apply a workspace saved by the window")->type_name("FILE"),
      app.add_flag("--window-edits", windowEdits_, "Apply the edits that were made to these files in the window")
          ->excludes("--workspace"),
      app.add_flag("--no-cache", noCache_, "Read everything from the files, and keep nothing for next time")};
  for (CLI::Option* option : reading) option->group("Reading");

  app.add_option("--predictions", predictions_, "A model's output: COCO results, a folder of YOLO files, or TFRecords")
      ->type_name("PATH")
      ->allow_extra_args(false)
      ->group("Predictions");
  const auto storeScore = [this](const std::string& text) {
    minScore_ = parseDouble(text);
    if (!minScore_ || !std::isfinite(*minScore_))
      throw CLI::ValidationError("--min-score", fmt::format("\"{}\" is not a number", printable(text)));
  };
  app.add_option_function<std::string>("--min-score", storeScore,
                                       "Pass over weaker predictions (default: the score with the best F1)")
      ->type_name("X")
      ->group("Predictions");
}

Result<AuditSettings> DatasetCommand::auditSettings(AuditSettings inherited) const {
  RL_ASSIGN(AuditSettings settings,
            settingsFile_.empty() ? Result<AuditSettings>(inherited) : readAuditSettings(settingsFile_));
  if (profile_) settings.profile = profile_;
  for (const std::string& name : off_) {
    RL_ASSIGN(const Check check, parseCheck(name));
    settings.off[check] = true;
  }
  for (const std::string_view text : thresholds_) {
    const std::size_t equals = text.find('=');
    const auto value = equals == std::string_view::npos ? std::nullopt : parseDouble(text.substr(equals + 1));
    if (!value) return fail("--set: write NAME=NUMBER, not \"{}\"", printable(text));
    RL_TRY(setThreshold(settings.thresholds, text.substr(0, equals), *value));
  }
  return settings;
}

Result<OpenedDataset> DatasetCommand::load(Console& console, Payloads payloads, bool withWorkspace) const {
  RL_ASSIGN(const Filter filter, Filter::parseOrExplain(where_));  // a slip should not cost a scan
  RL_TRY(auditSettings({}));
  OpenOptions options = reading_;
  if (!noCache_) options.cacheFolder = usualCacheFolder();
  options.addedFolder = addedFolderIn(usualJournalFolder());
  if (dividedRun() && windowEdits_)
    return fail("--window-edits: other machines cannot see those; save a workspace, and give --workspace");
  if (dividedRun()) options.division = dividedRun()->dataset.division;
  // Edits name their records by checksums, which an index file lacks.
  const bool mayOnlyLook =
      onlyLooks() && workspace_.empty() && !windowEdits_ && where_.empty() && predictions_.empty() && !alteredCopies_;
  DatasetPtr dataset = mayOnlyLook ? openByIndexFiles(options, console.job()) : nullptr;
  if (!dataset) {
    RL_ASSIGN(dataset, openDataset(options, console.job(), payloads));
  }
  if (const std::size_t siblings = dataset->unopenedSiblings.size(); siblings > 0) {
    console.report(Severity::Note, "{} of the same set {} not opened, such as {}", countOf(siblings, "other shard"),
                   siblings == 1 ? "was" : "were", displayPath(dataset->unopenedSiblings.front()));
  }
  LoadedHistory loaded{{std::make_shared<EditedDataset>(dataset)}};
  if (!workspace_.empty() && withWorkspace) {
    RL_ASSIGN(loaded, readWorkspaceFile(workspace_, dataset, console.job()));
  }
  if (windowEdits_ && withWorkspace) {
    RL_ASSIGN(const journal::Search search, journal::search(usualJournalFolder(), *dataset, console.job()));
    RL_ASSIGN(journal::Restored restored, journal::restore(search, dataset, console.job()));
    loaded = {std::move(restored.history), std::move(restored.problems)};
    std::ranges::move(restored.notes, std::back_inserter(loaded.warnings));
    if (search.sources.empty()) loaded.warnings.emplace_back("these files have not been edited in the window");
  }
  RL_ASSIGN(loaded.history.audit, auditSettings(loaded.history.audit));
  if (dividedRun()) {
    dividedRun()->dataset = dataset->options;
    dividedRun()->audit = loaded.history.audit;
  }
  for (const std::string& warning : loaded.warnings) console.report(Severity::Warning, warning);

  OpenedDataset opened{.history = std::move(loaded.history), .minScore = minScore_};
  // A second dataset is compared as it is, without the workspace or the predictions of the first.
  if (withWorkspace && !predictions_.empty())
    opened.history.predictions.assign(predictions_.begin(), predictions_.end());
  if ((withWorkspace && !predictions_.empty()) || asksForPredictions(filter))
    RL_TRY(requirePredictions(opened, console));
  if (alteredCopies_) RL_TRY(addAlteredCopies(opened, console));
  return opened;
}

Result<vision::SightPtr> DatasetCommand::look(const OpenedDataset& opened, bool judges, Console& console) const {
  if (model_.empty() && !vision::hasUsualModel()) {
    console.report(Severity::Note,
                   "this needs the model {} ({}), which is fetched once from {}; no image leaves this machine",
                   vision::kUsualModelName, formatBytes(vision::kWeightsFile.size), vision::usualModelHost());
  }
  return vision::Looker({model_, judges}).run(opened.history.source, console.job());
}

Result<> DatasetCommand::addAlteredCopies(OpenedDataset& opened, Console& console) const {
  RL_ASSIGN(const vision::SightPtr sight, look(opened, false, console));
  RL_ASSIGN(AlteredCopies copies, findAlteredCopies(*sight, console.job()));
  AuditRequest request = opened.history.auditRequest(AuditDepth::Labels);
  request.alteredCopies = std::make_shared<AlteredCopies>(std::move(copies));
  RL_ASSIGN(opened.findings, Auditor().run(request, console.job()));
  return {};
}

Result<> DatasetCommand::requirePredictions(OpenedDataset& opened, Console& console) {
  if (!opened.models.empty()) return {};
  std::vector<Location> paths = opened.history.predictions;
  if (paths.empty()) paths = withOwnPredictions({}, opened.dataset());
  if (paths.empty()) return fail({.remedy = Remedy::AddPredictions}, "there are no predictions for this dataset");

  LoadedPredictions loaded;
  loaded.update(opened.history.source, paths, console.job());
  if (!loaded.failures().empty()) return Failure(loaded.failures().begin()->second);
  opened.models = loaded.compared();
  for (const ComparedPtr& model : opened.models) {
    console.report(Severity::Note, "{}: {}", model->predictions->subject(), model->describeMatch());
    for (const std::string& warning : model->warnings) console.report(Severity::Warning, warning);
  }
  return {};
}

Result<std::size_t> DatasetCommand::countUnusedEdits(const Dataset& dataset, Job& job) const {
  if (windowEdits_ || !workspace_.empty() || !isFolder(usualJournalFolder())) return 0;
  RL_ASSIGN(const journal::Search search, journal::search(usualJournalFolder(), dataset, job));
  return journal::countSteps(search.sources);
}

Result<> DatasetCommand::select(OpenedDataset& opened, Job& job) const {
  RL_ASSIGN(const Filter filter, Filter::parseOrExplain(where_));
  if (filter.empty()) return {};
  if (asksForFindings(filter)) {
    RL_ASSIGN(opened.findings,
              Auditor(opened.findings).run(opened.history.auditRequest(depthFor(checksAskedBy(filter))), job));
  }
  RL_ASSIGN(std::vector<RecordSet> answers,
            answerOutsideTerms(filter, opened.findings.get(), nullptr, opened.shown(),
                               {.source = &opened.source(), .notes = opened.history.notes.get()}));
  const Filter bound = filter.boundTo(std::move(answers));
  const RecordSet& reviewed = *opened.history.reviewed;
  const CatalogPtr catalog = opened.findings ? opened.findings->catalog() : nullptr;
  const auto find = [&] {
    return catalog ? selectRecords(*catalog, bound, reviewed, job)
                   : scanForRecords(opened.source(), bound, reviewed, job);
  };
  RL_ASSIGN(opened.only, workOnce<RecordSet>(opened.source(), "where", packed(where_, reviewed), find));
  return {};
}

Result<OpenedDataset> DatasetCommand::open(Console& console, bool withWorkspace) const {
  RL_ASSIGN(OpenedDataset opened, load(console, Payloads::Trust, withWorkspace));
  console.report(opened.dataset().notices());
  RL_TRY(select(opened, console.job()));
  return opened;
}

}  // namespace rl::cli
