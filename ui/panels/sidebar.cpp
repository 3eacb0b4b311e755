#include "ui/panels/sidebar.h"

#include <QContextMenuEvent>
#include <QGuiApplication>

#include "core/edit/fixes/fix.h"
#include "core/query/charts.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

Sidebar::Sidebar(const DatasetModel& data, const Analysis& analysis, RecordList& list, Viewing& viewing)
    : RowList("sidebar", tr("Splits, files, findings and classes")),
      data_(data),
      analysis_(analysis),
      list_(list),
      viewing_(viewing) {
  connect(&viewing, &Viewing::changed, this, &Sidebar::refill);
  connect(&analysis, &Analysis::notesChanged, this, &Sidebar::refill);
  connect(&data, &DatasetModel::replaced, this, [this] {
    opened_.clear();
    listedWhole_.clear();
  });
  connect(&data, &DatasetModel::sourceChanged, this, &Sidebar::refill);
  connect(&analysis, &Analysis::catalogChanged, this, &Sidebar::refill);
  connect(&analysis, &Analysis::findingsChanged, this, &Sidebar::refill);
  connect(&list, &RecordList::filterChanged, this, &Sidebar::refill);
  connect(this, &RowList::chosen, this, &Sidebar::choose);
}

bool Sidebar::addHeading(Section section, const QString& text, std::size_t rows, bool openAtFirst) {
  const bool open = opened_.try_emplace(section, openAtFirst).first->second;
  building_.push_back({.text = text, .detail = open ? "" : number(rows) + "  ▸", .heading = true});
  const auto toggle = [this, section, open] {
    opened_[section] = !open;
    listedWhole_.erase(section);
    refill();
  };
  meanings_.push_back({.section = section, .act = toggle});
  return open;
}

ListRow& Sidebar::addRow(const QString& text, std::uint64_t count, std::string filter) {
  building_.push_back(
      {.text = text, .detail = number(count), .tip = qs(filter), .active = filter == trimmed(list_.filter().text())});
  meanings_.push_back({meanings_.back().section, std::move(filter)});
  return building_.back();
}

void Sidebar::addLink(const QString& text, std::function<void()> follow) {
  building_.push_back({.text = text, .link = true});
  meanings_.push_back({.section = meanings_.back().section, .act = std::move(follow)});
}

void Sidebar::refill() {
  meanings_.clear();
  if (data_.isOpen()) {
    addFiles();
    addFindings();
    addClasses();
    addTags();
    addReview();
  }
  setRows(std::exchange(building_, {}));
}

void Sidebar::addTags() {
  const std::map<std::string, RecordSet> tagged = recordsByTag(analysis_.notes());
  RecordSet noted;
  for (const auto& [note, records] : analysis_.notes()) {
    if (note.kind == Note::Kind::Text) noted.insert(records);
  }
  if (analysis_.notes().empty() || !addHeading(Section::Tags, tr("Tags"), tagged.size())) return;
  const std::size_t listed = rowsToList(tagged.size(), 8);
  for (const auto& [tag, records] : std::ranges::subrange(tagged.begin(), std::next(tagged.begin(), listed)))
    addRow(shown(tag), records.size(), "tag = " + filterLiteral(tag));
  offerMore(tagged.size() - listed);
  if (!noted.empty()) addRow(tr("Has a note"), noted.size(), "note != \"\"");
}

void Sidebar::addReview() {
  if (!analysis_.catalog() || !addHeading(Section::Review, tr("Review"), 5)) return;
  const std::uint64_t reviewed = data_.history().reviewed->size();
  addRow(tr("Not reviewed"), data_.dataset().index.size() - reviewed, "not reviewed");
  addRow(tr("Reviewed"), reviewed, "reviewed").share =
      static_cast<double>(reviewed) / std::max(data_.dataset().index.size(), 1U);
  addRow(tr("Edited"), analysis_.statistics().edited, "edited and not dropped");
  addRow(tr("Edited by hand"), analysis_.editedByHand(), "hand-edited");
  addRow(tr("Dropped"), analysis_.statistics().dropped, "dropped");
}

void Sidebar::addFiles() {
  const Dataset& dataset = data_.dataset();
  const auto recordsIn = [&](std::size_t shard) -> std::uint64_t {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    return analysis_.catalog() ? analysis_.statistics().recordsByShard[shard] : records.end - records.first;
  };
  std::map<std::pair<int, std::string>, std::uint64_t> splits;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const std::string& split = dataset.shards[shard].split;
    splits[{rankOfSplit(split), split}] += recordsIn(shard);
  }
  for (const auto& [split, records] : analysis_.statistics().recordsBySplit)
    splits[{rankOfSplit(split), split}] = records;
  const bool hasSplits = !splits.begin()->first.second.empty();
  if (hasSplits && addHeading(Section::Splits, tr("Splits"), splits.size())) {
    for (const auto& [split, records] : splits)
      addRow(split.second.empty() ? tr("No split") : shown(split.second), records,
             "split = " + filterLiteral(split.second));
  }
  // Findings and classes have more to tell, and should be in sight.
  if (!addHeading(Section::Files, tr("Files"), dataset.shards.size(), !hasSplits && dataset.shards.size() <= 4)) return;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const Shard& file = dataset.shards[shard];
    ListRow& row = addRow(shown(file.name.text()), recordsIn(shard), "file = " + filterLiteral(file.name.text()));
    row.tip = tr("%1\n%2, compression: %3")
                  .arg(shown(file.path.text()), qs(formatBytes(file.container->file().size())),
                       qs(kCompressionNames[file.container->compression()]));
  }
}

std::size_t Sidebar::rowsToList(std::size_t rows, std::size_t atFirst) const {
  return listedWhole_.contains(meanings_.back().section) || rows <= atFirst + 2 ? rows : atFirst;
}

void Sidebar::offerMore(std::size_t rows) {
  if (rows > 0)
    addLink(tr("Show %1 more").arg(number(rows)), [this, section = meanings_.back().section] {
      listedWhole_.insert(section);
      refill();
    });
}

ListRow& Sidebar::addCheck(Check check, const Tallies& tallies) {
  const CheckInfo& info = infoOf(check);
  const CheckTally& tally = tallies[check];
  ListRow& row = addRow(qs(info.title), tally.records + tally.general, fmt::format("finding = {}", info.name));
  row.severity = severityOf(check, tallies);
  row.tip = tr("%1: %2\n%3. Right-click to fix or dismiss them all.")
                .arg(qs(info.name), counted(tally.findings, tr("finding"), tr("findings")), qs(info.finds));
  meanings_.back().check = check;
  return row;
}

void Sidebar::addFindings() {
  const FindingsPtr& findings = analysis_.findings();
  if (!findings) return;
  const auto& [causes, rest] = findings->outline;
  const std::vector<Check> checks = checksFound(rest);
  if (!addHeading(Section::Findings, tr("Findings"), causes.size() + checks.size())) return;
  for (const auto& [cause, symptoms] : causes) {
    addCheck(cause->check, findings->tallies).detail = number(cause->records.size());
    for (const Check check : checksFound(symptoms)) {
      ListRow& row = addCheck(check, symptoms);
      row.severity.reset();
      row.text.prepend("     ");
      row.faint = true;
    }
  }
  const std::size_t listed = rowsToList(checks.size(), 8);
  for (const Check check : std::span(checks).first(listed)) addCheck(check, rest);
  offerMore(checks.size() - listed);
  if (std::ranges::any_of(checks, [](Check each) { return safeFix(each).has_value(); }))
    addLink(tr("Apply safe fixes…"), [this] { Q_EMIT fixAllRequested(); });
  if (!checks.empty() || !causes.empty()) return;
  building_.push_back(
      {.text = analysis_.auditIsFinished() ? tr("No problems found") : tr("No problems so far"), .faint = true});
  meanings_.push_back({Section::Findings});
}

void Sidebar::addClasses() {
  const auto classes = analysis_.classes().inUse();
  if (classes.empty() || !addHeading(Section::Classes, tr("Classes"), classes.size())) return;
  const double most = std::max(1.0, static_cast<double>(std::ranges::max(classes, {}, &ClassCount::uses).uses()));
  const std::size_t listed = rowsToList(classes.size(), 12);
  for (std::size_t i = 0; i < listed; ++i) {
    const ClassCount& each = classes[i];
    const std::uint64_t count = each.boxes > 0 ? each.boxes : each.imageLabels;
    ListRow& row = addRow(each.title().empty() ? tr("No class") : shown(each.title()), count, filterForClass(each));
    row.swatch = analysis_.classes().colourOf(each);
    row.hollow = row.faint = viewing_.hidden().contains(displayTitle({each.id, each.name}));
    row.locked = viewing_.locked().contains(displayTitle({each.id, each.name}));
    row.share = static_cast<double>(each.uses()) / most;
    if (const auto key = analysis_.classes().keyOf(each)) row.hint = QString::number(*key);
    row.tip = tr("%1, in %2").arg(row.text, recordCount(each.records));
    if (each.id) row.tip += tr("\nId %1").arg(*each.id);
    if (!row.hint.isEmpty()) row.tip += tr("\nPress %1 to assign this class").arg(row.hint);
    row.tip += tr("\nClick its colour to hide it. Right-click to show it alone, lock it or choose its key");
    meanings_.back().classTitle = each.title();
  }
  offerMore(classes.size() - listed);
  if (!viewing_.hidden().isEmpty()) addLink(tr("Show hidden classes"), [this] { viewing_.showAll(); });
}

void Sidebar::choose(int row) {
  const Meaning meaning = meanings_[static_cast<std::size_t>(row)];
  const ListRow& chosen = rows()[static_cast<std::size_t>(row)];
  if (meaning.act) return meaning.act();
  if (const ClassCount* each = analysis_.classes().withTitle(meaning.classTitle);
      std::exchange(onSwatch_, false) && chosen.swatch.isValid() && each)
    return viewing_.setHidden(*each, !chosen.hollow);
  if (meaning.filter.empty()) return;
  if (meaning.check && infoOf(*meaning.check).findsCauses()) {
    Q_EMIT causeChosen(*meaning.check);
  } else if (meaning.check && analysis_.findings()->tallies[*meaning.check].records == 0) {
    return Q_EMIT generalFindingsRequested(*meaning.check);
  }
  if (!chosen.active && (QGuiApplication::keyboardModifiers() & Qt::ControlModifier))
    return list_.narrow(meaning.filter);
  list_.setFilter(Filter::parse(chosen.active ? "" : meaning.filter).value_or(Filter()));
}

void Sidebar::mousePressEvent(QMouseEvent* event) {
  const int row = indexAt(event->pos()).row();
  onSwatch_ =
      event->button() == Qt::LeftButton && event->position().x() < 21 && row >= 0 && rows()[row].swatch.isValid();
  RowList::mousePressEvent(event);
}

void Sidebar::contextMenuEvent(QContextMenuEvent* event) {
  const int row = indexAt(event->pos()).row();
  if (row < 0) return;
  const Meaning& meaning = meanings_[static_cast<std::size_t>(row)];
  if (meaning.check) Q_EMIT checkMenuRequested(*meaning.check, event->globalPos());
  if (rows()[row].swatch.isValid()) Q_EMIT classMenuRequested(meaning.classTitle, event->globalPos());
}

}  // namespace rl::ui
