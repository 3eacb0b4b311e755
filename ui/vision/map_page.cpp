#include "ui/vision/map_page.h"

#include "core/query/outside_terms.h"
#include "ui/tensor/controls.h"

namespace rl::ui {
namespace {

std::map<QString, QColor> coloursOfSplits(const Dataset& dataset) {
  constexpr std::array<QRgb, 6> kPalette{0x3b7dff, 0xf5893b, 0x2fbf71, 0xd65bd0, 0xe0c020, 0x20b8c8};
  std::map<QString, QColor> splits;
  for (const Shard& shard : dataset.shards)
    splits.emplace(shown(shard.split), kPalette[splits.size() % kPalette.size()]);
  return splits;
}

}  // namespace

MapPage::MapPage(const Analysis& analysis, RecordList& list, QAction* look)
    : analysis_(analysis),
      list_(list),
      subject_(makeBarChoice("mapSubject", tr("What each dot is"), {tr("Objects"), tr("Images")})),
      colouring_(
          makeBarChoice("mapColouring", tr("What the colours mean"), {tr("Colour by class"), tr("Colour by split")})),
      look_(makeTextButton("lookForMap", tr("Look at the Images"), {}, "primary")) {
  named(this, "stage", tr("Map"));
  setFocusProxy(view_);
  QLabel* title = makeLabel(tr("A map of what looks alike"), "title");
  for (QLabel* label : {title, emptyText_}) label->setAlignment(Qt::AlignCenter);
  emptyText_->setFixedWidth(440);
  stack_->addWidget(widgetWith(
      vbox({hbox({{count_, 1}, legend_, showLit_, subject_, colouring_}, 6, {12, 8, 20, 2}), {view_, 1}}, 0)));
  stack_->addWidget(widgetWith(vbox({spring(2), title, hbox({spring(1), emptyText_, spring(1)}), gap(6),
                                     hbox({spring(1), look_, spring(1)}), spring(3)},
                                    10)));
  setLayout(vbox({stack_}));

  connect(look_, &QToolButton::clicked, look, &QAction::trigger);
  connect(&analysis.vision(), &VisionPass::changed, this, &MapPage::layOut);
  connect(&task_, &Task::busyChanged, this, [this] {
    if (task_.isUpToDate()) layOut();
  });
  connect(subject_, &QComboBox::currentIndexChanged, this, &MapPage::layOut);
  connect(colouring_, &QComboBox::currentIndexChanged, this, &MapPage::refillDots);
  connect(&list, &RecordList::filterApplied, this, &MapPage::refillDots);
  connect(showLit_, &QToolButton::clicked, this, [this] { Q_EMIT listRequested(ofObjects_); });
  connect(view_, &MapView::clicked, &list, &RecordList::reveal);
  connect(view_, &MapView::lassoed, this, [this](const Picked& picked) {
    if (!picked.items.empty()) return list_.showPicked(picked);
    if (asksForPicked(list_.filter())) list_.setFilter({});
  });
}

/// A running layout is left to finish, since sights can come faster than maps.
void MapPage::layOut() {
  const vision::SightPtr sight = analysis_.vision().sight();
  if (!sight) {
    task_.drop();
    sight_ = nullptr;
    points_.clear();
  }
  refillDots();
  if (!sight || !isVisible() || task_.busy() || (sight == sight_ && showsObjects() == ofObjects_)) return;
  task_.run([sight, ofObjects = showsObjects()](Job& job) { return layOutMap(*sight, ofObjects, job); },
            [this, sight, ofObjects = showsObjects()](std::vector<vision::MapPoint> points) {
              if (!sight_ || ofObjects != ofObjects_) view_->fit();
              std::tie(sight_, ofObjects_, points_) = std::tuple(sight, ofObjects, std::move(points));
            });
}

void MapPage::refillEmptyPage() {
  look_->setVisible(!analysis_.vision().isStarted());
  emptyText_->setText(analysis_.vision().isStarted()
                          ? tr("It appears here once the model has looked at the images.")
                          : tr("A vision model places similar objects near each other, so that strays and gaps stand "
                               "out. Draw around some to filter for them."));
  view_->setDots({}, nullptr);
}

void MapPage::refillLegend(const std::map<QString, QColor>& splits) {
  constexpr std::size_t kMostListed = 6;
  while (QLayoutItem* item = legend_->takeAt(0)) {
    delete item->widget();
    delete item;
  }
  if (splits.size() > kMostListed) return;
  for (const auto& [name, colour] : splits) {
    QLabel* swatch = makeLabel();
    swatch->setPixmap(swatchIcon(colour).pixmap(14));
    legend_->addWidget(
        widgetWith(hbox({swatch, makeLabel(name.isEmpty() ? tr("No split") : name, "muted"), gap(6)}, 3)));
  }
}

void MapPage::refillDots() {
  stack_->setCurrentIndex(sight_ ? 0 : 1);
  if (!sight_) return refillEmptyPage();
  if (!isVisible()) return;
  const bool bySplit = colouring_->currentIndex() == 1;
  const std::map<QString, QColor> splits = coloursOfSplits(sight_->source->dataset());
  std::vector<QString> titles;
  for (const std::string& title : sight_->classes) titles.push_back(displayTitle({std::nullopt, title}));
  std::multimap<RecordId, std::optional<rl::Box>> picked;
  if (ofObjects_ && list_.appliedFilter().uses(Field::BoxPicked)) {
    for (const ImagePart& part : analysis_.known().picked->items) picked.emplace(part.record, part.box);
  }

  const RecordSet records = list_.records();
  std::vector<MapView::Dot> dots;
  for (const vision::MapPoint& point : points_) {
    const auto [first, end] = picked.equal_range(point.part.record);
    const bool isPicked = picked.empty() || std::any_of(first, end, [&](const auto& each) {
                            return !each.second || each.second == point.part.box;
                          });
    const QString title = bySplit            ? shown(sight_->source->dataset().shards[point.shard].split)
                          : point.classIndex ? titles[*point.classIndex]
                                             : QString();
    const QColor colour = bySplit ? splits.at(title) : point.classIndex ? analysis_.colours()[title] : colours().muted;
    dots.push_back({point, title, colour, isPicked && records.contains(point.part.record)});
  }
  const auto lit = static_cast<std::uint64_t>(std::ranges::count_if(dots, &MapView::Dot::lit));
  const auto countOfDots = [&](std::uint64_t count) {
    return ofObjects_ ? boxCount(count) : counted(count, tr("image"), tr("images"));
  };
  count_->setText(tr("%1 · Draw around some to filter · Right-drag moves").arg(countOfDots(dots.size())));
  showLit_->setText(tr("Show %1").arg(countOfDots(lit)));
  showLit_->setVisible(lit > 0 && lit < dots.size());
  subject_->setVisible(sight_->ofBoxes);
  refillLegend(bySplit ? splits : std::map<QString, QColor>());
  view_->setDots(std::move(dots), sight_->source);
}

}  // namespace rl::ui
