#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/edit_dialog.h"
#include "ui/dialogs/values_field.h"

namespace rl::ui {
namespace {

std::vector<std::string> classTitles(const ClassList& classes) {
  std::vector<std::string> titles;
  for (const ClassCount& each : classes.all()) titles.push_back(each.title());
  return titles;
}

/// Filenames are what is edited most, so the key that each layout has for them comes first.
std::vector<std::string> keysOnOffer(const DatasetModel& data) {
  std::vector<std::string> keys = data.featureKeys();
  std::ranges::stable_partition(keys, [&](const std::string& key) {
    return data.layouts().any([&](const Layout& layout) { return layout[Role::Filename] == key; });
  });
  return keys;
}

/// Makes one edit of many records, and shows what it would do while it is being typed.
class BatchDialog final : public EditDialog {
 public:
  BatchDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
              const RecordList& list)
      : EditDialog(parent, tr("Batch Edit"), tr("Apply"), data, analysis, editor),
        filter_(list.filter()),
        selection_(list.selection()) {
    addScopes(list);
    const Layout& layout =
        data.layouts().forShard(list.current() ? data.dataset().index.place(*list.current()).shard : 0);
    if (!layout[Role::Filename].empty()) key_->setKey(layout[Role::Filename]);
    to_->setKey("");
    values_->setMaximumHeight(110);
    form().addRow(tr("Op&eration"), kind_);
    form().addRow(tr("Fea&ture"), key_);
    form().addRow(tr("&Find"), pattern_);
    form().addRow(tr("&Replace with"), makeRow({{rewrite_, 1}, global_}));
    form().addRow(tr("F&lag matches in"), flag_);
    form().addRow(tr("&Class"), from_);
    form().addRow(tr("&Rename to"), to_);
    form().addRow(tr("&New key"), newKey_);
    form().addRow(tr("&Values"), values_);
    form().addRow(tr("Ne&w type"), newKind_);
    form().addRow(tr("&Apply to"), scope_);
    form().addRow(tr("&Only where"), where_);

    connect(kind_, &QComboBox::currentIndexChanged, this, &BatchDialog::showFields);
    connect(&data, &DatasetModel::sourceChanged, this, &BatchDialog::invalidate);
    showFields();
    nowAndOnChange([this] { invalidate(); });
    pattern_->setFocus();
    resize(900, 620);
  }

 private:
  enum class Kind {
    Replace,
    ReplaceInClasses,
    Relabel,
    DropObjects,
    DropRecords,
    SetFeature,
    RenameFeature,
    DeleteFeature,
    CastFeature
  };
  enum class Scope { Everything, Filter, Selection };

  Kind kind() const { return static_cast<Kind>(kind_->currentIndex()); }

  void addScopes(const RecordList& list) {
    const auto add = [&](Scope scope, const QString& text, std::uint64_t records) {
      scope_->addItem(QString("%1 (%2)").arg(text, number(records)), static_cast<int>(scope));
    };
    add(Scope::Everything, tr("All records"), data_.dataset().index.size());
    if (!filter_.empty())
      add(Scope::Filter, tr("Records matching %1").arg(shown(filter_.text()).left(70)),
          static_cast<std::uint64_t>(list.size()));
    const int usual = scope_->count() - 1;
    if (!selection_.empty()) add(Scope::Selection, tr("Selected records"), selection_.size());
    scope_->setCurrentIndex(selection_.size() > 1 ? scope_->count() - 1 : usual);
  }

  void showFields() {
    using enum Kind;
    const bool ofFeature = kind() == Replace || kind() >= SetFeature;
    showRows(form(), {key_}, ofFeature);
    showRows(form(), {pattern_, rewrite_->parentWidget(), flag_}, kind() == Replace || kind() == ReplaceInClasses);
    showRows(form(), {from_, to_}, kind() == Relabel);
    showRows(form(), {newKey_}, kind() == RenameFeature);
    showRows(form(), {values_}, kind() == SetFeature);
    showRows(form(), {newKind_}, kind() == CastFeature);
  }

  /// Nothing while a needed field is still empty.
  Result<std::optional<Op>> makeOp() const {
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

  Result<std::optional<Edit>> makeEdit() const {
    const auto scope = static_cast<Scope>(scope_->currentData().toInt());
    auto where = Filter::parse(where_->text().toStdString());
    if (where && scope == Scope::Filter)
      where = where->empty() ? filter_ : Filter::parse(fmt::format("({}) and ({})", filter_.text(), where->text()));
    if (!where) return fail("in the filter: {}", where.error().message);
    RL_ASSIGN(std::optional<Op> op, makeOp());
    if (!op) return std::nullopt;
    return Edit{std::move(*op), scope == Scope::Selection ? std::optional(selection_) : std::nullopt, *where};
  }

  void invalidate() {
    confirmButton().setEnabled(false);
    task_.afterPause(120, [this] {
      Result<std::optional<Edit>> edit = makeEdit();
      if (!edit) return showNoPreview(sentence(edit.error()));
      edit->has_value() ? rehearse(std::move(**edit)) : showNoPreview({});
    });
  }

  void show(const Rehearsal& rehearsal) override {
    EditDialog::show(rehearsal);
    const EditPreview& preview = rehearsal.preview;
    if (preview.refusals > 0) {
      note().say(Severity::Error, tr("This edit cannot be applied to %1. %2")
                                      .arg(recordCount(preview.refusals), sentence(preview.firstRefusal)));
    } else if (preview.collisions > 0) {
      note().say(Severity::Warning, tr("%1 records would share their filename with another, such as “%2”.")
                                        .arg(number(preview.collisions), qs(preview.firstCollision)));
    } else {
      note().clearNote();
    }
  }

  Filter filter_;
  RecordSet selection_;
  QComboBox* kind_ =
      makeChoice("op", {tr("Replace text in a feature"), tr("Replace text in class names"),
                        tr("Rename or merge a class"), tr("Delete boxes"), tr("Drop records"), tr("Set a feature"),
                        tr("Rename a feature"), tr("Delete a feature"), tr("Change a feature's type")});
  QComboBox* scope_ = makeChoice("scope", {});
  KeyChoice* key_ = new KeyChoice("key", keysOnOffer(data_));
  QLineEdit* pattern_ = makeField("pattern", tr("Pattern"), tr("A regular expression (RE2), such as _aug\\d+"));
  QLineEdit* rewrite_ = makeField("rewrite", tr("Replacement"), tr("Empty deletes the match; \\1 is the first group"));
  QCheckBox* global_ = makeCheck("global", tr("Replace all matches"), true);
  QLineEdit* flag_ =
      makeField("flag", tr("Flag feature"), tr("Optional: an int64 feature, set to 1 where it matched, else 0"));
  KeyChoice* from_ = new KeyChoice("from", classTitles(analysis_.classes()));
  KeyChoice* to_ = new KeyChoice("to", classTitles(analysis_.classes()));
  QLineEdit* newKey_ = makeField("newKey", tr("New key"));
  ValuesField* values_ = new ValuesField;
  QComboBox* newKind_ = makeKindChoice("newKind");
  QLineEdit* where_ = makeField("where", tr("Only where"), tr("Optional: a filter, such as box.area < 0.0001"));
};

}  // namespace

void editInBatch(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
                 const RecordList& list) {
  (new BatchDialog(parent, data, analysis, editor, list))->open();
}

}  // namespace rl::ui
