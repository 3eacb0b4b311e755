#include "ui/panels/status_bar.h"

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

StatusBar::StatusBar(Document& document, RecordList& list, std::vector<Worker*> workers)
    : document_(document),
      list_(list),
      workers_(std::move(workers)),
      counts_(makeLabel({}, "muted")),
      stage_(makeLabel({}, "muted")),
      progress_(new QProgressBar),
      cancel_(makeIconButton("close", tr("Cancel"))),
      verdict_(new QToolButton) {
  setSizeGripEnabled(false);
  setFixedHeight(28);
  counts_->setObjectName("counts");
  counts_->setContentsMargins(9, 0, 0, 0);
  counts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  for (QLabel* label : {counts_, stage_}) label->setFont(sizedFont(12));
  cancel_->setObjectName("cancelJob");
  progress_->setFixedWidth(130);
  progress_->setTextVisible(false);
  progress_->setAccessibleName(tr("Progress"));
  verdict_->setObjectName("verdict");
  verdict_->setProperty("look", "quiet");
  verdict_->setFont(sizedFont(12));
  verdict_->setFocusPolicy(Qt::TabFocus);
  addWidget(counts_, 1);
  for (QWidget* part : std::initializer_list<QWidget*>{stage_, progress_, cancel_, verdict_}) addPermanentWidget(part);

  // Only a job that lasts until the first tick is shown, so that quick ones do not flicker.
  ticker_.setInterval(120);
  connect(&ticker_, &QTimer::timeout, this, &StatusBar::showJob);
  for (Worker* worker : workers_) {
    connect(worker, &Worker::busyChanged, this, [this] {
      if (!ticker_.isActive()) ticker_.start();
    });
  }
  connect(cancel_, &QToolButton::clicked, this, [this] {
    if (Worker* worker = busyWorker()) worker->cancel();
  });
  for (const auto signal : {&Document::sourceChanged, &Document::catalogChanged})
    connect(&document, signal, this, &StatusBar::showCounts);
  for (const auto signal : {&RecordList::rowsChanged, &RecordList::selectionChanged})
    connect(&list, signal, this, &StatusBar::showCounts);
  for (const auto signal : {&Document::replaced, &Document::findingsChanged})
    connect(&document, signal, this, &StatusBar::showVerdict);
  connect(verdict_, &QToolButton::clicked, this, &StatusBar::filterForGravest);
  showVerdict();
  showJob();
}

Worker* StatusBar::busyWorker() const {
  const auto found = std::ranges::find_if(workers_, &Worker::busy);
  return found == workers_.end() ? nullptr : *found;
}

void StatusBar::showJob() {
  const Worker* worker = busyWorker();
  const Job::Progress progress = worker ? worker->progress().value_or(Job::Progress()) : Job::Progress();
  if (!worker) ticker_.stop();
  for (QWidget* part : std::initializer_list<QWidget*>{stage_, progress_, cancel_})
    part->setVisible(!progress.stage.empty());
  progress_->setValue(qRound(progress.fraction * 100));
  stage_->setText(progressText(progress));
}

void StatusBar::showVerdict() {
  const FindingsPtr& findings = document_.findings();
  verdict_->setVisible(findings != nullptr);
  if (!findings) return;
  const std::uint64_t errors = countOf(findings->tallies, Severity::Error);
  const std::uint64_t warnings = countOf(findings->tallies, Severity::Warning);
  QStringList parts{errors > 0                       ? counted(errors, tr("error"), tr("errors"))
                    : document_.audit().isFinished() ? tr("No errors")
                                                     : tr("No errors so far")};
  if (warnings > 0) parts << counted(warnings, tr("warning"), tr("warnings"));
  verdict_->setText(parts.join(" · "));
  verdict_->setToolTip(errors > 0     ? tr("Show the records with errors")
                       : warnings > 0 ? tr("Show the records with warnings")
                                      : "");
  setFlag(verdict_, "wrong", errors > 0);
}

void StatusBar::filterForGravest() {
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    if (countOf(document_.findings()->tallies, severity) > 0)
      return list_.setFilter(Filter::parse(fmt::format("severity = {}", kSeverityNames[severity])).value());
  }
}

void StatusBar::showCounts() {
  if (!document_.isOpen()) return counts_->clear();
  const QString all = counted(document_.dataset().index.size(), tr("record"), tr("records"));
  QStringList parts{!document_.isComplete() ? tr("%1 so far").arg(all)
                    : list_.filter().empty()
                        ? all
                        : tr("%1 of %2").arg(number(static_cast<std::uint64_t>(list_.size())), all)};
  if (document_.catalog() && document_.layout().hasBoxes() && list_.filter().empty())
    parts << counted(document_.statistics().boxes, tr("box"), tr("boxes"));
  if (const std::uint64_t dropped = document_.statistics().dropped; dropped > 0)
    parts << tr("%1 dropped").arg(number(dropped));
  if (list_.selection().size() > 1) parts << tr("%1 selected").arg(number(list_.selection().size()));
  if (const std::uint64_t reviewed = document_.history().reviewed->size(); reviewed > 0)
    parts << tr("%1 reviewed (%2%)").arg(number(reviewed), number(reviewed * 100 / document_.dataset().index.size()));
  if (const std::size_t edits = document_.history().position(); edits > 0) {
    parts << (document_.journalError() ? tr("%1, not saved") : tr("%1, kept automatically"))
                 .arg(counted(edits, tr("edit"), tr("edits")));
  }
  if (document_.readOnly()) parts << tr("read-only");
  counts_->setText(parts.join(" · "));
}

}  // namespace rl::ui
