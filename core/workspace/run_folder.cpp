#include "core/workspace/run_folder.h"

#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/io/bucket_output.h"

namespace rl {
namespace {

constexpr std::int64_t kRunVersion = 1;
constexpr std::string_view kPlanName = "recordlens-plan.json";
constexpr std::string_view kOutcomeName = "recordlens-outcome.json";

Json jsonOfRun(const Division::Run& run) {
  return {{"version", kRunVersion}, {"run", bytesToJson(run.id, true)}, {"parts", run.parts}};
}

Division::Run runIn(JsonFields& fields, const Location& folder) {
  fields.requireVersion(kRunVersion);
  return {resolvedPath(folder), fields.requiredBytes("run"),
          static_cast<std::size_t>(fields.integer("parts").value_or(0))};
}

Json jsonOfTexts(const std::vector<std::string>& texts) {
  return listOf(texts, [](const std::string& each) { return bytesToJson(each, true); });
}

Result<Json> readRunFile(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  return inFile(path, parseJson(text));
}

/// Places are relative to the run's folder, so that the two can be mounted elsewhere together.
Json jsonOfDataset(const OpenOptions& options, const Location& folder) {
  const auto place = [&](const Location& path) {
    return path.empty() ? "" : resolvedPath(path).relativeTo(folder).text();
  };
  const bool hasLayoutFile = isFile(options.layout);
  return {{"inputs", jsonOfTexts(listOf(options.inputs, place))},
          {"label_map", bytesToJson(place(options.labelMap), true)},
          {"images", bytesToJson(place(options.imageFolder), true)},
          {"config", bytesToJson(place(options.config), true)},
          {hasLayoutFile ? "layout_file" : "layout",
           bytesToJson(hasLayoutFile ? place(options.layout) : options.layout, true)},
          {"compression", options.compression ? Json(kCompressionNames[*options.compression]) : Json()},
          {"byte_offsets", options.byteOffsets}};
}

Result<OpenOptions> datasetFromJson(const Json& json, const Location& folder) {
  const auto place = [&](const Location& named) {
    return named.empty() || named.isRemote() || named.text().starts_with('/') ? named : resolvedPath(folder / named);
  };
  JsonFields fields(json);
  const auto placeIn = [&](const char* name) { return place(fields.bytes(name).value_or("")); };
  OpenOptions options{.labelMap = placeIn("label_map"),
                      .layout = fields.bytes("layout").value_or(placeIn("layout_file")),
                      .imageFolder = placeIn("images"),
                      .config = placeIn("config"),
                      .compression = fields.choice("compression", kCompressionNames)};
  for (const std::string& input : fields.strings("inputs")) options.inputs.push_back(place(input));
  for (const Json* offset : fields.elements("byte_offsets"))
    options.byteOffsets.push_back(fields.take("byte_offsets", intFromJson(*offset)).value_or(0));
  return fields.finish().map([&] { return options; });
}

}  // namespace

Result<> checkRunFolder(const Location& folder) {
  RL_TRY(checkWritable(folder));
  const FailureWatch reads;
  const bool isFree = !isPresent(folder) || isFile(folder / kPlanName) || isFolder(folder / Division::kPartsFolder) ||
                      (isFolder(folder) && listContent(folder).map(std::ranges::empty).value_or(false));
  RL_TRY(reads.status());
  return isFree ? Result<>() : failAt(folder, ErrorCode::OutputRefused, "the folder is not empty, and holds no plan");
}

Result<> writeRunPlan(const RunPlan& plan) {
  Json json = jsonOfRun(plan.run);
  json["program"] = kCacheGeneration;
  json["command"] = jsonOfTexts(plan.command);
  json["working_folder"] = bytesToJson(plan.workingFolder.text(), true);
  RL_TRY(createFolders(plan.run.folder, plan.run.folder));
  return replaceFile(plan.run.folder / kPlanName, dumpJson(json, 2) + '\n');
}

Result<RunPlan> readRunPlan(const Location& folder) {
  RL_ASSIGN(const Json json, readRunFile(folder / kPlanName));
  JsonFields fields(json);
  RunPlan plan{runIn(fields, folder), fields.strings("command"), fields.requiredBytes("working_folder")};
  if (fields.requiredBytes("program") != kCacheGeneration)
    fields.reject("another version of rlens has made this plan; give every machine the same one, and plan again");
  if (plan.command.empty() || Location(plan.command.front()).filename() != plan.command.front())
    fields.reject("it has no command");
  return inFile(folder / kPlanName, fields.finish()).map([&] { return plan; });
}

Result<> finishRun(const RunPlan& plan, const RunOutcome& outcome, std::string_view result) {
  const Location& folder = plan.run.folder;
  Json json = jsonOfRun(plan.run);
  json["status"] = outcome.status;
  json["messages"] = outcome.messages;
  json["dataset"] = jsonOfDataset(outcome.dataset, folder);
  json["audit"] = auditSettingsToJson(outcome.audit);
  RL_TRY(replaceFile(plan.resultFile(), result));
  RL_TRY(replaceFile(folder / kOutcomeName, dumpJson(json, 2) + '\n'));
  for (const FolderEntry& entry : entriesOf(folder / Division::kPartsFolder)) {
    if (entry.location != plan.run.partsFolder()) RL_TRY(removeTree(entry.location));
  }
  return {};
}

Result<std::optional<RunOutcome>> readRunOutcome(const Location& folder) {
  if (const FailureWatch reads; !isFile(folder / kOutcomeName)) {
    RL_TRY(reads.status());
    return std::nullopt;
  }
  RL_ASSIGN(const Json json, readRunFile(folder / kOutcomeName));
  JsonFields fields(json);
  RunOutcome outcome{runIn(fields, folder), static_cast<int>(fields.integer("status").value_or(0)),
                     fields.requiredBytes("messages")};
  if (const Json* dataset = fields.find("dataset"))
    outcome.dataset = fields.take("dataset", datasetFromJson(*dataset, outcome.run.folder)).value_or(OpenOptions());
  if (const Json* audit = fields.find("audit"))
    outcome.audit = fields.take("audit", auditSettingsFromJson(*audit)).value_or(AuditSettings());
  RL_TRY(inFile(folder / kOutcomeName, fields.finish()));
  return outcome;
}

Result<> clearRunFolder(const Location& folder) {
  RL_TRY(checkRunFolder(folder));
  const Result<RunPlan> plan = readRunPlan(folder);
  RL_TRY(removeTree(folder / kOutcomeName));
  if (plan) RL_TRY(removeTree(plan->resultFile()));
  RL_TRY(removeTree(folder / Division::kPartsFolder));
  RL_TRY(removeTree(folder / kPlanName));
  if (std::error_code ignored; !folder.isRemote() && fs::is_directory(fs::symlink_status(folder.local(), ignored)))
    fs::remove(folder.local(), ignored);  // only if it is empty
  return {};
}

Result<std::optional<AuditSettings>> followRun(OpenOptions& options) {
  if (options.inputs.size() != 1 || options.division) return std::nullopt;
  const Location given = options.inputs.front();
  // What cannot be reached, or lies on a web server, is for the opening of a dataset to explain.
  if (!checkWritable(given)) return std::nullopt;
  const Location folder = given.extension() == ".json" ? given.parent() : given;
  if (!isFile(folder / kOutcomeName)) return std::nullopt;
  RL_ASSIGN(std::optional<RunOutcome> outcome, readRunOutcome(folder));
  if (!outcome) return std::nullopt;
  RL_ASSIGN(outcome->dataset.division, Division::join(outcome->run, Division::Role::Reader));
  // The other works depend on the run's command too, which the reader does not follow.
  constexpr std::array<std::string_view, 13> kOfAnyCommand{"starts", "index",  "count",   "labels", "look",
                                                           "audit",  "keys",   "repeats", "bands",  "looks",
                                                           "copies", "causes", "judge"};
  outcome->dataset.division->keepOnly(kOfAnyCommand);
  options = std::move(outcome->dataset);
  return outcome->audit;
}

}  // namespace rl
