#include "core/dataset/catalog/catalog_chunk.h"

namespace rl {

void CatalogChunkBuilder::begin(RecordId first, std::size_t shard) {
  chunk_.first = first;
  chunk_.shard = shard;
  chunk_.rows.clear();
  chunk_.ends.resize(1);
  chunk_.filenames.clear();
  chunk_.boxes.values().clear();
  chunk_.boxClasses.clear();
  chunk_.labelClasses.clear();
  chunk_.classes.clear();
  chunk_.moved.clear();
  classesByHash_.clear();
}

void CatalogChunkBuilder::add(const Record& record, const Schema& schema) {
  const std::size_t shard = record.place.shard;
  add(record, annotations_.read(record.example, schema.layouts.forShard(shard), schema.labelMaps.forShard(shard)));
}

[[gnu::flatten]] void CatalogChunkBuilder::add(const Record& record, const Annotations& found) {
  const auto side = [](double pixels) { return pixels > 0 ? static_cast<std::uint32_t>(std::min(pixels, 4e9)) : 0; };
  const std::size_t payloadBytes = record.stored.payload.size();
  chunk_.rows.push_back({side(found.size.width()), side(found.size.height()), static_cast<std::uint32_t>(payloadBytes),
                         record.edited() || !record.movedTo.empty(), record.dropped});
  if (!record.movedTo.empty()) chunk_.moved[record.movedTo].insert(record.id);
  chunk_.filenames += found.filename;
  std::vector<Box>& boxes = chunk_.boxes.values();
  for (const Object& object : found.objects) {
    boxes.push_back(object.box);
    chunk_.boxClasses.append(indexOf(object.label));
  }
  for (const ClassRef& label : found.labels) chunk_.labelClasses.append(indexOf(label));
  chunk_.ends.push_back({chunk_.filenames.size(), static_cast<std::uint32_t>(chunk_.boxes.size()),
                         static_cast<std::uint32_t>(chunk_.labelClasses.size())});
}

std::uint32_t CatalogChunkBuilder::indexOf(const ClassRef& label) {
  // An id nearly always settles the name, and is far cheaper to hash.
  const std::size_t hash = label.id ? static_cast<std::size_t>(*label.id) : std::hash<std::string_view>()(label.name);
  const auto isIt = [&](std::uint32_t index) {
    return chunk_.classes[index].id == label.id && isSameName(chunk_.classes[index].name, label.name);
  };
  std::uint32_t& recent = recentClasses_[hash % recentClasses_.size()];
  if (recent < chunk_.classes.size() && isIt(recent)) return recent;
  const std::size_t ofBoth = hash * 31 + std::hash<std::string_view>()(label.name);
  for (auto known = classesByHash_.find(ofBoth); known != classesByHash_.end() && known->first == ofBoth; ++known) {
    if (isIt(known->second)) return recent = known->second;
  }
  recent = static_cast<std::uint32_t>(chunk_.classes.size());
  chunk_.classes.push_back({label.id, std::string(label.name)});
  classesByHash_.emplace(ofBoth, recent);
  return recent;
}

}  // namespace rl
