#pragma once

#include "core/spec/spec.h"
#include "ui/dialogs/form_dialog.h"

namespace rl::ui {

/// A growing list of a ragged feature's partitions, or of a sparse feature's index keys with their sizes.
class PartRows : public QWidget {
  Q_OBJECT

 public:
  enum class Holds { Partitions, Indices };

  PartRows(Holds holds, std::vector<std::string> keys);

  /// An index is given as a partition: its key, with its size as the length.
  void add(const Partition& part);
  Result<std::vector<Partition>> parts() const;

 Q_SIGNALS:
  void changed();

 private:
  struct Row {
    QWidget* whole;
    QComboBox* kind;
    KeyChoice* key;
    QLineEdit* number;
  };

  Holds holds_;
  std::vector<std::string> keys_;
  QBoxLayout* column_ = vbox({}, 6);
  std::vector<Row> rows_;
};

}  // namespace rl::ui
