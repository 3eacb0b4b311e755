#include "ui/panels/finding_cards.h"

#include <QMenu>
#include <QMouseEvent>

#include "core/audit/records/overlaps.h"
#include "core/edit/fixes/fix.h"
#include "core/edit/preview.h"
#include "ui/dialogs/dialogs.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

using Card = FindingCards::Card;

/// Tries the fix where that is quick, so that no button is offered only to be refused.
bool mayWork(const Finding& finding, Fix fix, const History& history, const Known& known, Job& job) {
  if (dropsCopies(finding.check, fix))
    return copiesWithOwnLabels(*known.findings, finding.check, RecordSet(finding.record), job) == RecordSet();
  if (!standsAlone(finding.check, fix) || infoOf(fix).slow || fixesWholeDataset(fix, *known.findings->rules))
    return true;
  return EditResolver(*history.source, history.judgements(), known, job)
      .add(editOf(finding.record, op::FixFindings{finding.check, fix}))
      .and_then([&](const StepPtr& step) { return checkStepApplies(history.source, step, job); })
      .has_value();
}

/// The finding's box, after the earlier one of another class that it overlaps most.
void findRivals(Card& card, const RecordContext& record) {
  AnnotationReader reader;
  const std::vector<Object>& objects = reader.read(record.example, record.layout, record.labelMaps).objects;
  const std::size_t later = card.first.object().value_or(objects.size());
  if (later >= objects.size()) return;
  float most = 0;
  for (std::size_t i = 0; i < later; ++i) {
    const float overlap = objects[i].step == objects[later].step ? overlapOf(objects[i].box, objects[later].box) : 0;
    if (overlap <= most || displayTitle(objects[i].label) == displayTitle(objects[later].label)) continue;
    most = overlap;
    card.rivals = {{i, displayTitle(objects[i].label)}, {later, displayTitle(objects[later].label)}};
  }
}

std::vector<Card> loadCards(RecordId id, const History& history, const Known& known, Job& job) {
  const auto reader = history.source->reader();
  std::vector<Card> cards;
  for (const auto& [finding, message] :
       FindingWriter(*known.findings, *history.source).write(reader->read(id, Payloads::Check))) {
    if (cards.empty() || cards.back().first.check != finding.check)
      cards.push_back({.first = finding, .dismissed = history.dismissals->records[finding.check].contains(id)});
    cards.back().messages << sentence(message);
  }
  for (Card& card : cards) {
    card.isSymptom = known.findings->causeOf(card.first) != nullptr;
    if (card.dismissed || card.isSymptom) continue;
    if (card.first.check == Check::BoxConflict)
      findRivals(card, history.source->contextOf(reader->read(id, Payloads::Trust)));
    card.fixes = fixesOffered(card.first.check, known.findings->survey->norms);
    std::erase_if(card.fixes, [&](Fix fix) { return !mayWork(card.first, fix, history, known, job); });
  }
  std::ranges::stable_sort(cards, {}, &Card::dismissed);
  return cards;
}

class CardFrame final : public QFrame {
 public:
  explicit CardFrame(std::function<void()> onClick) : onClick_(std::move(onClick)) {}

 protected:
  void mousePressEvent(QMouseEvent* /*event*/) override { onClick_(); }

 private:
  std::function<void()> onClick_;
};

}  // namespace

FindingCards::FindingCards(const DatasetModel& data, const Analysis& analysis, Editor& editor, CurrentRecord& record)
    : data_(data), analysis_(analysis), editor_(editor), record_(record) {
  named(this, "findings", tr("Findings"));
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  connect(&record, &CurrentRecord::changed, this, &FindingCards::load);
  connect(&data, &DatasetModel::sourceChanged, this, &FindingCards::load);
  connect(&analysis, &Analysis::findingsChanged, this, &FindingCards::load);
  hide();
}

void FindingCards::load() {
  const RecordDetail* detail = record_.detail();
  const bool known = detail && data_.isComplete() && analysis_.findings() && !record_.showsOriginal();
  // A button must never act on a record that is no longer on show.
  if (!known || (!cards_.empty() && cards_.front().first.record != detail->id)) setEnabled(false);
  if (!known) {
    task_.drop();
    return show({});
  }
  task_.run([id = detail->id, history = data_.history(),
             known = analysis_.known()](Job& job) { return loadCards(id, history, known, job); },
            [this, source = data_.history().source](Result<std::vector<Card>> cards) {
              cardsOf_ = source;
              show(std::move(cards).value_or(std::vector<Card>()));
            });
}

void FindingCards::show(std::vector<Card> cards) {
  setEnabled(true);
  if (cards == cards_) return;
  cards_ = std::move(cards);
  QBoxLayout* column = vbox({}, 4);
  for (const Card& card : cards_) column->addWidget(makeCard(card));
  setScrolledPage(*this, widgetWith(column, "panel"));
  setVerticalScrollBarPolicy(column->heightForWidth(width()) > sizeHint().height() ? Qt::ScrollBarAsNeeded
                                                                                   : Qt::ScrollBarAlwaysOff);
  setVisible(!cards_.empty());
  updateGeometry();
  Q_EMIT changed();
}

QWidget* FindingCards::makeCard(const Card& card) {
  const CheckInfo& info = infoOf(card.first.check);
  auto* frame = new CardFrame([this, object = card.first.object()] {
    if (object && record_.detail()->findObject(*object)) record_.select(object);
  });
  frame->setObjectName(qs(info.name));
  frame->setProperty("look", card.dismissed ? "" : severityLook(card.first.severity()));
  auto* layout = new QGridLayout(frame);
  layout->setContentsMargins(9, card.dismissed ? 0 : 7, 6, card.dismissed ? 0 : 6);
  layout->setSpacing(4);
  layout->setColumnStretch(1, 1);
  QToolButton* dismiss = makeTextButton("dismiss-" + qs(info.name), card.dismissed ? tr("Restore") : tr("Dismiss"));
  connect(dismiss, &QToolButton::clicked, this,
          [this, card] { editor_.dismiss({card.first.check, RecordSet(card.first.record)}, !card.dismissed); });
  if (card.dismissed) {
    layout->addWidget(makeLabel(tr("Dismissed: %1").arg(qs(info.title)), "muted"), 0, 0, 1, 2);
    layout->addWidget(dismiss, 0, 2);
    return frame;
  }
  const QString more = card.messages.size() > 1 ? ' ' + tr("And %1 more.").arg(card.messages.size() - 1) : "";
  QLabel* mark = makeSeverityMark(card.first.severity());
  QLabel* text = named(makeParagraph(card.messages.front() + more), "message");
  text->setMinimumWidth(100);
  text->setFont(sizedFont(12));
  text->setToolTip(plainTip(qs(info.name) + '\n' + card.messages.mid(0, 12).join('\n')));
  QBoxLayout* line = hbox({mark, {text, 1}}, 6);
  line->setAlignment(mark, Qt::AlignTop);
  layout->addLayout(line, 0, 0, 1, 4);
  layout->addWidget(dismiss, 1, 2, Qt::AlignBottom);
  if (card.isSymptom) {
    layout->addWidget(makeLabel(tr("The cause is shown at the top."), "muted"), 1, 0, 1, 2);
    return frame;
  }

  if (!card.rivals.empty()) layout->addWidget(makeRivalButtons(card), 1, 0, 1, 2);
  const bool compares = card.first.related() && info.decodes;
  const bool chosen = !usualFix(info.check);
  if (compares || !card.fixes.empty()) {
    const bool previews = !compares && (chosen || fixesWholeDataset(card.fixes.front(), *analysis_.findings()->rules));
    QToolButton* first = makeTextButton("fix-" + qs(info.name),
                                        compares   ? tr("Compare…")
                                        : previews ? tr("Fix…")
                                                   : qs(infoOf(card.fixes.front()).title),
                                        {}, "raised");
    connect(first, &QToolButton::clicked, this, [=, this] {
      compares ? compare(card) : previews ? preview(card, false) : fix(card, card.fixes.front());
    });
    layout->addWidget(first, 1, 0);
  }
  if (!fixesFor(info.check).empty()) {
    QToolButton* others = makeIconButton("down", tr("More fixes"));
    others->setObjectName("more-" + qs(info.name));
    layout->addWidget(withMenu(others, makeMenu(card, others)), 1, 3);
  }
  return frame;
}

QWidget* FindingCards::makeRivalButtons(const Card& card) {
  QBoxLayout* column = vbox({}, 3);
  for (const std::size_t side : {0, 1}) {
    const auto& [object, title] = card.rivals[side];
    const std::size_t other = card.rivals[1 - side].first;
    const QString text = tr("Keep %1").arg(fontMetrics().elidedText(title, Qt::ElideMiddle, 130));
    QToolButton* keep = makeTextButton(QString("keep%1").arg(object), plainMenuText(text),
                                       tr("Keep box %1 and delete box %2").arg(object).arg(other), "raised");
    // The numbers hold only while no edit is on its way.
    connect(keep, &QToolButton::clicked, this, [this, other] {
      if (record_.isSettled() && cardsOf_.lock() == data_.history().source) record_.deleteObjects({other});
    });
    column->addWidget(keep, 0, Qt::AlignLeft);
  }
  return widgetWith(column);
}

QMenu* FindingCards::makeMenu(const Card& card, QWidget* parent) {
  auto* menu = new QMenu(parent);
  for (const Fix each : card.fixes) {
    if (!fixesWholeDataset(each, *analysis_.findings()->rules))
      menu->addAction(qs(infoOf(each).title), this, [this, card, each] { fix(card, each); });
  }
  menu->addSeparator();
  if (card.first.related()) menu->addAction(tr("Compare…"), this, [this, card] { compare(card); });
  menu->addAction(tr("Preview Fix…"), this, [this, card] { preview(card, false); });
  menu->addAction(tr("Fix in All Records…"), this, [this, card] { preview(card, true); });
  return menu;
}

void FindingCards::fix(const Card& card, Fix fix) {
  editor_.apply(editOf(card.first.record, op::FixFindings{card.first.check, fix}));
}

void FindingCards::preview(const Card& card, bool everywhere) {
  askToFix(window(), data_, analysis_, editor_, {card.first.check, card.first.record, everywhere});
}

void FindingCards::compare(const Card& card) {
  compareCopies(window(), data_, analysis_, editor_, card.first);
}

QSize FindingCards::sizeHint() const {
  const int wanted = widget() ? widget()->heightForWidth(width()) : 0;
  return {0, std::min(wanted < 0 ? widget()->sizeHint().height() : wanted, window()->height() / 3)};
}

QSize FindingCards::minimumSizeHint() const {
  return sizeHint().boundedTo({0, 56});
}

void FindingCards::resizeEvent(QResizeEvent* event) {
  // A bar that came in passing would narrow the text, and so make itself needed.
  const bool fits = widget() && widget()->heightForWidth(width()) <= height();
  setVerticalScrollBarPolicy(fits ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
  QScrollArea::resizeEvent(event);
  updateGeometry();
}

}  // namespace rl::ui
