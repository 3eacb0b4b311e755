#include "ui/dialogs/edit_dialog.h"

#include <QHeaderView>

namespace rl::ui {
namespace {

constexpr std::size_t kPreviewedRecords = 100;

Result<Rehearsal> tryEdit(Edit edit, const History& history, const Known& known, Job& job) {
  EditResolver resolver(*history.source, history.judgements(), known, job);
  RL_ASSIGN(const StepPtr step, resolver.add(std::move(edit)));
  if (!resolver.warnings().empty()) return fail("{}", resolver.warnings().front());
  RL_ASSIGN(EditPreview preview, previewStep(history.source, step, kPreviewedRecords, job));
  return Rehearsal{step, std::move(preview)};
}

}  // namespace

EditDialog::EditDialog(QWidget* parent, const QString& title, const QString& confirm, const DatasetModel& data,
                       const Analysis& analysis, Editor& editor)
    : FormDialog(parent, title, confirm, Task::Priority::Background),
      data_(data),
      analysis_(analysis),
      editor_(editor) {
  table_->setHeaderLabels({tr("Record"), tr("Feature"), tr("Before"), tr("After")});
  table_->setRootIsDecorated(false);
  table_->setUniformRowHeights(true);
  table_->setFocusPolicy(Qt::NoFocus);
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->header()->resizeSection(0, 72);
  table_->header()->resizeSection(1, 190);
  for (const int column : {2, 3}) table_->header()->setSectionResizeMode(column, QHeaderView::Stretch);
  connect(table_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
    if (index.row() < std::ssize(records_)) recordClicked(records_[static_cast<std::size_t>(index.row())]);
  });
  body().addLayout(vbox({count_, {table_, 1}}), 2);
}

void EditDialog::rehearse(Edit edit) {
  edit_ = std::move(edit);
  confirmButton().setEnabled(false);
  count_->setText(tr("Counting…"));
  task_.run([edit = *edit_, history = data_.history(),
             known = analysis_.known()](Job& job) { return tryEdit(edit, history, known, job); },
            [this](const Result<Rehearsal>& tried) { tried ? show(*tried) : showNoPreview(sentence(tried.error())); });
}

void EditDialog::showNoPreview(const QString& problem) {
  note().say(Severity::Error, problem);
  table_->clear();
  count_->setText(problem.isEmpty() ? tr("A preview of the changes appears here.") : tr("No preview."));
}

void EditDialog::show(const Rehearsal& rehearsal) {
  const EditPreview& preview = rehearsal.preview;
  const QString matches = counted(preview.matches, tr("record matches"), tr("records match"));
  const QString firstOnly = tr("%1; the first %2 are shown.").arg(matches, number(kPreviewedRecords));
  count_->setText(preview.matches > kPreviewedRecords ? firstOnly : matches + '.');
  confirmButton().setEnabled(preview.refusals == 0 && rehearsal.changesAnything());
  table_->clear();
  records_.clear();
  const auto add = [&](const QString& record, const FeatureChange& change) {
    const auto orAbsent = [](const std::string& summary) { return summary.empty() ? "—" : qs(summary); };
    auto* item =
        new QTreeWidgetItem(table_, {record, shown(change.key), orAbsent(change.before), orAbsent(change.after)});
    for (const int column : {0, 1, 2}) item->setForeground(column, colours().muted);
    for (const int column : {1, 2, 3}) item->setToolTip(column, plainTip(item->text(column)));
  };
  for (const auto& [record, change] : rehearsal.preview.rows) {
    add(!records_.empty() && records_.back() == record ? "" : number(record.value), change);
    records_.push_back(record);
  }
  const std::vector<LabelMapPtr>& before = rehearsal.step->before->labelMaps.maps;
  const std::vector<LabelMapPtr>& after = rehearsal.step->after->labelMaps.maps;
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (before[i] == after[i]) continue;
    add({}, {after[i]->file().path.filename(), countOf(before[i]->classes().size(), "class", "classes"),
             "rewritten, with " + countOf(after[i]->classes().size(), "class", "classes")});
  }
}

void EditDialog::accept() {
  if (edit_) editor_.apply(std::move(*edit_));
  FormDialog::accept();
}

}  // namespace rl::ui
