#pragma once

#include "ui/panels/banner_stack.h"
#include "ui/window/views.h"

namespace rl::ui {

/// The Audit menu, verifying checksums, and what can be done with a whole check from the left dock.
class AuditCommands : public QObject {
  Q_OBJECT

 public:
  AuditCommands(Models& models, const Actions& actions, Views& views, BannerStack& banners);

  /// For a check whose findings are about no record, and so cannot be filtered for.
  void showGeneralFindings(Check check);
  void showMenu(Check check, const QPoint& globalPosition);

 Q_SIGNALS:
  void inputRefused(const QString& message);

 private:
  void goToFinding(int direction);
  void fix(std::optional<Check> check);
  void dismissAll(Check check);
  void restore(Check check);
  void verifyChecksums();
  void showDamage(const Dataset& verified);

  Models& models_;
  const Actions& actions_;
  Views& views_;
  BannerStack& banners_;
  Worker worker_;
};

}  // namespace rl::ui
