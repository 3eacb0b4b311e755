#pragma once

#include <functional>

#include <QWidget>

#include "core/base/location.h"

/// The system's file choosers. Each returns at once, and calls back only if the user chooses something.
namespace rl::ui {

struct PathQuestion {
  QString title;
  QString start;  ///< a folder; when saving, the file to suggest, whose ending is added to a name that has none
  QString kind;   ///< "Recipes (*.json)"; empty for any file
};
using UsePath = std::function<void(const Location&)>;

void chooseFile(QWidget* parent, const PathQuestion& question, const UsePath& use);
void chooseFiles(QWidget* parent, const PathQuestion& question, const std::function<void(const QStringList&)>& use);
void chooseFolder(QWidget* parent, const PathQuestion& question, const UsePath& use);
void chooseFileToSave(QWidget* parent, const PathQuestion& question, const UsePath& use);

/// What the user typed, with a leading ~ meaning their home folder.
Location pathFrom(const QString& text);
/// A folder that is not there yet, named `beside` with `ending`; at home, if that place is read-only.
Location freeFolder(Location beside, const std::string& ending);

}  // namespace rl::ui
