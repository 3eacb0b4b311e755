#include "ui/audit/fix_dialog.h"

#include "core/edit/fixes/fix.h"
#include "ui/audit/record_picture.h"

namespace rl::ui {

bool fixesWholeDataset(Fix fix, const AuditRules& rules) {
  return infoOf(fix).wholeDataset || (fix == Fix::Divide && rules.overridesUnits());
}

FixDialog::FixDialog(QWidget* parent, Document& document, FixRequest request)
    : FormDialog(parent, request.check ? qs(infoOf(*request.check).title) : tr("Fix All That Takes No Guess"),
                 tr("Fix")),
      document_(document),
      request_(request),
      fix_(makeChoice("fix", {})),
      scope_(makeChoice("scope", {tr("All records with this finding")})),
      pictures_(makePictures()),
      count_(makeLabel({}, "muted")),
      table_(new PreviewTable) {
  const Findings& findings = *document.findings();
  if (request.check) {
    fixes_ = fixesOffered(*request.check, findings.survey->norms);
    for (const Fix fix : fixes_) fix_->addItem(qs(infoOf(fix).title));
    if (request.record) scope_->addItem(tr("Only record %1").arg(number(request.record->value)));
    scope_->setCurrentIndex(request.everywhere ? 0 : scope_->count() - 1);
    addGeneralFindings(findings);
  }
  form().addRow(tr("&Fix"), fix_);
  form().addRow(tr("&In"), scope_);
  form().setRowVisible(fix_, request.check.has_value());
  form().setRowVisible(scope_, request.check && findings.tallies[*request.check].records > 0);
  count_->setObjectName("count");
  body().addWidget(pictures_, 3);
  body().addWidget(count_);
  body().addWidget(table_, 2);
  followProgress(worker_, count_);
  connect(&document, &Document::sourceChanged, this, &FixDialog::preview);
  connect(table_, &PreviewTable::recordClicked, this, &FixDialog::showPictures);
  connect(fix_, &QComboBox::activated, this, [this] { choosing_ = false; });
  onAnyChange([this] { preview(); });
  preview();
  resize(900, 640);
}

void FixDialog::addGeneralFindings(const Findings& findings) {
  constexpr qsizetype kMostListed = 5;
  QStringList lines;
  for (const GeneralFinding& each : findings.survey->general) {
    if (each.check == request_.check && !findings.isDismissed(each)) lines << sentence(each.message);
  }
  for (const BoxDiagnosis& each : findings.survey->norms.diagnoses) {
    if (each.check() == request_.check) lines << tr("Many boxes fail alike, as if %1.").arg(qs(each.cause()));
  }
  if (lines.isEmpty()) return;
  if (lines.size() > kMostListed)
    lines = lines.first(kMostListed) << tr("And %1 more.").arg(lines.size() - kMostListed);
  QLabel* label = makeLabel(lines.join('\n'));
  label->setWordWrap(true);
  form().addRow(label);
}

QWidget* FixDialog::makePictures() {
  auto* pictures = new QWidget;
  auto* grid = new QGridLayout(pictures);
  grid->setContentsMargins({});
  for (std::size_t side = 0; side < views_.size(); ++side) {
    grid->addWidget(captions_[side] = makeLabel({}, "muted"), 0, static_cast<int>(side));
    grid->addWidget(views_[side] = new PictureView, 1, static_cast<int>(side));
    captions_[side]->setObjectName(QString("caption%1").arg(side));
    grid->setColumnStretch(static_cast<int>(side), 1);
    views_[side]->setClassColours(document_.classes().colours());
  }
  return pictures;
}

Edit FixDialog::makeEdit() const {
  if (!request_.check) return {op::FixFindings()};
  const op::FixFindings fix{request_.check, fixes_[static_cast<std::size_t>(fix_->currentIndex())]};
  return scope_->isEnabled() && scope_->currentIndex() == 1 ? editOf(*request_.record, fix) : Edit{fix};
}

void FixDialog::preview() {
  if (!document_.findings()) return;
  const bool everywhere = request_.check && fixesWholeDataset(fixes_[static_cast<std::size_t>(fix_->currentIndex())],
                                                              *document_.findings()->rules);
  scope_->setEnabled(!everywhere);
  scope_->setItemText(
      0, everywhere ? tr("All records that were written the same way") : tr("All records with this finding"));
  if (const QSignalBlocker blocker(scope_); everywhere) scope_->setCurrentIndex(0);
  confirmButton().setEnabled(false);
  count_->setText(tr("Counting…"));
  painter_.abandon();
  fixed_.reset();
  worker_.runInstead([edit = makeEdit(), history = document_.history(),
                      known = document_.known()](Job& job) { return rehearse(edit, history, known, job); },
                     [this, source = document_.source()](const Result<Rehearsal>& rehearsal) {
                       if (source != document_.source()) return;  // the dataset was closed
                       if (rehearsal) return show(*rehearsal);
                       table_->clear();
                       pictures_->hide();
                       count_->setText(tr("Nothing to show."));
                       note().say(Severity::Warning, sentence(rehearsal.error()));
                     });
}

void FixDialog::showPictures(RecordId record) {
  using Pair = std::array<RecordPicture, 2>;
  if (!fixed_ || !document_.layout().hasImages()) return;
  painter_.runInstead(
      [record, now = document_.source(), fixed = fixed_](Job&) -> Result<Pair> {
        return Pair{loadRecordPicture(*now, record), loadRecordPicture(*fixed, record)};
      },
      [this, record](const Result<Pair>& pair) {
        if (!pair) return;
        const auto& [now, fixed] = *pair;
        captions_[0]->setText(tr("Record %1 now").arg(number(record.value)));
        captions_[1]->setText(tr("After the fix"));
        views_[0]->setPicture(now.picture);
        views_[1]->setPicture(fixed.dropped
                                  ? Picture{.problem = tr("It is dropped, and will not be exported").toStdString()}
                                  : fixed.picture);
      });
}

void FixDialog::show(const Rehearsal& rehearsal) {
  // The dialog opens on the first fix that would do something.
  if (choosing_ && !rehearsal.changesAnything() && fix_->currentIndex() + 1 < fix_->count())
    return fix_->setCurrentIndex(fix_->currentIndex() + 1);
  choosing_ = false;
  const EditPreview& preview = rehearsal.preview;
  fixed_ = document_.source()->with(rehearsal.step);
  table_->show(rehearsal);
  const auto pictured = request_.record || preview.rows.empty() ? request_.record : preview.rows.front().record;
  pictures_->setVisible(pictured && document_.layout().hasImages());
  if (pictured) showPictures(*pictured);
  const bool others = preview.matches > 1 && !pictures_->isHidden();
  count_->setText(PreviewTable::summaryOf(preview) + (others ? ' ' + tr("Click one to see it.") : ""));
  confirmButton().setEnabled(preview.refusals == 0 && rehearsal.changesAnything());
  if (!request_.check && !rehearsal.changesAnything())
    return note().say(Severity::Note,
                      tr("What is left takes a decision. Right-click a finding in the left panel for its fixes."));
  const std::uint64_t found =
      request_.check && scope_->currentIndex() == 0 ? document_.findings()->tallies[*request_.check].records : 0;
  QString unreached;
  if (found > preview.matches) {
    unreached = tr("This fix does not reach %1, where the finding will stay.")
                    .arg(counted(found - preview.matches, tr("record"), tr("records")));
    if (dropsCopies(*request_.check, fixes_[static_cast<std::size_t>(fix_->currentIndex())]))
      unreached += ' ' + tr("A copy is kept if its labels differ from the other's.");
  }
  note().say(Severity::Warning, preview.refusals > 0 ? sentence(preview.firstRefusal) : unreached);
}

void FixDialog::accept() {
  document_.apply(makeEdit());
  FormDialog::accept();
}

}  // namespace rl::ui
