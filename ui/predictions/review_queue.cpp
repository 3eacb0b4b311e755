#include "ui/predictions/review_queue.h"

#include "core/edit/ops/ops.h"

namespace rl::ui {
namespace {

bool asksTheSame(const Suspect& a, const Suspect& b) {
  if (a.record != b.record || a.object.has_value() != b.object.has_value()) return false;
  if (a.isOfImage() != b.isOfImage()) return false;
  return a.object ? a.box == b.box && a.label == b.label : iouOf(a.box, b.box) >= kMatchingIou;
}

/// A record may hold a class's name, while suspects go by its display name.
bool isCalled(const QString& shownName, const std::string& title, const LabelMap* map) {
  const LabelClass* known = map ? map->findName(shownName.toStdString()) : nullptr;
  return shownName == displayTitle({std::nullopt, title}) || (known && known->title() == title);
}

}  // namespace

ReviewQueue::ReviewQueue(const DatasetModel& data, const Analysis& analysis, Editor& editor, RecordList& list,
                         CurrentRecord& record)
    : data_(data),
      sets_(analysis.predictions()),
      vision_(analysis.vision()),
      editor_(editor),
      list_(list),
      record_(record) {
  connect(&data, &DatasetModel::replaced, this, [this] { answers_.clear(); });
  connect(&data, &DatasetModel::replaced, this, &ReviewQueue::startOver);
  connect(&list, &RecordList::filterApplied, this, &ReviewQueue::startOver);
  connect(&data, &DatasetModel::settled, this, &ReviewQueue::catchUp);
  connect(&data, &DatasetModel::settled, this, &ReviewQueue::dropIfOutdated, Qt::QueuedConnection);
  connect(&sets_, &PredictionSets::changed, this, &ReviewQueue::catchUp);
  connect(&vision_, &VisionPass::changed, this, &ReviewQueue::catchUp);
  connect(&record, &CurrentRecord::changed, this, &ReviewQueue::dropIfOutdated, Qt::QueuedConnection);
  // A batch edit may have renamed the classes that the questions speak of.
  connect(&data, &DatasetModel::sourceChanged, this, [this] {
    const auto isBatch = [](const StepPtr& step) { return !step->edit.onlyRecord(); };
    const std::ptrdiff_t count = data_.isOpen() ? std::ranges::count_if(data_.source()->steps(), isBatch) : 0;
    if (std::exchange(batchEdits_, count) != count) startOver();
  });
  // An answer that was refused has not been given.
  connect(&data, &DatasetModel::changeRefused, this, [this] {
    if (!canTakeBack() || (answers_.back().position <= data_.history().position() && !data_.readOnly())) return;
    answers_.pop_back();
    startOver();
  });
}

void ReviewQueue::startOver() {
  task_.drop();
  basis_.reset();
  waiting_.clear();
  place_ = pinned_ = 0;
  firstToTakeBack_ = answers_.size();
  ranked_ = withUnlikely_ = false;
  catchUp();
  Q_EMIT changed();
}

void ReviewQueue::setActive(bool active) {
  active_ = active;
  firstToTakeBack_ = answers_.size();  // other views make edits of their own
  record_.expect(std::nullopt);
  if (active) basis_&& basis() == basis_ ? showCurrent() : startOver();
}

std::optional<ReviewQueue::Basis> ReviewQueue::basis() const {
  if (!data_.isComplete() || data_.changesPending() || !sets_.isCurrent() || !vision_.isCurrent()) return std::nullopt;
  return Basis{sets_.all(), vision_.sight(), data_.history().kept, list_.records()};
}

void ReviewQueue::catchUp() {
  const std::optional<Basis> wanted = active_ ? basis() : std::nullopt;
  if (!wanted || wanted == basis_ || task_.busy()) return;
  ranked_ &= !basis_ || basis_->sight || !wanted->sight;
  basis_ = wanted;
  task_.run(
      [of = *wanted](Job& job) {
        return findSuspects(of.models, *of.kept, &of.records, job, of.sight ? &of.sight->suspects : nullptr);
      },
      [this](Result<Suspects> suspects) {
        if (basis() == basis_)
          return adopt(suspects ? std::move(*suspects) : Suspects{.warnings = {suspects.error().message()}});
        basis_.reset();  // it may ask what has just been answered
        catchUp();
      });
}

/// The suspect on show and the next, which is loaded, must not change under the user's hands.
void ReviewQueue::adopt(Suspects suspects) {
  waiting_.resize(sets_.all().empty() && !vision_.sight() ? 0 : pinned_);
  std::erase_if(suspects.list, [&](const Suspect& each) {
    return std::ranges::any_of(waiting_, [&](const Suspect& pinned) { return asksTheSame(each, pinned); });
  });
  pinned_ = waiting_.size();
  place_ = std::min(place_, pinned_);
  std::ranges::move(suspects.list, std::back_inserter(waiting_));
  warnings_ = std::move(suspects.warnings);
  ranked_ = true;
  showCurrent();
}

std::size_t ReviewQueue::size() const {
  if (withUnlikely_) return waiting_.size();
  const auto rest = std::span(waiting_).subspan(pinned_);
  const auto likely = std::ranges::partition_point(rest, &Suspect::isLikely);
  return pinned_ + static_cast<std::size_t>(likely - rest.begin());
}

void ReviewQueue::includeUnlikely() {
  withUnlikely_ = true;
  showCurrent();
}

void ReviewQueue::step(int direction) {
  if (direction < 0 ? place_ == 0 : place_ + 1 >= size()) return;
  direction < 0 ? --place_ : ++place_;
  showCurrent();
}

void ReviewQueue::showCurrent() {
  if (place_ >= size()) place_ = 0;  // back to those that were skipped
  if (active_ && current()) {
    pinned_ = std::max(pinned_, std::min(place_ + 2, size()));
    if (const auto row = list_.rowOf(current()->record)) list_.pick(*row);
    const auto rest = std::span(waiting_).first(size()).subspan(place_);
    const auto next = std::ranges::find_if(rest, [&](const Suspect& each) { return each.record != current()->record; });
    record_.expect(next == rest.end() ? std::nullopt : std::optional(next->record));
    QMetaObject::invokeMethod(this, &ReviewQueue::dropIfOutdated, Qt::QueuedConnection);
  }
  Q_EMIT changed();
}

bool ReviewQueue::canAnswer() const {
  return current() && record_.isEditable() && record_.detail()->id == current()->record && !isCurrentOutdated();
}

const Overlay::Object* ReviewQueue::object() const {
  const Suspect* suspect = current();
  if (!suspect || !suspect->object || !record_.detail() || record_.detail()->id != suspect->record) return nullptr;
  // By its box, since an answer about a neighbour may have changed its number.
  const LabelMap* map = labelMapsOfRecord().objects;
  const Overlay::Object* found = nullptr;
  for (const Overlay::Object& each : record_.detail()->picture.overlay.objects) {
    if (each.box == suspect->box && isCalled(each.label, suspect->label, map) &&
        (!found || each.index <= *suspect->object))
      found = &each;
  }
  return found;
}

RecordLabelMaps ReviewQueue::labelMapsOfRecord() const {
  return data_.source()->schema()->labelMaps.forShard(record_.detail()->place.shard);
}

bool ReviewQueue::isCurrentOutdated() const {
  const RecordDetail* detail = record_.detail();
  if (!current() || !detail || detail->id != current()->record) return false;
  const auto fillsThePlace = [&](const Overlay::Object& each) { return iouOf(each.box, current()->box) > 0.9; };
  const bool isSettled =
      current()->isOfImage()
          ? detail->imageLabels.size() != 1 || !isCalled(displayTitle({std::nullopt, detail->imageLabels.front()}),
                                                         current()->label, labelMapsOfRecord().image)
      : current()->object ? !object()
                          : std::ranges::any_of(detail->picture.overlay.objects, fillsThePlace);
  return isSettled || detail->dropped || detail->damaged;
}

void ReviewQueue::dropIfOutdated() {
  if (!active_ || !record_.isSettled() || !isCurrentOutdated()) return;
  waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(place_));
  pinned_ -= place_ < pinned_ ? 1 : 0;
  showCurrent();
}

void ReviewQueue::accept(std::optional<ExactBox> box, const std::optional<std::string>& label) {
  if (!canAnswer()) return;
  const Suspect suspect = *current();
  const bool isSpurious = suspect.kind == Suspect::Kind::SpuriousBox;
  if (isSpurious && !box && !label) return deleteBox();

  const std::string title = label.value_or(isSpurious ? suspect.label : suspect.suggestedLabel);
  const ExactBox place = box.value_or((isSpurious ? suspect.box : suspect.suggestedBox).as<double>());
  const bool moves = place.as<float>() != suspect.box;
  if (suspect.kind != Suspect::Kind::MissingBox && !moves && title == suspect.label) return keep();
  if (suspect.isOfImage()) {
    record_.apply(op::SetImageLabels{{title}});
  } else if (suspect.object) {
    record_.setObjects({{.object = object()->index,
                         .box = moves ? std::optional(place) : std::nullopt,
                         .label = title != suspect.label ? std::optional(title) : std::nullopt}});
  } else {
    record_.addObject(place, title.empty() ? std::nullopt : std::optional(title));
    record_.select(std::nullopt);
  }
  // What the user has corrected may still differ from the model's view.
  answer(true, box || label ? std::optional(Kept{suspect.record, place.as<float>(), title}) : std::nullopt);
}

void ReviewQueue::deleteBox() {
  if (!canAnswer() || !object()) return;
  const Suspect suspect = *current();
  record_.deleteObjects({object()->index});
  const bool modelSeesSomething = suspect.kind != Suspect::Kind::SpuriousBox;
  answer(true, modelSeesSomething ? std::optional(Kept{suspect.record, suspect.suggestedBox}) : std::nullopt);
}

void ReviewQueue::keep() {
  if (canAnswer()) answer(false, current()->kept());
}

void ReviewQueue::answer(bool wasReal, std::optional<Kept> kept) {
  if (kept) editor_.keep({*kept}, true);
  // The history does not show the edits that are on their way.
  const bool isBehind = canTakeBack() && answers_.back().position > data_.history().position();
  const std::size_t before = isBehind ? answers_.back().position : data_.history().position();
  answers_.push_back({*current(), wasReal, std::move(kept), before + (wasReal ? 1 : 0)});
  waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(place_));
  pinned_ -= place_ < pinned_ ? 1 : 0;
  showCurrent();
}

void ReviewQueue::takeBack() {
  if (data_.changesPending()) return;  // only from a menu, since keys wait
  const Answer last = answers_.back();
  if (data_.history().position() > last.position) return editor_.undo();
  if (last.wasReal) editor_.undo();
  if (last.kept) editor_.keep({*last.kept}, false);
  answers_.pop_back();
  waiting_.insert(waiting_.begin() + static_cast<std::ptrdiff_t>(place_), last.suspect);
  pinned_ = std::max(pinned_, place_) + 1;
  showCurrent();
}

std::vector<bool> ReviewQueue::recentAnswers() const {
  std::vector<bool> recent;
  for (const Answer& each : std::span(answers_).last(std::min(answers_.size(), kRecentAnswers)))
    recent.push_back(each.wasReal);
  return recent;
}

}  // namespace rl::ui
