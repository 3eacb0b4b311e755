#include "ui/predictions/review_page.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/predictions/lookalike_strip.h"

namespace rl::ui {

/// A tick for each recent answer, the newest at the right: tall and bright for a real mistake.
class ReviewPage::Tally final : public QWidget {
 public:
  explicit Tally(const ReviewQueue& queue) : queue_(queue) { setFixedSize(kPitch * ReviewQueue::kRecentAnswers, 14); }

 private:
  static constexpr int kPitch = 4;

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    const std::vector<bool> answers = queue_.recentAnswers();
    for (std::size_t age = 0; age < ReviewQueue::kRecentAnswers; ++age) {
      const bool isGiven = age < answers.size();
      const bool wasReal = isGiven && answers[answers.size() - 1 - age];
      const int tall = wasReal ? height() : isGiven ? 6 : 2;
      painter.fillRect(width() - kPitch * static_cast<int>(age + 1), height() - tall, kPitch - 1, tall,
                       wasReal   ? colours().success
                       : isGiven ? colours().muted
                                 : colours().border);
    }
  }

  const ReviewQueue& queue_;
};

ReviewPage::ReviewPage(ReviewQueue& queue, const Analysis& analysis, const CurrentRecord& record, QAction* findMistakes,
                       QAction* addPredictions)
    : queue_(queue),
      sets_(analysis.predictions()),
      vision_(analysis.vision()),
      view_(new SuspectView(queue, record)),
      tally_(new Tally(queue)),
      find_(makeButton(findMistakes, "primary")),
      add_(makeButton(addPredictions)) {
  named(this, "stage", tr("Review"));
  setFocusPolicy(Qt::StrongFocus);
  view_->setFocusProxy(this);
  accept_->setProperty("look", "primary");
  for (QWidget* button : {accept_, keep_}) button->setFocusPolicy(Qt::NoFocus);
  for (QLabel* label : {place_, chance_, tallyText_}) label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  for (QLabel* label : {emptyTitle_, emptyText_}) label->setAlignment(Qt::AlignCenter);
  emptyText_->setFixedWidth(440);
  tallyText_->setFont(sizedFont(12));

  QLayout* heading = hbox({{vbox({question_, reason_}, 2), 1}, vbox({place_, chance_}, 2)}, 16, {18, 12, 18, 0});
  QLayout* answers =
      vbox({hbox({accept_, keep_, spring(1), tally_}, 8), hbox({{hint_, 1}, tallyText_}, 8)}, 8, {18, 0, 18, 10});
  stack_->addWidget(widgetWith(vbox({heading, {view_, 1}, new LookalikeStrip(queue, analysis), answers}, 10)));
  stack_->addWidget(widgetWith(vbox({spring(2), emptyTitle_, hbox({spring(1), emptyText_, spring(1)}), gap(6),
                                     hbox({spring(1), find_, add_, more_, spring(1)}), spring(3)},
                                    10)));
  setLayout(vbox({hbox({warning_}, 0, {10, 8, 10, 0}), {stack_, 1}}, 0));

  connect(&queue, &ReviewQueue::changed, this, &ReviewPage::refill);
  connect(&sets_, &PredictionSets::changed, this, &ReviewPage::refill);
  connect(&vision_, &VisionPass::changed, this, &ReviewPage::refill);
  connect(view_, &SuspectView::dragged, this, &ReviewPage::refill);
  refill();
}

void ReviewPage::refill() {
  const Suspect* suspect = queue_.current();
  stack_->setCurrentIndex(suspect ? 0 : 1);
  suspect ? refillQuestion(*suspect) : refillEmptyPage();
  warning_->say(Severity::Warning, queue_.isRanked() ? sentences(queue_.warnings()).join('\n') : QString());
}

void ReviewPage::refillQuestion(const Suspect& suspect) {
  const auto nameOf = [this](const std::string& title) {
    return fontMetrics().elidedText(displayTitle({std::nullopt, title}), Qt::ElideRight, 160);
  };
  const QString label = nameOf(suspect.label);
  const QString suggested = nameOf(suspect.suggestedLabel);
  const bool dragged = view_->draggedBox().has_value();
  struct Words {
    QString question;
    QString accept;
    QString keep;
  };
  const std::array<Words, 4> byKind{
      {{tr("Should this “%1” be “%2”?").arg(label, suggested), tr("Relabel as “%1”").arg(suggested),
        tr("Keep “%1”").arg(label)},
       {tr("Is a box of “%1” missing here?").arg(label), tr("Add the Box"), tr("Leave It Out")},
       {tr("Is the box of “%1” loose?").arg(label), tr("Use the Dotted Box"), tr("Keep the Box")},
       {tr("Should this box of “%1” be deleted?").arg(label), dragged ? tr("Use the Dotted Box") : tr("Delete the Box"),
        tr("Keep the Box")}}};
  const Words& words = byKind[static_cast<std::size_t>(suspect.kind)];
  hint_->setText(suspect.isOfImage()
                     ? tr("1–9 or E other class · A / D skip · Ctrl+Z take back")
                     : tr("Drag to adjust · 1–9 or E other class · Del delete · A / D skip · Ctrl+Z take back"));
  question_->setText(words.question);
  reason_->setText(qs(suspect.reason()));
  accept_->setText(plainMenuText(tr("%1  (Enter)").arg(words.accept)));
  keep_->setText(plainMenuText(tr("%1  (Space)").arg(words.keep)));
  place_->setText(
      tr("%1 of %2")
          .arg(number(queue_.answerCount() + queue_.place() + 1), number(queue_.answerCount() + queue_.size())));
  chance_->setText(tr("%1 likely").arg(qs(formatChance(suspect.chance))));

  const std::vector<bool> recent = queue_.recentAnswers();
  const auto real = static_cast<std::uint64_t>(std::ranges::count(recent, true));
  tallyText_->setText(recent.empty() ? tr("No answers yet")
                                     : tr("%1 of the last %2 were real").arg(number(real), number(recent.size())));
  tally_->update();
}

void ReviewPage::refillEmptyPage() {
  const bool hasPredictions = !sets_.all().empty() || !sets_.isCurrent();
  const bool hasEvidence = hasPredictions || vision_.isStarted();
  find_->setVisible(!vision_.isStarted());
  add_->setVisible(!hasEvidence);
  more_->setVisible(hasEvidence && queue_.heldBack() > 0);
  more_->setText(tr("Review %1 Less Likely").arg(number(queue_.heldBack())));
  if (!hasEvidence) {
    emptyTitle_->setText(tr("Find wrong and missing labels"));
    emptyText_->setText(
        tr("A vision model learns from your labels what each class looks like, and asks about those that do not fit. "
           "It runs on this computer. If you have trained a detector, add its predictions too."));
  } else if (vision_.isUnfinished()) {
    emptyTitle_->setText(vision_.isPaused() ? tr("Paused") : tr("Looking at the images…"));
    emptyText_->setText(tr("Suspects appear here as they are found.\nYou can browse and edit meanwhile."));
  } else if (!queue_.isRanked()) {
    emptyTitle_->setText(tr("Looking for likely mistakes…"));
    emptyText_->clear();
  } else if (vision_.sight() && !vision_.sight()->misplacements.empty()) {
    emptyTitle_->setText(tr("The boxes are misplaced"));
    emptyText_->setText(sentence(vision_.sight()->misplacements.front().describe()) + ' ' +
                        tr("They can be judged one by one once that is mended."));
  } else {
    const std::vector<bool> recent = queue_.recentAnswers();
    emptyTitle_->setText(recent.empty() ? tr("No label is likely to be wrong") : tr("The queue is clear"));
    emptyText_->setText(
        recent.empty()
            ? QString()
            : tr("%1 of the last %2 were real mistakes. Your changes are saved, and will be in the next export.")
                  .arg(std::ranges::count(recent, true))
                  .arg(recent.size()));
  }
}

void ReviewPage::showEvent(QShowEvent* event) {
  if (!event->spontaneous()) queue_.setActive(true);
}

void ReviewPage::hideEvent(QHideEvent* event) {
  if (!event->spontaneous()) queue_.setActive(false);
}

void ReviewPage::keyPressEvent(QKeyEvent* event) {
  const int direction = arrowOf(event->key()).x();
  if (direction != 0) return queue_.step(direction);
  if (!isEnter(event->key())) return event->ignore();
  if (!event->isAutoRepeat()) accept();
}

}  // namespace rl::ui
