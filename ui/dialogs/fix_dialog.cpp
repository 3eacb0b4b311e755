#include "core/edit/fixes/fix.h"
#include "ui/canvas/picture_view.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/edit_dialog.h"
#include "ui/document/record_detail.h"

namespace rl::ui {
namespace {

/// Chooses a fix and its reach, and shows what it would do: as a picture before and after, and value by value.
class FixDialog final : public EditDialog {
 public:
  FixDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, FixRequest request)
      : EditDialog(parent, request.check ? qs(infoOf(*request.check).title) : tr("Apply Safe Fixes"), tr("Fix"), data,
                   analysis, editor),
        request_(request) {
    const Findings& findings = *analysis.findings();
    if (request.check) {
      fixes_ = fixesOffered(*request.check, findings.survey->norms);
      for (const Fix fix : fixes_) fix_->addItem(qs(infoOf(fix).title));
      if (request.record) scope_->addItem(tr("Only record %1").arg(number(request.record->value)));
      scope_->setCurrentIndex(request.everywhere ? 0 : scope_->count() - 1);
      addGeneralFindings(findings);
    }
    form().addRow(tr("&Fix"), fix_);
    form().addRow(tr("&Apply to"), scope_);
    form().setRowVisible(fix_, request.check.has_value());
    form().setRowVisible(scope_, request.check && findings.tallies[*request.check].records > 0);
    body().insertWidget(0, pictures_, 3);
    connect(&data, &DatasetModel::sourceChanged, this, &FixDialog::preview);
    connect(fix_, &QComboBox::activated, this, [this] { choosing_ = false; });
    nowAndOnChange([this] { preview(); });
    resize(900, 640);
  }

 private:
  void addGeneralFindings(const Findings& findings) {
    constexpr qsizetype kMostListed = 5;
    QStringList lines;
    for (const GeneralFinding& each : findings.survey->general) {
      if (each.check == request_.check && !findings.isDismissed(each)) lines << sentence(each.message);
    }
    if (lines.isEmpty()) return;
    if (lines.size() > kMostListed)
      lines = lines.first(kMostListed) << tr("And %1 more.").arg(lines.size() - kMostListed);
    form().addRow(makeParagraph(lines.join('\n')));
  }

  QWidget* makePictures() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    for (std::size_t side = 0; side < views_.size(); ++side) {
      grid->addWidget(captions_[side] = makeLabel({}, "muted"), 0, static_cast<int>(side));
      grid->addWidget(views_[side] = new PictureView, 1, static_cast<int>(side));
      captions_[side]->setObjectName(QString("caption%1").arg(side));
      grid->setColumnStretch(static_cast<int>(side), 1);
      views_[side]->setClassColours(analysis_.colours());
    }
    return widgetWith(grid);
  }

  Edit makeEdit() const {
    if (!request_.check) return {op::FixFindings()};
    const op::FixFindings fix{request_.check, fixes_[static_cast<std::size_t>(fix_->currentIndex())]};
    return scope_->isEnabled() && scope_->currentIndex() == 1 ? editOf(*request_.record, fix) : Edit{fix};
  }

  void preview() {
    task_.drop();
    if (!analysis_.findings()) return;  // the dataset was closed
    const bool everywhere = request_.check && fixesWholeDataset(fixes_[static_cast<std::size_t>(fix_->currentIndex())],
                                                                *analysis_.findings()->rules);
    scope_->setEnabled(!everywhere);
    scope_->setItemText(0,
                        everywhere ? tr("All records with the same box format") : tr("All records with this finding"));
    if (const QSignalBlocker blocker(scope_); everywhere) scope_->setCurrentIndex(0);
    painter_.drop();
    fixed_.reset();
    rehearse(makeEdit());
  }

  void show(const Rehearsal& rehearsal) override {
    // The dialog opens on the first fix that would do something.
    if (choosing_ && !rehearsal.changesAnything() && fix_->currentIndex() + 1 < fix_->count())
      return fix_->setCurrentIndex(fix_->currentIndex() + 1);
    choosing_ = false;
    const EditPreview& preview = rehearsal.preview;
    fixed_ = data_.source()->with(rehearsal.step);
    EditDialog::show(rehearsal);
    const auto pictured = request_.record || preview.rows.empty() ? request_.record : preview.rows.front().record;
    pictures_->setVisible(pictured && data_.layouts().any(&Layout::hasImages));
    if (!pictures_->isHidden()) recordClicked(*pictured);
    if (preview.matches > 1 && !pictures_->isHidden())
      count_->setText(count_->text() + ' ' + tr("Click one to see it."));
    if (!request_.check && !rehearsal.changesAnything())
      return note().say(Severity::Note,
                        tr("No safe fixes are left. Right-click a finding on the left to choose a fix."));
    const std::uint64_t found =
        request_.check && scope_->currentIndex() == 0 ? analysis_.findings()->tallies[*request_.check].records : 0;
    QString unreached;
    if (found > preview.matches) {
      unreached =
          tr("This fix cannot repair %1, where the finding will remain.").arg(recordCount(found - preview.matches));
      if (dropsCopies(*request_.check, fixes_[static_cast<std::size_t>(fix_->currentIndex())]))
        unreached += ' ' + tr("Duplicates whose labels differ are kept.");
    }
    note().say(Severity::Warning, preview.refusals > 0 ? sentence(preview.firstRefusal) : unreached);
  }

  void showNoPreview(const QString& problem) override {
    EditDialog::showNoPreview(problem);
    note().say(Severity::Warning, problem);  // it is no mistake of the user's
    pictures_->hide();
  }

  void recordClicked(RecordId record) override {
    using Pair = std::array<RecordDetail, 2>;
    if (!fixed_) return;
    painter_.run(
        [record, now = data_.source(), fixed = fixed_] {
          return Pair{loadDetail(*now, record, kSmallPicture), loadDetail(*fixed, record, kSmallPicture)};
        },
        [this, record](const Pair& pair) {
          const auto& [now, fixed] = pair;
          captions_[0]->setText(tr("Record %1 now").arg(number(record.value)));
          captions_[1]->setText(tr("After the fix"));
          views_[0]->setPicture(now.picture);
          views_[1]->setPicture(
              fixed.dropped ? Picture{.problem = tr("The record is dropped and will not be exported").toStdString()}
                            : fixed.picture);
        });
  }

  FixRequest request_;
  std::vector<Fix> fixes_;
  bool choosing_ = true;    // for the user, who has not yet
  EditedDatasetPtr fixed_;  // the records as the fix on show would leave them
  QComboBox* fix_ = makeChoice("fix", {});
  QComboBox* scope_ = makeChoice("scope", {tr("All records with this finding")});
  std::array<QLabel*, 2> captions_{};
  std::array<PictureView*, 2> views_{};
  QWidget* pictures_ = makePictures();
  Task painter_;
};

}  // namespace

bool fixesWholeDataset(Fix fix, const AuditRules& rules) {
  return infoOf(fix).wholeDataset || (fix == Fix::Divide && rules.overridesUnits());
}

void askToFix(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor, FixRequest request) {
  (new FixDialog(parent, data, analysis, editor, request))->open();
}

}  // namespace rl::ui
