#include "core/audit/copies/copy_finder.h"

#include <ranges>

#include "core/dataset/parts/shared_pass.h"
#include "core/example/compare.h"
#include "core/io/cache.h"

namespace rl {
namespace {

/// The same raw bytes are another picture in another shape, which the look shows.
std::uint64_t contentOf(const Lookalike& image) {
  return image.hash ^ image.look[0];
}

/// All that the answer depends on.
std::string questionAbout(std::span<const Lookalike> images, int distance) {
  Packer pack;
  for (const Lookalike& image : images) {
    pack(image.record.value);
    pack(image.circle);
    pack(contentOf(image));
  }
  return fmt::format("originals {} {} {}", images.size(), distance, hashOfBytes(pack.bytes));
}

/// With null pixels if it cannot be decoded.
DecodedImage frameOfRecord(const RecordSource& source, const Record& record, std::size_t frame, int minSide) {
  return decodeAsTrainer(source.contextOf(record), frame, minSide).value_or(DecodedImage());
}

}  // namespace

bool haveNearLooks(const Lookalike& a, const Lookalike& b, int distance) {
  // The hash holds nearly all there is to a tiny image, and two handwritten ones differ in few bits.
  return distanceBetween(a.look, b.look) <= (a.detailed || b.detailed ? distance : distance / 3);
}

Result<std::vector<RecordId>> CopyFinder::findOriginals(const RecordSource& source, std::span<const Lookalike> images,
                                                        int distance, Job& job) {
  if (images.empty()) return std::vector<RecordId>();
  const std::string question = questionAbout(images, distance);
  if (const std::scoped_lock lock(mutex_); question == lastQuestion_) return lastAnswer_;
  RL_ASSIGN(std::vector<RecordId> originals, compareShared(source, images, distance, job));
  const std::scoped_lock lock(mutex_);
  lastQuestion_ = question;
  return lastAnswer_ = std::move(originals);
}

Result<std::vector<RecordId>> CopyFinder::compareShared(const RecordSource& source, std::span<const Lookalike> images,
                                                        int distance, Job& job) {
  const Dataset& dataset = source.dataset();
  if (!dataset.options.division) return compareAll(source, images, distance, job);
  std::map<std::uint32_t, std::vector<std::size_t>> byNumber;
  for (std::size_t i = 0; i < images.size(); ++i) byNumber[images[i].circle].push_back(i);
  std::vector<std::vector<std::size_t>> circles;
  Round round{.work = "copies", .terms = questionAbout(images, distance)};
  for (auto& [number, circle] : byNumber) {
    round.weights.push_back(circle.size() * dataset.bytesOf(images[circle.front()].record));
    circles.push_back(std::move(circle));
  }
  round.make = [&](std::size_t first, std::size_t end) -> Result<std::vector<std::string>> {
    std::vector<Lookalike> own;
    for (const std::size_t i : std::span(circles).subspan(first, end - first) | std::views::join)
      own.push_back(images[i]);
    RL_ASSIGN(const std::vector<RecordId> found, compareAll(source, own, distance, job));
    std::vector<std::string> results;
    for (auto next = found.begin(); first < end; next += std::ssize(circles[first++]))
      results.push_back(packed(std::vector(next, next + std::ssize(circles[first]))));
    return results;
  };
  std::vector<RecordId> originals(images.size());
  round.take = [&](std::size_t unit, std::string_view result) {
    const auto found = unpacked<std::vector<RecordId>>(result);
    for (std::size_t i = 0; i < found.size(); ++i) originals[circles[unit].at(i)] = found[i];
    return Result<>();
  };
  RL_ASSIGN(const bool isShared, dataset.options.division->share(dataset, round, job));
  if (isShared) return originals;
  return compareAll(source, images, distance, job);
}

Result<std::vector<RecordId>> CopyFinder::compareAll(const RecordSource& source, std::span<const Lookalike> images,
                                                     int distance, Job& job) {
  const std::string question = questionAbout(images, distance);
  std::vector<RecordId> originals;
  const Cache* cache = source.dataset().cache.get();
  if (const auto bytes = cache ? cache->read(question) : std::nullopt) {
    Unpacker unpack(*bytes);
    unpack(originals);
    if (unpack.fitted() && originals.size() == images.size()) return originals;
  }

  RL_TRY(sketchAll(source, images, job));
  originals.clear();
  std::map<std::uint32_t, std::vector<const Lookalike*>> byNumber;
  for (const Lookalike& image : images) {
    originals.push_back(image.record);
    if (sketchOf(image)) byNumber[image.circle].push_back(&image);
  }
  std::vector<std::vector<const Lookalike*>> circles;
  for (auto& [number, circle] : byNumber) circles.push_back(std::move(circle));
  const auto setOriginal = [&](const Lookalike& image, RecordId original) {
    originals[static_cast<std::size_t>(&image - images.data())] = original;
  };
  job.beginStage("Comparing similar images", images.size());
  RL_TRY(runInParallel(job, circles.size(), [&](std::size_t i) {
    return settleCircle(source, std::move(circles[i]), distance, setOriginal, job);
  }));
  RL_TRY(source.dataset().checkUnchanged());

  if (cache) cache->write(question, packed(originals));
  return originals;
}

const Sketch* CopyFinder::sketchOf(const Lookalike& image) {
  const std::scoped_lock lock(mutex_);
  const auto found = sketches_.find(contentOf(image));
  return found == sketches_.end() ? nullptr : &found->second;
}

Result<> CopyFinder::sketchAll(const RecordSource& source, std::span<const Lookalike> images, Job& job) {
  std::map<RecordId, const Lookalike*> unsketched;
  for (const Lookalike& image : images) {
    if (!sketchOf(image)) unsketched[image.record] = &image;
  }
  RecordSet only;
  for (const auto& [id, image] : unsketched) only.insert(id);
  const Pass pass{.stage = "Reading similar images", .records = Pass::Records::All, .only = &only};
  return forEachChunk(source, pass, job, [&](ChunkRecords& records) -> Result<> {
    while (const Record* record = records.next()) {
      const DecodedImage decoded = frameOfRecord(source, *record, 0, kAppearanceSide);
      if (decoded.pixels.isNull()) continue;
      const Sketch sketch(decoded);
      const std::scoped_lock lock(mutex_);
      sketches_.emplace(contentOf(*unsketched.at(record->id)), sketch);
    }
    return {};
  });
}

Result<> CopyFinder::settleCircle(const RecordSource& source, std::vector<const Lookalike*> circle, int distance,
                                  const std::function<void(const Lookalike&, RecordId)>& setOriginal, Job& job) {
  // The largest come first, since one small copy could pass for each of several frames.
  std::ranges::stable_sort(circle, std::greater(), [&](const Lookalike* image) {
    const QSize size = sketchOf(*image)->fullSize;
    return std::int64_t{size.width()} * size.height();
  });
  std::vector<const Sketch*> sketches;
  for (const Lookalike* image : circle) sketches.push_back(sketchOf(*image));
  const auto mayPair = [&](std::size_t one, std::size_t other) {
    return haveNearLooks(*circle[one], *circle[other], distance);
  };
  RL_ASSIGN(const auto nearest, nearestEarlierSketches(sketches, mayPair, job));

  const auto reader = source.reader();
  std::vector<std::size_t> originalOf;
  for (std::size_t i = 0; i < circle.size(); ++i) {
    if (job.stopRequested()) return cancelled();
    const auto match = std::ranges::find_if(nearest[i], [&](std::size_t earlier) {
      return areCopies(source, *reader, *circle[originalOf[earlier]], *circle[i]);
    });
    originalOf.push_back(match == nearest[i].end() ? i : originalOf[*match]);
    setOriginal(*circle[i], circle[originalOf[i]]->record);
    job.advance(1);
  }
  return {};
}

bool CopyFinder::areCopies(const RecordSource& source, RecordReader& reader, const Lookalike& a, const Lookalike& b) {
  const std::pair key(contentOf(a), contentOf(b));
  if (const std::scoped_lock lock(mutex_); verdicts_.contains(key)) return verdicts_.at(key);
  bool same = true;
  for (std::size_t frame = 0, frames = 1; same && frame < frames; ++frame) {
    const Record& first = reader.read(a.record, Payloads::Trust);
    frames = frameCount(first.example, source.layoutOf(first));
    const DecodedImage ours = frameOfRecord(source, first, frame, kComparedSide);
    const Record& second = reader.read(b.record, Payloads::Trust);
    const DecodedImage theirs = frameOfRecord(source, second, frame, kComparedSide);
    same = frames == frameCount(second.example, source.layoutOf(second)) && !ours.pixels.isNull() &&
           !theirs.pixels.isNull() && showSamePicture(ours, theirs);
  }
  const std::scoped_lock lock(mutex_);
  return verdicts_[key] = same;
}

}  // namespace rl
