#include "ui/predictions/prediction_panel.h"

namespace rl::ui {
namespace {

constexpr double kSliderSteps = 100;  // to a score of 1

}  // namespace

PredictionPanel::PredictionPanel(PredictionSets& sets, RecordList& list, QAction* hide, QAction* remove)
    : sets_(sets), list_(list) {
  setObjectName("predictions");
  choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choice_->setFocusPolicy(Qt::TabFocus);
  slider_->setFocusPolicy(Qt::TabFocus);
  score_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Score ≥ 0.00")));
  QLayout* heading =
      hbox({makeHeading(tr("Predictions")), spring(1), makeButton(hide, "quiet"), makeButton(remove, "quiet")}, 0,
           {6, 0, 0, 0});
  setLayout(vbox({heading, choice_, hbox({score_, {slider_, 1}}, 8, {6, 2, 2, 0}), vbox({falsePositives_, missed_}, 0)},
                 6, {0, 8, 0, 0}));

  connect(&sets, &PredictionSets::shownChanged, this, &PredictionPanel::refill);
  connect(&list, &RecordList::filterChanged, this, &PredictionPanel::refill);
  connect(slider_, &QSlider::valueChanged, this, [this](int step) { sets_.setMinScore(step / kSliderSteps); });
  connect(choice_, &QComboBox::activated, this,
          [this](int index) { sets_.choose(sets_.all().at(static_cast<std::size_t>(index))->predictions->path); });
  refill();
}

QToolButton* PredictionPanel::makeFilterButton(const QString& objectName, const std::string& filter) {
  QToolButton* button = makeTextButton(objectName, {}, qs(filter));
  button->setCheckable(true);
  connect(button, &QToolButton::clicked, this,
          [this, filter](bool on) { list_.setFilter(Filter::parse(on ? filter : "").value_or(Filter())); });
  connect(&list_, &RecordList::filterChanged, button,
          [this, button, filter] { button->setChecked(trimmed(list_.filter().text()) == filter); });
  return button;
}

void PredictionPanel::refill() {
  const ShownPredictions shown = sets_.shown();
  setVisible(shown.compared != nullptr);
  if (!shown.compared) return;

  choice_->clear();
  for (const ComparedPtr& each : sets_.all()) {
    choice_->addItem(qs(nameOfPredictions(each->predictions->path)));
    if (each == shown.compared) choice_->setCurrentIndex(choice_->count() - 1);
  }
  choice_->setToolTip(plainTip(qs(shown.compared->predictions->subject() + '\n' + shown.compared->describeMatch())));

  std::uint64_t falsePositives = 0;
  std::uint64_t missed = 0;
  double lowest = 0;  // some models give percentages or log odds
  double highest = 1;
  for (const ComparedImage& image : shown.compared->images) {
    for (const ComparedPrediction& each : shown.on(image))
      falsePositives += each.outcome == ComparedPrediction::Outcome::FalsePositive ? 1 : 0;
    for (const ComparedLabel& each : image.labels) missed += each.isMissedAt(shown.minScore) ? 1 : 0;
    if (image.predictions.empty()) continue;
    lowest = std::min(lowest, image.predictions.back().score);
    highest = std::max(highest, image.predictions.front().score);
  }
  falsePositives_->setText(counted(falsePositives, tr("false positive"), tr("false positives")));
  missed_->setText(counted(missed, tr("missed box"), tr("missed boxes")));

  const auto stepOf = [](double score) { return std::clamp(score * kSliderSteps, -1e9, 1e9); };
  const QSignalBlocker blocker(slider_);
  slider_->setRange(qFloor(stepOf(lowest)), qCeil(stepOf(highest)));
  slider_->setValue(qRound(stepOf(shown.minScore)));
  score_->setText(tr("Score ≥ %1").arg(shown.minScore, 0, 'f', 2));
}

}  // namespace rl::ui
