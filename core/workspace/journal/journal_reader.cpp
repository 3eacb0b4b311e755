#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/container/tfrecord/framing.h"
#include "core/container/tfrecord/scanner.h"
#include "core/edit/recipe/edit_json.h"
#include "core/example/compare.h"
#include "core/workspace/journal/journal_format.h"
#include "core/workspace/workspace_file.h"

namespace rl::journal {
namespace {

Result<Json> readHeaderJson(const ByteSource& source) {
  const auto reader = source.reader();
  const auto frame = readFrame(*reader, ByteOffset(0));
  auto json = frame && frame->checksumHolds() ? parseJson(frame->payload()) : fail("no header");
  if (!json) return fail("its header is damaged");
  return json;
}

/// Leaves the layouts and label maps to the caller.
Result<Header> headerFromJson(const Json& json) {
  JsonFields fields(json);
  fields.requireVersion(kVersion);
  Header header{.version = fields.integer("version").value_or(0),
                .generation = fields.integer("generation").value_or(0),
                .fingerprint = fields.bytes("dataset").value_or("")};
  for (const char* name : {"inputs", "layout", "other_layouts", "label_maps"}) fields.find(name);
  if (header.version == 1) {
    for (const std::string& path : fields.strings("files")) header.files.push_back({.path = path});
    return fields.finish().map([&] { return header; });
  }
  RecordId next;
  for (const Json* element : fields.elements("files")) {
    JsonFields file(*element);
    const std::int64_t count = file.integer("records").value_or(0);
    if (count < 0 || std::cmp_greater(count, limits::kRecords - next.value)) return fail("its header is damaged");
    header.files.push_back(
        {.content = file.requiredBytes("content"),
         .exportMark = file.bytes("export").value_or(""),
         .twin = file.integer("twin").value_or(0),
         .path = file.requiredBytes("path"),
         .start = RecordKey(file.integer("offset").value_or(0)),
         .modified = file.integer("modified").value_or(0),
         .part = {{next, next + count}, next, file.requiredBytes("file"), file.requiredBytes("split")}});
    RL_TRY(file.finish());
    next = next + count;
  }
  if (header.files.empty()) fields.reject("it lists no files");
  return fields.finish().map([&] { return header; });
}

class Reader {
 public:
  Reader(const Location& path, const Dataset& open, const Dataset& forVersion1)
      : path_(path), open_(open), forVersion1_(forVersion1), refs_(forVersion1) {}

  Result<Saved> run(const Job& job) {
    RL_ASSIGN(auto file, openFile(path_));
    const auto source = makeByteSource(std::move(file), Compression::None);
    RL_TRY(readHeaderJson(*source).and_then([&](const Json& header) { return readStart(header); }));
    RL_TRY(readEntries(*source, job));
    if (job.stopRequested()) return cancelled();
    listSteps();
    return std::move(saved_);
  }

 private:
  struct Done {
    Json step;
    std::int64_t stamp = 0;
    std::int64_t renumberings = 0;
    RecordId firstAdded;
  };

  bool isVersion1() const { return saved_.header.version == 1; }

  Result<> readStart(const Json& json) {
    RL_ASSIGN(saved_.header, headerFromJson(json));
    JsonFields fields(json);
    saved_.origin = readOrigin(fields, open_);
    if (fields.failed() || !saved_.origin.layouts) return fail("its header is damaged");

    ofOtherFiles_ = isVersion1() && saved_.header.fingerprint != forVersion1_.fingerprint();
    if (isVersion1()) saved_.header.files = filesOf(forVersion1_);
    if (!isVersion1()) refs_ = RecordRefs(saved_.header.files.back().part.records.end.value);
    if (const Json* maps = fields.find("label_maps"); maps && !ofOtherFiles_) {
      RL_ASSIGN(saved_.labelMaps, labelMapsFromJson(*maps, open_.root, saved_.header.files.size()));
    }
    return {};
  }

  Result<> readEntries(const ByteSource& source, const Job& job) {
    const auto reader = source.reader();
    RecordScanner scanner(source, ByteOffset(0), Payloads::Check, job);
    std::uint64_t end = kFramingBytes + scanner.next().value_or(ScannedRecord()).length;
    const std::uint64_t lengthAt = end;
    while (const auto record = scanner.next()) {
      // Rewritten in place, this one may be torn with no harm done.
      const bool isLength = !isVersion1() && record->offset.value == lengthAt;
      if (record->payloadFails && !isLength) continue;
      if (record->offset.value != end) {
        saved_.damaged = true;
        steps_.erase(steps_.lower_bound(position_), steps_.end());  // a lost entry may have discarded them
        if (isVersion1()) return {};                                // whose entries do not say where they belong
      }
      end = record->offset.value + record->length + kFramingBytes;
      if (record->payloadFails) continue;
      RL_ASSIGN(const Frame frame, readFrame(*reader, record->offset));
      RL_TRY(readPayload(frame.payload()));
    }
    RL_TRY(scanner.status());
    // An entry that was never finished lies beyond the length that was last confirmed.
    saved_.damaged = saved_.damaged || end < confirmedLength_.value_or(source.file().size());
    return {};
  }

  Result<> readPayload(std::string_view payload) {
    if (payload.starts_with(kChecksumsPrefix)) {
      if (!saved_.damaged) saved_.checksums += payload.substr(kChecksumsPrefix.size());
      return {};
    }
    RL_ASSIGN(const Json entry, parseJson(payload));
    JsonFields fields(entry);
    if (const auto length = fields.integer("length")) confirmedLength_ = *length;
    if (const Json* step = fields.find("do")) {
      const std::int64_t at = std::min(fields.integer("at").value_or(position_), kLargestStamp);
      steps_.erase(steps_.lower_bound(at), steps_.end());
      steps_[at] = {*step, fields.integer("stamp").value_or(0), fields.integer("renumberings").value_or(0)};
      position_ = at + 1;
      if (const auto first = fields.integer("first_added"); first && !isVersion1()) {
        steps_[at].firstAdded = RecordId(std::clamp<std::int64_t>(*first, 0, limits::kRecords));
        refs_ = RecordRefs(limits::kRecords);  // restoring drops the numbers that no step has added
      }
    }
    position_ = fields.integer("go_to").value_or(position_);
    RL_TRY(readJudgements(fields));
    return fields.finish();
  }

  Result<> readJudgements(JsonFields& fields) {
    History& rest = saved_.rest;
    for (const bool set : {true, false}) {
      if (const Json* records = fields.find(set ? "mark" : "unmark")) {
        RL_ASSIGN(const FoundRecords found, refs_.find(*records));
        saved_.lostMarks = saved_.lostMarks || found.firstMiss;
        rest.mark(found.records, set);
      }
      if (const Json* dismissal = fields.find(set ? "dismiss" : "undismiss")) {
        RL_ASSIGN(const ReadDismissal read, dismissalFromJson(*dismissal, refs_));
        saved_.lostMarks = saved_.lostMarks || read.firstMiss;
        rest.dismiss(read.dismissal, set);
      }
      if (const Json* answers = fields.find(set ? "keep" : "unkeep")) {
        RL_ASSIGN(const std::vector<Kept> read, keptFromJson(*answers, refs_));
        rest.keep(read, set);
      }
    }
    for (const bool set : {false, true}) {
      const Json* json = fields.find(set ? "note" : "unnote");
      if (!json) continue;
      RL_ASSIGN(const Notes notes, notesFromJson(*json, refs_));
      set ? rest.changeNotes({}, notes) : rest.changeNotes(notes, {});
    }
    if (fields.find("predictions")) {
      const std::vector<std::string> paths = fields.strings("predictions");
      rest.predictions.assign(paths.begin(), paths.end());
    }
    if (const Json* audit = fields.find("audit")) {
      RL_ASSIGN(rest.audit, auditSettingsFromJson(*audit));
    }
    if (const Json* colour = fields.find("colour")) RL_TRY(readColour(*colour, rest));
    if (const Json* ranks = fields.find("class_order")) RL_TRY(readClassRanks(*ranks, rest));
    return {};
  }

  void listSteps() {
    // Version 1 has no stamps. These are the same at every reading, and earlier than any real one.
    const auto firstStamp = static_cast<std::int64_t>(1 + (hashOfBytes(path_.filename().text()) >> 36 << 24));
    std::vector<RecordSet::Run> files;
    for (const File& file : saved_.header.files) files.push_back(file.part.records);
    Edit usual{.byMainLayout = isVersion1() && saved_.origin.ignoredLayoutsOf(open_)};
    if (!isVersion1()) noteLayouts(usual, *saved_.origin.layouts, files);
    RenumberingCount renumberings;
    for (const auto& [at, done] : steps_) {
      Result<Edit> edit = isVersion1() ? readStepOfVersion1(done.step) : editFromJson(done.step, refs_);
      SavedStep& step = saved_.steps.emplace_back(
          SavedStep{.description = edit ? describe(*edit) : printable(JsonFields(done.step).bytes("op").value_or("")),
                    .done = at < position_,
                    .firstAdded = done.firstAdded});
      if (edit && !isVersion1() && namesObjectsByNumber(*edit) && renumberings.before(*edit) != done.renumberings)
        edit = fail("it builds on an edit that was lost");
      if (edit) {
        renumberings.add(*edit);
        edit->stamp = isVersion1() ? firstStamp + at : std::clamp<std::int64_t>(done.stamp, 1, kLargestStamp);
        if (!edit->layout) std::tie(edit->layout, edit->otherLayouts) = std::tie(usual.layout, usual.otherLayouts);
        edit->byMainLayout = usual.byMainLayout;
      }
      step.edit = std::move(edit);
    }
  }

  /// If its files have changed, nothing tells which records a rule was made for.
  Result<Edit> readStepOfVersion1(const Json& json) {
    if (!ofOtherFiles_) return editFromJson(json, refs_);
    Result<Edit> edit = readStep(json, saved_.origin, forVersion1_.fingerprint(), forVersion1_);
    const std::string op = JsonFields(json).bytes("op").value_or("");
    if (edit && !edit->records) edit = fail("it was made on files that have changed since");
    if (edit && numbersInDoubt_ && namesObjectsByNumber(*edit)) edit = fail("it builds on an edit that was lost");
    numbersInDoubt_ = numbersInDoubt_ || (!edit && (op == "drop-objects" || op == "delete-class" || op == "fix"));
    return edit;
  }

  static constexpr std::int64_t kLargestStamp = std::numeric_limits<std::int64_t>::max() / 2;

  const Location& path_;
  const Dataset& open_;
  const Dataset& forVersion1_;
  RecordRefs refs_;
  Saved saved_;
  std::map<std::int64_t, Done> steps_;  // by their places in the history; damage leaves gaps
  std::int64_t position_ = 0;
  std::optional<std::uint64_t> confirmedLength_;
  bool ofOtherFiles_ = false;
  bool numbersInDoubt_ = false;
};

}  // namespace

Result<Header> readHeader(const Location& path) {
  RL_ASSIGN(auto file, openFile(path));
  auto header = readHeaderJson(*makeByteSource(std::move(file), Compression::None)).and_then(headerFromJson);
  if (!header) return failIn(displayPath(path), header.error());
  return header;
}

Result<Saved> read(const Location& path, const Dataset& open, const Dataset& forVersion1, const Job& job) {
  auto saved = Reader(path, open, forVersion1).run(job);
  if (!saved) return failIn(displayPath(path), saved.error());
  return saved;
}

}  // namespace rl::journal
