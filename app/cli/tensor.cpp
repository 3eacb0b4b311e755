#include "app/cli/dataset_command.h"
#include "core/tensor/encodings/nested.h"
#include "core/tensor/encodings/npy.h"
#include "core/tensor/features/feature_tensor.h"
#include "core/tensor/features/guess.h"

namespace rl::cli {
namespace {

/// Three sizes, or TensorFlow's five with a 1 at each end.
Result<Voxel> parseTriple(std::string_view flag, const std::string& text) {
  auto sizes = parseShape(text);
  if (!sizes) return failIn(flag, sizes.error());
  if (sizes->size() == 5 && sizes->front() == 1 && sizes->back() == 1)
    return Voxel{(*sizes)[1], (*sizes)[2], (*sizes)[3]};
  if (sizes->size() != 3) return fail("{}: give three sizes, as D,H,W", flag);
  return Voxel{(*sizes)[0], (*sizes)[1], (*sizes)[2]};
}

class TensorCommand final : public DatasetCommand {
 public:
  explicit TensorCommand(CLI::App& app) : DatasetCommand(app, Where::NotTaken) {
    addNumber(app, "--record", record_, 0, kAnyCount, "The record to read (default 0)");
    app.add_option("--key", key_, "The feature; by default the volume, or the record if that is itself a tensor");
    addNumber(app, "--index", index_, 0, kAnyCount, "Only this one of the feature's bytes values");
    addNumber(app, "--step", step_, 0, kAnyCount, "Only this step of a feature list");
    addChoice(app, "--encoding", encoding_, kTensorEncodingNames, "How the values are stored");
    addChoice(app, "--dtype", dtype_, kDTypeNames, "The type of raw bytes, or one to read a list of numbers as");
    addChoice(app, "--byte-order", order_, kByteOrderNames, "Of raw bytes");
    app.add_option("--shape", shape_, "Sizes such as D,H,W,C; one may be -1");
    CLI::Option* ksizes = app.add_option("--ksizes", ksizes_, "Give the volume's patches of size D,H,W");
    app.add_option("--strides", strides_, "Between patches, as D,H,W (default: their size)")->needs(ksizes);
    addChoice(app, "--padding", padding_, kPaddingNames, "Of patches (default VALID)")->needs(ksizes);
    app.add_flag("--pad", pad_, "Fill ragged rows up with zeros, to give a dense tensor");
    app.add_flag("--base64", base64_, "Include strings that are not text");
    app.add_option("-o,--output", output_, "Write a .npy file");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const std::optional<PatchOptions> patches, patchOptions());
    RL_ASSIGN(const OpenedDataset opened, open(console));
    const Dataset& dataset = opened.dataset();
    RL_TRY(opened.checkRecord(record_));
    if (!output_.empty()) RL_TRY(dataset.checkNotSource(output_));
    const auto read = readRecord(opened.source(), console);
    RL_TRY(dataset.checkUnchanged());
    if (!read) return failIn(dataset.describe(RecordId(record_)), read.error());
    if (!patches) {
      RL_TRY(giveTensor(*read, console));
      return console.status();
    }
    const auto batch = read->tensor.isRagged()
                           ? Result<PatchBatch>(fail("a ragged tensor has no patches"))
                           : PatchBatch::of(read->tensor.values, read->format.channelsFirst, *patches);
    if (!batch) return failIn(dataset.describe(RecordId(record_)), batch.error());
    RL_TRY(givePatches(*batch, console));
    return console.status();
  }

 private:
  Result<std::optional<PatchOptions>> patchOptions() const {
    if (ksizes_.empty()) return std::nullopt;
    PatchOptions options{.padding = padding_.value_or(Padding::Valid)};
    RL_ASSIGN(options.ksizes, parseTriple("--ksizes", ksizes_));
    RL_ASSIGN(options.strides, parseTriple("--strides", strides_.empty() ? ksizes_ : strides_));
    return options;
  }

  Result<TensorFormat> formatFor(const Layout& layout, const Example& example) const {
    const bool whole = example.kind() == PayloadKind::Other;
    if (whole && !key_.value_or("").empty())
      return fail("it is not an Example, so it has no features; leave out --key");
    if (!whole && !key_ && !layout.hasVolume()) return fail("name the feature with --key");
    TensorFormat format = layout.tensorFormat(whole ? "" : key_.value_or(layout[Role::Volume]));
    if (!shape_.empty()) {
      const auto shape = parseShape(shape_);
      if (!shape) return failIn("--shape", shape.error());
      const bool guessedType = format.guessed && format.encoding != TensorEncoding::List;
      format = {format.key,
                format.encoding,
                guessedType ? std::nullopt : format.dtype,
                guessedType ? ByteOrder::Little : format.order,
                *shape,
                {},
                format.rowLengthKeys};
    }
    if (dtype_) {
      if (format.guessed) format.order = ByteOrder::Little;
      format.dtype = dtype_;
      format.guessed = format.guessed && !format.shape.empty();
    }
    if (encoding_ && encoding_ != format.encoding) format.dtype = dtype_;
    format.encoding = encoding_.value_or(format.encoding);
    format.order = order_.value_or(format.order);
    return format;
  }

  Result<FeatureTensor> readRecord(const RecordSource& source, Console& console) const {
    const auto reader = source.reader();
    const Record& record = reader->read(RecordId(record_), Payloads::Check);
    RL_TRY(reader->status());
    if (!record.damage.empty())
      return fail({record.tooLarge ? ErrorCode::PastLimit : ErrorCode::Damaged}, "{}", record.damage);
    RL_ASSIGN(const TensorFormat format, formatFor(source.layoutOf(record), record.example));
    RL_ASSIGN(FeatureTensor read, readTensor({record.example, step_, index_}, format));
    if (read.format.guessed && !format.guessed) {
      console.report(Severity::Note, "The type of \"{}\" is recorded nowhere; it was taken to be {}{}.",
                     printable(format.key), read.format.order == ByteOrder::Big ? "big-endian " : "",
                     kDTypeNames[read.tensor.values.dtype()]);
    }
    if (pad_) {
      RL_ASSIGN(Tensor dense, padToDense(read.tensor));
      read.tensor = {std::move(dense)};
    }
    return read;
  }

  static Json headerToJson(DType dtype, const Shape& shape) {
    Json json = {{"dtype", kDTypeNames[dtype]}, {"shape", Json::array()}};
    for (const std::int64_t size : shape) json["shape"].push_back(size == kUnknownSize ? Json() : Json(size));
    return json;
  }

  static Result<> checkPrintable(const Shape& shape) {
    double count = 1;
    for (const std::int64_t size : shape) count *= static_cast<double>(std::max<std::int64_t>(size, 1));
    if (count <= static_cast<double>(limits::kJsonValues)) return {};
    return fail({ErrorCode::PastLimit},
                "the shape {} has {} values, and the limit for JSON is {}; write it to a file with -o",
                formatShape(shape), formatRoughly(count), formatCount(limits::kJsonValues));
  }

  void reportFile(DType dtype, const Shape& shape, Console& console) const {
    Json json = headerToJson(dtype, shape);
    json.update({{"values", nullptr}, {"path", output_}});
    wantsJson() ? console.printJson(json, -1)
                : console.print("Wrote {} of {} to {}", formatShape(shape), kDTypeNames[dtype], displayPath(output_));
  }

  Result<> printValues(const RaggedTensor& tensor, Console& console) const {
    RL_TRY(checkPrintable(tensor.values.shape()));
    Json json = headerToJson(tensor.values.dtype(), tensor.shape());
    json["values"] = nestedToJson(tensor, base64_);
    console.printJson(json, -1);
    return {};
  }

  Result<> giveTensor(const FeatureTensor& read, Console& console) const {
    const RaggedTensor& tensor = read.tensor;
    if (output_.empty() && wantsJson()) return printValues(tensor, console);
    if (output_.empty()) {
      console.printTable(describeTensor(read), "ll");
      return {};
    }
    if (tensor.isRagged()) return fail("a .npy file cannot hold ragged rows; add --pad to fill them up, or use --json");
    RL_TRY(writeNpy(output_, tensor.values, console.job()));
    reportFile(tensor.values.dtype(), tensor.shape(), console);
    return {};
  }

  static std::vector<std::vector<std::string>> describeTensor(const FeatureTensor& read) {
    const Tensor& values = read.tensor.values;
    std::vector<std::vector<std::string>> rows{{"Type", std::string(kDTypeNames[values.dtype()])},
                                               {"Shape", formatShape(read.tensor.shape())}};
    if (read.isShapeless() || (read.format.guessed && !read.format.shape.empty())) {
      std::vector<std::string> shapes;
      for (const ShapeCandidate& candidate : shapeCandidates(values)) shapes.push_back(formatShape(candidate.shape));
      if (!shapes.empty()) rows.push_back({"Shapes that fit", join(shapes, ", ")});
    }
    if (const ValueSummary summary = summarizeTensor(values); summary.finite + summary.nans + summary.infinities > 0) {
      if (summary.finite > 0) {
        rows.push_back({"Range", fmt::format("{:.7g} to {:.7g}", summary.least, summary.most)});
        rows.push_back({"Mean", fmt::format("{:.6g}, with a deviation of {:.6g}", summary.mean, summary.deviation)});
      }
      rows.push_back({"Not finite",
                      fmt::format("{} NaN, {} infinite", formatCount(summary.nans), formatCount(summary.infinities))});
    }
    rows.push_back({"Values", nestedToText(read.tensor, 8, 240)});
    return rows;
  }

  Result<> givePatches(const PatchBatch& batch, Console& console) const {
    if (!output_.empty()) {
      RL_TRY(writeNpy(output_, batch, console.job()));
      reportFile(batch.dtype, batch.shape, console);
      return {};
    }
    if (wantsJson()) {
      RL_TRY(checkPrintable(batch.shape));
      RL_ASSIGN(Tensor patches, batch.extract());
      return printValues({std::move(patches)}, console);
    }
    const PatchGrid& grid = batch.grids.front();
    const std::int64_t patches = grid.count() * std::ssize(batch.grids);
    const auto perAxis = [&](auto valueOf) {
      return fmt::format("{}, {}, {}", valueOf(grid.axis(0)), valueOf(grid.axis(1)), valueOf(grid.axis(2)));
    };
    console.printTable({{"Type", std::string(kDTypeNames[batch.dtype])},
                        {"Shape", formatShape(batch.shape)},
                        {"Patches", formatCount(patches)},
                        {"Memory", formatBytes(patches * grid.patchBytes())},
                        {"Padding before", perAxis([](const PatchAxis& axis) { return axis.before; })},
                        {"In no patch", countOf(grid.uncoveredVoxels(), "voxel")}},
                       "ll");
    return {};
  }

  std::uint64_t record_ = 0;
  std::optional<std::string> key_;
  std::optional<std::size_t> index_;
  std::optional<std::size_t> step_;
  std::optional<TensorEncoding> encoding_;
  std::optional<DType> dtype_;
  std::optional<ByteOrder> order_;
  std::string shape_;
  std::string ksizes_;
  std::string strides_;
  std::optional<Padding> padding_;
  bool pad_ = false;
  bool base64_ = false;
  std::string output_;
};

}  // namespace

const CommandKind kTensorCommand{"tensor", "Decode a feature as a tensor, or cut a volume into patches",
                                 makeCommand<TensorCommand>};

}  // namespace rl::cli
