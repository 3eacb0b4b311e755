#pragma once

#include <vector>

#include <QBoxLayout>
#include <QFrame>
#include <QHash>
#include <QTimer>

#include "core/dataset/notice.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {

struct Banner {
  Severity severity = Severity::Note;
  QStringList lines;  ///< the first is shown, and the others are a click away
  std::vector<Offer> actions;
};

/// Messages above the views. They name a cause and a next step, and never block.
class BannerStack : public QFrame {
  Q_OBJECT

 public:
  /// For the outcome of the last job that the user asked for.
  static constexpr auto kTaskTopic = "task";
  static constexpr auto kRefusalTopic = "refusal";

  BannerStack();

  /// Takes the place of the banner on the same topic.
  void post(const QString& topic, const Banner& banner);
  /// That a job which the user asked for is done. Lines after the first are warnings.
  void postOutcome(const QStringList& lines, std::vector<Offer> actions = {});
  /// That such a job failed or was cancelled, and what follows from it.
  void postFailure(const QString& consequence, const Error& error, std::vector<Offer> actions = {});
  /// For something that the user has just tried. It goes away by itself.
  void refuse(const QString& message);
  void dismiss(const QString& topic);
  void dismissAll();
  /// All lines of that banner; empty if there is none.
  QString textOf(const QString& topic) const { return shown_.value(topic).text; }

 private:
  struct Shown {
    QWidget* widget = nullptr;
    QString text;
  };

  QBoxLayout* layout_ = vbox({}, 6, {10, 10, 10, 0});
  QTimer refusalTimer_;
  QHash<QString, Shown> shown_;
};

}  // namespace rl::ui
