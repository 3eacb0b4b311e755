#include "ui/vision/vision_bar.h"

namespace rl::ui {

VisionBar::VisionBar(VisionPass& vision) : vision_(vision) {
  bar_->setFixedWidth(160);
  bar_->setTextVisible(false);
  pause_->setFocusPolicy(Qt::TabFocus);
  QWidget* card = widgetWith(hbox({{text_, 1}, left_, bar_, pause_}, 12, {12, 6, 8, 6}));
  card->setProperty("look", "note");
  card->setAttribute(Qt::WA_StyledBackground);
  setLayout(hbox({card}, 0, {10, 10, 10, 0}));
  named(this, "stage")->setAttribute(Qt::WA_StyledBackground);
  clock_.start();
  ticker_.setInterval(250);
  connect(&ticker_, &QTimer::timeout, this, &VisionBar::refill);
  connect(&vision, &VisionPass::changed, this, &VisionBar::refill);
  connect(&vision.task(), &Task::busyChanged, this, [this] { ticker_.start(); });
  connect(pause_, &QToolButton::clicked, this, [this] { vision_.setPaused(!vision_.isPaused()); });
  refill();
}

void VisionBar::refill() {
  constexpr qint64 kNoticeable = 1500;
  if (!vision_.task().busy()) {
    ticker_.stop();
    readings_.clear();
  }
  const Job::Progress progress = vision_.task().progress();
  left_->setText(vision_.isPaused() ? QString() : timeLeft(progress));
  // Following an edit is mostly too quick to be worth showing.
  const bool isSlow =
      vision_.task().busy() && !readings_.empty() && clock_.elapsed() - readings_.front().milliseconds > kNoticeable;
  setVisible(vision_.isUnfinished() || isSlow || (isVisible() && vision_.task().busy() && !vision_.isCurrent()));
  pause_->setVisible(vision_.isUnfinished());
  pause_->setText(vision_.isPaused() ? tr("Resume") : tr("Pause"));
  if (vision_.isPaused()) return text_->setText(tr("Finding label mistakes is paused."));

  // Once there is a sight, the job's own count starts anew after each edit.
  const vision::Sight* sight = vision_.sight().get();
  const bool countsImages = sight && sight->imagesLeft > 0;
  const double fraction = countsImages
                              ? 1 - static_cast<double>(sight->imagesLeft) / static_cast<double>(sight->all.size())
                              : progress.fraction;
  bar_->setValue(qRound(fraction * 100));
  text_->setText(countsImages ? tr("Looked at %1 of %2 images")
                                    .arg(number(sight->all.size() - sight->imagesLeft), number(sight->all.size()))
                 : progress.stage.empty() ? tr("Starting…")
                                          : progressText(progress));
}

QString VisionBar::timeLeft(const Job::Progress& progress) {
  constexpr qint64 kShortestWatch = 3000;
  constexpr qint64 kLongestWatch = 30'000;
  if (std::exchange(stage_, progress.stage) != progress.stage ||
      (!readings_.empty() && progress.fraction < readings_.back().fraction))
    readings_.clear();
  readings_.push_back({clock_.elapsed(), progress.fraction});
  while (readings_.back().milliseconds - readings_.front().milliseconds > kLongestWatch) readings_.pop_front();
  const qint64 watched = readings_.back().milliseconds - readings_.front().milliseconds;
  const double gained = progress.fraction - readings_.front().fraction;
  if (watched < kShortestWatch || gained <= 0) return {};
  const double seconds = (1 - progress.fraction) / gained * static_cast<double>(watched) / 1000;
  if (seconds < 55) return tr("about %1 s left").arg(5 * qCeil(seconds / 5 + 0.01));
  if (seconds < 5400) return tr("about %1 min left").arg(qRound(seconds / 60));
  return tr("about %1 h left").arg(seconds / 3600, 0, 'f', 1);
}

}  // namespace rl::ui
