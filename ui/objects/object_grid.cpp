#include "ui/objects/object_grid.h"

#include <QScrollBar>

#include "ui/tensor/controls.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
ObjectGrid::ObjectGrid(const DatasetModel& data, const Analysis& analysis, RecordList& list)
    : data_(data), analysis_(analysis), list_(list) {
  setAccessibleName(tr("Boxes"));
  connect(&data, &DatasetModel::replaced, this, [this] {
    invalidate(false);
    adopt({});
  });
  connect(&analysis, &Analysis::catalogChanged, this, &ObjectGrid::followEdit);
  connect(&list, &RecordList::filterApplied, this, [this] { invalidate(false); });
  connect(&analysis.vision(), &VisionPass::changed, this, [this] {
    // Not after each edit, when the boxes would move a second time under the user's hands.
    const vision::SightPtr& sight = analysis_.vision().sight();
    const std::optional left = sight ? std::optional(sight->imagesLeft > 0) : std::nullopt;
    if (std::exchange(hadImagesLeft_, left) != left && order_ == ObjectOrder::LeastLikeClass) invalidate(false);
  });
}

bool ObjectGrid::showsRanking() const {
  return list_.appliedFilter().uses(Field::BoxPicked) && analysis_.known().picked && analysis_.known().picked->isRanked;
}

void ObjectGrid::setOrder(ObjectOrder order) {
  order_ = order;
  invalidate(false);
  if (order == ObjectOrder::LeastLikeClass && !analysis_.vision().sight()) Q_EMIT needsVision();
}

void ObjectGrid::followEdit() {
  if (!isVisible() || !listed_.catalog || !analysis_.catalog() || (task_.busy() && !isStale_)) return invalidate(true);
  isStale_ = true;
  task_.run([listed = listed_, catalog = analysis_.catalog()] { return keepOrder(listed, catalog); },
            [this](std::optional<ListedObjects> kept) {
              if (current_) place_ = {std::min(*current_, anchor_), verticalScrollBar()->value()};
              if (!kept) return invalidate(true);
              if (kept->size() != size()) return adopt(std::move(*kept));
              listed_ = std::move(*kept);
              rearrange();
              Q_EMIT changed();
            });
}

void ObjectGrid::invalidate(bool keepPlace) {
  isStale_ = false;
  if (!keepPlace) place_ = {};
  if (keepPlace && task_.isUpToDate() && current_)
    place_ = {std::min(*current_, anchor_), verticalScrollBar()->value()};
  problem_.clear();
  task_.drop();
  // Kept out of sight, the old list would keep an old catalog too.
  isVisible() ? refill() : adopt({});
}

void ObjectGrid::refill() {
  if (task_.isUpToDate() || task_.busy() || !analysis_.catalog()) return;
  ObjectQuery query{list_.records(), list_.appliedFilter(),    data_.history().reviewed, analysis_.findings(), {},
                    order_,          analysis_.known().picked, data_.history().notes};
  if (const vision::SightPtr sight = analysis_.vision().sight())
    query.likeness = [sight](const ImagePart& object) { return sight->likenessOf(object); };
  for (const ClassCount& each : analysis_.classes().all()) {
    const std::size_t rank = query.classRanks.size();
    query.classRanks.emplace(each.title(), rank);
    if (each.alsoUnnamed) query.classRanks.emplace(classTitle(each.id, {}), rank);
  }
  task_.run(
      [catalog = analysis_.catalog(), query = std::move(query)](Job& job) { return listObjects(catalog, query, job); },
      [this](Result<ListedObjects> listed) {
        if (listed) return adopt(std::move(*listed));
        if (listed.error().cancelled()) return;
        problem_ = sentence(listed.error());
        adopt({});
      });
}

void ObjectGrid::adopt(ListedObjects listed) {
  if (!listed.catalog || (listed_.catalog && !listed.catalog->source->sameOrigin(*listed_.catalog->source)))
    forgetCrops();
  listed_ = std::move(listed);
  selected_.assign(size(), false);
  selectedCount_ = 0;
  current_.reset();
  rearrange();
  verticalScrollBar()->setValue(place_.scroll);
  pick(place_.row, Pick::Only);
  Q_EMIT changed();
}

void ObjectGrid::pick(ViewRow row, Pick how) {
  if (size() == 0) return;
  row = ViewRow(std::clamp<std::int64_t>(row.value, 0, cellCount() - 1));
  if (how != Pick::Range) anchor_ = row;
  if (how == Pick::Only || how == Pick::Range) {
    const auto [first, last] = std::minmax(anchor_, row);
    selected_.assign(size(), false);
    std::fill(selected_.begin() + first.value, selected_.begin() + last.value + 1, true);
    selectedCount_ = static_cast<std::size_t>(last - first) + 1;
  } else if (how == Pick::Toggle) {
    selectedCount_ = isSelected(row) ? selectedCount_ - 1 : selectedCount_ + 1;
    selected_[static_cast<std::size_t>(row.value)].flip();
  }
  current_ = row;
  if (const auto listRow = isVisible() ? list_.rowOf(at(row).record) : std::nullopt) list_.pick(*listRow);
  showCurrent();
  viewport()->update();
  Q_EMIT changed();
}

void ObjectGrid::step(std::int64_t cells) {
  if (current_) pick(*current_ + cells, Pick::Only);
}

void ObjectGrid::selectNone() {
  if (selectedCount_ > 0) selectEvery(false);
}

void ObjectGrid::selectEvery(bool selected) {
  selected_.assign(size(), selected);
  selectedCount_ = selected ? size() : 0;
  viewport()->update();
  Q_EMIT changed();
}

RecordSet ObjectGrid::selectedRecords() const {
  RecordSet records;
  for (const ObjectRef& object : listed_.pick(selected_, selectedCount_)) records.insert(object.record);
  return records;
}

std::optional<ObjectRef> ObjectGrid::current() const {
  return current_ ? std::optional(at(*current_)) : std::nullopt;
}

std::optional<ImagePart> ObjectGrid::currentPart() const {
  return current_ ? std::optional(ImagePart{at(*current_).record, factsOf(at(*current_)).box}) : std::nullopt;
}

QString ObjectGrid::currentTitle() const {
  return current_ ? factsOf(at(*current_)).title : QString();
}

QPoint ObjectGrid::popupPosition() const {
  return viewport()->mapToGlobal((cellRect(current_.value_or(ViewRow(0))) & viewport()->rect()).topRight());
}

bool ObjectGrid::isUpToDate() const {
  return task_.isUpToDate() && listed_.catalog == analysis_.catalog() && analysis_.catalogIsCurrent() &&
         !data_.changesPending();
}

std::optional<Edit> ObjectGrid::editOfSelection(Op op) const {
  if (selectedCount_ == 0 || !isUpToDate()) return std::nullopt;
  Edit edit{std::move(op), RecordSet()};
  if (selectedCount_ == size() && size() > 1 && listed_.byFilterAlone && list_.appliedFilter().outsideTerms().empty())
    return Edit{std::move(edit.op), list_.records(), list_.appliedFilter()};
  edit.objects = listed_.pick(selected_, selectedCount_);
  for (const ObjectRef& object : edit.objects) edit.records->insert(object.record);
  return edit;
}

ObjectGrid::Facts ObjectGrid::factsOf(ObjectRef object) const {
  const CatalogChunk& chunk = listed_.catalog->chunkOf(object.record);
  const std::size_t row = object.record - chunk.first;
  const rl::Box& box = chunk.boxes[chunk.ends[row].objects + object.object];
  const ClassVariant& variant = chunk.classes[chunk.classesOfObjects(row)[object.object]];
  return {
      chunk.filename(row),
      displayTitle({variant.id, variant.name}),
      box,
      {std::abs(double{box.width()}) * chunk.rows[row].width, std::abs(double{box.height()}) * chunk.rows[row].height}};
}

CropGrid::Caption ObjectGrid::captionAt(ViewRow row) const {
  const Facts facts = factsOf(at(row));
  const QString size = QString("%1×%2").arg(facts.pixels.width(), 0, 'f', 0).arg(facts.pixels.height(), 0, 'f', 0);
  return {facts.title, analysis_.colours()[facts.title], facts.pixels.isNull() ? QString() : size};
}

QString ObjectGrid::emptyText() const {
  if (!problem_.isEmpty()) return problem_;
  if (!task_.isUpToDate()) return tr("Listing the boxes…");
  return list_.filter().empty() ? tr("This dataset has no boxes.") : tr("No boxes match this filter.");
}

QString ObjectGrid::tipFor(ViewRow row) const {
  const Facts facts = factsOf(at(row));
  return tr("%1\nBox %2 of record %3\n%4")
      .arg(facts.title, number(at(row).object), number(at(row).record.value), shown(facts.filename))
      .trimmed();
}

void ObjectGrid::showEvent(QShowEvent* event) {
  CropGrid::showEvent(event);
  refill();
}

QWidget* makeObjectsPage(ObjectGrid* grid, QAction* relabel, QAction* remove, QAction* refresh) {
  QToolButton* regroup = makeButton(refresh);
  regroup->hide();
  QObject::connect(grid, &ObjectGrid::changed, regroup, [grid, regroup] { regroup->setVisible(grid->isStale()); });
  QLabel* count = makeReadout("objectCount");
  QObject::connect(grid, &ObjectGrid::changed, count, [grid, count] {
    const QString all = boxCount(grid->size());
    const QString how =
        grid->showsRanking() && grid->order() == ObjectOrder::Record ? tr("most similar first") : tr("by class");
    count->setText(grid->selectedCount() > 1 ? tr("%1 of %2 selected").arg(number(grid->selectedCount()), all)
                                             : tr("%1, %2 · 1–9 or E changes the class · Enter opens").arg(all, how));
  });

  QComboBox* order = makeBarChoice("objectOrder", tr("Order within each class"),
                                   {tr("In record order"), tr("Smallest first"), tr("Largest first"),
                                    tr("Tallest first"), tr("Widest first"), tr("Least like its class")});
  QObject::connect(grid, &ObjectGrid::changed, order, [grid, order] {
    order->setItemText(0, grid->showsRanking() ? tr("Most similar first") : tr("In record order"));
    const QSignalBlocker quiet(order);
    order->setCurrentIndex(static_cast<int>(grid->order()));
  });
  QObject::connect(order, &QComboBox::currentIndexChanged, grid,
                   [grid](int index) { grid->setOrder(static_cast<ObjectOrder>(index)); });
  QObject::connect(order, &QComboBox::activated, grid, [grid] { grid->setFocus(); });

  QLayout* controls = hbox({{count, 1}, regroup, makeButton(relabel), makeButton(remove), order}, 6, {12, 8, 20, 2});
  QWidget* page = widgetWith(vbox({controls, {grid, 1}}, 0), "stage");
  page->setFocusProxy(grid);
  return page;
}

}  // namespace rl::ui
