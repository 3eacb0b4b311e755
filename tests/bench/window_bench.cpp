// Times the real window on a benchmark dataset, through all that a user does to it. It prints figures and asserts
// nothing.
//
// usage: window_bench [--first-screen] DATASET
//
// With --first-screen it exits once the grid is full of thumbnails, so that the whole process can be timed.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>

#include <QApplication>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QTimer>

#include "core/edit/ops/ops.h"
#include "core/formats/format.h"
#include "core/io/process.h"
#include "core/storage/local/local_storage.h"
#include "ui/window/main_window.h"

namespace rl::ui {
namespace {

double now() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double percentile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1];
}

/// Memory that is not a mapped file.
double heapMegabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssAnon:") word.clear();
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

void runUntil(const std::function<bool()>& done) {
  while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void runFor(double milliseconds) {
  runUntil([end = now() + milliseconds] { return now() >= end; });
}

/// Notes how long each frame takes to paint and reach the screen.
class FrameTimingApplication : public QApplication {
 public:
  using QApplication::QApplication;

  bool notify(QObject* receiver, QEvent* event) override {
    if (event->type() != QEvent::UpdateRequest) return QApplication::notify(receiver, event);
    const double start = now();
    const bool handled = QApplication::notify(receiver, event);
    frames.push_back(now() - start);
    return handled;
  }

  std::vector<double> frames;
};

class WindowBench {
 public:
  WindowBench(FrameTimingApplication& application, fs::path scratch, QString dataset)
      : frames_(application.frames),
        scratch_(std::move(scratch)),
        dataset_(std::move(dataset)),
        window_(theme_, scratch_ / "journals") {
    window_.resize(1440, 860);
    // A timer that is always due measures how long the GUI thread goes without getting back to its events.
    QObject::connect(&ticker_, &QTimer::timeout, [this] {
      stall_ = std::max(stall_, now() - std::exchange(lastTick_, now()));
      const qsizetype pictures = window_.models().thumbnails.cachedBytes() + window_.views().objects().cachedBytes();
      if (++ticks_ % 50 == 0) heap_ = std::max(heap_, heapMegabytes() - static_cast<double>(pictures) / 1e6);
    });
    ticker_.setTimerType(Qt::PreciseTimer);
    ticker_.start(1);
  }

  void showFirstScreen() {
    window_.files().open(QStringList{dataset_});
    window_.show();
    runUntil([&] { return grid().isFullyLoaded(); });
    window_.repaint();
  }

  void runAll() {
    document_.setCacheFolder(scratch_ / "cache");
    window_.show();
    runFor(300);
    fmt::print("{:58}{:>10}{:>10}{:>12}{:>10}\n", "", "Takes", "Stall", "99% frame", "Heap");
    open("Open");
    measure("Scroll by wheel, while the audit runs", [&] { scroll(grid(), 60); });
    measure("Scroll from end to end", [&] { scroll(grid(), 0); });
    measure("Finish the audit", [&] { runUntil([&] { return document_.analysis().auditIsFinished(); }); });
    document_.close();
    runFor(300);
    releaseFreedMemory();  // or the thumbnails of before would count as heap
    open("Reopen");
    measure("Reopen: the audit is complete", [&] { runUntil([&] { return document_.analysis().auditIsFinished(); }); });
    for (const char* text : {"boxes > 10", "box.area < 0.01", R"(filename ~ "7\d_data")", ""}) filter(text);
    measure("Select All", [&] { trigger("selectAll"); });
    stepThroughRecords();
    editInBatch();
    browseObjects();
    fmt::print("Of {} frames so far, 99% took at most {:.1f} ms\n", earlierFrames_.size(),
               percentile(earlierFrames_, 0.99));
    editByHand();
  }

 private:
  RecordGrid& grid() const { return window_.views().grid(); }
  void trigger(const char* action) const { window_.findChild<QAction*>(action)->trigger(); }

  /// `work` may return the time to be shown for it.
  template <typename Work>
  void measure(const std::string& what, Work work) {
    std::ranges::copy(std::exchange(frames_, {}), std::back_inserter(earlierFrames_));
    stall_ = heap_ = 0;
    const double start = lastTick_ = now();
    double taken = 0;
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      taken = now() - start;
    } else {
      taken = work();
    }
    runFor(100);
    fmt::print("{:58}{:7.1f} ms{:7.0f} ms{:9.1f} ms{:7.0f} MB\n", what, taken, stall_, percentile(frames_, 0.99),
               heap_);
    std::fflush(stdout);
  }

  template <typename Work>
  static double medianOf(int rounds, double pause, Work work) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
      runFor(pause);
      const double start = now();
      work(round);
      times.push_back(now() - start);
    }
    return percentile(times, 0.5);
  }

  void open(const std::string& how) {
    measure(how + ": classes are counted and filters ready", [&] {
      std::optional<double> screen;
      std::optional<double> indexed;
      const double start = now();
      window_.files().open(QStringList{dataset_});
      runUntil([&] {
        if (!screen && grid().isFullyLoaded()) screen = now() - start;
        if (!indexed && document_.isComplete()) indexed = now() - start;
        return screen && document_.analysis().catalogIsCurrent();
      });
      fmt::print("{:58}{:7.1f} ms\n", how + ": a full screen of thumbnails", *screen);
      fmt::print("{:58}{:7.1f} ms\n", how + ": indexed", *indexed);
    });
  }

  /// A step of 0 goes from end to end.
  static void scroll(CellView& view, int step) {
    QScrollBar& bar = *view.verticalScrollBar();
    bar.setValue(0);
    for (int frame = 0; frame < 300; ++frame) {
      bar.setValue(bar.value() + (step != 0 ? step : bar.maximum() / 300));
      runFor(16);
    }
  }

  void filter(const std::string& text) {
    measure(text.empty() ? "Clear the filter" : "Filter: " + text, [&] {
      return medianOf(5, 200, [&](int) {
        list_.setFilter(Filter::parseOrExplain(text).value());
        runUntil([&] { return !list_.isUpdating(); });
      });
    });
  }

  void browseObjects() {
    ObjectGrid& objects = window_.views().objects();
    measure("List the objects", [&] {
      trigger("showObjects");
      runUntil([&] { return objects.size() > 0; });
    });
    measure("Scroll the objects from end to end", [&] { scroll(objects, 0); });
    trigger("showGrid");
  }

  void stepThroughRecords() {
    const CurrentRecord& record = window_.models().record;
    list_.pick(ViewRow(0));
    trigger("showRecord");
    measure("Show the next record", [&] {
      return medianOf(50, 100, [&](int) {
        trigger("next");
        runUntil([&] { return record.detail() && record.detail()->id == list_.current(); });
        QCoreApplication::processEvents();
      });
    });
    trigger("showGrid");
  }

  void settle() {
    runUntil([&] { return !document_.changesPending(); });
  }

  void catchUp() {
    runUntil([&] { return document_.analysis().catalogIsCurrent() && document_.analysis().auditIsFinished(); });
  }

  void editInBatch() {
    measure("Rename every file", [&] {
      document_.apply(Edit{op::RegexReplace{"image/filename", "_data_augmentation", ""}});
      settle();
    });
    measure("Count and audit it again", [&] { catchUp(); });
    measure("Export", [&] {
      Task& tasks = window_.models().tasks;
      tasks.queue([source = document_.source(), folder = scratch_ / "export"](
                      Job& job) { return exportAs(kTfRecord.exporter, source, {folder}, {}, job); },
                  [](const Result<ExportReport>& report) {
                    if (!report) fmt::print("{}\n", report.error().message());
                  });
      runUntil([&] { return !tasks.busy(); });
    });
    fs::remove_all(scratch_ / "export");
    measure("Undo", [&] {
      trigger("undo");
      settle();
    });
    measure("Count and audit it again", [&] { catchUp(); });
  }

  void editByHand() {
    const auto addBox = [&](int round) {
      document_.apply(editOf(RecordId(round * 7919LL % list_.size()), op::AddObject{{0.1, 0.1, 0.5, 0.5}}));
      settle();
    };
    measure("Add a box by hand", [&] { return medianOf(20, 100, addBox); });
    measure("Add 10,000 boxes, one at a time", [&] { medianOf(10'000, 0, addBox); });
    catchUp();
    measure("Add a box by hand after those", [&] { return medianOf(20, 100, addBox); });
  }

  std::vector<double>& frames_;
  std::vector<double> earlierFrames_;
  fs::path scratch_;
  QString dataset_;
  Theme theme_;
  MainWindow window_;
  Document& document_ = window_.models().document;
  RecordList& list_ = window_.models().list;
  QTimer ticker_;
  std::uint64_t ticks_ = 0;
  double lastTick_ = now();
  double stall_ = 0;
  double heap_ = 0;
};

}  // namespace
}  // namespace rl::ui

int main(int argc, char** argv) {
  QTemporaryDir scratch;
  qputenv("XDG_CONFIG_HOME", scratch.path().toUtf8());
  rl::ui::FrameTimingApplication application(argc, argv);
  if (argc < 2) return 2;
  rl::ui::WindowBench bench(application, scratch.path().toStdString(), argv[argc - 1]);
  if (std::string_view(argv[1]) != "--first-screen") {
    bench.runAll();
    return 0;
  }
  bench.showFirstScreen();
  scratch.remove();
  std::_Exit(0);
}
