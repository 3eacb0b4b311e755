#pragma once

#include <variant>

#include "core/dataset/parts/shared_pass.h"
#include "core/export/export.h"
#include "core/io/staged_folder.h"

/// What a format adds to an export. The driver does all that is the same for every format.
namespace rl {

/// One export under way.
struct Export {
  EditedDatasetPtr source;
  const ExportOptions& options;
  const Known& known;
  Job& job;
  ExportReport report;
  FailureWatch reads;

  const Dataset& dataset() const { return source->dataset(); }
  bool movesRecords() const {
    return std::ranges::any_of(source->steps(), [](const StepPtr& step) { return step->traits.movesRecords; });
  }
  /// Whether edits have put records into other files than their own.
  bool regroups() const { return movesRecords() || source->sources() != source->sharedDataset(); }
  /// For planning only.
  Result<StepPtr> addStep(Edit edit);
};

struct PlannedFile {
  Location name;  ///< with a slash at its end, a folder that only the pieces' own files go into
  std::string split;
  Compression compression = Compression::None;
  /// A whole source file's records, some of which may turn out to be dropped; or a list in the order of writing.
  std::variant<RecordSet::Run, std::vector<RecordId>> records;
  std::string opening;  ///< what stands before the first record
  bool mayBeRenamed = false;

  const std::vector<RecordId>* list() const { return std::get_if<std::vector<RecordId>>(&records); }
  RecordId at(std::size_t place) const { return list() ? (*list())[place] : std::get<0>(records).first + place; }
  std::size_t size() const { return list() ? list()->size() : std::get<0>(records).end - std::get<0>(records).first; }
  bool ascends() const { return !list() || std::ranges::is_sorted(*list()); }
};

struct ExportPlan {
  std::vector<PlannedFile> files;
  std::uint64_t bytes = 0;  ///< about the room that they need
  /// Where that is only a guess, the share of the pieces' bytes that compression will leave. Otherwise planning has
  /// read and verified every record.
  std::optional<double> packing;
  std::vector<std::string> warnings;  ///< of what is changed or lost on the way
};

/// A small file that is written whole.
struct Sidecar {
  Location name;  ///< below the output folder
  std::string bytes;
};

/// What is remembered of records once they have been written or left out. Those of consecutive pieces add up.
struct ExportTally : ExportCounts {
  std::uint64_t bytes = 0;               ///< before compression
  std::vector<std::uint64_t> filenames;  ///< from markOfFilename(), where edits may have changed them

  // A sink fills in those that it will need later.
  std::vector<std::uint32_t> sizes;    ///< of each record, for an index
  std::vector<RecordId> namingImages;  ///< records that hold only the path of their image
  std::vector<std::string> deferred;   ///< text that belongs after the last piece

  void add(ExportTally later);

  /// Whether a record is to be written. One that is dropped or damaged is counted, or stops the export.
  Result<bool> admit(const Record& record, const Dataset& dataset, const ExportOptions& options);
  /// Treats a record as damaged.
  Result<> skip(const Record& record, std::string_view cause, const Dataset& dataset, const ExportOptions& options);
};

/// Consecutive records of a planned file, ready to write. The file is the same wherever it is cut into pieces.
struct Piece {
  bool countsOnly = false;  ///< only the tally will be looked at
  std::string bytes;
  std::vector<Sidecar> files;  ///< of single records, such as their images
  ExportTally tally;
};

/// The error for damage that the user has not agreed to leave out.
Failure refuseDamage(std::string_view what);

/// Lives for one export, whose three phases call it in this order.
class ExportSink {
 public:
  virtual ~ExportSink() = default;

  /// Settles all that depends on more than one record. What it leaves out, it counts in the report.
  virtual Result<ExportPlan> plan() = 0;

  /// Adds a sound record to a piece of the plan's `file`, from nothing but the plan and the record. Any thread may call
  /// it, for any record, any number of times.
  virtual Result<> encode(const Record& record, std::size_t file, Piece& piece) const = 0;
  /// What the pieces of a planned file are written through.
  virtual std::unique_ptr<ByteSink> wrap(std::unique_ptr<ByteSink> file, const PlannedFile& planned) const {
    return compressing(std::move(file), planned.compression);
  }
  /// Writes what follows the last piece of a file.
  virtual Result<> close(const ExportTally& /*written*/, ByteSink& /*file*/) const { return {}; }

  /// Completes the folder, which is null in a dry run, and returns the files that describe the rest. There is a tally
  /// for each planned file, as there is an entry in the report by now.
  virtual Result<std::vector<Sidecar>> commit(std::span<const ExportTally> written, StagedFolder* folder) = 0;
};

/// Calls `visit(part, record)` for each record that an export would write, on the job's threads. There is a `Part` for
/// each chunk of the index, and they are returned in order. It must be one that can be packed.
template <typename Part, typename Visit>
Result<std::vector<Part>> surveyKeptRecords(const RecordSource& source, const ExportOptions& options, std::string stage,
                                            Job& job, Visit visit) {
  // Unless it is to be skipped, damage stops the export later on, so the checksums can wait.
  const Payloads payloads = options.skipDamaged ? Payloads::Check : Payloads::Trust;
  const Pass pass{.stage = std::move(stage), .only = options.only ? &*options.only : nullptr, .payloads = payloads};
  return mapSharedChunks<Part>(source, pass, "survey", pass.stage, job, [&](ChunkRecords& records, Part& part) {
    while (const Record* record = records.next()) visit(part, *record);
  });
}

}  // namespace rl
