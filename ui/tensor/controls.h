#pragma once

#include <QComboBox>
#include <QToolButton>

#include "core/dataset/record_source.h"
#include "core/tensor/volumes/shading.h"
#include "ui/document/task.h"
#include "ui/theme/widgets.h"

/// What the tensor and volume views have in common.
namespace rl::ui {

QComboBox* makeBarChoice(const QString& objectName, const QString& accessibleName, const QStringList& items = {});
QComboBox* makeColourMapChoice();
QToolButton* makeToggle(const QString& objectName, const QString& text, const QString& tip);

/// With as many digits as people read.
QString roundedText(double value);

/// Asks where to save a .npy file, and writes it in the background with `write`. Tells `note` how that goes.
class NpySaver {
 public:
  using Write = std::function<Result<>(const Location&, Job&)>;

  NpySaver(NoteLabel& note, QWidget* owner) : note_(note), owner_(owner) {}
  void ask(const DatasetPtr& dataset, const QString& suggestedStem, const Write& write);

 private:
  void save(const DatasetPtr& dataset, const Location& path, const Write& write);

  NoteLabel& note_;
  QWidget* owner_;
  Task task_;
};

}  // namespace rl::ui
