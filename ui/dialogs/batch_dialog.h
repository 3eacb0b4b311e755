#pragma once

#include <QCheckBox>
#include <QTimer>

#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/preview_table.h"
#include "ui/dialogs/values_field.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// Makes one edit of many records, and shows what it would do while it is being typed.
class BatchDialog : public FormDialog {
  Q_OBJECT

 public:
  BatchDialog(QWidget* parent, Document& document, const RecordList& list);

  void accept() override;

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
  void preview();
  void show(const Rehearsal& rehearsal);

  Document& document_;
  Filter filter_;
  RecordSet selection_;
  QComboBox* kind_;
  QComboBox* scope_;
  KeyChoice* key_;
  QLineEdit* pattern_;
  QLineEdit* rewrite_;
  QCheckBox* global_;
  QLineEdit* flag_;
  KeyChoice* from_;
  KeyChoice* to_;
  QLineEdit* newKey_;
  ValuesField* values_;
  QComboBox* newKind_;
  QLineEdit* where_;
  QLabel* count_;
  PreviewTable* table_;
  QTimer pause_;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
