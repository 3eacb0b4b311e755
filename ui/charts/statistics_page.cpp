#include "ui/charts/statistics_page.h"

#include <QGridLayout>
#include <QPushButton>
#include <QScrollBar>

#include "ui/charts/chart_view.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

StatisticsPage::StatisticsPage(const Analysis& analysis, RecordList& list, const Viewing& viewing, QWidget* head)
    : analysis_(analysis), list_(list), viewing_(viewing) {
  named(this, "stage", tr("Statistics"));
  setScrolledPage(*this, widgetWith(vbox({head, spring(1)}, 0), "stage"));
  connect(&analysis, &Analysis::catalogChanged, this, &StatisticsPage::invalidate);
  connect(&list, &RecordList::filterApplied, this, &StatisticsPage::invalidate);
}

void StatisticsPage::invalidate() {
  task_.drop();
  if (!analysis_.catalog()) {  // another dataset
    statistics_.reset();
    allClasses_ = false;
    build();
  }
  if (isVisible()) refill();
}

void StatisticsPage::refill() {
  if (task_.isUpToDate() || task_.busy() || !analysis_.catalog()) return;
  const CatalogPtr catalog = analysis_.catalog();
  const auto only = std::make_shared<RecordSet>(list_.records());
  const ClassTest counts = [dimmed = viewing_.dimmed()](const ClassVariant& each) {
    return !dimmed.contains(displayTitle({each.id, each.name}));
  };
  task_.run([=](Job& job) { return scanStatistics(*catalog->source, only.get(), catalog.get(), job, counts); },
            [this](Statistics statistics) {
              statistics_ = std::move(statistics);
              features_.reset();
              build();
            });
  task_.queue([=](Job& job) { return surveyRecords(*catalog->source, only.get(), job); },
              [this](FeatureSurvey survey) {
                features_ = std::move(survey.features);
                if (statistics_) page_->layout()->addWidget(makeFeatureTable());
              });
}

void StatisticsPage::build() {
  const int scrolled = verticalScrollBar()->value();
  const bool hadFocus = isAncestorOf(focusWidget());
  QBoxLayout* column = vbox({}, 10, {12, 12, 12, 12});
  QWidget* page = widgetWith(column, "stage");
  column->setAlignment(Qt::AlignTop);
  if (statistics_) {
    column->addWidget(makeTotals());
    auto* grid = new QGridLayout;
    grid->setSpacing(10);
    column->addLayout(grid);
    addClasses(*grid);
    std::vector<ChartView*> charts;
    std::vector<Chart> all = histograms(*statistics_);
    // Its bars filter by the number of all boxes, so that is what they count.
    if (statistics_->boxes > 0 && !viewing_.dimmed().isEmpty()) all.front().title += ", of all classes";
    for (Chart& chart : all) charts.push_back(new Histogram(std::move(chart)));
    if (Chart heat = heatMap(*statistics_); !heat.bars.empty()) charts.push_back(new HeatMap(std::move(heat)));
    const int first = grid->rowCount();
    for (int i = 0; i < std::ssize(charts); ++i)
      grid->addWidget(charts[static_cast<std::size_t>(i)], first + i / 2, i % 2);
    for (const int side : {0, 1}) grid->setColumnStretch(side, 1);
    if (features_) column->addWidget(makeFeatureTable());
  }
  for (ChartView* chart : page->findChildren<ChartView*>())
    connect(chart, &ChartView::chosen, &list_, &RecordList::narrow);
  if (page_) {
    page_->hide();
    page_->deleteLater();  // it may be what led here
  }
  page_ = page;
  static_cast<QBoxLayout*>(widget()->layout())->insertWidget(1, page);
  verticalScrollBar()->setValue(scrolled);
  if (hadFocus) setFocus();
}

void StatisticsPage::addClasses(QGridLayout& grid) {
  constexpr std::size_t kShownAtFirst = 10;
  constexpr std::size_t kMostShown = 1500;  // a widget can be only so high
  const ClassBalance balance = classBalance(*statistics_);
  const std::size_t total = balance.classes.size();
  if (total == 0) return;
  const std::size_t listed = std::min(total, allClasses_ || total <= kShownAtFirst + 2 ? kMostShown : kShownAtFirst);
  grid.addWidget(new ClassChart(balance, listed, analysis_.colours()), 0, 0, 1, 2);
  if (total <= kShownAtFirst + 2) return;
  const QString more = tr("Show %1 more classes").arg(number(std::min(total, kMostShown) - listed));
  QPushButton* toggle = makePushButton(allClasses_ ? tr("Show fewer classes") : more, [this] {
    allClasses_ = !allClasses_;
    build();
  });
  toggle->setProperty("look", "quiet");
  grid.addWidget(toggle, 1, 0, 1, 2, Qt::AlignLeft);
}

QWidget* StatisticsPage::makeTotals() const {
  auto* totals = new QGridLayout;
  totals->setContentsMargins(14, 10, 14, 10);
  totals->setVerticalSpacing(0);
  int column = 0;
  const auto add = [&](const QString& value, const QString& what) {
    totals->addWidget(makeLabel(value, "title"), 0, column);
    totals->addWidget(makeLabel(what, "muted"), 1, column);
    totals->setColumnStretch(column++, 1);
  };
  add(number(statistics_->records), list_.filter().empty() ? tr("records") : tr("records match the filter"));
  if (statistics_->boxes > 0) {
    add(number(statistics_->boxes), viewing_.dimmed().isEmpty() ? tr("boxes") : tr("boxes match"));
    add(QString::number(static_cast<double>(statistics_->boxes) / static_cast<double>(statistics_->records), 'f', 1),
        tr("boxes per record"));
  }
  if (const std::size_t classes = statistics_->classes.size(); classes > 0)
    add(number(classes), classes == 1 ? tr("class") : tr("classes"));
  return widgetWith(totals, "card");
}

QWidget* StatisticsPage::makeFeatureTable() const {
  constexpr std::size_t kMostListed = 300;
  auto* table = new QGridLayout;
  table->setContentsMargins(14, 12, 14, 12);
  table->setHorizontalSpacing(18);
  table->setVerticalSpacing(5);
  table->setColumnStretch(0, 4);
  table->setColumnStretch(4, 5);
  const auto addRow = [&](const QStringList& cells, const char* look) {
    const int row = table->rowCount();
    for (int column = 0; column < cells.size(); ++column) {
      QLabel* cell = makeLabel(cells[column], column == 0 ? look : "muted");
      cell->setFont(sizedFont(12));
      cell->setToolTip(plainTip(cells[column]));
      if (column == 0 || column == 4) cell->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
      if (column == 2 || column == 3) cell->setAlignment(Qt::AlignRight);
      table->addWidget(cell, row, column);
    }
  };
  QLabel* title = makeLabel(tr("Features"));
  title->setFont(sizedFont(13, QFont::DemiBold));
  table->addWidget(title, 0, 0);
  addRow({tr("Key"), tr("Type"), tr("Records"), tr("Values"), tr("Range")}, "muted");
  for (const FeatureUse& each : std::span(*features_).first(std::min(features_->size(), kMostListed))) {
    addRow({shown(each.feature.key) + (each.feature.inLists ? " []" : ""), qs(kFeatureKindNames[each.feature.kind]),
            number(each.records), qs(describeCounts(each)), qs(describeValues(each))},
           "");
  }
  if (features_->size() > kMostListed)
    addRow({tr("and %1 more").arg(number(features_->size() - kMostListed))}, "muted");
  return widgetWith(table, "card");
}

void StatisticsPage::hideEvent(QHideEvent* /*event*/) {
  if (task_.busy()) task_.drop();
}

}  // namespace rl::ui
