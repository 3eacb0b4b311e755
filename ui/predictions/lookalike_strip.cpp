#include "ui/predictions/lookalike_strip.h"

#include <QPainter>

#include "ui/objects/crop_grid.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kLookalikeSide = 92;
constexpr int kLookalikeHeading = 22;

std::vector<LookalikeStrip::Group> findLookalikes(const vision::Sight& sight, const Suspect& suspect) {
  constexpr std::size_t kMostInGroup = 8;
  std::vector<LookalikeStrip::Group> groups{{suspect.label}};
  if (suspect.kind == Suspect::Kind::WrongClass) groups.push_back({suspect.suggestedLabel});
  const ImagePart like{suspect.record, suspect.isOfImage() ? std::nullopt : std::optional(suspect.box)};
  for (LookalikeStrip::Group& group : groups) {
    group.items =
        findSimilar(sight, {.like = like, .most = kMostInGroup, .ofClass = group.title, .inOtherRecords = true})
            .value_or(group.items);
  }
  return groups;
}

}  // namespace

CropPlace cropPlaceOf(const vision::Item& item) {
  constexpr std::uint32_t kNoObject = ~0U;
  return {{item.part.record, item.object.value_or(kNoObject)}, item.part.box.value_or(vision::kWholeImage)};
}

LookalikeStrip::LookalikeStrip(const ReviewQueue& queue, const Analysis& analysis)
    : queue_(queue), analysis_(analysis) {
  named(this, "lookalikes", tr("The most similar of each class"));
  setFixedHeight(kLookalikeHeading + kLookalikeSide);
  hide();
  connect(&queue, &ReviewQueue::changed, this, &LookalikeStrip::refill);
  connect(&analysis.vision(), &VisionPass::changed, this, &LookalikeStrip::refill);
  connect(&crops_, &CropLoader::loaded, this, [this] { update(); });
}

void LookalikeStrip::refill() {
  const vision::SightPtr sight = analysis_.vision().sight();
  const Suspect* suspect = sight ? queue_.current() : nullptr;
  const auto asked = suspect ? std::optional(std::pair(suspect->kept(), suspect->suggestedLabel)) : std::nullopt;
  setVisible(sight != nullptr);
  if (!sight) crops_.clear();
  if (std::exchange(asked_, asked) == asked) return;
  task_.drop();
  groups_.clear();
  sight_ = nullptr;
  update();
  if (!suspect) return;
  task_.run([sight, of = *suspect] { return findLookalikes(*sight, of); },
            [this, sight](std::vector<Group> groups) {
              sight_ = sight;
              groups_ = std::move(groups);
              std::vector<CropPlace> places;
              for (const Group& group : groups_)
                std::ranges::transform(group.items, std::back_inserter(places), cropPlaceOf);
              crops_.request(sight->source, places, qCeil(kLookalikeSide * devicePixelRatioF()));
              update();
            });
}

void LookalikeStrip::paintEvent(QPaintEvent* /*event*/) {
  constexpr int kMargin = 18;
  constexpr int kGap = 4;
  QPainter painter(this);
  painter.setFont(sizedFont(12));
  const int room = (width() - kMargin) / std::max(static_cast<int>(groups_.size()), 1) - kMargin;
  for (int left = kMargin; const Group& group : groups_) {
    const QString title = displayTitle({std::nullopt, group.title});
    const QColor colour = analysis_.colours()[title];
    painter.setRenderHint(QPainter::Antialiasing);
    paintSwatch(painter, QRectF(left, 5, 8, 8), colour);
    paintText(painter, QRect(left + 14, 0, room - 14, 18),
              (group.items.empty() ? tr("No “%1” to compare with") : tr("Most similar “%1”")).arg(title),
              colours().muted);
    for (int x = left; const vision::Similar& item : group.items) {
      if (x + kLookalikeSide > left + room) break;
      paintCrop(painter, {x, kLookalikeHeading, kLookalikeSide, kLookalikeSide},
                crops_.find(*sight_->source, cropPlaceOf(item).object), colour);
      x += kLookalikeSide + kGap;
    }
    left += room + kMargin;
  }
}

}  // namespace rl::ui
