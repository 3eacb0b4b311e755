// Times the real window on a dataset: opening, scrolling and filtering. It prints figures and asserts nothing.
//
// usage: window_bench DATASET [FILTER...]

#include <algorithm>

#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QTimer>

#include "ui/window/main_window.h"

namespace rl::ui {
namespace {

class WindowBench {
 public:
  WindowBench(Theme& theme, const fs::path& journals) : window_(theme, journals) {
    window_.resize(1440, 860);
    window_.show();
    clock_.start();
    // A timer that is always due measures how long the GUI thread goes without getting back to its events.
    QObject::connect(&ticker_, &QTimer::timeout, [this] { gaps_.push_back(now() - std::exchange(lastTick_, now())); });
    ticker_.setTimerType(Qt::PreciseTimer);
    ticker_.start(1);
    runUntil([&] { return now() > 300; });
  }

  void open(const QString& dataset) {
    Document& document = window_.models().document;
    std::optional<double> screen;
    std::optional<double> indexed;
    const double start = beginPhase();
    window_.files().open(QStringList{dataset});
    runUntil([&] {
      if (!screen && window_.views().grid().isFullyLoaded()) screen = now() - start;
      if (!indexed && document.isComplete()) indexed = now() - start;
      return screen && document.catalogIsCurrent();
    });
    endPhase(fmt::format("open: a full screen of thumbnails at {:.0f} ms, indexed at {:.0f} ms, counted at {:.0f} ms",
                         *screen, *indexed, now() - start));
  }

  void scroll(const char* name, int step) {
    QScrollBar& bar = *window_.views().grid().verticalScrollBar();
    bar.setValue(0);
    beginPhase();
    for (int frame = 0; frame < 300; ++frame) {
      bar.setValue(bar.value() + (step != 0 ? step : bar.maximum() / 300));
      runUntil([&, next = now() + 16] { return now() >= next; });
    }
    endPhase(name);
  }

  void filter(const std::string& text) {
    RecordList& list = window_.models().list;
    std::vector<double> times;
    beginPhase();
    for (int round = 0; round < 7; ++round) {
      const double start = now();
      list.setFilter(Filter::parseOrExplain(text).value());
      runUntil([&] { return !list.isUpdating(); });
      times.push_back(now() - start);
      runUntil([&, next = now() + 200] { return now() >= next; });
    }
    std::ranges::sort(times);
    endPhase(fmt::format("filter {}: {} records in {:.0f} ms (median)", text, list.size(), times[times.size() / 2]));
  }

 private:
  double now() const { return static_cast<double>(clock_.nsecsElapsed()) / 1e6; }

  static void runUntil(const std::function<bool()>& done) {
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  double beginPhase() {
    gaps_ = {0};
    return lastTick_ = now();
  }

  void endPhase(const std::string& what) { fmt::print("{}; longest stall {:.0f} ms\n", what, std::ranges::max(gaps_)); }

  MainWindow window_;
  QElapsedTimer clock_;
  QTimer ticker_;
  double lastTick_ = 0;
  std::vector<double> gaps_;
};

}  // namespace
}  // namespace rl::ui

int main(int argc, char** argv) {
  const QTemporaryDir scratch;
  qputenv("XDG_CONFIG_HOME", scratch.path().toUtf8());
  const QApplication application(argc, argv);
  if (argc < 2) return 2;
  rl::ui::Theme theme;
  rl::ui::WindowBench bench(theme, scratch.path().toStdString());
  bench.open(argv[1]);
  bench.scroll("scroll by wheel", 60);
  bench.scroll("scroll from end to end", 0);
  for (int i = 2; i < argc; ++i) bench.filter(argv[i]);
  return 0;
}
