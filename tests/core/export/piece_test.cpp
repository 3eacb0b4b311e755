#include "core/export/file_writer.h"
#include "core/export/sink.h"
#include "core/formats/format.h"
#include "tests/core/testing.h"

namespace rl::test {
namespace {

/// All that the pieces of a file come to, if each is made by a reader of its own, and the last first.
std::string piecedTogether(const Export& run, const ExportSink& sink, const PlannedFile& file, std::size_t step) {
  std::vector<RecordId> records;
  for (std::size_t place = 0; place < file.size(); ++place) records.push_back(file.at(place));
  std::array<std::string, 3> parts;
  for (std::span<const RecordId> rest = records; !rest.empty();) {
    const auto cut = rest.last(std::min(step, rest.size()));
    PieceMaker maker(*run.source, sink, run.options, false);
    const Piece& piece = *must(maker.make(0, cut, Payloads::Check));
    std::string files;
    for (const Sidecar& each : piece.files) files += each.name.text() + each.bytes;
    parts = {piece.bytes + parts[0], join(piece.tally.deferred, "") + parts[1], files + parts[2]};
    rest = rest.first(rest.size() - cut.size());
  }
  return join(parts, "|");
}

TEST(ExportPieces, AreTheSameWhereverAFileIsCutAndInAnyOrder) {
  for (const Format* format : exportFormats()) {
    Job job;
    const ExportOptions options;
    const Known known;
    Export run{edited(open(fixture("detection")), {{op::Relabel{"disc", "coin"}}}), options, known, job};
    const auto sink = must(format->exporter.makeSink(run));
    const PlannedFile file = must(sink->plan()).files.front();
    ASSERT_GT(file.size(), 2U);
    const std::string whole = piecedTogether(run, *sink, file, file.size());
    EXPECT_GT(whole.size(), 1000U);
    for (const std::size_t step : {1U, 2U})
      EXPECT_TRUE(piecedTogether(run, *sink, file, step) == whole) << format->name;
  }
}

}  // namespace
}  // namespace rl::test
