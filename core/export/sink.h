#pragma once

#include <variant>

#include "core/export/export.h"
#include "core/export/piece.h"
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

  const Dataset& dataset() const { return source->dataset(); }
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

/// Lives for one export, whose three phases call it in this order.
class ExportSink {
 public:
  virtual ~ExportSink() = default;

  /// Settles all that depends on more than one record. What it leaves out, it counts in the report.
  virtual Result<ExportPlan> plan() = 0;

  /// Adds a sound record to a piece of the plan's `file`, from nothing but the plan and the record. Any thread may call
  /// it, for any record, any number of times.
  virtual Result<> encode(const Record& record, std::size_t file, Piece& piece) const = 0;
  /// Writes what follows the last piece of a file.
  virtual Result<> close(const ExportTally& /*written*/, ByteSink& /*file*/) const { return {}; }

  /// Completes the folder, which is null in a dry run, and returns the files that describe the rest. There is a tally
  /// for each planned file, as there is an entry in the report by now.
  virtual Result<std::vector<Sidecar>> commit(std::span<const ExportTally> written, StagedFolder* folder) = 0;
};

}  // namespace rl
