#include "ui/panels/status_bar.h"

#include "core/storage/remote/transfers.h"
#include "ui/theme/theme.h"

namespace rl::ui {

StatusBar::StatusBar(const DatasetModel& data, const Analysis& analysis, RecordList& list, std::vector<Task*> tasks)
    : data_(data), analysis_(analysis), list_(list), tasks_(std::move(tasks)) {
  setSizeGripEnabled(false);
  setFixedHeight(28);
  counts_->setContentsMargins(9, 0, 0, 0);
  stage_->setFont(sizedFont(12));
  cancel_->setObjectName("cancelJob");
  progress_->setFixedWidth(130);
  progress_->setTextVisible(false);
  verdict_->setFont(sizedFont(12));
  addWidget(counts_, 1);
  for (QWidget* part : std::initializer_list<QWidget*>{stage_, progress_, cancel_, fetched_, verdict_})
    addPermanentWidget(part);

  // Only a job that lasts until the first tick is shown, so that quick ones do not flicker.
  ticker_.setInterval(120);
  connect(&ticker_, &QTimer::timeout, this, &StatusBar::showJob);
  for (Task* task : tasks_) {
    connect(task, &Task::busyChanged, this, [this] {
      if (!ticker_.isActive()) ticker_.start();
    });
  }
  connect(cancel_, &QToolButton::clicked, this, [this] {
    if (Task* task = busyTask()) task->cancel();
  });
  connect(&data, &DatasetModel::sourceChanged, this, &StatusBar::showCounts);
  fetched_->setFont(sizedFont(12));
  fetched_->hide();
  meter_.setInterval(500);
  connect(&meter_, &QTimer::timeout, this, &StatusBar::showFetched);
  connect(&data, &DatasetModel::sourceChanged, this, &StatusBar::showFetched);
  connect(&analysis, &Analysis::catalogChanged, this, &StatusBar::showCounts);
  for (const auto signal : {&RecordList::rowsChanged, &RecordList::selectionChanged})
    connect(&list, signal, this, &StatusBar::showCounts);
  connect(&analysis, &Analysis::findingsChanged, this, &StatusBar::showVerdict);
  connect(verdict_, &QToolButton::clicked, this, &StatusBar::filterForGravest);
  showVerdict();
  showJob();
}

Task* StatusBar::busyTask() const {
  const auto found = std::ranges::find_if(tasks_, &Task::busy);
  return found == tasks_.end() ? nullptr : *found;
}

void StatusBar::showJob() {
  const Task* task = busyTask();
  const Job::Progress progress = task ? task->progress() : Job::Progress();
  if (!task) ticker_.stop();
  for (QWidget* part : std::initializer_list<QWidget*>{stage_, progress_, cancel_})
    part->setVisible(!progress.stage.empty());
  progress_->setValue(qRound(progress.fraction * 100));
  stage_->setText(progressText(progress));
}

void StatusBar::showFetched() {
  const bool isRemote = data_.isOpen() && data_.dataset().isRemote();
  isRemote ? meter_.start() : meter_.stop();
  fetched_->setVisible(isRemote);
  fetched_->setText(tr("%1 fetched").arg(qs(formatBytes(fetchedBytes()))));
}

void StatusBar::showVerdict() {
  const FindingsPtr& findings = analysis_.findings();
  verdict_->setVisible(findings != nullptr);
  if (!findings) return;
  const std::uint64_t errors = countOf(findings->tallies, Severity::Error);
  const std::uint64_t warnings = countOf(findings->tallies, Severity::Warning);
  QStringList parts{errors > 0                    ? counted(errors, tr("error"), tr("errors"))
                    : analysis_.auditIsFinished() ? tr("No errors")
                                                  : tr("No errors so far")};
  if (warnings > 0) parts << counted(warnings, tr("warning"), tr("warnings"));
  verdict_->setText(parts.join(" · "));
  verdict_->setToolTip(errors > 0     ? tr("Show the records with errors")
                       : warnings > 0 ? tr("Show the records with warnings")
                                      : "");
  setStyleProperty(verdict_, "wrong", errors > 0);
}

void StatusBar::filterForGravest() {
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    if (countOf(analysis_.findings()->tallies, severity) > 0)
      return list_.setFilter(Filter::parse(fmt::format("severity = {}", kSeverityNames[severity])).value());
  }
}

void StatusBar::showCounts() {
  if (!data_.isOpen()) return counts_->clear();
  const QString all = recordCount(data_.dataset().index.size());
  QStringList parts{!data_.isComplete() ? tr("%1 so far").arg(all)
                    : list_.filter().empty()
                        ? all
                        : tr("%1 of %2").arg(number(static_cast<std::uint64_t>(list_.size())), all)};
  if (analysis_.catalog() && data_.layouts().any(&Layout::hasBoxes) && list_.filter().empty())
    parts << boxCount(analysis_.statistics().boxes);
  if (const std::uint64_t dropped = analysis_.statistics().dropped; dropped > 0)
    parts << tr("%1 dropped").arg(number(dropped));
  if (list_.selection().size() > 1) parts << tr("%1 selected").arg(number(list_.selection().size()));
  if (const std::uint64_t reviewed = data_.history().reviewed->size(); reviewed > 0)
    parts << tr("%1 reviewed (%2%)").arg(number(reviewed), number(reviewed * 100 / data_.dataset().index.size()));
  if (const std::size_t edits = data_.history().position(); edits > 0) {
    parts << (data_.journalError() ? tr("%1, not saved") : tr("%1, autosaved"))
                 .arg(counted(edits, tr("edit"), tr("edits")));
  }
  if (data_.readOnly()) parts << tr("read-only");
  counts_->setText(parts.join(" · "));
}

}  // namespace rl::ui
