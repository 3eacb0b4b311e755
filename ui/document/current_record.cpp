#include "ui/document/current_record.h"

namespace rl::ui {

CurrentRecord::CurrentRecord(const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordList& list,
                             Viewing& viewing)
    : data_(data), analysis_(analysis), editor_(editor), list_(list), viewing_(viewing) {
  connect(&viewing, &Viewing::changed, this, [this] { selectMany(selection_); });
  connect(&data, &DatasetModel::changeRefused, this, [this] { selectsArrivals_ = false; });
  connect(&data, &DatasetModel::sourceChanged, this, &CurrentRecord::coloursChanged);
  connect(&analysis, &Analysis::catalogChanged, this, &CurrentRecord::coloursChanged);
  connect(&analysis.predictions(), &PredictionSets::shownChanged, this, &CurrentRecord::predictionsChanged);
  connect(&data, &DatasetModel::replaced, this, [this] {
    loader_.drop();
    forgetPrefetched();
    expected_.reset();
    request_ = {.keepVolume = true};
    showsOriginal_ = false;
    loaded_.reset();
    detail_.reset();
    Q_EMIT changed();
    Q_EMIT datasetReplaced();
  });
  connect(&list, &RecordList::selectionChanged, this, [this] { select(std::nullopt); });
  connect(&data, &DatasetModel::settled, this, [this] {
    beingEdited_ = {};
    load();
  });
  connect(&list, &RecordList::currentChanged, this, [this] {
    request_.frame = 0;
    showsOriginal_ = false;
    loaded_.reset();
    load();
  });
}

bool CurrentRecord::isEditable() const {
  return detail_ && epoch_ && epoch_ == data_.epoch() && detail_->id == list_.current() && !detail_->payload &&
         !detail_->damaged && !showsOriginal_;
}

EditedDatasetPtr CurrentRecord::source() const {
  const EditedDatasetPtr& edited = data_.source();
  if (!showsOriginal_) return edited;
  if (const std::size_t steps = list_.current() ? edited->stepsUpToArrivalOf(*list_.current()) : 0)
    return edited->withSteps(std::span(edited->steps()).first(steps));
  // A corrected layout is no change to the record, so it holds for the original too.
  Schema schema = *edited->startSchema();
  for (const StepPtr& step : edited->steps()) {
    const auto* set = step->edit.op.as<op::SetLayout>();
    for (std::size_t shard = 0; set && shard < dataset().shards.size(); ++shard) {
      if (step->edit.reachesAnyOf(dataset().index.recordsOfShard(shard))) schema.layouts.assign(shard, set->layout);
    }
  }
  return std::make_shared<EditedDataset>(edited->sharedDataset(), std::make_shared<Schema>(std::move(schema)),
                                         std::vector<StepPtr>());
}

CurrentRecord::Version CurrentRecord::versionOf(const EditedDataset& source, RecordId id) const {
  return {id, source.revisionOf({id, id + 1}), source.schema(), data_.epoch()};
}

void CurrentRecord::load() {
  const auto id = data_.isOpen() ? list_.current() : std::nullopt;
  if (!id) {
    loader_.drop();
    loaded_.reset();
    if (std::exchange(detail_, std::nullopt)) Q_EMIT changed();
    return;
  }
  // Between two quick edits, reading the record would undo the second on screen.
  const bool isOnShow = detail_ && detail_->id == id;
  if (data_.isComplete() && data_.changesPending() && (isOnShow || beingEdited_.contains(*id))) {
    loader_.drop();
    loaded_.reset();
    return;
  }
  const EditedDatasetPtr source = this->source();
  const Version wanted = versionOf(*source, *id);
  if (std::exchange(loaded_, wanted) == wanted) return;
  const bool isReady = prefetched_ && prefetched_->first == wanted && request_.frame == 0 && !showsOriginal_;
  loader_.run(
      [source, id = *id, request = request_, ready = isReady ? std::optional(prefetched_->second) : std::nullopt] {
        return ready ? *ready : loadDetail(*source, id, request);
      },
      [this, id = *id, epoch = data_.epoch()](Result<RecordDetail> detail) {
        const bool moved = !detail_ || detail_->id != id;
        const bool backwards = detail_ && list_.rowOf(detail_->id).value_or(ViewRow(0)) > list_.currentRow();
        epoch_ = epoch;
        show(detail ? std::move(*detail) : RecordDetail{.id = id, .picture = {.problem = detail.error().message()}});
        if (moved) prefetch(backwards ? -1 : 1);
      });
}

void CurrentRecord::prefetch(int direction) {
  constexpr std::size_t kLargestPayload = 32 << 20;  // volumes are not worth holding twice
  const std::int64_t row = list_.currentRow() ? list_.currentRow()->value + direction : -1;
  const bool hasNeighbour = row >= 0 && row < list_.size();
  if ((!expected_ && !hasNeighbour) || !detail_ || detail_->payloadBytes > kLargestPayload) return;
  const Version next = versionOf(*data_.source(), expected_ ? *expected_ : list_.at(ViewRow(row)));
  if (prefetched_ && prefetched_->first == next) return;
  prefetcher_.run([source = data_.source(), id = next.id,
                   image = request_.image] { return loadDetail(*source, id, {.image = image, .keepVolume = true}); },
                  [this, next](RecordDetail detail) { prefetched_.emplace(next, std::move(detail)); });
}

void CurrentRecord::expect(std::optional<RecordId> record) {
  if (std::exchange(expected_, record) != record && record && !loader_.busy()) prefetch();
}

void CurrentRecord::forgetPrefetched() {
  prefetcher_.drop();
  prefetched_.reset();
}

void CurrentRecord::show(RecordDetail detail) {
  const bool same = detail_ && detail_->id == detail.id;
  // The selection stays on its boxes, whose indices change when one before them goes or comes back.
  for (std::size_t& object : selection_) {
    if (const auto id = same && object < detail_->objects.size() ? detail_->objects[object].id : std::nullopt)
      object = std::ranges::find(detail.objects, id, &ObjectDetail::id) - detail.objects.begin();
  }
  std::vector<std::size_t> arrivals;
  for (std::size_t i = 0; same && selectsArrivals_ && i < detail.objects.size(); ++i) {
    if (std::ranges::count(detail_->objects, detail.objects[i].id, &ObjectDetail::id) == 0) arrivals.push_back(i);
  }
  selectsArrivals_ = false;
  detail_ = std::move(detail);
  const auto& objects = detail_->picture.overlay.objects;
  if (std::exchange(selectLast_, false) && same && !objects.empty()) selection_ = {objects.back().index};
  if (!arrivals.empty() || !same) selection_ = std::move(arrivals);
  dropUnselectable();
  Q_EMIT changed();
}

void CurrentRecord::dropUnselectable() {
  std::erase_if(selection_, [&](std::size_t index) {
    const Overlay::Object* object = detail_ ? detail_->findObject(index) : nullptr;
    return !object || !canSelect(*object);
  });
}

Remarks CurrentRecord::remarksOn(std::optional<std::size_t> object) const {
  const auto id = object ? detail_->objects[*object].id : std::nullopt;
  return object && !id ? Remarks() : rl::remarksOn(*data_.history().notes, detail_->id, id);
}

void CurrentRecord::select(std::optional<std::size_t> object) {
  selectMany(object ? std::vector{*object} : std::vector<std::size_t>());
}

void CurrentRecord::selectMany(std::vector<std::size_t> objects) {
  selectLast_ = false;
  const std::vector<std::size_t> before = std::exchange(selection_, std::move(objects));
  dropUnselectable();
  if (selection_ != before) Q_EMIT selectionChanged();
}

void CurrentRecord::selectWhere(const std::function<bool(const Overlay::Object&)>& test) {
  if (!detail_) return;
  std::vector<std::size_t> objects;
  for (const Overlay::Object& object : detail_->picture.overlay.objects) {
    if (test(object)) objects.push_back(object.index);
  }
  selectMany(std::move(objects));
}

void CurrentRecord::toggle(std::size_t object) {
  std::vector<std::size_t> objects = selection_;
  if (std::erase(objects, object) == 0) objects.push_back(object);
  selectMany(std::move(objects));
}

void CurrentRecord::selectNext(int direction) {
  if (!detail_) return;
  const auto& objects = detail_->picture.overlay.objects;
  const std::ptrdiff_t count = std::ssize(objects);
  const std::ptrdiff_t from = selectedObject() ? selectedObject() - objects.data() : direction > 0 ? -1 : count;
  for (std::ptrdiff_t step = 1; step <= count; ++step) {
    const Overlay::Object& object = objects.begin()[(from + direction * step + count) % count];
    if (canSelect(object)) return select(object.index);
  }
}

void CurrentRecord::setFrame(std::size_t frame) {
  if (std::exchange(request_.frame, frame) == frame) return;
  select(std::nullopt);
  loaded_.reset();
  load();
}

void CurrentRecord::setImage(ImageChoice image) {
  request_.image = std::move(image);
  forgetPrefetched();
  loaded_.reset();
  load();
}

void CurrentRecord::setShowsOriginal(bool original) {
  showsOriginal_ = original;
  select(std::nullopt);
  loaded_.reset();
  load();
}

void CurrentRecord::apply(Op op) {
  if (!isEditable()) return;
  loader_.drop();
  loaded_.reset();
  beingEdited_.insert(detail_->id);
  editor_.apply(editOf(detail_->id, std::move(op)), Editor::Reach::Known);
}

void CurrentRecord::changeLayout(std::function<void(Layout&)> change) {
  if (!detail_ || !editor()) return;
  editor_.apply([change = std::move(change), shard = detail_->place.shard](const History& history) {
    Layout layout = history.source->schema()->layouts.forShard(shard);
    change(layout);
    return editOfLayout(*history.source, shard, std::move(layout));
  });
}

void CurrentRecord::showEarly(Op op, const std::function<void(std::vector<Overlay::Object>&)>& change) {
  if (!isEditable()) return;
  apply(std::move(op));
  change(detail_->picture.overlay.objects);
  Q_EMIT changed();
}

void CurrentRecord::setObjects(const ObjectChanges& changes) {
  if (changes.empty()) return;
  const ObjectChange& first = changes.front();
  const Op op =
      changes.size() == 1 ? Op(op::SetObject{*first.object, first.box, first.label}) : op::ChangeObjects{changes};
  showEarly(op, [&](auto& objects) {
    for (const ObjectChange& change : changes) {
      const auto changed = std::ranges::find(objects, change.object, &Overlay::Object::index);
      if (changed == objects.end()) continue;
      if (change.box) changed->box = change.box->as<float>();
      if (change.label) changed->label = displayTitle({std::nullopt, *change.label});
      if (change.label) detail_->objects[changed->index].title = *change.label;
    }
  });
}

void CurrentRecord::relabel(const std::vector<std::size_t>& objects, const std::string& title) {
  ObjectChanges changes;
  for (const std::size_t object : objects) changes.push_back({.object = object, .label = title});
  setObjects(changes);
}

void CurrentRecord::moveKeypoint(std::size_t keypoint, QPointF to) {
  if (!isEditable()) return;
  Overlay::Keypoint& point = detail_->picture.overlay.keypoints[keypoint];
  ObjectChange change{.object = point.object};
  for (ObjectValue& list : detail_->objects[point.object].values) {
    const bool isX = list.key == detail_->layout[Role::KeypointX];
    if ((!isX && list.key != detail_->layout[Role::KeypointY]) || point.number >= sizeOf(list.values)) continue;
    putNumber(list.values, point.number, isX ? to.x() * point.unit.width() : to.y() * point.unit.height());
    change.values.push_back(list);
  }
  if (change.values.size() != 2) return Q_EMIT inputRefused(tr("The keypoints do not divide evenly among the boxes."));
  showEarly(op::ChangeObjects{{std::move(change)}}, [&](auto&) { point.position = to; });
}

void CurrentRecord::append(op::AddObject add, const QString& label, ObjectDetail like) {
  const Box box = add.box.as<float>();
  showEarly(std::move(add), [&](auto& objects) {
    // In a sequence, an empty frame does not tell what number its first object gets.
    selectLast_ = true;
    if (objects.empty() && detail_->picture.frames > 1) return;
    const std::size_t index = objects.empty() ? 0 : objects.back().index + 1;
    selection_ = {index};
    objects.push_back({index, box, label});
    like.id.reset();
    detail_->objects.insert(detail_->objects.begin() + static_cast<std::ptrdiff_t>(index), std::move(like));
  });
}

void CurrentRecord::addObject(const ExactBox& box, const std::optional<std::string>& title) {
  if (!detail_) return;
  append({box, title, detail_->picture.frame}, displayTitle({std::nullopt, title.value_or("")}),
         {.title = title.value_or("")});
}

void CurrentRecord::duplicate(std::size_t object) {
  const Overlay::Object* original = detail_ ? detail_->findObject(object) : nullptr;
  if (!original) return;
  // A little aside, so that it can be seen and taken hold of.
  ExactBox box = original->box.as<double>();
  const auto aside = [](double& low, double& high, int pixels) {
    const double step = pixels > 0 ? std::ceil(pixels * 0.02) / pixels : 0.02;
    const double shift = high + step <= 1 ? step : low - step >= 0 ? -step : 0;
    low += shift;
    high += shift;
  };
  aside(box.xmin, box.xmax, detail_->imageSize().width());
  aside(box.ymin, box.ymax, detail_->imageSize().height());
  append({.box = box, .copyOf = object}, QString(original->label), detail_->objects[object]);
}

void CurrentRecord::deleteObjects(std::vector<std::size_t> doomed) {
  std::erase_if(doomed, [&](std::size_t object) { return !detail_ || !detail_->findObject(object); });
  if (doomed.empty()) return;
  std::ranges::sort(doomed, std::greater());
  op::ChangeObjects several;
  for (const std::size_t object : doomed) several.changes.push_back({.object = object, .deletes = true});
  showEarly(doomed.size() == 1 ? Op(op::DeleteObject{doomed.front()}) : several, [&](auto& objects) {
    selectLast_ = false;
    const auto closeGap = [](auto& list, std::size_t gone, auto numberOf) {
      std::erase_if(list, [&](auto& each) { return std::invoke(numberOf, each) == gone; });
      for (auto& each : list) std::invoke(numberOf, each) -= std::invoke(numberOf, each) > gone ? 1 : 0;
    };
    for (const std::size_t object : doomed) {
      detail_->objects.erase(detail_->objects.begin() + static_cast<std::ptrdiff_t>(object));
      closeGap(selection_, object, std::identity());
      closeGap(objects, object, &Overlay::Object::index);
      closeGap(detail_->picture.overlay.keypoints, object, &Overlay::Keypoint::object);
    }
  });
}

}  // namespace rl::ui
