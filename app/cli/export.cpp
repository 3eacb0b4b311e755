#include "app/cli/dataset_command.h"
#include "app/cli/error_text.h"
#include "core/edit/ops/ops.h"
#include "core/edit/recipe/recipe.h"
#include "core/edit/renumbering.h"
#include "core/edit/resolve.h"
#include "core/formats/format.h"
#include "core/import/adding/adding.h"
#include "core/report/versions.h"
#include "core/workspace/journal/journal.h"

namespace rl::cli {
namespace {

/// A step as it was given on the command line.
struct StepArgument {
  enum class Kind { Recipe, Rename, Relabel, Drop, FixStep, Move, Add, AddTo, Carry };

  Kind kind;
  std::string first;
  std::string second;
};

class ExportCommand final : public DatasetCommand {
 public:
  explicit ExportCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    app.add_option("-o,--output", options_.folder, "A folder that is absent or empty")->type_name("DIR");
    app.add_flag("--dry-run", options_.dryRun, "Say what would change, and write nothing");
    app.add_flag("--force", options_.force, "Replace a folder that holds only an earlier export");
    app.add_flag("--skip-damaged", options_.skipDamaged, "Leave out what is damaged instead of refusing");
    addSteps(app);
    const std::array output{
        addNumber(app, "--shards", options_.shards, 1, kMostShards, "Write each split as this many files"),
        addNumber(app, "--shuffle", options_.shuffleSeed, 0, kAnyCount, "Shuffle each split")->type_name("SEED"),
        app.add_option("--split", splits_, "Make new splits with the classes in balance")
            ->type_name("train=0.8,val=0.2"),
        app.add_option("--group-by", options_.groupBy,
                       "Keep records in one split if their filenames give the same captured group")
            ->type_name("REGEX"),
        app.add_flag("--part-duplicates", options_.partDuplicates,
                     "Do not look for duplicate images, which may then land in different splits"),
        app.add_flag("--merge-labels", options_.mergeLabels, "Unite label maps by name, and rewrite the ids"),
        addChoice(app, "--compress", options_.compression, kCompressionNames, "Of the output (default: as the input)"),
        app.add_flag("--index", options_.daliIndex, "Write a DALI index beside each file"),
        app.add_flag("--labels-only", options_.labelsOnly, "For COCO, VOC, YOLO and CSV: leave out the images"),
        app.add_option("--format", format_, "Of the output (default: as the input)")
            ->transform(CLI::IsMember(listOf(exportFormats(), &Format::name), CLI::ignore_case))};
    for (CLI::Option* option : output) option->group("Output");
  }

  Result<ExitStatus> run(Console& console) override {
    if (options_.folder.empty() && !options_.dryRun) return fail("say where to write, with -o DIR");
    if (!format_.empty()) RL_TRY(checkNoFlagForRecords(*findFormat(format_)));
    RL_TRY(checkStepsLieOutside());
    if (splits_) {
      RL_ASSIGN(options_.splits, parseSplitShares(*splits_));
    }
    RL_ASSIGN(OpenedDataset opened, load(console, Payloads::Trust));
    const Format& format = format_.empty() ? formatOf(opened.dataset()) : *findFormat(format_);
    RL_TRY(checkNoFlagForRecords(format));
    if (!opened.history.audit.profile) opened.history.audit.profile = format.exporter.profile;
    for (const Notice& notice : opened.dataset().notices()) {
      if (!notice.isDamage())
        console.report(std::max(notice.severity(), Severity::Warning), withAdvice(notice.message, notice.remedy));
    }
    RL_ASSIGN(unusedEdits_, countUnusedEdits(opened.dataset(), console.job()));
    if (unusedEdits_ > 0) {
      console.report(Severity::Warning,
                     "these files have {} from the window, which this export does not use. Add "
                     "--window-edits to export what the window shows",
                     countOf(unusedEdits_, "edit"));
    }
    RL_ASSIGN(const EditedDatasetPtr edited, applySteps(opened, console));
    options_.only = opened.only;
    options_.audit = opened.history.audit;
    RL_ASSIGN(const ExportReport report,
              exportAs(format.exporter, edited, options_, {nullptr, opened.findings}, console.job()));
    for (const Notice& notice : report.skipped) console.report(Severity::Warning, "left out: " + notice.message);
    if (!steps_.empty() && report.changed + report.dropped == 0 && edited->schema() == edited->startSchema() &&
        std::ranges::count(steps_, StepArgument::Kind::Move, &StepArgument::kind) == 0) {
      console.report(Severity::Warning, "the steps changed nothing; check their keys, patterns and filters");
    }
    for (const std::string& warning : report.warnings) console.report(Severity::Warning, warning);
    wantsJson() ? console.printJson(toJson(report, edited->dataset())) : print(console, report, edited->dataset());
    return ExitStatus::Done;
  }

 private:
  Result<> checkNoFlagForRecords(const Format& format) const {
    if (format.exporter.holdsRecords) return {};
    for (const auto& [given, flag] : {std::pair(options_.shards.has_value(), "--shards"),
                                      {options_.compression.has_value(), "--compress"},
                                      {options_.daliIndex, "--index"},
                                      {options_.shuffleSeed && !splits_, "--shuffle without --split"}}) {
      if (given) return fail("{} is for TFRecords, and means nothing for {}", flag, format.title);
    }
    return {};
  }

  /// What is added or carried is a source too, which --force must not replace.
  Result<> checkStepsLieOutside() const {
    using enum StepArgument::Kind;
    for (const StepArgument& step : steps_) {
      const Location path = step.kind == AddTo ? step.second : step.kind == Add || step.kind == Carry ? step.first : "";
      if (!path.empty() && !options_.folder.empty() && isWithin(resolvedPath(path), resolvedPath(options_.folder)))
        return failAt(options_.folder, ErrorCode::OutputRefused, "this folder holds the source {}; choose another",
                      displayPath(path));
    }
    return {};
  }

  void addSteps(CLI::App& app) {
    using enum StepArgument::Kind;
    const auto add = [&](const std::string& flag, StepArgument::Kind kind, const std::string& values,
                         const std::string& help) {
      const auto store = [this, kind](const CLI::results_t& given) {
        steps_.push_back({kind, given.at(0), given.size() > 1 ? given[1] : ""});
        return true;
      };
      app.add_option(flag, CLI::callback_t(store), help)
          ->type_name(values)
          ->type_size(values.find(' ') == std::string::npos ? 1 : 2)
          ->trigger_on_parse()
          ->group("Steps, applied in the order given");
    };
    add("--recipe", Recipe, "FILE", "Apply a recipe's steps");
    add("--rename", Rename, "PATTERN REWRITE", "Replace an RE2 pattern in filenames");
    add("--relabel", Relabel, "OLD=NEW", "Rename a class, or merge it into NEW; #3 names an id");
    add("--drop", Drop, "FILTER", "Leave out the records that pass this filter");
    add("--move", Move, "FILTER SPLIT", "Put the records that pass this filter into a split");
    add("--add", Add, "PATH", "Add an image, a folder of images or another dataset, to train if there is such a split");
    add("--add-to", AddTo, "SPLIT PATH", "The same, to this split");
    add("--carry", Carry, "WORKSPACE|DATASET", "Repeat the hand edits of an earlier version, by image");
    add("--fix", FixStep, "CHECK[=FIX]|all", "Fix a check's findings; all applies every safe fix");
  }

  static Result<Edit> fixFor(std::string_view text) {
    if (text == "all") return Edit{op::FixFindings()};
    const std::size_t equals = std::min(text.find('='), text.size());
    RL_ASSIGN(const Check check, parseCheck(text.substr(0, equals)));
    RL_ASSIGN(const Fix fix, parseFix(check, text.substr(std::min(equals + 1, text.size()))));
    return Edit{op::FixFindings{check, fix}};
  }

  /// One for each key under which the files keep their filenames.
  static Result<std::vector<Edit>> renamesFor(const StepArgument& step, const Layouts& layouts) {
    std::vector<Edit> edits;
    for (std::set<std::string> keys{""}; const Layout& layout : layouts.all()) {
      if (keys.insert(layout[Role::Filename]).second)
        edits.push_back({op::RegexReplace{layout[Role::Filename], step.first, step.second}});
    }
    if (edits.empty())
      return fail("--rename: this dataset has no filenames; a recipe's regex-replace can name any feature");
    return edits;
  }

  static Result<Edit> editFor(const StepArgument& step) {
    if (step.kind == StepArgument::Kind::FixStep) return fixFor(step.first);
    if (const bool drops = step.kind == StepArgument::Kind::Drop; drops || step.kind == StepArgument::Kind::Move) {
      RL_ASSIGN(Filter filter, Filter::parseOrExplain(step.first));
      if (filter.empty()) return fail("{}: the filter is empty", drops ? "--drop" : "--move");
      return Edit{.op = drops ? Op(op::DropRecords()) : Op(op::MoveToSplit{step.second}), .where = std::move(filter)};
    }
    const std::size_t equals = step.first.find('=');
    if (equals == 0 || equals == std::string::npos)
      return fail("--relabel: write OLD=NEW, not \"{}\"", printable(step.first));
    return Edit{op::Relabel{step.first.substr(0, equals), step.first.substr(equals + 1)}};
  }

  static Result<> carry(const Location& path, EditResolver& resolver, Console& console) {
    RL_ASSIGN(const OtherVersion old, openVersion(path, *resolver.result(), usualJournalFolder(), console.job()));
    RL_ASSIGN(const Carried carried, inFile(path, carryHandEdits(*old.history.source, resolver)));
    for (const std::string& warning : old.warnings) console.report(Severity::Warning, warning);
    for (const std::string& misfit : carried.misfits) console.report(Severity::Warning, misfit);
    console.report(Severity::Note, carried.summary());
    return {};
  }

  /// Boxes must not be moved into a record that is not exported.
  static void keepAmongSelected(Edit& edit, const std::optional<RecordSet>& only) {
    const auto* fix = edit.op.as<op::FixFindings>();
    if (!only || !fix || fix->check != Check::RecordPerBox) return;
    edit.records = edit.records ? Renumbering(*only)(*edit.records) : *only;
    edit.resolved = {};
  }

  Result<EditedDatasetPtr> applySteps(OpenedDataset& opened, Console& console) const {
    const DatasetPtr dataset = opened.source().sharedDataset();
    std::vector<std::string> warnings;
    std::vector<Recipe> recipes;
    for (const StepArgument& step : steps_) {
      if (step.kind != StepArgument::Kind::Recipe) continue;
      RL_ASSIGN(recipes.emplace_back(), readRecipe(step.first, *dataset));
    }
    if (!recipes.empty() && opened.history.position() == 0) {
      opened.history.source = std::make_shared<EditedDataset>(
          dataset, recipes.front().origin.schemaFor(*dataset, warnings), std::vector<StepPtr>());
    }
    RL_TRY(select(opened, console.job()));
    Known known(nullptr, opened.findings);
    known.predictions = opened.shown();
    EditResolver resolver(opened.source(), opened.history.judgements(), known, console.job());
    const auto addAll = [&](std::vector<Edit> edits) {
      for (Edit& edit : edits) keepAmongSelected(edit, opened.only);
      return resolver.addAll(std::move(edits));
    };
    auto recipe = recipes.begin();
    for (const StepArgument& step : steps_) {
      if (step.kind == StepArgument::Kind::Recipe) {
        RL_TRY(inFile(step.first, addAll(std::move(recipe++->edits))));
      } else if (step.kind == StepArgument::Kind::Rename) {
        RL_ASSIGN(std::vector<Edit> edits, renamesFor(step, resolver.schema()->layouts));
        RL_TRY(resolver.addAll(std::move(edits)));
      } else if (step.kind == StepArgument::Kind::Add) {
        RL_TRY(addFromPaths(std::array{Location(step.first)}, usualSplitFor(*dataset), resolver));
      } else if (step.kind == StepArgument::Kind::AddTo) {
        RL_TRY(addFromPaths(std::array{Location(step.second)}, step.first, resolver));
      } else if (step.kind == StepArgument::Kind::Carry) {
        RL_TRY(carry(step.first, resolver, console));
      } else {
        RL_ASSIGN(Edit edit, editFor(step));
        RL_TRY(addAll({std::move(edit)}));
      }
    }
    std::ranges::copy(resolver.warnings(), std::back_inserter(warnings));
    std::ranges::copy(resolver.remarks(), std::back_inserter(warnings));
    for (const std::string& warning : warnings) console.report(Severity::Warning, warning);
    opened.findings = resolver.findings();
    if (opened.only) opened.only->insert({RecordId(dataset->index.size()), RecordId(resolver.dataset().index.size())});
    return resolver.result();
  }

  Json toJson(const ExportReport& report, const Dataset& dataset) const {
    Json json = {{"records", report.records}, {"changed", report.changed},        {"dropped", report.dropped},
                 {"files", Json::array()},    {"sidecars", Json::array()},        {"merged_classes", Json::array()},
                 {"skipped", Json::array()},  {"removed_objects", Json::array()}, {"dry_run", options_.dryRun},
                 {"format", format_},         {"warnings", report.warnings}};
    json["unused_window_edits"] = unusedEdits_;
    json["images"] = report.images;
    for (const ClassBars& each : report.newSplits.classes) {
      Json& entry = json["class_shares"].emplace_back(Json{{"label", bytesToJson(each.counts.title(), true)}});
      for (std::size_t i = 0; i < each.bySplit.size(); ++i)
        entry["splits"][report.newSplits.splits[i]] = each.bySplit[i].count;
    }
    json["filename_collisions"] = report.filenameCollisions;
    json["new_source_ids"] = report.newSourceIds;
    for (const Notice& notice : dataset.fileNotices) {
      if (notice.leavesAGap()) json["warnings"].push_back(notice.message);
    }
    for (const ExportedFile& file : report.files) {
      json["files"].push_back({{"path", (options_.folder / file.name).text()},
                               {"records", file.records},
                               {"compression", kCompressionNames[file.compression]},
                               {"split", orNull(file.split)}});
    }
    for (const Location& name : report.sidecars) json["sidecars"].push_back((options_.folder / name).text());
    for (const MergedClass& each : report.mergedClasses) {
      json["merged_classes"].push_back(
          {{"label_map", each.labelMap.text()}, {"label", each.name}, {"from", each.from}, {"to", each.to}});
    }
    for (const auto& [record, object, check, label, box] : report.removedByFixes) {
      json["removed_objects"].push_back(
          {{"record", record.value},
           {"object", object},
           {"check", check},
           {"label", bytesToJson(label, true)},
           {"box", {floatToJson(box.xmin), floatToJson(box.ymin), floatToJson(box.xmax), floatToJson(box.ymax)}}});
    }
    for (const Notice& notice : report.skipped) json["skipped"].push_back(noticeToJson(notice));
    return json;
  }

  void print(Console& console, const ExportReport& report, const Dataset& dataset) const {
    if (!report.removedByFixes.empty())
      console.print("Fixes removed {}:", countOf(report.removedByFixes.size(), "object"));
    for (const RemovedObject& each : report.removedByFixes) console.print("  " + describe(each, dataset));
    std::vector<std::vector<std::string>> rows;
    for (const MergedClass& each : report.mergedClasses)
      rows.push_back({printable(each.name), fmt::format("{} → {}", each.from, each.to), displayPath(each.labelMap)});
    if (!rows.empty()) console.print("Merged the label maps; these ids changed:");
    console.printTable(rows, "lrl");
    console.print("{} {}{}: {} changed, {} dropped", options_.dryRun ? "Would write" : "Wrote",
                  countOf(report.records, "record"),
                  options_.folder.empty() ? "" : " to " + displayPath(options_.folder), formatCount(report.changed),
                  formatCount(report.dropped));
    rows.clear();
    for (const ExportedFile& file : report.files)
      rows.push_back({displayPath(file.name), countOf(file.records, "record")});
    for (const Location& name : report.sidecars) rows.push_back({displayPath(name)});
    if (report.images > 0) rows.push_back({"the images that records name", countOf(report.images, "file")});
    console.printTable(rows, "lr");
    if (options_.dryRun) printShares(console, report.newSplits);
  }

  static void printShares(Console& console, const ClassBalance& balance) {
    if (balance.classes.empty()) return;
    std::vector<std::vector<std::string>> rows{{"class"}};
    std::ranges::copy(balance.splits, std::back_inserter(rows.back()));
    for (const ClassBars& each : balance.classes) {
      rows.push_back({printable(each.counts.title())});
      for (const Bar& bar : each.bySplit) rows.back().push_back(describeShare(bar.count, each.counts.uses()));
    }
    console.print("");
    console.printTable(rows, 'l' + std::string(balance.splits.size(), 'r'));
  }

  std::string format_;
  std::optional<std::string> splits_;
  std::vector<StepArgument> steps_;
  ExportOptions options_;
  std::size_t unusedEdits_ = 0;
};

}  // namespace

const CommandKind kExportCommand{"export", "Write the dataset with edits applied", makeCommand<ExportCommand>};

}  // namespace rl::cli
