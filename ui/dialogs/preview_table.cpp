#include "ui/dialogs/preview_table.h"

#include <QHeaderView>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr std::size_t kPreviewedRecords = 100;

}  // namespace

Result<Rehearsal> rehearse(Edit edit, const History& history, const Known& known, Job& job) {
  EditResolver resolver(*history.source, history.judgements(), known, job);
  RL_ASSIGN(const StepPtr step, resolver.add(std::move(edit)));
  if (!resolver.warnings().empty()) return fail("{}", resolver.warnings().front());
  RL_ASSIGN(EditPreview preview, previewStep(history.source, step, kPreviewedRecords, job));
  return Rehearsal{step, std::move(preview)};
}

PreviewTable::PreviewTable() {
  setObjectName("preview");
  setAccessibleName(tr("Before and after"));
  setHeaderLabels({tr("Record"), tr("Feature"), tr("Before"), tr("After")});
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setFocusPolicy(Qt::NoFocus);
  setTextElideMode(Qt::ElideMiddle);
  header()->resizeSection(0, 72);
  header()->resizeSection(1, 190);
  for (const int column : {2, 3}) header()->setSectionResizeMode(column, QHeaderView::Stretch);
  connect(this, &QTreeView::clicked, this, [this](const QModelIndex& index) {
    if (index.row() < std::ssize(records_)) Q_EMIT recordClicked(records_[static_cast<std::size_t>(index.row())]);
  });
}

void PreviewTable::show(const Rehearsal& rehearsal) {
  clear();
  records_.clear();
  const auto add = [&](const QString& record, const FeatureChange& change) {
    const auto orAbsent = [](const std::string& summary) { return summary.empty() ? "—" : qs(summary); };
    auto* item =
        new QTreeWidgetItem(this, {record, shown(change.key), orAbsent(change.before), orAbsent(change.after)});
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

QString PreviewTable::summaryOf(const EditPreview& preview) {
  const QString matches = counted(preview.matches, tr("record matches"), tr("records match"));
  return preview.matches > kPreviewedRecords ? tr("%1; the first %2 are shown.").arg(matches, number(kPreviewedRecords))
                                             : matches + '.';
}

}  // namespace rl::ui
