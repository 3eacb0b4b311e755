#include "ui/dialogs/batch_dialog.h"

namespace rl::ui {
namespace {

std::vector<std::string> classTitles(const Document& document) {
  std::vector<std::string> titles;
  for (const ClassCount& each : document.classes().all()) titles.push_back(each.title());
  return titles;
}

}  // namespace

BatchDialog::BatchDialog(QWidget* parent, Document& document, const RecordList& list)
    : FormDialog(parent, tr("Batch Edit"), tr("Apply")),
      document_(document),
      filter_(list.filter()),
      selection_(list.selection()),
      kind_(makeChoice("op", {tr("Replace text in a feature"), tr("Replace text in class names"), tr("Relabel a class"),
                              tr("Delete boxes"), tr("Drop records"), tr("Set a feature"), tr("Rename a feature"),
                              tr("Delete a feature"), tr("Change a feature's type")})),
      scope_(makeChoice("scope", {})),
      key_(new KeyChoice("key", document.featureKeys())),
      pattern_(makeField("pattern", tr("Pattern"), tr("An RE2 pattern, such as _aug\\d+"))),
      rewrite_(makeField("rewrite", tr("Replacement"), tr("Nothing; \\1 is the first group"))),
      global_(new QCheckBox(tr("Every match, not only the first"))),
      flag_(makeField("flag", tr("Flag feature"), tr("Optional: an int64 set to 1 where it matched, else 0"))),
      from_(new KeyChoice("from", classTitles(document))),
      to_(new KeyChoice("to", classTitles(document))),
      newKey_(makeField("newKey", tr("New key"))),
      values_(new ValuesField),
      newKind_(makeKindChoice("newKind")),
      where_(makeField("where", tr("Only where"), tr("Optional: a filter, such as box.area < 0.0001"))),
      count_(makeLabel({}, "muted")),
      table_(new PreviewTable) {
  addScopes(list);
  if (!document.layout()[Role::Filename].empty()) key_->setKey(document.layout()[Role::Filename]);
  to_->setKey("");
  global_->setChecked(true);
  values_->setMaximumHeight(110);
  form().addRow(tr("&Edit"), kind_);
  form().addRow(tr("Fea&ture"), key_);
  form().addRow(tr("&Find"), pattern_);
  form().addRow(tr("&Replace with"), makeRow({rewrite_, global_}, Stretch::First));
  form().addRow(tr("F&lag"), flag_);
  form().addRow(tr("&Class"), from_);
  form().addRow(tr("&Becomes"), to_);
  form().addRow(tr("&New key"), newKey_);
  form().addRow(tr("&Values"), values_);
  form().addRow(tr("Ne&w type"), newKind_);
  form().addRow(tr("&In"), scope_);
  form().addRow(tr("&Only where"), where_);

  count_->setObjectName("count");
  body().addWidget(count_);
  body().addWidget(table_, 1);

  followProgress(worker_, count_);
  pause_.setSingleShot(true);
  pause_.setInterval(120);
  connect(&pause_, &QTimer::timeout, this, &BatchDialog::preview);
  connect(kind_, &QComboBox::currentIndexChanged, this, &BatchDialog::showFields);
  connect(&document, &Document::sourceChanged, this, &BatchDialog::invalidate);
  onAnyChange([this] { invalidate(); });
  showFields();
  invalidate();
  pattern_->setFocus();
  resize(900, 620);
}

void BatchDialog::addScopes(const RecordList& list) {
  const auto add = [&](Scope scope, const QString& text, std::uint64_t records) {
    scope_->addItem(QString("%1 (%2)").arg(text, number(records)), static_cast<int>(scope));
  };
  add(Scope::Everything, tr("All records"), document_.dataset().index.size());
  if (!filter_.empty())
    add(Scope::Filter, tr("The filter: %1").arg(shown(filter_.text()).left(70)),
        static_cast<std::uint64_t>(list.size()));
  const int usual = scope_->count() - 1;
  if (!selection_.empty()) add(Scope::Selection, tr("The selection"), selection_.size());
  scope_->setCurrentIndex(selection_.size() > 1 ? scope_->count() - 1 : usual);
}

void BatchDialog::showFields() {
  using enum Kind;
  const auto showFor = [&](QWidget* field, std::initializer_list<Kind> kinds) {
    form().setRowVisible(field, std::ranges::count(kinds, kind()) > 0);
  };
  showFor(key_, {Replace, SetFeature, RenameFeature, DeleteFeature, CastFeature});
  for (QWidget* field : std::initializer_list<QWidget*>{pattern_, rewrite_->parentWidget(), flag_})
    showFor(field, {Replace, ReplaceInClasses});
  showFor(from_, {Relabel});
  showFor(to_, {Relabel});
  showFor(newKey_, {RenameFeature});
  showFor(values_, {SetFeature});
  showFor(newKind_, {CastFeature});
}

Result<std::optional<Op>> BatchDialog::makeOp() const {
  const auto when = [](bool complete, Op op) { return complete ? std::optional(std::move(op)) : std::nullopt; };
  const std::string key = kind() == Kind::ReplaceInClasses ? "" : key_->key();
  switch (kind()) {
    case Kind::Replace:
    case Kind::ReplaceInClasses:
      return when(!pattern_->text().isEmpty() && key.empty() == (kind() == Kind::ReplaceInClasses),
                  op::RegexReplace{key, pattern_->text().toStdString(), rewrite_->text().toStdString(),
                                   global_->isChecked(), flag_->text().trimmed().toStdString()});
    case Kind::Relabel:
      return when(!from_->key().empty() && !to_->key().empty(), op::Relabel{from_->key(), to_->key()});
    case Kind::DropObjects: return op::DropObjects();
    case Kind::DropRecords: return op::DropRecords();
    case Kind::SetFeature:
      return values_->values().map(
          [&](const FeatureValues& values) { return when(!key.empty(), op::SetFeature{key, values}); });
    case Kind::RenameFeature:
      return when(!newKey_->text().isEmpty(), op::RenameFeature{key, newKey_->text().trimmed().toStdString()});
    case Kind::DeleteFeature: return when(!key.empty(), op::DeleteFeature{key});
    default: return when(!key.empty(), op::CastFeature{key, chosenKind(*newKind_)});
  }
}

Result<std::optional<Edit>> BatchDialog::makeEdit() const {
  const auto scope = static_cast<Scope>(scope_->currentData().toInt());
  auto where = Filter::parse(where_->text().toStdString());
  if (where && scope == Scope::Filter)
    where = where->empty() ? filter_ : Filter::parse(fmt::format("({}) and ({})", filter_.text(), where->text()));
  if (!where) return fail("in the filter: {}", where.error().message);
  RL_ASSIGN(std::optional<Op> op, makeOp());
  if (!op) return std::nullopt;
  return Edit{std::move(*op), scope == Scope::Selection ? std::optional(selection_) : std::nullopt, *where};
}

void BatchDialog::invalidate() {
  worker_.abandon();
  confirmButton().setEnabled(false);
  pause_.start();
}

void BatchDialog::preview() {
  const auto giveUp = [this](const QString& problem) {
    note().say(Severity::Error, problem);
    table_->clear();
    count_->setText(problem.isEmpty() ? tr("The changes will be shown here.") : tr("Nothing to show."));
  };
  const Result<std::optional<Edit>> edit = makeEdit();
  if (!edit || !*edit) return giveUp(edit ? "" : sentence(edit.error()));
  count_->setText(tr("Counting…"));
  worker_.runInstead([edit = **edit, history = document_.history(),
                      known = document_.known()](Job& job) { return rehearse(edit, history, known, job); },
                     [this, giveUp](const Result<Rehearsal>& rehearsal) {
                       rehearsal ? show(*rehearsal) : giveUp(sentence(rehearsal.error()));
                     });
}

void BatchDialog::show(const Rehearsal& rehearsal) {
  const EditPreview& preview = rehearsal.preview;
  table_->show(rehearsal);
  count_->setText(PreviewTable::summaryOf(preview));
  confirmButton().setEnabled(preview.refusals == 0 && rehearsal.changesAnything());
  if (preview.refusals > 0) {
    note().say(Severity::Error, tr("%1 this edit. %2")
                                    .arg(counted(preview.refusals, tr("record refuses"), tr("records refuse")),
                                         sentence(preview.firstRefusal)));
  } else if (preview.collisions > 0) {
    note().say(Severity::Warning, tr("%1 records would share their filename with another, such as “%2”.")
                                      .arg(number(preview.collisions), qs(preview.firstCollision)));
  } else {
    note().clearNote();
  }
}

void BatchDialog::accept() {
  if (auto edit = makeEdit().value_or(std::nullopt)) document_.apply(std::move(*edit));
  FormDialog::accept();
}

}  // namespace rl::ui
