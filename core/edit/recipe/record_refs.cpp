#include "core/edit/recipe/record_refs.h"

#include <nlohmann/json.hpp>

#include "core/container/tfrecord/crc32c.h"

namespace rl {
namespace {

/// A single record's is its stored checksum.
std::uint32_t checksumOfRun(const RecordIndex& index, RecordSet::Run run) {
  if (run.end - run.first == 1) return index.place(run.first).checksum;
  std::uint32_t checksum = 0;
  for (RecordId id = run.first; id < run.end;) {
    const std::size_t chunk = index.chunkOf(id);
    const RecordSet::Run inChunk = index.recordsOfChunk(chunk);
    const RecordId end = std::min(run.end, inChunk.end);
    const std::uint32_t* first = index.chunk(chunk).checksums.data() + (id - inChunk.first);
    checksum = crc32c({reinterpret_cast<const char*>(first), (end - id) * sizeof(std::uint32_t)}, checksum);
    id = end;
  }
  return checksum;
}

/// The root moves when more or fewer files are opened, so a file of the same name elsewhere is tried too.
std::vector<std::size_t> shardsCalled(const Location& name, const Dataset& dataset) {
  std::vector<std::size_t> shards;
  for (std::size_t i = 0; i < dataset.shards.size(); ++i) {
    if (dataset.shards[i].name == name) return {i};
    if (dataset.shards[i].name.filename() == name.filename()) shards.push_back(i);
  }
  return shards;
}

std::optional<RecordSet::Run> findRun(const RecordIndex& index, std::size_t shard,
                                      const std::array<std::int64_t, 3>& saved) {
  const auto [offset, count, checksum] = saved;
  const auto first = index.recordAt(shard, RecordKey(offset));
  if (!first || index.place(*first).key != RecordKey(offset) || count < 1 ||
      count > index.recordsOfShard(shard).end - *first) {
    return std::nullopt;
  }
  const RecordSet::Run run{*first, *first + count};
  return checksumOfRun(index, run) == checksum ? std::optional(run) : std::nullopt;
}

Result<std::array<std::int64_t, 3>> readRun(const Json& json) {
  if (!json.is_array() || json.size() != 3) return fail("a run is [offset, count, checksum]");
  std::array<std::int64_t, 3> numbers{};
  for (std::size_t i = 0; i < 3; ++i) {
    RL_ASSIGN(numbers[i], intFromJson(json[i]));
  }
  return numbers;
}

Json recordsToJson(const RecordSet& records, const Dataset& dataset) {
  Json files = Json::array();
  std::optional<std::size_t> shard;
  for (RecordSet::Run rest : records.runs()) {
    while (rest.first < rest.end) {
      const RecordPlace place = dataset.index.place(rest.first);
      if (std::exchange(shard, place.shard) != place.shard) {
        files.push_back(
            {{"file", bytesToJson(dataset.shards[place.shard].name.text(), true)}, {"runs", Json::array()}});
      }
      const RecordSet::Run run{rest.first, std::min(rest.end, dataset.index.recordsOfShard(place.shard).end)};
      files.back()["runs"].push_back({place.key.value, run.end - run.first, checksumOfRun(dataset.index, run)});
      rest.first = run.end;
    }
  }
  return files;
}

Result<FoundRecords> findRecords(const Json& json, const Dataset& dataset) {
  if (!json.is_array()) return fail("expected a list of files");
  FoundRecords found;
  for (const Json& file : json) {
    JsonFields fields(file);
    const std::string name = fields.requiredBytes("file");
    const std::vector<const Json*> runs = fields.elements("runs");
    RL_TRY(fields.finish());
    const std::vector<std::size_t> shards = shardsCalled(name, dataset);
    for (const Json* element : runs) {
      RL_ASSIGN(const auto saved, readRun(*element));
      std::optional<RecordSet::Run> run;
      for (auto shard = shards.begin(); !run && shard != shards.end(); ++shard)
        run = findRun(dataset.index, *shard, saved);
      if (run) found.records.insert(*run);
      if (run || found.firstMiss) continue;
      found.firstMiss = Error{
          .cause = shards.empty() ? fmt::format("it was made on {}, which is not in this dataset", displayPath(name))
                                  : fmt::format("it was made on other data: {} no longer has that record at byte {}",
                                                displayPath(name), saved[0])};
    }
  }
  return found;
}

Result<FoundRecords> readNumbers(const Json& json, std::uint32_t recordCount) {
  if (!json.is_array() || json.size() % 2 != 0) return fail("expected pairs of a record's number and a count");
  FoundRecords found;
  for (std::size_t i = 0; i < json.size(); i += 2) {
    RL_ASSIGN(const std::int64_t first, intFromJson(json[i]));
    RL_ASSIGN(const std::int64_t count, intFromJson(json[i + 1]));
    if (first < 0 || count < 1 || count > recordCount - first) return fail("there is no record {}", first);
    found.records.insert({RecordId(first), RecordId(first + count)});
  }
  return found;
}

}  // namespace

Json RecordRefs::toJson(const RecordSet& records) const {
  if (dataset_) return recordsToJson(records, *dataset_);
  Json numbers = Json::array();
  for (const RecordSet::Run& run : records.runs()) {
    numbers.push_back(run.first.value);
    numbers.push_back(run.end - run.first);
  }
  return numbers;
}

Result<FoundRecords> RecordRefs::find(const Json& json) const {
  return dataset_ ? findRecords(json, *dataset_) : readNumbers(json, recordCount_);
}

}  // namespace rl
