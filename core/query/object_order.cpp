#include "core/query/object_order.h"

#include <algorithm>
#include <bit>

#include "core/base/limits.h"
#include "core/query/class_terms.h"
#include "core/query/evaluator.h"
#include "core/query/outside_terms.h"

namespace rl {
namespace {

std::optional<CheckSet> checksOfObjects(const ObjectQuery& query) {
  const FilterNode* root = query.filter.root();
  if (!query.findings || !root || root->kind != FilterNode::Kind::Term || root->field != Field::Finding)
    return std::nullopt;
  const CheckSet checks = checksAskedBy(query.filter);
  const auto isOfRecords = [&](const CheckInfo& each) {
    return checks[each.check] && each.subject != CheckInfo::Subject::Object;
  };
  return std::ranges::any_of(allChecks(), isOfRecords) ? std::nullopt : std::optional(checks);
}

Mask reportedObjects(const CatalogChunk& chunk, const Findings& findings, const CheckSet& checks) {
  Mask reported(chunk.boxes.size());
  for (const Finding& finding : findings.within({chunk.first, chunk.first + chunk.rows.size()})) {
    const std::size_t row = finding.record - chunk.first;
    if (checks[finding.check] && finding.subject < chunk.classesOfObjects(row).size())
      reported[chunk.ends[row].objects + finding.subject] = 1;
  }
  return reported;
}

/// Finds where a box is from its number. It is quickest when the numbers ascend.
class BoxFinder {
 public:
  explicit BoxFinder(const ListedObjects& listed) : listed_(listed) {}

  void seek(std::uint32_t number) {
    const std::vector<std::uint32_t>& firsts = listed_.firstOfChunk;
    if (number < firsts[chunk_] || number >= firsts[chunk_ + 1]) {
      chunk_ = static_cast<std::size_t>(std::ranges::upper_bound(firsts, number) - firsts.begin()) - 1;
      row_ = 0;
    }
    box_ = number - firsts[chunk_];
    constexpr std::size_t kNearRows = 32;
    const std::vector<CatalogChunk::Ends>& ends = chunk().ends;
    if (box_ < ends[row_].objects || box_ >= ends[std::min(row_ + kNearRows, ends.size() - 1)].objects)
      row_ = static_cast<std::size_t>(std::ranges::upper_bound(ends, box_, {}, &CatalogChunk::Ends::objects) -
                                      ends.begin()) -
             1;
    while (ends[row_ + 1].objects <= box_) ++row_;
  }

  ObjectRef object() const { return {chunk().first + row_, box_ - chunk().ends[row_].objects}; }
  const Box& box() const { return chunk().boxes[box_]; }
  float imageAspect() const { return chunk().rows[row_].aspect(); }

 private:
  const CatalogChunk& chunk() const { return *listed_.catalog->chunks[chunk_]; }

  const ListedObjects& listed_;
  std::size_t chunk_ = 0;
  std::size_t row_ = 0;
  std::uint32_t box_ = 0;
};

float keyInOrder(const BoxFinder& found, const ObjectQuery& query) {
  switch (query.order) {
    case ObjectOrder::Smallest: return found.box().area();
    case ObjectOrder::Largest: return -found.box().area();
    case ObjectOrder::Tallest: return found.box().aspect(found.imageAspect());
    case ObjectOrder::Widest: return -found.box().aspect(found.imageAspect());
    case ObjectOrder::LeastLikeClass: return query.likeness ? query.likeness({found.object().record, found.box()}) : 0;
    case ObjectOrder::Record: break;
  }
  return 0;
}

void sortObjects(std::span<std::uint32_t> numbers, BoxFinder finder,
                 const std::function<float(const BoxFinder&)>& keyOf) {
  std::vector<std::pair<float, std::uint32_t>> keyed;
  keyed.reserve(numbers.size());
  for (const std::uint32_t number : numbers) {
    finder.seek(number);
    const float key = keyOf(finder);
    keyed.emplace_back(std::isnan(key) ? std::numeric_limits<float>::lowest() : key, number);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, numbers.begin(), [](const auto& each) { return each.second; });
}

void sortObjectsAsPicked(ListedObjects& listed, const Picked& picked) {
  sortObjects(listed.numbers, BoxFinder(listed), [&](const BoxFinder& found) {
    return static_cast<float>(std::ranges::find(picked.items, ImagePart{found.object().record, found.box()}) -
                              picked.items.begin());
  });
}

/// Deleting a box renumbers its neighbours, which must not take its place among those that were picked or tagged.
Result<Filter> withMarksAnew(const ObjectQuery& query, const RecordSource& source) {
  const Marked marked{query.picked.get(), &source, query.notes.get()};
  Result<> status;
  Filter filter = query.filter.withTerms([&](FilterNode& term) {
    if (!(term.field == Field::BoxPicked && query.picked) && !(isAboutNotes(term.field) && query.notes)) return;
    Result<std::vector<RecordSet>> answers = marked.byObjectNumber(term);
    if (!answers) status = Failure(answers.error());
    term.answerByObject =
        std::make_shared<std::vector<RecordSet>>(std::move(answers).value_or(std::vector<RecordSet>()));
  });
  return status.map([&] { return std::move(filter); });
}

constexpr std::uint32_t kGone = ~0U;

/// For each box of `before`, its index in `after`, or kGone. Nothing if `after` has others too.
std::optional<std::vector<std::uint32_t>> followBoxes(const CatalogChunk& before, const CatalogChunk& after) {
  std::vector<std::uint32_t> indices(before.boxes.size(), kGone);
  for (std::size_t row = 0; row < before.rows.size(); ++row) {
    if (after.rows[row].dropped) continue;
    const bool sameCount = before.classesOfObjects(row).size() == after.classesOfObjects(row).size();
    std::uint32_t next = after.ends[row].objects;
    for (std::uint32_t i = before.ends[row].objects; i < before.ends[row + 1].objects; ++i) {
      if (next < after.ends[row + 1].objects && (sameCount || before.boxes[i] == after.boxes[next]))
        indices[i] = next++;
    }
    if (before.rows[row].dropped || next < after.ends[row + 1].objects) return std::nullopt;
  }
  return indices;
}

/// Where one class's boxes lie in the list.
struct ClassStretch {
  std::size_t count = 0;
  std::size_t end = 0;  // of those placed so far
};

/// Walks the boxes that a query asks for.
class ObjectWalk {
 public:
  ObjectWalk(const ListedObjects& listed, const ObjectQuery& query)
      : listed_(listed),
        query_(query),
        checks_(checksOfObjects(query)),
        filter_(query.filter.uses(Field::Feature) ? Filter() : query.filter),
        evaluator_(filter_, listed.catalog->dataset(), *query.reviewed) {}

  bool goesByFilterAlone() const { return !checks_ && !query_.filter.uses(Field::Feature); }

  /// Calls `visit(its class's stretch, its number)` for each box.
  template <typename Visit>
  Result<> run(Job& job, Visit visit) {
    for (std::size_t i = 0; i < listed_.catalog->chunks.size(); ++i) {
      if (job.stopRequested()) return cancelled();
      job.advance(1);
      const CatalogChunk& chunk = *listed_.catalog->chunks[i];
      if (!query_.records.intersects({chunk.first, chunk.first + chunk.rows.size()})) continue;
      if (filter_.readsRecords()) RL_TRY(observe(chunk));
      walk(chunk, listed_.firstOfChunk[i], visit);
    }
    return {};
  }

  std::map<std::pair<std::size_t, std::string>, ClassStretch> classes;  ///< by rank and title

 private:
  /// No catalog holds the attributes of objects.
  Result<> observe(const CatalogChunk& chunk) {
    const RecordSource& source = *listed_.catalog->source;
    const auto reader = source.reader();
    for (std::size_t row = 0; row < chunk.rows.size(); ++row)
      evaluator_.observe(reader->read(chunk.first + row, Payloads::Trust), *source.schema());
    return reader->status();
  }

  template <typename Visit>
  void walk(const CatalogChunk& chunk, std::uint32_t firstNumber, Visit visit) {
    std::vector<ClassStretch*> ofVariant;
    for (const ClassVariant& variant : chunk.classes) {
      const auto rank = query_.classRanks.find(variant.title());
      ofVariant.push_back(
          &classes[{rank == query_.classRanks.end() ? query_.classRanks.size() : rank->second, variant.title()}]);
    }
    const Mask chosen = checks_ ? reportedObjects(chunk, *query_.findings, *checks_) : evaluator_.matchObjects(chunk);
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      if (chunk.rows[row].dropped || !query_.records.contains(chunk.first + row)) continue;
      for (std::uint32_t i = chunk.ends[row].objects; i < chunk.ends[row + 1].objects; ++i) {
        if (chosen[i] != 0) visit(*ofVariant[chunk.boxClasses[i]], firstNumber + i);
      }
    }
  }

  const ListedObjects& listed_;
  const ObjectQuery& query_;
  std::optional<CheckSet> checks_;
  Filter filter_;
  FilterEvaluator evaluator_;
};

}  // namespace

ObjectRef ListedObjects::operator[](std::size_t place) const {
  BoxFinder finder(*this);
  finder.seek(numbers[place]);
  return finder.object();
}

std::vector<ObjectRef> ListedObjects::pick(const std::vector<bool>& chosen, std::size_t count) const {
  if (count == 0) return {};
  // A bit for each box orders millions far sooner than a sort would.
  constexpr std::uint32_t kBits = 64;
  std::vector<std::uint64_t> marks(firstOfChunk.back() / kBits + 1);
  for (std::size_t place = 0, seen = 0; seen < count; ++place) {
    if (!chosen[place]) continue;
    marks[numbers[place] / kBits] |= std::uint64_t{1} << numbers[place] % kBits;
    ++seen;
  }
  std::vector<ObjectRef> objects;
  objects.reserve(count);
  BoxFinder finder(*this);
  for (std::uint32_t word = 0; word < marks.size(); ++word) {
    for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
      finder.seek(word * kBits + static_cast<std::uint32_t>(std::countr_zero(bits)));
      objects.push_back(finder.object());
    }
  }
  return objects;
}

std::optional<ListedObjects> keepOrder(const ListedObjects& listed, CatalogPtr catalog) {
  if (!listed.catalog || !listed.catalog->source->sameOrigin(*catalog->source)) return std::nullopt;
  ListedObjects kept{.catalog = std::move(catalog), .firstOfChunk = {0}, .byFilterAlone = false};
  std::vector<std::vector<std::uint32_t>> followed(kept.catalog->chunks.size());  // empty where nothing has changed
  for (std::size_t i = 0; i < followed.size(); ++i) {
    const CatalogChunkPtr& chunk = kept.catalog->chunks[i];
    kept.firstOfChunk.push_back(kept.firstOfChunk.back() + static_cast<std::uint32_t>(chunk->boxes.size()));
    if (chunk == listed.catalog->chunks[i]) continue;
    auto indices = followBoxes(*listed.catalog->chunks[i], *chunk);
    if (!indices) return std::nullopt;
    followed[i] = std::move(*indices);
  }
  kept.numbers.reserve(listed.size());
  for (const std::uint32_t number : listed.numbers) {
    const auto chunk = std::ranges::upper_bound(listed.firstOfChunk, number) - listed.firstOfChunk.begin() - 1;
    const std::uint32_t was = number - listed.firstOfChunk[chunk];
    const std::uint32_t index = followed[chunk].empty() ? was : followed[chunk][was];
    if (index != kGone) kept.numbers.push_back(kept.firstOfChunk[chunk] + index);
  }
  return kept;
}

Result<ListedObjects> listObjects(CatalogPtr catalog, ObjectQuery query, Job& job) {
  RL_ASSIGN(query.filter, withNamesLikeIds(query.filter, *catalog->source, catalog.get(), job));
  RL_ASSIGN(query.filter, withMarksAnew(query, *catalog->source));
  ListedObjects listed{std::move(catalog), {0}};
  for (const auto& chunk : listed.catalog->chunks) {
    const std::uint64_t boxes = listed.firstOfChunk.back() + std::uint64_t{chunk->boxes.size()};
    if (boxes > limits::kListedBoxes)
      return fail({ErrorCode::PastLimit}, "the dataset is past the limit of {} boxes that can be listed",
                  formatCount(limits::kListedBoxes));
    listed.firstOfChunk.push_back(static_cast<std::uint32_t>(boxes));
  }
  ObjectWalk walk(listed, query);
  listed.byFilterAlone = walk.goesByFilterAlone();
  // Counting first takes less than growing a list for each class would, in both time and memory.
  job.beginStage("Listing boxes", 2 * listed.catalog->chunks.size());
  RL_TRY(walk.run(job, [](ClassStretch& stretch, std::uint32_t) { ++stretch.count; }));
  std::vector<const ClassStretch*> stretches;
  std::size_t total = 0;
  for (auto& [rank, stretch] : walk.classes) {
    stretch.end = std::exchange(total, total + stretch.count);
    stretches.push_back(&stretch);
  }
  listed.numbers.resize(total);
  RL_TRY(walk.run(job, [&](ClassStretch& stretch, std::uint32_t number) { listed.numbers[stretch.end++] = number; }));
  RL_TRY(runInParallel(job, query.order == ObjectOrder::Record ? 0 : stretches.size(), [&](std::size_t i) -> Result<> {
    sortObjects(std::span(listed.numbers).first(stretches[i]->end).last(stretches[i]->count), BoxFinder(listed),
                [&](const BoxFinder& found) { return keyInOrder(found, query); });
    return {};
  }));
  if (query.order == ObjectOrder::Record && query.picked && query.picked->isRanked &&
      query.filter.uses(Field::BoxPicked))
    sortObjectsAsPicked(listed, *query.picked);
  return listed;
}

}  // namespace rl
