#pragma once

#include "ui/dialogs/edit_dialog.h"
#include "ui/dialogs/values_field.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// Makes one edit of many records, and shows what it would do while it is being typed.
class BatchDialog : public EditDialog {
  Q_OBJECT

 public:
  BatchDialog(QWidget* parent, const DatasetModel& data, const Analysis& analysis, Editor& editor,
              const RecordList& list);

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
  void addScopes(const RecordList& list);
  void showFields();
  /// Nothing while a needed field is still empty.
  Result<std::optional<Op>> makeOp() const;
  Result<std::optional<Edit>> makeEdit() const;
  void invalidate();
  void show(const Rehearsal& rehearsal) override;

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

}  // namespace rl::ui
