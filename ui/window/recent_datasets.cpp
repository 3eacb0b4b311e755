#include "ui/window/recent_datasets.h"

#include <QDir>
#include <QSettings>

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr auto kRecentSetting = "recent";

}  // namespace

RecentDatasets::RecentDatasets(const DatasetModel& data, QMenu* menu) : QObject(menu), data_(data), menu_(menu) {
  connect(&data, &DatasetModel::replaced, this, &RecentDatasets::remember);
  fillMenu();
}

void RecentDatasets::remember() {
  constexpr qsizetype kMostRemembered = 10;
  if (!data_.isOpen()) return;
  QStringList inputs;
  for (const std::string& input : data_.dataset().options.inputs)
    inputs << QDir::cleanPath(QDir::current().absoluteFilePath(qs(input)));
  QStringList entries = QSettings().value(kRecentSetting).toStringList();
  entries.prepend(inputs.join('\n'));
  entries.removeDuplicates();
  QSettings().setValue(kRecentSetting, entries.mid(0, kMostRemembered));
  fillMenu();
}

void RecentDatasets::fillMenu() {
  for (QAction* action : menu_->actions()) {
    menu_->removeAction(action);
    action->deleteLater();
  }
  for (const QString& entry : QSettings().value(kRecentSetting).toStringList()) {
    const QStringList inputs = entry.split('\n');
    QString text = inputs.front();
    if (text.startsWith(QDir::homePath() + '/')) text.replace(0, QDir::homePath().size(), '~');
    text = menu_->fontMetrics().elidedText(text, Qt::ElideMiddle, 460);
    if (inputs.size() > 1) text = tr("%1 and %2 more").arg(text).arg(inputs.size() - 1);
    menu_->addAction(plainMenuText(text), this, [this, inputs] { Q_EMIT chosen(inputs); })
        ->setToolTip(plainTip(inputs.mid(0, 10).join('\n')));
  }
  menu_->setEnabled(!menu_->isEmpty());
  Q_EMIT changed();
}

}  // namespace rl::ui
