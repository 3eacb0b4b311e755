#include "ui/document/record_loader.h"

#include <QThread>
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

RecordSummary summarize(const EditedDataset& source, const Record& record, RecordLoader::Content content, int side) {
  const RecordContext context = source.contextOf(record);
  AnnotationReader reader;
  const Annotations& found = reader.read(record.example, context.layout, context.labelMaps);
  RecordSummary summary{shown(found.filename), found.objects.size(), record.edited(), record.dropped,
                        !record.damage.empty()};
  if (content == RecordLoader::Content::Cells) {
    addCells(record, summary);
  } else {
    summary.picture = summary.damaged ? Picture{.problem = record.damage} : loadPicture(context, found, {side});
  }
  summary.side = side;
  summary.revision = source.revisionOf({record.id, record.id + 1});
  summary.startSchema = source.startSchema();
  return summary;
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

RecordLoader::RecordLoader(Document& document, Content content, QObject* parent)
    : QObject(parent),
      document_(document),
      content_(content),
      cache_(content == Content::Pictures ? kCacheBytes : kCacheBytes / 4) {
  connect(&document, &Document::replaced, this, [this] {
    cache_.clear();
    const std::scoped_lock lock(mutex_);
    request_ = {.generation = request_.generation + 1};
    loading_.clear();
  });
  const int threads = content == Content::Pictures ? std::clamp(QThread::idealThreadCount(), 1, 8) : 1;
  for (int i = 0; i < threads; ++i) {
    std::jthread thread = tryStartThread([this](const std::stop_token& stop) { loop(stop); });
    if (thread.joinable()) threads_.push_back(std::move(thread));
  }
}

RecordLoader::~RecordLoader() {
  const std::scoped_lock lock(mutex_);
  request_.records.clear();
}

void RecordLoader::request(const std::vector<RecordId>& records, int side) {
  const EditedDatasetPtr& source = document_.source();
  const std::scoped_lock lock(mutex_);
  request_ = {source, side, request_.generation};
  for (const RecordId id : records) {
    const RecordSummary* known = find(id);
    const bool fresh = known && known->side >= side && known->startSchema == source->startSchema() &&
                       known->revision == source->revisionOf({id, id + 1});
    if (!fresh && !loading_.contains(id)) request_.records.push_back(id);
  }
  if (!request_.records.empty()) requested_.notify_all();
  if (threads_.empty()) QTimer::singleShot(0, this, &RecordLoader::loadWithoutThread);
}

void RecordLoader::loadWithoutThread() {
  std::stop_source once;
  once.request_stop();
  loop(once.get_token());
  if (!request_.records.empty()) QTimer::singleShot(0, this, &RecordLoader::loadWithoutThread);
}

void RecordLoader::loop(const std::stop_token& stop) {
  EditedDatasetPtr source;
  // Kept, so that a compressed file is inflated onwards and not from a checkpoint.
  std::unique_ptr<RecordReader> reader;
  std::unique_lock lock(mutex_);
  while (requested_.wait(lock, stop, [&] { return !request_.records.empty(); })) {
    const RecordId id = request_.records.front();
    request_.records.pop_front();
    loading_.insert(id);
    const Request taken{request_.source, request_.side, request_.generation};
    lock.unlock();
    RecordSummary summary{.side = taken.side,
                          .revision = taken.source->revisionOf({id, id + 1}),
                          .startSchema = taken.source->startSchema()};
    try {
      if (taken.source != source) reader = taken.source->reader();
      source = taken.source;
      summary = summarize(*source, reader->read(id, Payloads::Check), content_, taken.side);
    } catch (const std::bad_alloc&) {
      summary.picture.problem = "there is not enough memory to show it";
    }
    QMetaObject::invokeMethod(this, [this, id, generation = taken.generation, summary = std::move(summary)] {
      store(id, generation, summary);
    });
    if (stop.stop_requested()) return;
    lock.lock();
  }
}

void RecordLoader::store(RecordId id, std::uint64_t generation, RecordSummary summary) {
  {
    const std::scoped_lock lock(mutex_);
    if (generation != request_.generation) return;
    loading_.erase(id);
  }
  const qsizetype cost = std::min(bytesOf(summary), cache_.maxCost() / 64);
  cache_.insert(id.value, new RecordSummary(std::move(summary)), cost);
  Q_EMIT loaded(id);
}

}  // namespace rl::ui
