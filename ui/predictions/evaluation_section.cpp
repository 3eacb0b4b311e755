#include "ui/predictions/evaluation_section.h"

#include <QGridLayout>

#include "ui/predictions/confusion_dialog.h"
#include "ui/predictions/evaluation_charts.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

EvaluationSection::EvaluationSection(const Analysis& analysis, RecordList& list) : analysis_(analysis), list_(list) {
  setLayout(vbox({}));
  const auto invalidate = [this] {
    stale_ = true;
    if (isVisible() || !analysis_.predictions().shown().compared) refill();
  };
  connect(&analysis.predictions(), &PredictionSets::shownChanged, this, invalidate);
  connect(&list, &RecordList::filterApplied, this, invalidate);
}

void EvaluationSection::refill() {
  if (!std::exchange(stale_, false)) return;
  if (!analysis_.predictions().shown().compared) {
    task_.drop();
    evaluation_.reset();
    return build();
  }
  task_.whenIdle([this] {
    task_.queue([shown = analysis_.predictions().shown(),
                 only = list_.records()](Job& job) { return evaluate(shown, &only, job); },
                [this](Evaluation evaluation) {
                  evaluation_ = std::move(evaluation);
                  build();
                });
  });
}

void EvaluationSection::build() {
  constexpr std::size_t kShownAtFirst = 12;
  constexpr std::size_t kMostInMatrix = 40;
  constexpr std::size_t kMostShown = 1500;  // a widget can be only so high
  if (page_) {
    page_->hide();
    std::exchange(page_, nullptr)->deleteLater();
  }
  if (!evaluation_) return;

  const std::vector<std::uint32_t> inUse = evaluation_->classesInUse();
  const bool hasMore = inUse.size() > kShownAtFirst + 2;
  const auto listed =
      std::span(inUse).first(hasMore && !allClasses_ ? kShownAtFirst : std::min(inUse.size(), kMostShown));
  auto* matrix = new ConfusionChart(*evaluation_, listed.first(std::min(listed.size(), kMostInMatrix)));
  connect(matrix, &ConfusionChart::cellChosen, this, &EvaluationSection::showCases);

  auto* curves = new CurveChart(*evaluation_, listed, analysis_.colours());
  QBoxLayout* bars = vbox({makeApChart(*evaluation_, listed, analysis_.colours()), makeErrorChart(*evaluation_)}, 10);
  QBoxLayout* charts = hbox({{bars, 1}, {vbox({{curves, 1}, spring()}, 0), 1}}, 10);
  QBoxLayout* column = vbox({makeFigures(), charts, matrix}, 10, {12, 12, 12, 0});
  if (hasMore) {
    const QString more = tr("Show %1 more classes").arg(number(std::min(inUse.size(), kMostShown) - listed.size()));
    QPushButton* toggle = makePushButton(allClasses_ ? tr("Show fewer classes") : more, [this] {
      allClasses_ = !allClasses_;
      build();
    });
    toggle->setProperty("look", "quiet");
    column->addWidget(toggle, 0, Qt::AlignLeft);
  }
  page_ = widgetWith(column);
  for (ChartView* chart : page_->findChildren<ChartView*>())
    connect(chart, &ChartView::chosen, &list_, &RecordList::narrow);
  layout()->addWidget(page_);
}

QWidget* EvaluationSection::makeFigures() const {
  using enum Metric;
  auto* figures = new QGridLayout;
  figures->setContentsMargins(14, 10, 14, 10);
  figures->setVerticalSpacing(0);
  const std::array<std::pair<Metric, QString>, 7> columns{{{Ap, tr("AP")},
                                                           {Ap50, tr("AP50")},
                                                           {Ap75, tr("AP75")},
                                                           {ApSmall, tr("AP small")},
                                                           {ApMedium, tr("AP medium")},
                                                           {ApLarge, tr("AP large")},
                                                           {Ar100, tr("AR100")}}};
  for (int column = 0; const auto& [metric, name] : columns) {
    const std::optional<double> value = evaluation_->metrics[metric];
    figures->addWidget(
        named(makeLabel(value ? QString::number(*value, 'f', 3) : "–", "title"), qs(kMetricNames[metric]), name), 1,
        column);
    figures->addWidget(makeLabel(name, "muted"), 2, column);
    figures->setColumnStretch(column++, 1);
  }
  QLabel* title = makeReadout("evaluated", "", sizedFont(13, QFont::DemiBold));
  title->setText(tr("%1, on %2")
                     .arg(qs(nameOfPredictions(evaluation_->shown.compared->predictions->path)),
                          recordCount(evaluation_->images)));
  title->setMinimumHeight(26);
  figures->addWidget(title, 0, 0, 1, static_cast<int>(columns.size()));
  return widgetWith(figures, "card");
}

void EvaluationSection::showCases(const std::vector<ConfusionCell>& cells, const QString& meaning) {
  showConfusionCases(window(), {meaning, evaluation_->shown, list_.records(), cells}, analysis_.colours(),
                     [this](RecordId record) { Q_EMIT recordChosen(record); });
}

}  // namespace rl::ui
