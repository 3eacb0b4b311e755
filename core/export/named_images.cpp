#include "core/export/named_images.h"

#include <algorithm>
#include <map>

#include "core/dataset/pass.h"
#include "core/edit/ops/ops.h"
#include "core/image/codec.h"
#include "core/layout/annotations.h"

namespace rl {
namespace {

/// One mention of an image by a record that goes to `shard`.
struct NamedImage {
  RecordId record;
  const Location* shard = nullptr;
  std::string name;
  bool renamed = false;
  Location file;    // empty if it was not found
  Location output;  // below the output folder
};

/// By record, the file that it goes to.
using Destinations = std::vector<std::pair<RecordId, const Location*>>;

/// A record can name any file beside it, and only pictures should be passed on.
bool isPicture(const Location& path) {
  if (hasImageExtension(path.text())) return true;
  const auto file = readWhole(path);
  return file && sniffImageFormat((*file)->bytes());
}

/// As in the source, as far as the image's new name and its shard's allow.
Location outputPathOf(const NamedImage& image, const ImageFolder& from, ImageCandidate found, bool fromElsewhere) {
  const ImageFolder to{.split = image.shard->stem()};
  const bool ofOwnShard = !found.place.empty() && found.place.filename() == from.split;
  if (ofOwnShard) found.place = found.place.withFilename(to.split);
  if (found.place.empty() && fromElsewhere) found.place = "images";
  const auto parts = [](const Location& path) { return path.parts().size(); };
  // A name that was found whole is kept whole, and one whose start was stale is cut as short as before.
  const auto any = [](const ImageCandidate&) { return true; };
  const auto former = from.firstCandidate(from.former.path, any);
  const bool whole = former && former->tail == found.tail;
  const auto tail = to.firstCandidate(
      image.name, [&](const ImageCandidate& each) { return whole || parts(each.tail) <= parts(found.tail); });
  if (!tail) return {};
  found.tail = tail->tail;
  if (hasImageExtension(image.name)) {
    found.ending.clear();
  } else if (found.ending.empty() && hasImageExtension(from.former.path)) {
    found.ending = lowerAscii(Location(from.former.path).extension().text());
  }
  return image.shard->parent() / found.path();
}

void findImagesOf(const EditedDataset& source, const Record& record, const Location* shard,
                  std::vector<NamedImage>& images) {
  const Layout& layout = source.layoutOf(record);
  const ImageFolder folder = imageFolderOf(source.dataset(), record);
  for (std::size_t frame = 0; frame < (layout.frames ? frameCount(record.example, layout) : 1); ++frame) {
    const std::string name(textOf({record.example, frame}, layout[Role::ImagePath]));
    if (name.empty()) continue;
    NamedImage& image = images.emplace_back(NamedImage{record.id, shard, name, !folder.former.path.empty()});
    const auto found = folder.locate(image.name);
    if (!found || !isPicture(found->file)) continue;
    image.output = outputPathOf(image, folder, found->candidate, !source.dataset().options.imageFolder.empty());
    if (!image.output.empty()) image.file = found->file;
  }
}

Result<std::vector<NamedImage>> findNamedImages(const EditedDataset& source, Destinations records, Job& job) {
  std::ranges::sort(records);
  RecordSet only;
  for (const auto& [id, shard] : records) only.insert(id);
  const auto search = [&](ChunkRecords& read, std::vector<NamedImage>& images) {
    while (const Record* record = read.next()) {
      if (!namesItsImage(record->example, read.layout)) continue;
      const auto destination = std::ranges::lower_bound(records, record->id, {}, &Destinations::value_type::first);
      findImagesOf(source, *record, destination->second, images);
    }
  };
  RL_ASSIGN(auto chunks,
            mapChunks<std::vector<NamedImage>>(source, {"Finding images", Pass::Records::All, &only}, job, search));
  std::vector<NamedImage> images;
  for (std::vector<NamedImage>& chunk : chunks) std::ranges::move(chunk, std::back_inserter(images));
  return images;
}

/// By its path below the output folder, the picture that goes there.
using ImagePlaces = std::map<std::string, const NamedImage*>;

ImagePlaces placesOf(const std::vector<NamedImage>& images) {
  ImagePlaces places;
  for (const NamedImage& image : images) {
    if (!image.file.empty()) places.try_emplace(image.output.text(), &image);
  }
  return places;
}

/// The picture that `image` would get instead of its own, if any.
const NamedImage* rivalOf(const NamedImage& image, const ImagePlaces& places) {
  const NamedImage* found = nullptr;
  ImageFolder{.split = image.shard->stem()}.firstCandidate(image.name, [&](const ImageCandidate& each) {
    const auto there = places.find((image.shard->parent() / each.path()).text());
    found = there == places.end() ? nullptr : there->second;
    return found != nullptr;
  });
  return !found || haveSameBytes(found->file, image.file) ? nullptr : found;
}

Failure refuseRivals(const NamedImage& image, const NamedImage& rival) {
  return fail("records {} and {} have different pictures, but both would be called \"{}\"; give them different names",
              std::min(image.record, rival.record).value, std::max(image.record, rival.record).value,
              printable(image.name));
}

Result<> writeImages(const ImagePlaces& places, StagedFolder& folder, Job& job) {
  std::vector<const NamedImage*> images;
  std::uint64_t total = 0;
  for (const auto& [output, image] : places) {
    total += statusOf(image->file).size;
    images.push_back(image);
  }
  RL_TRY(folder.requireSpace(total));
  job.beginStage("Copying images", images.size());
  return runInParallel(job, images.size(), [&](std::size_t i) -> Result<> {
    RL_ASSIGN(const auto file, readWhole(images[i]->file));
    RL_TRY(folder.writeFile(images[i]->output, file->bytes()));
    job.advance(1);
    return file->checkUnchanged();
  });
}

}  // namespace

bool haveSameBytes(const Location& first, const Location& second) {
  if (first == second) return true;
  const auto a = readWhole(first);
  const auto b = readWhole(second);
  return a && b && (*a)->bytes() == (*b)->bytes();
}

std::vector<bool> findShardsWithImages(const Dataset& dataset) {
  std::map<Location, bool> byFolder;
  std::vector<bool> shards;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const auto [known, fresh] = byFolder.try_emplace(dataset.imageFolder(shard).folder);
    if (fresh) {
      const auto entries = listFolder(known->first);
      known->second = !entries || std::ranges::any_of(*entries, [](const FolderEntry& entry) {
        return isFolder(entry.location) || isPicture(entry.location);
      });
    }
    shards.push_back(known->second);
  }
  return shards;
}

bool namesItsImage(const Example& example, const Layout& layout) {
  if (layout[Role::ImagePath].empty()) return false;
  const FeatureView* image = FrameFeatures{example, 0}.find(layout[Role::Image]);
  if (image && image->size() > 0 && image->firstBytes() != "") return false;
  return !textOf({example, 0}, layout[Role::ImagePath]).empty();
}

Result<> makeImageNamesDistinct(Export& run, ExportPlan& plan) {
  constexpr int kMostRounds = 100;
  const Dataset& dataset = run.dataset();
  if (!dataset.imagesAreFiles || std::ranges::count(findShardsWithImages(dataset), true) == 0) return {};
  Destinations records;
  for (const PlannedFile& file : plan.files) {
    if (!file.list()) return {};
    for (const RecordId id : *file.list()) records.emplace_back(id, &file.name);
  }
  RecordSet suffixed;
  // Of three pictures with one name, two take the first suffix, and one of those then takes the next.
  for (int round = 2; round < kMostRounds; ++round) {
    RL_ASSIGN(const std::vector<NamedImage> images, findNamedImages(*run.source, records, run.job));
    const ImagePlaces places = placesOf(images);
    const auto isUsers = [&](const NamedImage& image) { return image.renamed && !suffixed.contains(image.record); };
    std::map<std::string, RecordSet> clashing;  // by the key that holds the name
    for (const NamedImage& image : images) {
      const NamedImage* rival = rivalOf(image, places);
      if (!rival) continue;
      const auto shardOf = [&](RecordId id) { return dataset.index.place(id).shard; };
      if ((isUsers(image) || isUsers(*rival)) && shardOf(image.record) == shardOf(rival->record))
        return refuseRivals(image, *rival);
      clashing[run.source->schema()->layouts.forShard(shardOf(image.record))[Role::ImagePath]].insert(image.record);
    }
    if (clashing.empty()) break;
    for (const auto& [key, ids] : clashing) {
      suffixed.insert(ids);
      RL_TRY(run.addStep({op::RegexReplace{key, R"((\.[A-Za-z]{3,4})?$)", fmt::format("_{}\\1", round), false}, ids}));
    }
  }
  if (!suffixed.empty()) {
    plan.warnings.push_back(
        fmt::format("the files that are joined have different images of the same names, so {} a suffix",
                    countOf(suffixed.size(), "name gets", "names get")));
  }
  return {};
}

Result<> copyNamedImages(Export& run, std::span<const ExportTally> written, StagedFolder* folder) {
  if (std::ranges::all_of(written, [](const ExportTally& file) { return file.namingImages.empty(); })) return {};
  const EditedDataset& source = *run.source;
  ExportReport& report = run.report;
  const std::vector<bool> withImages = findShardsWithImages(source.dataset());
  Destinations records;
  std::uint64_t missing = 0;
  std::optional<RecordId> firstMissing;
  const auto noteMissing = [&](RecordId id) {
    ++missing;
    firstMissing = std::min(firstMissing.value_or(id), id);
  };
  for (auto tally = written.begin(); const ExportedFile& file : report.files) {
    for (const RecordId id : tally++->namingImages) {
      withImages[source.dataset().index.place(id).shard] ? void(records.emplace_back(id, &file.name)) : noteMissing(id);
    }
  }
  RL_ASSIGN(const std::vector<NamedImage> images, findNamedImages(source, std::move(records), run.job));
  const ImagePlaces places = placesOf(images);
  for (const NamedImage& image : images) {
    if (const NamedImage* rival = rivalOf(image, places)) return refuseRivals(image, *rival);
    if (image.file.empty()) noteMissing(image.record);
  }
  report.images = places.size();
  if (firstMissing) {
    report.warnings.push_back(
        fmt::format("{} that records name could not be found, first that of record {}; if the images lie elsewhere, "
                    "give their folder when opening the dataset",
                    countOf(missing, "image"), firstMissing->value));
  }
  return folder ? writeImages(places, *folder, run.job) : Result<>();
}

}  // namespace rl
