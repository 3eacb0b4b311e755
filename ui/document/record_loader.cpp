#include "ui/document/record_loader.h"

#include <QTimer>

#include "core/example/compare.h"
#include "core/tensor/features/feature_tensor.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr qsizetype kCacheBytes = 192 << 20;

void addCells(const Record& record, RecordSummary& summary) {
  constexpr std::size_t kValuesInCell = 6;
  if (!record.damage.empty() || record.example.kind() == PayloadKind::Other) {
    const std::string_view payload = record.damage.empty() ? record.example.payload() : record.damage;
    if (const auto tensor = summarizeSerialized(payload)) return void(summary.cells.insert({}, qs(*tensor)));
    summary.cells.insert(
        {}, record.damage.empty() ? qs(formatBytes(payload.size())) + "   " + shown(payload) : sentence(payload));
    return;
  }
  for (const auto& [key, feature] : record.example.features()) {
    const auto tensor = feature.size() == 1 ? summarizeSerialized(feature.firstBytes().value_or("")) : std::nullopt;
    summary.cells.insert(columnTitle(key, false), qs(tensor ? *tensor : summarizeValues(feature, kValuesInCell)));
  }
  for (const auto& [key, steps] : record.example.lists()) {
    QStringList parts;
    for (const FeatureView& step : steps.first(std::min(steps.size(), kValuesInCell)))
      parts << '[' + qs(summarizeValues(step, 3)) + ']';
    summary.cells.insert(columnTitle(key, true), parts.join(' ') + (steps.size() > kValuesInCell ? " …" : ""));
  }
}

void summarize(const RecordContext& context, const Record& record, RecordLoader::Content content,
               RecordSummary& summary) {
  AnnotationReader reader;
  const Annotations& found = reader.read(record.example, context.layout, context.labelMaps);
  summary.filename = shown(found.filename);
  summary.edited = record.edited() || !record.movedTo.empty();
  summary.dropped = record.dropped;
  summary.damaged = !record.damage.empty();
  if (context.layout.hasBoxes() && !summary.damaged) summary.objects = found.objects.size();
  if (content == RecordLoader::Content::Cells) return addCells(record, summary);
  summary.picture = summary.damaged ? Picture{.problem = record.damage} : loadPicture(context, found, {summary.side});
}

qsizetype bytesOf(const RecordSummary& summary) {
  const Overlay& overlay = summary.picture.overlay;
  const qsizetype pixels = summary.picture.image.pixels.sizeInBytes();
  return 2048 + pixels + (overlay.classMask || overlay.instanceMasks ? pixels / 2 : 0) +
         std::ssize(overlay.objects) * 100 + summary.cells.size() * 300;
}

}  // namespace

QString columnTitle(std::string_view key, bool inLists) {
  return (key.empty() ? "\"\"" : shown(key)) + (inLists ? " []" : "");
}

RecordLoader::RecordLoader(const DatasetModel& data, Content content)
    : data_(data),
      content_(content),
      cache_(content == Content::Pictures ? kCacheBytes : kCacheBytes / 4),
      lanes_(content == Content::Pictures ? std::clamp(Job().threads(), 1U, 8U) : 1) {
  connect(&data, &DatasetModel::replaced, this, [this] {
    for (Lane& lane : lanes_) lane.task.drop();
    cache_.clear();
    const std::scoped_lock lock(mutex_);
    request_ = {};
    loading_.clear();
  });
}

void RecordLoader::request(const std::vector<RecordId>& records, int side) {
  const EditedDatasetPtr& source = data_.source();
  const std::scoped_lock lock(mutex_);
  request_ = {source, side};
  for (const RecordId id : records) {
    const RecordSummary* known = find(id);
    const bool fresh = known && known->side >= side && known->startSchema == source->startSchema() &&
                       known->revision == source->revisionOf({id, id + 1});
    if (!fresh && !loading_.contains(id)) request_.records.push_back(id);
  }
  if (request_.records.empty()) return;
  for (Lane& lane : lanes_) {
    const auto deliver = lane.task.gate().relay<RecordId, RecordSummary>(std::bind_front(&RecordLoader::store, this));
    lane.task.whenIdle([this, &lane, deliver] {
      lane.task.queue([this, &lane, deliver](Job& job) { return work(lane, job, deliver); });
    });
  }
}

Result<> RecordLoader::work(Lane& lane, const Job& job, const std::function<void(RecordId, RecordSummary)>& deliver) {
  for (std::unique_lock lock(mutex_); !request_.records.empty() && !job.stopRequested(); lock.lock()) {
    const RecordId id = request_.records.front();
    request_.records.pop_front();
    loading_.insert(id);
    const EditedDatasetPtr source = request_.source;
    RecordSummary summary{
        .side = request_.side, .revision = source->revisionOf({id, id + 1}), .startSchema = source->startSchema()};
    lock.unlock();
    try {
      if (source != lane.source) lane.reader = source->reader();
      lane.source = source;
      const Record& record = lane.reader->read(id, Payloads::Check);
      summarize(source->contextOf(record), record, content_, summary);
      if (const Result<>& read = lane.reader->status(); !read && read.error().code == ErrorCode::System) {
        // The network has failed, and not the record, which is asked for again in a while.
        summary.damaged = false;
        lane.source = nullptr;
        QTimer::singleShot(std::chrono::seconds(5), this, [this, id] {
          cache_.remove(id.value);
          Q_EMIT loaded(id);
        });
      }
    } catch (const std::bad_alloc&) {
      summary.picture.problem = "there is not enough memory to show it";
    }
    deliver(id, std::move(summary));
  }
  return {};
}

void RecordLoader::store(RecordId id, RecordSummary summary) {
  {
    const std::scoped_lock lock(mutex_);
    loading_.erase(id);
  }
  const qsizetype cost = std::min(bytesOf(summary), cache_.maxCost() / 64);
  cache_.insert(id.value, new RecordSummary(std::move(summary)), cost);
  Q_EMIT loaded(id);
}

}  // namespace rl::ui
