#include <QHeaderView>

#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

/// Sums up the changes and takes an export's options. A dry run behind it lists the files, and finds problems early.
class ExportDialog final : public FormDialog {
 public:
  ExportDialog(QWidget* parent, const History& history, const Analysis& analysis, const RecordList& list,
               ExportOptions start, const Format* startFormat)
      : FormDialog(parent, tr("Export Dataset"), tr("Export"), Task::Priority::Background),
        source_(history.source),
        audit_(history.auditRequest(AuditDepth::Labels)),
        analysis_(analysis),
        options_(std::move(start)),
        filtered_(list.records()) {
    options_.audit = history.audit;
    if (!list.filter().empty()) scope_->addItem(tr("The %1 matching the filter").arg(recordCount(filtered_.size())));
    shards_->setToolTip(tr("Files per split"));
    seed_->setAccessibleName(tr("Seed"));
    groupBy_->setToolTip(tr("Records whose filenames give the same captured group stay in one split"));
    addSummary();
    QLineEdit* folder = fieldFor(options_.folder, "folder", tr("Output folder"));
    form().addRow(tr("&Folder"), withBrowseButton(folder, chooseFolder));
    form().addRow(tr("F&ormat"), makeRow({{format_, 1}, labelsOnly_}));
    form().addRow(tr("&Records"), scope_);
    form().addRow(tr("S&plits"), makeRow({split_, {shares_, 1}}));
    form().addRow(tr("&Keep together"), groupBy_);
    form().addRow({}, keepDuplicates_);
    form().addRow(tr("&Shards"), makeRow({shards_, shuffle_, seed_, spring(1)}));
    QCheckBox* index = checkFor(options_.daliIndex, "index", tr("Write DALI indexes"));
    form().addRow(tr("&Compression"), makeRow({compression_, index, spring(1)}));
    form().addRow({}, makeRow({checkFor(options_.force, "force", tr("Overwrite a previous export")),
                               checkFor(options_.skipDamaged, "skipDamaged", tr("Skip damaged data")), spring(1)}));
    if (findLabelMapConflict(source_->schema()->labelMaps, true))
      form().addRow({}, checkFor(options_.mergeLabels, "merge", tr("Merge label maps by class name")));
    files_->setRootIsDecorated(false);
    files_->setFocusPolicy(Qt::NoFocus);
    body().addWidget(totals_);
    body().addWidget(files_, 1);
    balance_->setRootIsDecorated(false);
    balance_->setFocusPolicy(Qt::NoFocus);
    balance_->setUniformRowHeights(true);
    balance_->hide();
    balance_->setFixedWidth(350);
    files_->setMinimumWidth(560);
    layout()->addWidget(balance_);  // beside the rest, where a low screen has room for its rows

    showStart();
    for (const Format* each : exportFormats()) {
      format_->addItem(qs(each->choice));
      if (each == (startFormat ? startFormat : &formatOf(source_->dataset())))
        format_->setCurrentIndex(format_->count() - 1);
    }
    nowAndOnChange([this] { invalidate(); });
    folder->setFocus();
    folder->selectAll();
    resize(660, 620);
  }

  Result<ExportOptions> options() const {
    ExportOptions options{.folder = options_.folder,
                          .mergeLabels = options_.mergeLabels,
                          .daliIndex = format()->exporter.compresses && options_.daliIndex,
                          .skipDamaged = options_.skipDamaged,
                          .force = options_.force,
                          .labelsOnly = !format()->exporter.holdsRecords && labelsOnly_->isChecked()};
    if (options.folder.empty()) return fail("choose an output folder");
    if (scope_->currentIndex() == 1) options.only = filtered_;
    if (format()->exporter.holdsRecords) {
      if (shards_->value() > 0) options.shards = shards_->value();
      if (shuffle_->isChecked()) options.shuffleSeed = seed_->value();
      if (compression_->currentIndex() > 0 && format()->exporter.compresses)
        options.compression = static_cast<Compression>(compression_->currentIndex() - 1);
    }
    if (split_->isChecked()) {
      RL_ASSIGN(options.splits, parseSplitShares(shares_->text().toStdString()));
      options.groupBy = groupBy_->text().toStdString();
      options.partDuplicates = !keepDuplicates_->isChecked();
      options.audit = options_.audit;
    }
    return options;
  }

  const Format* format() const { return exportFormats()[format_->currentIndex()]; }

 private:
  struct DryRun {
    ExportReport report;
    FindingsPtr findings;  ///< for the format's own trainer, if it has one
  };

  void addSummary() {
    constexpr std::size_t kMostListed = 4;
    const std::vector<StepPtr>& steps = source_->steps();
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
    QLabel* list = makeReadout("edits");
    list->setText(lines.join('\n'));
    list->setContentsMargins(2, 0, 0, 6);
    form().addRow(list);
  }

  void showStart() {
    scope_->setCurrentIndex(options_.only ? scope_->count() - 1 : 0);
    shares_->setText(options_.splits.empty() ? "train=0.8,val=0.2" : qs(formatSplitShares(options_.splits)));
    groupBy_->setText(qs(options_.groupBy));
    shards_->setValue(static_cast<int>(options_.shards.value_or(0)));
    seed_->setValue(static_cast<int>(options_.shuffleSeed.value_or(1)));
    compression_->setCurrentIndex(options_.compression ? static_cast<int>(*options_.compression) + 1 : 0);
  }

  void invalidate() {
    showRows(form(), {shards_->parentWidget()}, format()->exporter.holdsRecords);
    showRows(form(), {compression_->parentWidget()}, format()->exporter.compresses);
    labelsOnly_->setVisible(!format()->exporter.holdsRecords);
    shares_->setEnabled(split_->isChecked());
    showRows(form(), {groupBy_, keepDuplicates_}, split_->isChecked());
    seed_->setEnabled(shuffle_->isChecked());
    // The dry run reads every record, and nobody need wait for it.
    confirmButton().setEnabled(options().has_value());
    totals_->setText(tr("Checking every record…"));
    task_.afterPause(150, [this] { rehearse(); });
  }

  void rehearse() {
    task_.run(
        [options = options(), format = format(), audit = audit_, source = source_,
         known = analysis_.known()](Job& job) mutable -> Result<DryRun> {
          RL_TRY(options);
          options->dryRun = true;
          RL_ASSIGN(ExportReport report, exportAs(format->exporter, source, *options, known, job));
          if (audit.settings.profile || !format->exporter.profile) return DryRun{std::move(report)};
          audit.settings.profile = format->exporter.profile;
          RL_ASSIGN(FindingsPtr findings, Auditor(known.findings).run(audit, job));
          return DryRun{std::move(report), std::move(findings)};
        },
        [this](const Result<DryRun>& run) {
          files_->clear();
          showBalance(run ? run->report.newSplits : ClassBalance());
          confirmButton().setEnabled(run.has_value());
          if (run) return show(run->report, run->findings);
          totals_->setText(tr("Cannot export with these settings."));
          note().say(Severity::Error, sentence(run.error()));
        });
  }

  /// A class that a split does not get at all is marked.
  void showBalance(const ClassBalance& balance) {
    balance_->clear();
    balance_->setVisible(!balance.classes.empty());
    QStringList titles{tr("Class")};
    for (const std::string& split : balance.splits) titles << shown(split);
    balance_->setColumnCount(static_cast<int>(titles.size()));
    balance_->setHeaderLabels(titles);
    balance_->header()->setStretchLastSection(false);
    balance_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    balance_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const ClassBars& each : balance.classes) {
      auto* row = new QTreeWidgetItem(balance_, {shown(each.counts.title())});
      for (int column = 1; const Bar& bar : each.bySplit) {
        row->setText(column, qs(describeShare(bar.count, each.counts.uses())));
        if (bar.count == 0) row->setForeground(column, colours().error);
        for (QTreeWidgetItem* item : {row, balance_->headerItem()})
          item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        ++column;
      }
    }
  }

  void show(const ExportReport& report, const FindingsPtr& ofFormat) {
    constexpr std::size_t kMostListed = OutputList::kMostListed;
    totals_->setText(tr("%1 will be written: %2 changed, %3 dropped.")
                         .arg(recordCount(report.records), number(report.changed), number(report.dropped)));
    for (const ExportedFile& file : std::span(report.files).first(std::min(report.files.size(), kMostListed)))
      files_->add(shown(file.name.text()), recordCount(file.records));
    if (report.files.size() > kMostListed)
      files_->add(tr("and %1 more").arg(number(report.files.size() - kMostListed)));
    for (const Location& name : std::span(report.sidecars).first(std::min(report.sidecars.size(), kMostListed)))
      files_->add(shown(name.text()));
    if (report.images > 0) files_->add(tr("referenced image files"), counted(report.images, tr("file"), tr("files")));
    for (const MergedClass& each : report.mergedClasses)
      files_->add(tr("class %1").arg(shown(each.name)), tr("id %1 → %2").arg(each.from).arg(each.to));
    QStringList warnings;
    const FindingsPtr judged = ofFormat ? ofFormat : analysis_.findingsAreCurrent() ? analysis_.findings() : nullptr;
    const std::uint64_t errors = judged && scope_->currentIndex() == 0 ? countOf(judged->tallies, Severity::Error) : 0;
    if (errors > 0) {
      const QString trainer = ofFormat ? tr(" for %1").arg(qs(kProfileNames[judged->rules->profile])) : "";
      warnings << tr("The audit%1 still finds %2.").arg(trainer, counted(errors, tr("error"), tr("errors")));
    }
    if (!report.skipped.empty())
      warnings
          << tr("%1 will be skipped.").arg(counted(report.skipped.size(), tr("damaged part"), tr("damaged parts")));
    if (!report.removedByFixes.empty()) {
      warnings << tr("Fixes remove %1, which %2 will list.")
                      .arg(boxCount(report.removedByFixes.size()), qs(kRemovedObjectsFile));
    }
    const std::vector<Notice>& notices = source_->dataset().fileNotices;
    if (const auto gap = std::ranges::find_if(notices, &Notice::leavesAGap); gap != notices.end())
      warnings << sentence(*gap);
    note().say(Severity::Warning, (warnings + sentences(report.warnings)).join('\n'));
  }

  EditedDatasetPtr source_;
  AuditRequest audit_;
  const Analysis& analysis_;
  ExportOptions options_;  // but for what options() reads from the controls below
  RecordSet filtered_;
  QComboBox* format_ = makeChoice("format", {});
  QComboBox* scope_ = makeChoice("scope", {tr("All records")});
  QCheckBox* split_ = makeCheck("split", tr("Re-split"), !options_.splits.empty());
  QLineEdit* shares_ = makeField("shares", tr("Splits and their shares"));
  QLineEdit* groupBy_ = makeField("groupBy", tr("Group by"), tr("Optional: a filename regex, such as ^(video\\d+)_"));
  QCheckBox* keepDuplicates_ =
      makeCheck("keepDuplicates", tr("Duplicate and near-duplicate images"), !options_.partDuplicates);
  QSpinBox* shards_ = makeSpinBox("shards", 0, 99999, tr("Unchanged"));
  QCheckBox* shuffle_ = makeCheck("shuffle", tr("Shuffle, with seed"), options_.shuffleSeed.has_value());
  QSpinBox* seed_ = makeSpinBox("seed", 0, std::numeric_limits<int>::max());
  QComboBox* compression_ = makeChoice("compression", {tr("Unchanged"), tr("None"), "GZIP", "ZLIB", "Snappy"});
  QCheckBox* labelsOnly_ = makeCheck("labelsOnly", tr("Without the images"), options_.labelsOnly);
  QLabel* totals_ = makeProgressLabel("totals");
  OutputList* files_ = new OutputList("files", tr("Files to be written"));
  QTreeWidget* balance_ = named(new QTreeWidget, "balance", tr("Each class's share in each split"));
};

}  // namespace

void askHowToExport(QWidget* parent, const History& history, const Analysis& analysis, const RecordList& list,
                    const ExportOptions& start, const Format* startFormat,
                    const UseAnswer<ExportOptions, Format>& use) {
  auto* dialog = new ExportDialog(parent, history, analysis, list, start, startFormat);
  dialog->ask([dialog, use] { use(dialog->options().value(), *dialog->format()); });
}

}  // namespace rl::ui
