#pragma once

#include "core/import/import.h"
#include "ui/window/commands.h"

namespace rl::ui {

/// File > Import: asks, runs the import in the background, and has the result opened.
class ImportCommands : public Commands {
  Q_OBJECT

 public:
  explicit ImportCommands(const WindowParts& parts);

  /// Whether a file is named like labels, and so is to be imported and not opened.
  static bool isLabelFile(const QString& path);
  void askToImport(const ImportOptions& start);

 Q_SIGNALS:
  void imported(const rl::OpenOptions& result);

 private:
  void run(const ImportOptions& options);
  void announce(const ImportOptions& options, const ImportReport& report);

  std::vector<std::string> awaited_;  // the inputs that `summary_` is about, until they are open
  Banner summary_;
};

}  // namespace rl::ui
