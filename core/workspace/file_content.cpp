#include "core/workspace/file_content.h"

#include <algorithm>

#include <QtEndian>

#include "core/base/limits.h"
#include "core/example/compare.h"
#include "core/io/manifest.h"

namespace rl {
namespace {

class ChecksumList {
 public:
  struct Row {
    std::uint32_t checksum = 0;
    std::uint32_t number = 0;
    auto operator<=>(const Row&) const = default;
  };

  explicit ChecksumList(std::string_view bytes) : bytes_(bytes) {
    for (std::uint32_t row = 0; row < size(); ++row) sorted_.push_back({*at(row), row});
    std::ranges::sort(sorted_);
  }

  std::uint64_t size() const { return bytes_.size() / 4; }
  std::optional<std::uint32_t> at(std::uint32_t row) const {
    return row < size() ? std::optional(qFromLittleEndian<std::uint32_t>(&bytes_[std::size_t{row} * 4])) : std::nullopt;
  }
  std::span<const Row> rowsWith(std::uint32_t checksum) const {
    return std::ranges::equal_range(sorted_, checksum, {}, &Row::checksum);
  }

 private:
  std::string_view bytes_;
  std::vector<Row> sorted_;
};

std::optional<std::uint32_t> findAgain(std::uint32_t row, const ChecksumList& earlier, const ChecksumList& later) {
  // Among more pairs than this, one in ten thousand files would have two records that share a checksum by chance.
  constexpr std::uint64_t kFewPairs = 400'000;
  const auto were = earlier.rowsWith(*earlier.at(row));
  const auto are = later.rowsWith(*earlier.at(row));
  if (are.size() < were.size()) return std::nullopt;
  if (are.size() > were.size()) return later.at(row) == earlier.at(row) ? std::optional(row) : std::nullopt;

  const auto place = std::ranges::lower_bound(were, row, {}, &ChecksumList::Row::number) - were.begin();
  const std::uint32_t found = are.begin()[place].number;
  const auto agreeAt = [&](std::uint32_t was, std::uint32_t is) {
    return earlier.at(was) && earlier.at(was) == later.at(is);
  };
  const bool sure = found == row || agreeAt(row - 1, found - 1) || agreeAt(row + 1, found + 1) ||
                    earlier.size() * later.size() <= kFewPairs;
  return sure ? std::optional(found) : std::nullopt;
}

}  // namespace

std::string checksumsOf(const Dataset& dataset, std::size_t shard) {
  const RecordIndex& index = dataset.index;
  const RecordSet::Run records = index.recordsOfShard(shard);
  std::string bytes(std::size_t{records.end - records.first} * 4, '\0');
  for (RecordId id = records.first; id < records.end;) {
    const std::vector<std::uint32_t>& checksums = index.chunk(index.chunkOf(id)).checksums;
    qToLittleEndian<std::uint32_t>(checksums.data(), std::ssize(checksums),
                                   &bytes[std::size_t{id - records.first} * 4]);
    id = id + checksums.size();
  }
  return bytes;
}

std::string contentOf(const Dataset& dataset, std::size_t shard) {
  return fmt::format("{:016x}", hashOfBytes(checksumsOf(dataset, shard)));
}

std::string exportMarkOf(const Location& folder) {
  for (Location top = folder; top.hasFilename(); top = top.parent()) {
    if (!isFile(top / kManifestName)) continue;
    const auto recipe = readFile(top / "recipe.json", limits::kSidecarBytes);
    return recipe ? fmt::format("{:016x}", hashOfBytes(*recipe)) : "";
  }
  return {};
}

void matchRecords(std::string_view earlierChecksums, RecordId earlierFirst, std::string_view laterChecksums,
                  RecordId laterFirst, Renumbering& renumbering) {
  const ChecksumList earlier(earlierChecksums);
  const ChecksumList later(laterChecksums);
  for (std::uint32_t row = 0; row < earlier.size(); ++row) {
    if (const auto found = findAgain(row, earlier, later))
      renumbering.add({earlierFirst + row, earlierFirst + row + 1}, laterFirst + *found);
  }
}

}  // namespace rl
