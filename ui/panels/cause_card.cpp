#include "ui/panels/cause_card.h"

#include "core/edit/fixes/fix.h"
#include "core/report/render.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

using BeforeAndAfter = std::optional<std::array<QImage, 2>>;

constexpr int kPictureSide = 150;

/// Tries the fix on the first records alone, and gives the first in which it can be seen.
BeforeAndAfter illustrate(const Cause& cause, const History& history, const ClassColours& colours, Job& job) {
  constexpr std::uint32_t kRecordsFixed = 256;
  constexpr std::size_t kRecordsDrawn = 6;
  RecordSet::Run first = cause.records.runs().front();
  first.end = std::min(first.end, first.first + kRecordsFixed);
  Edit edit{op::FixFindings{cause.check}};
  edit.resolved.found = {{cause.check, RecordSet(first), std::nullopt, *cause.undoing}};
  const Result<StepPtr> step = EditResolver(*history.source, history.judgements(), nullptr, job).add(std::move(edit));
  if (!step) return std::nullopt;
  const EditedDatasetPtr fixed = history.source->with(*step);
  std::vector<RecordId> changed = RecordSet(first).toVector();
  if (const auto& taken = (*step)->edit.resolved.taken) {
    changed.clear();
    for (const TakenObjects& each : *taken) changed.push_back(each.record.first);
  }
  for (const RecordId id : std::span(changed).first(std::min(changed.size(), kRecordsDrawn))) {
    const auto draw = [&](const RecordSource& source) {
      const auto reader = source.reader();
      const Record& record = reader->read(id, Payloads::Check);
      return record.dropped ? QImage() : drawRecord(source, record, kPictureSide, colours, {.names = false}).image;
    };
    const std::array pair{draw(*history.source), draw(*fixed)};
    if (!pair[1].isNull() && pair[0] != pair[1]) return pair;
  }
  return std::nullopt;
}

}  // namespace

CauseCard::CauseCard(const DatasetModel& data, const Analysis& analysis, Editor& editor)
    : data_(data), analysis_(analysis) {
  named(this, "cause", tr("Cause"));
  setMinimumHeight(96);  // so that it never makes the window taller than a small screen
  QFont strong = sizedFont(14);
  strong.setWeight(QFont::DemiBold);
  message_->setFont(strong);
  line_->setFont(monoFont());
  line_->setToolTip(tr("Look for a line like this in the script that wrote the records"));
  for (QLabel* text : {message_, evidence_, line_}) text->setMinimumWidth(160);
  QBoxLayout* buttons = hbox({fix_, preview_, dismiss_, spring(1), next_}, 6, {0, 4, 0, 0});
  QBoxLayout* row =
      hbox({mark_, {vbox({message_, evidence_, line_, spring(1), buttons}, 4), 1}, pictures_}, 10, {12, 10, 10, 10});
  row->setAlignment(mark_, Qt::AlignTop);
  frame_->setLayout(row);
  setLayout(vbox({widgetWith(vbox({frame_}, 0, {10, 10, 10, 0}), "stage")}, 0));

  connect(fix_, &QToolButton::clicked, this, [this, &editor] { editor.apply(Edit{op::FixFindings{shown_->check}}); });
  connect(preview_, &QToolButton::clicked, this,
          [this, &editor] { askToFix(window(), data_, analysis_, editor, {shown_->check}); });
  connect(dismiss_, &QToolButton::clicked, this,
          [this, &editor] { editor.dismiss({shown_->check, {}, {shown_->subject}}, true); });
  connect(next_, &QToolButton::clicked, this, [this] {
    ++index_;
    refill();
  });
  connect(&analysis, &Analysis::findingsChanged, this, &CauseCard::refill);
  connect(&data, &DatasetModel::replaced, this, &CauseCard::refill);
  hide();
}

QWidget* CauseCard::makePictures() {
  auto* grid = new QGridLayout;
  grid->setContentsMargins({});
  grid->setVerticalSpacing(2);
  for (int side = 0; const QString& caption : {tr("Now"), tr("After the fix")}) {
    grid->addWidget(views_[static_cast<std::size_t>(side)] = makeLabel(), 0, side);
    grid->addWidget(makeLabel(caption, "muted"), 1, side++, Qt::AlignHCenter | Qt::AlignTop);
  }
  return widgetWith(grid, "causePictures");
}

void CauseCard::turnTo(Check check) {
  const auto& causes = analysis_.findings()->outline.causes;
  const auto found = std::ranges::find(causes, check, [](const Outline::Entry& each) { return each.cause->check; });
  index_ = static_cast<std::size_t>(found - causes.begin());
  refill();
}

void CauseCard::refill() {
  const FindingsPtr& findings = analysis_.findings();
  if (!findings || findings->outline.causes.empty()) {
    task_.drop();
    shown_ = nullptr;
    return hide();
  }
  const std::size_t count = findings->outline.causes.size();
  const Outline::Entry& entry = findings->outline.causes[index_ %= count];
  const Cause& cause = *entry.cause;
  const Severity severity = infoOf(cause.check).severity;
  const bool isOther = !shown_ || shown_->message != cause.message || shown_->records != cause.records;
  shown_ = entry.cause;
  setStyleProperty(frame_, "look", severityLook(severity));
  mark_->setText(severityMark(severity));
  mark_->setStyleSheet("color: " + severityColour(severity).name());
  message_->setText(sentence(cause.message));
  const std::string symptoms = entry.describeSymptoms();
  evidence_->setText(sentence(cause.evidence) +
                     (symptoms.empty() ? "" : ' ' + tr("This explains %1.").arg(qs(symptoms))));
  line_->setText(qs(cause.line));
  fix_->setText(tr("Fix %1").arg(recordCount(cause.records.size())));
  for (QToolButton* button : {fix_, preview_}) button->setVisible(cause.undoing.has_value());
  next_->setText(tr("Cause %1 of %2  ▸").arg(index_ + 1).arg(count));
  next_->setVisible(count > 1);
  if (isOther) loadPictures();
  show();
}

void CauseCard::loadPictures() {
  task_.drop();
  pictures_->hide();
  if (!shown_->undoing) return;
  task_.run([cause = shown_, history = data_.history(),
             colours = analysis_.colours()](Job& job) { return illustrate(*cause, history, colours, job); },
            [this](const Result<BeforeAndAfter>& made) {
              if (!made || !*made) return;
              for (std::size_t side = 0; side < views_.size(); ++side) {
                views_[side]->setPixmap(QPixmap::fromImage((**made)[side]));
              }
              pictures_->show();
            });
}

}  // namespace rl::ui
