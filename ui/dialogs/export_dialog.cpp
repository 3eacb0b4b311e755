#include "ui/dialogs/export_dialog.h"

#include <QHeaderView>

#include "ui/theme/theme.h"

namespace rl::ui {

ExportDialog::ExportDialog(QWidget* parent, const Document& document, const RecordList& list,
                           const ExportOptions& start, const Format* startFormat)
    : FormDialog(parent, tr("Export"), tr("Export")),
      document_(document),
      filtered_(list.records()),
      format_(makeChoice("format", {})),
      folder_(makeField("folder", tr("Output folder"))),
      force_(new QCheckBox(tr("Replace an earlier export"))),
      scope_(makeChoice("scope", {tr("All records")})),
      split_(new QCheckBox(tr("Make new splits"))),
      shares_(makeField("shares", tr("Splits and their shares"))),
      groupBy_(makeField("groupBy", tr("Group by"), tr("Optional: a pattern on filenames, such as ^(video\\d+)_"))),
      keepDuplicates_(new QCheckBox(tr("Duplicate and near-duplicate images"))),
      shards_(makeSpinBox("shards", 0, 99'999, tr("As now"))),
      shuffle_(new QCheckBox(tr("Shuffle, with seed"))),
      seed_(makeSpinBox("seed", 0, std::numeric_limits<int>::max())),
      compression_(makeChoice("compression", {tr("As now"), tr("None"), "GZIP", "ZLIB"})),
      index_(new QCheckBox(tr("Write DALI indexes"))),
      merge_(new QCheckBox(tr("Merge the label maps by name"))),
      skipDamaged_(new QCheckBox(tr("Skip what is damaged"))),
      totals_(makeLabel({}, "muted")),
      files_(new QTreeWidget) {
  if (!list.filter().empty())
    scope_->addItem(tr("The filter's %1").arg(counted(filtered_.size(), tr("record"), tr("records"))));
  split_->setObjectName("split");
  force_->setObjectName("force");
  skipDamaged_->setObjectName("skipDamaged");
  totals_->setObjectName("totals");
  shards_->setToolTip(tr("Files for each split"));
  seed_->setAccessibleName(tr("Seed"));
  groupBy_->setToolTip(tr("Records whose filenames have the same capture go to the same split"));
  addSummary();
  form().addRow(tr("&Folder"), withBrowseButton(folder_, PathKind::Folder));
  form().addRow(tr("F&ormat"), format_);
  form().addRow(tr("&Records"), scope_);
  form().addRow(tr("S&plits"), makeRow({split_, shares_}));
  form().addRow(tr("&Keep together"), groupBy_);
  form().addRow({}, keepDuplicates_);
  form().addRow(tr("&Shards"), makeRow({shards_, shuffle_, seed_}, Stretch::None));
  form().addRow(tr("&Compression"), makeRow({compression_, index_}, Stretch::None));
  form().addRow({}, makeRow({force_, skipDamaged_}, Stretch::None));
  form().addRow({}, merge_);
  form().setRowVisible(merge_, findLabelMapConflict(document.source()->schema()->labelMaps, true).has_value());

  files_->setAccessibleName(tr("Files to be written"));
  files_->setColumnCount(2);
  files_->setHeaderHidden(true);
  files_->setRootIsDecorated(false);
  files_->setFocusPolicy(Qt::NoFocus);
  files_->setMinimumHeight(60);
  files_->header()->setStretchLastSection(false);
  files_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  files_->header()->resizeSection(1, 170);
  body().addWidget(totals_);
  body().addWidget(files_, 1);

  setOptions(start);
  for (const Format* each : exportFormats()) {
    format_->addItem(each->exporter.holdsRecords ? qs(each->choice) : tr("%1 and images").arg(qs(each->choice)));
    if (each == startFormat) format_->setCurrentIndex(format_->count() - 1);
  }
  followProgress(worker_, totals_);
  pause_.setSingleShot(true);
  pause_.setInterval(150);
  connect(&pause_, &QTimer::timeout, this, &ExportDialog::rehearse);
  onAnyChange([this] { invalidate(); });
  invalidate();
  folder_->setFocus();
  folder_->selectAll();
  resize(660, 620);
}

void ExportDialog::addSummary() {
  constexpr std::size_t kMostListed = 4;
  const std::vector<StepPtr>& steps = document_.source()->steps();
  QStringList lines;
  for (const StepPtr& step : std::span(steps).last(std::min(steps.size(), kMostListed)))
    lines << "•  " + qs(describe(step->edit));
  if (steps.size() > kMostListed)
    lines.prepend("•  " + counted(steps.size() - kMostListed, tr("earlier edit"), tr("earlier edits")));
  QLabel* heading = makeLabel(steps.empty() ? tr("There are no edits.")
                                            : tr("%1 will be applied. The source files stay as they are.")
                                                  .arg(counted(steps.size(), tr("edit"), tr("edits"))));
  form().addRow(heading);
  if (lines.isEmpty()) return;
  QLabel* list = makeLabel(lines.join('\n'), "muted");
  list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  list->setContentsMargins(2, 0, 0, 6);
  form().addRow(list);
}

void ExportDialog::setOptions(const ExportOptions& start) {
  folder_->setText(qs(start.folder.text()));
  force_->setChecked(start.force);
  scope_->setCurrentIndex(start.only ? scope_->count() - 1 : 0);
  split_->setChecked(!start.splits.empty());
  shares_->setText(start.splits.empty() ? "train=0.8,val=0.2" : qs(formatSplitShares(start.splits)));
  groupBy_->setText(qs(start.groupBy));
  keepDuplicates_->setChecked(!start.partDuplicates);
  shards_->setValue(static_cast<int>(start.shards.value_or(0)));
  shuffle_->setChecked(start.shuffleSeed.has_value());
  seed_->setValue(static_cast<int>(start.shuffleSeed.value_or(1)));
  compression_->setCurrentIndex(start.compression ? static_cast<int>(*start.compression) + 1 : 0);
  index_->setChecked(start.daliIndex);
  merge_->setChecked(start.mergeLabels);
  skipDamaged_->setChecked(start.skipDamaged);
}

Result<ExportOptions> ExportDialog::options() const {
  ExportOptions options{.folder = pathFrom(folder_->text()),
                        .mergeLabels = merge_->isChecked(),
                        .daliIndex = format()->exporter.holdsRecords && index_->isChecked(),
                        .skipDamaged = skipDamaged_->isChecked(),
                        .force = force_->isChecked()};
  if (options.folder.empty()) return fail("choose a folder to write to");
  if (scope_->currentIndex() == 1) options.only = filtered_;
  if (format()->exporter.holdsRecords) {
    if (shards_->value() > 0) options.shards = shards_->value();
    if (shuffle_->isChecked()) options.shuffleSeed = seed_->value();
    if (compression_->currentIndex() > 0)
      options.compression = static_cast<Compression>(compression_->currentIndex() - 1);
  }
  if (split_->isChecked()) {
    RL_ASSIGN(options.splits, parseSplitShares(shares_->text().toStdString()));
    options.groupBy = groupBy_->text().toStdString();
    options.partDuplicates = !keepDuplicates_->isChecked();
    options.audit = document_.history().audit;
  }
  return options;
}

const Format* ExportDialog::format() const {
  return exportFormats()[format_->currentIndex()];
}

void ExportDialog::invalidate() {
  worker_.abandon();
  for (QWidget* row : {shards_->parentWidget(), compression_->parentWidget()})
    form().setRowVisible(row, format()->exporter.holdsRecords);
  shares_->setEnabled(split_->isChecked());
  for (QWidget* row : std::initializer_list<QWidget*>{groupBy_, keepDuplicates_})
    form().setRowVisible(row, split_->isChecked());
  seed_->setEnabled(shuffle_->isChecked());
  // The dry run reads every record, and nobody need wait for it.
  confirmButton().setEnabled(options().has_value());
  totals_->setText(tr("Checking every record…"));
  pause_.start();
}

void ExportDialog::rehearse() {
  worker_.runInstead(
      [options = options(), format = format(), source = document_.source(),
       known = document_.known()](Job& job) mutable -> Result<ExportReport> {
        RL_TRY(options);
        options->dryRun = true;
        return exportAs(format->exporter, source, *options, known, job);
      },
      [this](const Result<ExportReport>& report) {
        files_->clear();
        confirmButton().setEnabled(report.has_value());
        if (report) return show(*report);
        totals_->setText(tr("Nothing can be written yet."));
        note().say(Severity::Error, sentence(report.error()));
      });
}

void ExportDialog::show(const ExportReport& report) {
  constexpr std::size_t kMostListed = 200;
  totals_->setText(
      tr("%1 will be written: %2 changed, %3 dropped.")
          .arg(counted(report.records, tr("record"), tr("records")), number(report.changed), number(report.dropped)));
  const auto add = [&](const QString& name, const QString& detail) {
    auto* item = new QTreeWidgetItem(files_, {name, detail});
    item->setForeground(1, colours().muted);
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
  };
  for (const ExportedFile& file : std::span(report.files).first(std::min(report.files.size(), kMostListed))) {
    add(shown(file.name.text()), counted(file.records, tr("record"), tr("records")));
  }
  if (report.files.size() > kMostListed) add(tr("and %1 more").arg(number(report.files.size() - kMostListed)), {});
  for (const Location& name : std::span(report.sidecars).first(std::min(report.sidecars.size(), kMostListed)))
    add(shown(name.text()), {});
  if (report.images > 0) add(tr("the images that records name"), counted(report.images, tr("file"), tr("files")));
  for (const MergedClass& each : report.mergedClasses)
    add(tr("class %1").arg(shown(each.name)), tr("id %1 → %2").arg(each.from).arg(each.to));
  QStringList warnings;
  const bool judged = document_.findingsAreCurrent() && scope_->currentIndex() == 0;
  if (const std::uint64_t errors = judged ? countOf(document_.findings()->tallies, Severity::Error) : 0; errors > 0)
    warnings << tr("The audit still finds %1.").arg(counted(errors, tr("error"), tr("errors")));
  if (!report.skipped.empty())
    warnings << tr("%1 will be left out.").arg(counted(report.skipped.size(), tr("damaged part"), tr("damaged parts")));
  if (!report.removedByFixes.empty()) {
    warnings << tr("Fixes remove %1, which %2 will list.")
                    .arg(counted(report.removedByFixes.size(), tr("box"), tr("boxes")), qs(kRemovedObjectsFile));
  }
  const std::vector<Notice>& notices = document_.dataset().fileNotices;
  if (const auto gap = std::ranges::find_if(notices, &Notice::leavesAGap); gap != notices.end())
    warnings << sentence(gap->message);
  for (const std::string& warning : report.warnings) warnings << sentence(warning);
  note().say(Severity::Warning, warnings.join('\n'));
}

}  // namespace rl::ui
