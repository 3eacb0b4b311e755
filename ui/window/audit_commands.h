#pragma once

#include "ui/window/commands.h"

namespace rl::ui {

/// The Audit menu, verifying checksums, and what can be done with a whole check from the left dock.
class AuditCommands : public Commands {
  Q_OBJECT

 public:
  explicit AuditCommands(const WindowParts& parts);

  /// For a check whose findings are about no record, and so cannot be filtered for.
  void showGeneralFindings(Check check);
  void showMenu(Check check, const QPoint& globalPosition);

 private:
  void goToFinding(int direction);
  void fix(std::optional<Check> check);
  void dismissAll(Check check);
  void restore(Check check);
  void verifyChecksums();
  void showDamage(const Dataset& verified);

  Task task_;
};

}  // namespace rl::ui
