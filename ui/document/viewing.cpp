#include "ui/document/viewing.h"

#include "core/query/class_terms.h"

namespace rl::ui {
namespace {

void setMember(QSet<QString>& titles, const ClassCount& each, bool isMember) {
  QSet<QString> own{displayTitle({each.id, each.name})};
  if (each.alsoUnnamed) own << displayTitle({each.id, {}});
  isMember ? titles += own : titles -= own;
}

}  // namespace

Viewing::Viewing(const DatasetModel& data, const Analysis& analysis, const RecordList& list)
    : analysis_(analysis), list_(list) {
  connect(&data, &DatasetModel::replaced, this, [this, &data] {
    const std::vector<std::string> inputs = data.isOpen() ? data.dataset().options.inputs : std::vector<std::string>();
    if (std::exchange(inputs_, inputs) == inputs) return;
    hidden_ = locked_ = {};
    setTone({});
  });
  connect(&list, &RecordList::filterApplied, this, &Viewing::dimByFilter);
  connect(&analysis, &Analysis::catalogChanged, this, &Viewing::dimByFilter);
}

void Viewing::dimByFilter() {
  QSet<QString> dimmed;
  bool leavesAny = false;
  for (const ClassCount& each : analysis_.statistics().classes) {
    const bool isOut = rulesOutClass(list_.appliedFilter(), {each.id, each.name});
    leavesAny = leavesAny || (!isOut && each.boxes > 0);
    if (isOut && each.boxes > 0) setMember(dimmed, each, true);
  }
  if (!leavesAny) dimmed.clear();
  if (std::exchange(dimmed_, dimmed) != dimmed) Q_EMIT changed();
}

void Viewing::setHidden(const ClassCount& each, bool hidden) {
  setMember(hidden_, each, hidden);
  Q_EMIT changed();
}

void Viewing::setLocked(const ClassCount& each, bool locked) {
  setMember(locked_, each, locked);
  Q_EMIT changed();
}

void Viewing::showAlone(const ClassCount& each) {
  for (const ClassCount& other : analysis_.classes().inUse()) setMember(hidden_, other, true);
  setHidden(each, false);
}

void Viewing::showAll() {
  hidden_.clear();
  Q_EMIT changed();
}

void Viewing::setTone(const Tone& tone) {
  tone_ = tone;
  Q_EMIT changed();
}

}  // namespace rl::ui
