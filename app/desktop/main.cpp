#include <QAccessible>
#include <QApplication>
#include <QCommandLineParser>

#include "core/io/process.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/window/main_window.h"

namespace {

bool hasDisplay() {
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

}  // namespace

int main(int argc, char** argv) {
  const bool display = hasDisplay();
  constexpr unsigned kLeastThreads = 4;  // Qt's own: for events, D-Bus and images
  if (display && rl::reserveImageThreads(std::max(rl::Job().threads(), kLeastThreads / 2)) < kLeastThreads) {
    fmt::print(stderr, "recordlens: the system allows too few threads; raise its limit on processes (ulimit -u)\n");
    return 2;
  }
  const auto application =
      display ? std::make_unique<QApplication>(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
  QCoreApplication::setApplicationName("recordlens");
  QCoreApplication::setApplicationVersion(RECORDLENS_VERSION);
  QCommandLineParser arguments;
  arguments.setApplicationDescription("Browse and edit TFRecord datasets.");
  arguments.addHelpOption();
  arguments.addVersionOption();
  arguments.addOption({"demo", "Open the demo dataset."});
  arguments.addOption({"no-cache", "Read everything from the files, and keep nothing for next time."});
  arguments.addOption({"predictions", "Add a model's predictions for the dataset.", "PATH"});
  arguments.addPositionalArgument("DATASET", "Files, folders, globs or name@N; or one workspace file.", "[DATASET...]");
  arguments.process(*application);
  if (!display) {
    const QStringList inputs = arguments.positionalArguments();
    fmt::print(stderr, "recordlens: there is no display. Without one, use: rlens info {}\n",
               inputs.isEmpty() ? "DATASET" : inputs.join(' ').toStdString());
    return 2;
  }

  QAccessible::isActive();  // starts Qt's D-Bus thread, which it cannot do without, before ours take what there is
  rl::surviveFileSizeLimit();
  QGuiApplication::setDesktopFileName("org.recordlens.RecordLens");
  QCoreApplication::setOrganizationName("recordlens");
  rl::ui::Theme theme;
  rl::ui::MainWindow window(theme, rl::usualJournalFolder());
  if (!arguments.isSet("no-cache")) window.models().document.setCacheFolder(rl::usualCacheFolder());
  arguments.isSet("demo") ? window.files().openDemo() : window.files().open(arguments.positionalArguments());
  std::vector<rl::Location> predictions;
  for (const QString& path : arguments.values("predictions")) predictions.push_back(rl::ui::pathFrom(path));
  window.files().addPredictionsLater(std::move(predictions));
  window.show();
  return QCoreApplication::exec();
}
