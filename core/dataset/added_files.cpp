#include "core/dataset/added_files.h"

#include <QCryptographicHash>

#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::size_t kAddedNameLength = 32;

Location folderBeside(const Location& saved) {
  return saved.text() + ".added";
}

Result<> copyAddedFile(const Location& from, const Location& folder) {
  RL_ASSIGN(const WholeFilePtr file, readWhole(from));
  if (nameOfAddedFile(file->bytes()) != from.filename().text())
    return failAt(from, ErrorCode::Damaged, "this is no longer the file of added records that it was");
  RL_TRY(createFolders(folder, folder));
  return replaceFile(folder / from.filename(), file->bytes());
}

}  // namespace

std::size_t modelShardFor(const Dataset& dataset, std::string_view split) {
  for (std::size_t shard = dataset.shards.size(); shard-- > 0;) {
    if (!dataset.shards[shard].model && dataset.shards[shard].split == split) return shard;
  }
  return 0;
}

Result<Location> placeOfAddedFile(const Dataset& dataset, std::string_view name) {
  if (name.size() != kAddedNameLength || name.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return fail("\"{}\" is not the name of a file of added records", printable(name));
  if (dataset.options.addedFolder.empty()) return fail("there is no folder in which to keep added records");
  return dataset.options.addedFolder / name;
}

std::string nameOfAddedFile(std::string_view bytes) {
  const QByteArray hash =
      QCryptographicHash::hash(QByteArrayView(bytes.data(), std::ssize(bytes)), QCryptographicHash::Blake2s_128);
  return hash.toHex().toStdString();
}

std::string shownNameOfAddedFile(std::string_view name) {
  return fmt::format("added-{:.8}", name);
}

Result<DatasetPtr> withAddedFile(const Dataset& dataset, std::string_view name, const std::string& split, Job& job) {
  RL_ASSIGN(const Location path, placeOfAddedFile(dataset, name));
  if (std::ranges::count(dataset.shards, path, &Shard::path) > 0) return fail("these records have been added already");
  auto grown = std::make_shared<Dataset>(dataset);
  const std::size_t model = modelShardFor(dataset, split);
  Shard& shard = grown->shards.emplace_back(dataset.shards[model]);
  shard.model = model;
  shard.path = path;
  shard.name = shownNameOfAddedFile(name);
  shard.split = split;
  shard.start = {};
  RL_ASSIGN(shard.container, openContainer(path, {.compression = Compression::None}, job));
  job.beginStage("Reading added records", shard.container->file().size());
  const auto take = [&](RecordList list) -> Result<> {
    grown->index.append(std::make_shared<IndexChunk>(IndexChunk{std::move(list), dataset.shards.size()}));
    return {};
  };
  RL_ASSIGN(const Container::Listing listing,
            shard.container->list(std::array{shard.start}, kListRecords, Payloads::Trust, job, take));
  if (!listing.damage.empty()) return failAt(path, ErrorCode::Damaged, "{}", listing.damage.front().message);
  grown->schema = std::make_shared<Schema>(withAddedShards(*dataset.schema, *grown));
  return grown;
}

Schema withAddedShards(Schema schema, const Dataset& dataset) {
  std::vector<LabelMaps::Use>& uses = schema.labelMaps.useByShard;
  for (std::size_t shard = uses.size(); shard < dataset.shards.size(); ++shard) {
    const std::size_t model = dataset.shards[shard].model.value_or(0);
    schema.layouts.assign(shard, Layout(schema.layouts.forShard(model)));
    uses.push_back(model < uses.size() ? uses[model] : LabelMaps::Use());
  }
  return schema;
}

Result<> copyAddedFilesBeside(const Location& saved, const Dataset& dataset) {
  for (const Shard& shard : dataset.shards) {
    if (shard.model) RL_TRY(copyAddedFile(shard.path, folderBeside(saved)));
  }
  return {};
}

Result<> fetchAddedFile(const Location& saved, const Dataset& dataset, std::string_view name) {
  RL_ASSIGN(const Location place, placeOfAddedFile(dataset, name));
  if (isFile(place)) return {};
  const Location beside = folderBeside(saved) / name;
  if (!isFile(beside)) return failAt(beside, ErrorCode::NotFound, "this file of added records is missing");
  return copyAddedFile(beside, place.parent());
}

}  // namespace rl
