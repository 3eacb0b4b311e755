#include <unordered_map>

#include "core/audit/causes/search.h"
#include "core/example/compare.h"

/// Slips in how objects were shared out among records, and records among files.
namespace rl {
namespace {

/// Those with a single box whose image another such record seems to have too, in order.
std::vector<RecordId> recordsSharingImages(const Repeats& repeats) {
  std::vector<RecordId> records;
  for (const auto [record, first] : repeats.singleBoxes) records.insert(records.end(), {record, first});
  std::ranges::sort(records);
  records.erase(std::ranges::unique(records).begin(), records.end());
  return records;
}

std::optional<Cause> asRecordPerBox(CauseSearch& search, SurveyedFiles files, std::span<const RecordId> sharing) {
  constexpr std::size_t kPairsCompared = 8;
  const Layout& layout = files.front().rules->layout;
  if (!layout.hasBoxes() || layout.frames) return std::nullopt;
  std::vector<RecordId> shared;
  std::uint64_t alone = 0;
  for (const SurveyedFile& file : files) {
    if (file.summary().mostBoxes > 1) return std::nullopt;
    shared.insert(shared.end(), std::ranges::lower_bound(sharing, file.records.first),
                  std::ranges::lower_bound(sharing, file.records.end));
    alone += file.summary().singleBoxes;
  }
  alone -= shared.size();
  if (shared.size() * 50 < alone) return std::nullopt;
  std::unordered_map<std::uint64_t, std::pair<RecordId, Box>> firstOf;
  std::vector<std::pair<RecordId, RecordId>> pairs;
  for (const RecordId id : shared) {
    const AuditChunkPtr chunk = files.front().chunkOf(id);
    const std::size_t row = id - chunk->recordAt(0);
    for (const Box& box : chunk->boxesOf(row)) {
      const auto [first, isNew] = firstOf.try_emplace(chunk->likelyImageOf(row), id, box);
      // With much the same box, it is one object that was labelled twice.
      if (!isNew && !(overlapOf(first->second.second, box) >= 0.5F)) pairs.emplace_back(first->second.first, id);
    }
  }
  const auto imageOf = [&](RecordId id) { return hashOfImage(search.read(id).example, layout); };
  const auto isOneImage = [&](const auto& pair) {
    const auto first = imageOf(pair.first);
    return first != 0 && first == imageOf(pair.second);
  };
  if (pairs.size() < 3 || pairs.size() * 50 < firstOf.size() + alone ||
      !std::ranges::all_of(std::span(pairs).first(std::min(pairs.size(), kPairsCompared)), isOneImage))
    return std::nullopt;
  return Cause{Check::RecordPerBox,
               {},
               "a record was written for each box, so each teaches that the image's other objects are background",
               fmt::format("no record has two boxes, and {} the image of another with a different box",
                           countOf(pairs.size(), "record repeats", "records repeat")),
               "for row in rows: writer.write(create_example(row))  # group the rows by filename first",
               {Check::ImageDuplicate, Check::FilenameDuplicate, Check::SourceIdDuplicate},
               Undoing()};
}

/// The first records of a file, if each starts with all the boxes of the one that has the next fewer.
struct Pile {
  AuditChunkPtr chunk;
  std::vector<std::pair<RecordId, std::span<const Box>>> lists;  ///< the shortest first
  std::size_t grown = 0;

  static std::optional<Pile> in(const SurveyedFile& file) {
    constexpr std::size_t kRowsTried = 64;
    Pile pile{file.chunkOf(file.records.first)};
    const AuditChunk& chunk = *pile.chunk;
    for (std::size_t row = 0; row < std::min(chunk.rows.size(), kRowsTried); ++row) {
      if (chunk.rows[row].audited && !chunk.boxesOf(row).empty())
        pile.lists.emplace_back(chunk.recordAt(row), chunk.boxesOf(row));
    }
    std::ranges::stable_sort(pile.lists, {}, [](const auto& list) { return list.second.size(); });
    for (std::size_t i = 1; i < pile.lists.size(); ++i) {
      const std::span<const Box> earlier = pile.lists[i - 1].second;
      if (!std::ranges::equal(earlier, pile.lists[i].second.first(earlier.size()))) return std::nullopt;
      pile.grown += pile.lists[i].second.size() > earlier.size() ? 1 : 0;
    }
    const bool grows = !pile.lists.empty() && pile.grown * 2 + 1 >= pile.lists.size();
    return grows && !file.rules->layout.frames ? std::optional(std::move(pile)) : std::nullopt;
  }
};

/// Before a fixed camera, objects can really be added one by one. The first of them is then still there at the end.
bool staysInPlace(const Pile& pile, CauseSearch& search) {
  constexpr int kSide = 8;
  constexpr int kSameLevel = 12;
  const auto cropOf = [&](RecordId id) {
    const Result<DecodedImage> image =
        decodeAsTrainer(search.survey.source.contextOf(search.read(id)), 0, kAppearanceSide);
    if (!image || image->pixels.isNull()) return QImage();
    const ExactBox box =
        pile.lists.front().second.front().as<double>().cutToImage().times(QSizeF(image->pixels.size()));
    const QRect place =
        box.isFinite() ? QRectF(box.xmin, box.ymin, box.width(), box.height()).toAlignedRect() : QRect();
    return image->pixels.copy(place).scaled(kSide, kSide, {}, Qt::SmoothTransformation);
  };
  const QImage first = cropOf(pile.lists.front().first);
  const QImage last = cropOf(pile.lists.back().first);
  if (first.isNull() || last.isNull()) return false;
  int difference = 0;
  for (int i = 0; i < kSide * kSide; ++i)
    difference += std::abs(qGray(first.pixel(i % kSide, i / kSide)) - qGray(last.pixel(i % kSide, i / kSide)));
  return difference < kSameLevel * kSide * kSide;
}

void findAccumulatedBoxes(CauseSearch& search) {
  Cause cause{
      .check = Check::BoxesAccumulate,
      .message = "the lists of boxes were never emptied, so each record also has the boxes of all images before it",
      .line = "xmins = []  # belongs inside the loop over the images, with the other lists",
      .symptoms = {Check::ListsUneven, Check::BoxesTooMany, Check::BoxDuplicate, Check::BoxConflict, Check::BoxOutlier,
                   Check::MaskMismatch},
      .undoing = Undoing()};
  for (const SurveyedFile& file : search.files) {
    const std::optional<Pile> pile = Pile::in(file);
    if (!pile) continue;
    cause.records.insert(file.records);  // a small file counts if another shows the slip plainly
    if (std::ranges::count(pile->chunk->findings, Check::ListsUneven, &Finding::check) > 0) cause.undoing.reset();
    if (pile->grown < 4 || !cause.evidence.empty() || staysInPlace(*pile, search)) continue;
    cause.evidence =
        fmt::format("each of the first {} starts with all the boxes of the one before, up to {}",
                    countOf(pile->lists.size(), "record"), countOf(pile->lists.back().second.size(), "box", "boxes"));
  }
  if (!cause.undoing) cause.message += "; only some of the lists grew, so write the records again";
  if (!cause.evidence.empty()) search.add(std::move(cause));
}

/// How many records have each class, by its id or else its name.
using ClassShares = std::map<ClassVariant, double>;

/// The number of equally common classes that would be as mixed.
double varietyOf(const ClassShares& counts) {
  double all = 0;
  double squares = 0;
  for (const auto& [name, count] : counts) {
    all += count;
    squares += count * count;
  }
  return all == 0 ? 1 : all * all / squares;
}

/// Of `count` records from the `skipped` first ones on.
ClassShares classesAmong(SurveyedFiles files, std::uint64_t skipped, std::uint64_t count) {
  ClassShares shares;
  for (const SurveyedFile& file : files) {
    const std::uint64_t first = std::min<std::uint64_t>(skipped, file.records.size());
    SurveyedFile part = file;
    part.records = {file.records.first + first,
                    file.records.first + std::min<std::uint64_t>(first + count, file.records.size())};
    skipped -= first;
    count -= part.records.size();
    part.forEachRow(
        [&](const AuditChunk& chunk, std::size_t row) {
          const CatalogChunk& catalog = *chunk.catalog;
          const auto variants =
              file.rules->layout.hasBoxes() ? catalog.classesOfObjects(row) : catalog.classesOfImage(row);
          for (const std::uint32_t variant : variants) {
            const auto& [id, name] = catalog.classes[variant];
            shares[{id, id ? std::string() : name}] += 1 / static_cast<double>(variants.size());
          }
        },
        128);
  }
  return shares;
}

std::optional<Cause> asSortedByClass(const Dataset& dataset, SurveyedFiles files) {
  constexpr std::uint64_t kWindows = 10;
  constexpr std::uint64_t kUsualBuffer = 2048;
  const std::string& split = dataset.shards[files.front().shard].split;
  const std::uint64_t records = recordsOf(files).size();
  if (records < 100 || !(split.empty() || split == "train")) return std::nullopt;
  const std::uint64_t window = std::min(records / kWindows, kUsualBuffer);
  ClassShares all;
  double inWindow = 0;
  for (std::uint64_t i = 0; i < kWindows; ++i) {
    const ClassShares shares = classesAmong(files, i * (records - window) / (kWindows - 1), window);
    inWindow += varietyOf(shares) / kWindows;
    for (const auto& [name, count] : shares) all[name] += count;
  }
  const double variety = varietyOf(all);
  const double ifShuffled =
      1 / (1 / variety + (1 - 1 / variety) / static_cast<double>(std::min<std::uint64_t>(window, 128)));
  if (variety < 1.3 || inWindow - 1 > (ifShuffled - 1) / 4) return std::nullopt;
  return Cause{
      Check::SortedByClass,
      {},
      "the records are sorted by class, in runs too long for a shuffle buffer to mix; shuffle them when you export",
      fmt::format("a stretch of {} holds {:.1f} classes in effect, where a shuffled one would hold {:.1f}",
                  countOf(window, "record"), inWindow, ifShuffled),
      "for folder in class_folders: ...  # collect all examples, and random.shuffle them"};
}

}  // namespace

void findRecordCauses(CauseSearch& search) {
  findAccumulatedBoxes(search);
  const std::vector<RecordId> sharing = recordsSharingImages(search.survey.repeats);
  search.tryEachScope([&](SurveyedFiles files) { return asRecordPerBox(search, files, sharing); });
  search.tryEachScope([&](SurveyedFiles files) { return asSortedByClass(search.survey.dataset(), files); });
}

namespace checks {
const CheckInfo kBoxesAccumulate{
    {"boxes-accumulate", "Boxes pile up", Severity::Error, "Records that also hold the boxes of those before them"},
    kAsCause};
const CheckInfo kRecordPerBox{
    {"record-per-box", "A record for each box", Severity::Error, "An image stored once for each of its boxes"},
    {.onDataset = reportCauses, .subject = Subject::Cause, .decodes = true}};
const CheckInfo kSortedByClass{
    {"sorted-by-class", "Sorted by class", Severity::Warning, "Training records in long runs of one class"}, kAsCause};
}  // namespace checks

}  // namespace rl
