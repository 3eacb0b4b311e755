#include <deque>

#include "app/cli/dataset_command.h"
#include "core/spec/spec_check.h"
#include "core/spec/spec_file.h"
#include "core/spec/spec_parser.h"

namespace rl::cli {
namespace {

class ParseCommand final : public DatasetCommand {
 public:
  explicit ParseCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    app.add_option("--spec", specFile_, "The spec, as rlens spec prints it")->type_name("FILE")->required();
    addNumber(app, "--batch", batchSize_, 1, kMostInBatch, "Parse this many records at a time, with a batch dimension");
    addNumber(app, "--record", record_, 0, kAnyCount, "Only this record or its batch; with --limit, start at it");
    addNumber(app, "--limit", limit_, 0, kAnyCount, "At most this many records");
    app.add_flag("--dense", dense_, "Give sparse tensors in their dense form");
    app.add_flag("--errors", errorsOnly_, "Print only the records or batches that fail");
    app.add_flag("--base64", base64_, "Include bytes that are not text");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(spec_, loadSpec(specFile_));
    for (const FeatureSpec& feature : spec_.features) names_.push_back(spec_.outputName(feature));
    RL_ASSIGN(const OpenedDataset opened, open(console));
    const Dataset& dataset = opened.dataset();
    RL_TRY(opened.checkRecord(record_));
    if (record_ && !limit_) limit_ = batchSize_.value_or(1);
    const RecordId end(record_ && limit_ == 1 ? *record_ + 1 : dataset.index.size());
    const auto reader = opened.source().reader();
    std::uint64_t taken = 0;
    for (RecordId id(record_.value_or(0)); id < end && taken != limit_; ++id) {
      if (console.job().stopRequested()) return cancelled();
      if (!opened.selects(id)) continue;
      const Record& record = reader->read(id, Payloads::Check);
      if (record.dropped) continue;
      RL_TRY(addToBatch(record, dataset));
      RL_TRY(reader->confirm());
      ++taken;
      if (batch_.size() == batchSize_.value_or(1)) printBatch(console);
    }
    if (!batch_.empty()) printBatch(console);
    if (failures_ > 0) {
      console.report(Severity::Error, "TensorFlow would fail on {} of {}", formatCount(failures_),
                     batchSize_ ? countOf(lines_, "batch", "batches") : countOf(lines_, "record"));
    }
    return console.status();
  }

 private:
  static constexpr std::int64_t kMostInBatch = 1 << 20;
  static constexpr std::uint64_t kMostBatchBytes = 1ULL << 31;

  /// The payload is copied, since a reader keeps only its latest.
  Result<> addToBatch(const Record& record, const Dataset& dataset) {
    const Result<std::string_view> payload = exportedPayload(record, buffer_);
    batchBytes_ += payload.value_or("").size();
    if (batchBytes_ > kMostBatchBytes)
      return fail({ErrorCode::PastLimit}, "a batch passes the limit of {}; give a smaller --batch",
                  formatByteLimit(kMostBatchBytes));
    batch_.push_back({record.id, payloads_.emplace_back(payload.value_or(""))});
    if (!payload && !damage_) damage_ = failIn(dataset.describe(record.id), payload.error()).value();
    return {};
  }

  void printBatch(Console& console) {
    Json line = {{"record", batch_.front().id.value}};
    for (const SpecParser::Input& input : batch_) {
      if (batchSize_) line["records"].push_back(input.id.value);
    }
    const Result<> parsed = parseInto(line);
    ++lines_;
    if (!parsed) {
      ++failures_;
      line["error"] = parsed.error().message();
    }
    if (!parsed || !errorsOnly_) console.printJson(line, -1);
    batch_.clear();
    payloads_.clear();
    batchBytes_ = 0;
    damage_.reset();
  }

  /// Leaves `line` as it was on a failure.
  Result<> parseInto(Json& line) {
    if (damage_) return Failure(*damage_);
    RL_TRY(batchSize_ ? parser_.setBatch(batch_) : parser_.setRecord(batch_.front().payload));
    RL_ASSIGN(std::vector<ParsedTensor> parsed, parser_.parseAll());
    Json::object_t tensors;
    tensors.reserve(parsed.size());
    Json lengths;
    Json warnings;
    for (std::size_t i = 0; i < parsed.size(); ++i) {
      const std::string& name = names_[i];
      if (!parsed[i].stepCounts.empty()) lengths[name] = parsed[i].stepCounts;
      if (const auto flaw = parsed[i].malformation())
        warnings.push_back(fmt::format("\"{}\" is malformed: {}", printable(name), *flaw));
      Result<Json> json = toJson(std::move(parsed[i]));
      if (!json) return failIn(fmt::format("\"{}\"", printable(name)), json.error());
      tensors.emplace_back(name, std::move(*json));
    }
    if (!warnings.is_null()) line["warnings"] = std::move(warnings);
    if (!lengths.is_null()) line["lengths"] = std::move(lengths);
    line["tensors"] = std::move(tensors);
    return {};
  }

  Result<Json> toJson(ParsedTensor tensor) const {
    if (dense_ && tensor.form == ParsedTensor::Form::Sparse) {
      RL_ASSIGN(tensor, denseForm(tensor));
    }
    return errorsOnly_ ? Json() : parsedToJson(tensor, base64_);
  }

  std::string specFile_;
  std::optional<std::size_t> batchSize_;
  std::optional<std::uint64_t> record_;
  std::optional<std::uint64_t> limit_;
  bool dense_ = false;
  bool errorsOnly_ = false;
  bool base64_ = false;

  Spec spec_;
  std::vector<std::string> names_;
  SpecParser parser_{spec_};
  std::vector<SpecParser::Input> batch_;
  std::deque<std::string> payloads_;
  std::string buffer_;
  std::uint64_t batchBytes_ = 0;
  std::optional<Error> damage_;
  std::uint64_t lines_ = 0;
  std::uint64_t failures_ = 0;
};

}  // namespace

const CommandKind kParseCommand{"parse",
                                "Print the tensors that TensorFlow would parse by a spec, a JSON line a record",
                                makeCommand<ParseCommand>};

}  // namespace rl::cli
