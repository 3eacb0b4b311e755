#include <nlohmann/json.hpp>

#include <QAbstractItemView>
#include <QContextMenuEvent>
#include <QDesktopServices>
#include <QFileDialog>
#include <QPointer>
#include <QThread>

#include "core/edit/recipe/recipe.h"
#include "tests/support/planted.h"
#include "tests/ui/driver.h"

namespace rl::test {
namespace {

/// Each record as it would be exported; nothing for one that is dropped.
std::vector<std::optional<std::string>> contentOf(const EditedDataset& source) {
  std::vector<std::optional<std::string>> records;
  const auto reader = source.reader();
  for (std::size_t i = 0; i < source.dataset().index.size(); ++i) {
    const Record& record = reader->read(RecordId(i), Payloads::Check);
    std::optional<std::string>& payload = records.emplace_back();
    if (!record.dropped) record.example.serialize(payload.emplace());
  }
  return records;
}

/// Someone who presses, clicks and types at random, and seldom waits for the window. The same seed makes the same
/// choices, though they meet the background jobs at other moments.
class Wanderer {
 public:
  Wanderer(Driver& user, std::mt19937& random, const std::vector<fs::path>& datasets)
      : user_(user), random_(random), datasets_(datasets) {}

  /// Returns what it did.
  QString step() {
    // A chooser could lead out of the test's folder.
    if (auto* chooser = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) chooser->reject();
    const bool inDialog = user_.top() != &user_.window();
    const std::size_t dice = below(100);
    if (dice < 2 || (!user_.document().isOpen() && dice < 50)) return open();
    if (dice < 5) return cancel();
    if (dice < 25) return click();
    if (dice < 40) return pressKey();
    if (dice < 46) return type();
    if (inDialog) return dice < 60 ? click() : leaveDialog(dice < 88);
    if (dice < 52) return filter();
    if (dice < 60) return drag();
    return trigger(dice < 82 ? oneOf(kEdits) : oneOf(kOtherActions));
  }

 private:
  static inline const QStringList kEdits =
      QString(
          "drop delete duplicate relabel rename editCorners drawBox class1 class2 class2 review undo undo redo next "
          "next fixAll classes batchEdit showRecord")
          .split(' ');
  static inline const QStringList kOtherActions =
      QString(
          "showGrid showRecord showObjects showTable showStatistics showSpec showHistory showOriginal back previous "
          "goTo selectAll unreview nextFinding previousFinding restoreDismissed resumeAudit auditSettings layout "
          "export export savePictures verify reload close zoomIn zoomOut fit descending focusFilter")
          .split(' ');

  std::size_t below(std::size_t limit) { return random_() % limit; }
  template <typename List>
  typename List::value_type oneOf(const List& list) {
    return *std::next(list.begin(), static_cast<std::ptrdiff_t>(below(static_cast<std::size_t>(list.size()))));
  }
  QPoint pointIn(const QWidget& widget) {
    return {static_cast<int>(below(static_cast<std::size_t>(std::max(1, widget.width())))),
            static_cast<int>(below(static_cast<std::size_t>(std::max(1, widget.height()))))};
  }

  QString open() {
    const fs::path dataset = below(2) == 0 ? datasets_.front() : oneOf(datasets_);
    user_.window().files().open(QStringList{dataset.c_str()});
    return QString("open ") + dataset.filename().c_str();
  }

  QString cancel() {
    for (ui::Task* task : user_.window().tasks()) task->cancel();
    return "cancel";
  }

  QString trigger(const QString& name) {
    if (auto* action = user_.window().findChild<QAction*>(name); action->isEnabled()) action->trigger();
    return name;
  }

  QString filter() {
    const QString text = oneOf(QStringList{"", "", "label = cat", "edited", "dropped", "severity = error", "boxes > 99",
                                           "not reviewed", "split = val", "fails-spec"});
    user_.list().setFilter(test::filter(text.toStdString()));
    return "filter " + text;
  }

  QString pressKey() {
    const Qt::Key key =
        oneOf(std::array{Qt::Key_Tab, Qt::Key_Tab, Qt::Key_Return, Qt::Key_Down, Qt::Key_Down, Qt::Key_Up, Qt::Key_Left,
                         Qt::Key_Right, Qt::Key_End, Qt::Key_PageDown, Qt::Key_P});
    QTest::keyClick(user_.focused(), key, below(5) == 0 ? Qt::ShiftModifier : Qt::NoModifier);
    return "press " + QKeySequence(key).toString();
  }

  QString type() {
    const QString text = oneOf(QStringList{"cat", "owl", "3", "8 8 40 40", "<b>&", "(", "jpg"});
    if (!user_.focused()->inherits("QLineEdit")) return pressKey();
    for (const QChar letter : text) QTest::keyClicks(user_.focused(), letter);
    if (below(2) == 0) QTest::keyClick(user_.focused(), Qt::Key_Return);
    return "type " + text;
  }

  QString leaveDialog(bool confirming) {
    if (confirming) QTest::qWait(static_cast<int>(below(40)));  // for its preview
    auto* confirm = user_.top()->findChild<QAbstractButton*>("confirm");
    if (confirming && confirm) {
      confirm->click();
    } else {
      QTest::keyClick(user_.focused(), confirming ? Qt::Key_Return : Qt::Key_Escape);
    }
    return confirming ? "confirm" : "escape";
  }

  QString click() {
    QWidgetList targets = user_.top()->findChildren<QWidget*>();
    targets.removeIf([&](const QWidget* each) {
      const bool takesClicks = each->focusPolicy() != Qt::NoFocus || each->objectName() == "qt_scrollarea_viewport";
      return !takesClicks || !each->isVisible() || !each->isEnabled() || each->window() != user_.top();
    });
    if (targets.isEmpty() || !user_.document().isOpen()) return pressKey();  // the demos take too long to write
    QWidget* target = oneOf(targets);
    if (auto* area = qobject_cast<QAbstractScrollArea*>(target)) target = area->viewport();
    const QString what = target->parent()->objectName() + '/' + target->objectName();
    const QPoint position = pointIn(*target);
    if (below(6) == 0 && !target->inherits("QLineEdit")) {
      QContextMenuEvent event(QContextMenuEvent::Mouse, position, target->mapToGlobal(position));
      QApplication::sendEvent(target, &event);
      return "menu of " + what;
    }
    // Events are handled between the press and the release, and may do away with the widget.
    const Qt::KeyboardModifiers held = below(5) == 0 ? Qt::ControlModifier : Qt::NoModifier;
    const QPointer<QWidget> pressed = target;
    QTest::mousePress(target, Qt::LeftButton, held, position);
    QTest::qWait(1);
    if (pressed) QTest::mouseRelease(pressed, Qt::LeftButton, held, position);
    return "click " + what;
  }

  /// Something else may happen while the button is down.
  QString drag() {
    ui::Canvas& canvas = user_.canvas();
    if (!canvas.isVisible()) return trigger("showRecord");
    QTest::mousePress(&canvas, Qt::LeftButton, {}, pointIn(canvas));
    QTest::mouseMove(&canvas, pointIn(canvas));
    const QString meanwhile = below(3) == 0 ? trigger(oneOf(kEdits)) : "";
    QTest::qWait(static_cast<int>(below(10)));
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, pointIn(canvas));
    return "drag " + meanwhile;
  }

  Driver& user_;
  std::mt19937& random_;
  const std::vector<fs::path>& datasets_;
};

}  // namespace

/// Random walks over the window, with stops at which all that it promises is checked. RECORDLENS_WALKS sets how many
/// there are, and RECORDLENS_WALK_TRAIL prints each step as it is taken.
class RandomUseTest : public WindowSuite {
  Q_OBJECT

 public Q_SLOTS:
  void showNothing(const QUrl& /*url*/) {}

 private Q_SLOTS:
  void initTestCase() {
    QDesktopServices::setUrlHandler("file", this, "showNothing");
    // A button's menu runs a loop of its own, from which the walk would never come back.
    auto* rescuer = new QTimer(this);
    connect(rescuer, &QTimer::timeout, this, [] {
      if (QThread::currentThread()->loopLevel() > 0 && QApplication::activePopupWidget())
        QApplication::activePopupWidget()->close();
    });
    rescuer->start(20);
  }
  void cleanupTestCase() { QDesktopServices::unsetUrlHandler("file"); }
  void cleanup() { reset(); }

  void nothingIsLostOrHarmed_data() {  // NOLINT(readability-identifier-naming): QtTest looks for this name
    QTest::addColumn<unsigned>("seed");
    const int asked = qEnvironmentVariableIntValue("RECORDLENS_WALKS");
    for (int seed = 1; seed <= (asked > 0 ? asked : 3); ++seed)
      QTest::addRow("%d", seed) << static_cast<unsigned>(seed);
  }

  void nothingIsLostOrHarmed() {
    QFETCH(const unsigned, seed);
    std::mt19937 random(seed);
    const std::vector<fs::path> datasets = writeDatasets();
    std::vector<std::map<std::string, std::string>> sources;
    std::ranges::transform(datasets, std::back_inserter(sources), filesIn);
    QDir::setCurrent(folder->path().c_str());  // where a name that is typed for an export leads
    start().open(datasets.front());
    for (int leg = 0; leg < 2 && !QTest::currentTestFailed(); ++leg) {
      wander(random, datasets);
      if (random() % 3 == 0) start();  // in the middle of whatever was going on
      comeToRest(datasets.front());
      checkWhatIsShown();
      checkRestartAndUndo();
    }
    driver.reset();
    for (std::size_t i = 0; i < datasets.size(); ++i) QVERIFY(filesIn(datasets[i]) == sources[i]);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder->path()))
      QVERIFY2(!entry.path().filename().native().starts_with('.'), entry.path().c_str());  // half an export
  }

 private:
  std::vector<fs::path> writeDatasets() {
    PlantedDataset data(9, 3);
    setBoxes(data.records[1], {{{0.5F, 0.25F, 0.125F, 0.75F}}, {{0, 0, 1.25F, 1}, 2, "dog"}});
    setBoxes(data.records[3], {{kCatBox, 1, "Cat"}, {kCatBox}});
    setBoxes(data.records[4], {});
    data.records[5][kImage] = BytesValues{"no image"};
    data.records[6][kWidth] = IntValues{640};
    data.records[10][kImage] = data.records[0][kImage];
    fs::copy(data.write(), *folder / "planted");
    folder->write("volume/train.tfrecord.gz", bytesOf(fixture("tensors/volume-proto.tfrecord.gz")));
    return {*folder / "planted",         *folder / "volume",         folder->copyFixture("sequence"),
            folder->copyFixture("rich"), folder->copyFixture("raw"), folder->copyFixture("tfds")};
  }

  void wander(std::mt19937& random, const std::vector<fs::path>& datasets) {
    Wanderer wanderer(*driver, random, datasets);
    for (int step = 0; step < 70; ++step) {
      const QString done = wanderer.step();
      if (qEnvironmentVariableIsSet("RECORDLENS_WALK_TRAIL")) qInfo() << done;
      const auto patience = random() % 4;
      if (patience == 0) driver->settle();
      if (patience > 1) QTest::qWait(1);
    }
  }

  void comeToRest(const fs::path& fallback) {
    driver->settle();
    while (driver->top() != &driver->window()) driver->top()->close();
    driver->window().views().takeFocus();
    driver->settle();
    if (!driver->document().isComplete()) driver->open(fallback);
    driver->analysis().count();  // these two in case they were cancelled
    driver->trigger("resumeAudit");
    QVERIFY(!driver->list().isUpdating());
    QCOMPARE(driver->banner("history"), "");
  }

  void checkWhatIsShown() {
    ui::Document& document = driver->document();
    Job job;
    const Statistics counted = computeStatistics(*must(buildCatalog(document.source(), nullptr, job)));
    QCOMPARE(document.analysis().statistics().boxes, counted.boxes);
    QCOMPARE(document.analysis().statistics().dropped, counted.dropped);
    QCOMPARE(document.analysis().statistics().edited, counted.edited);

    const ui::CurrentRecord& record = driver->window().models().record;
    QCOMPARE(record.detail() ? std::optional(record.detail()->id) : std::nullopt, driver->list().current());
    if (!record.detail()) return;
    const ui::RecordDetail& shown = *record.detail();
    const ui::RecordDetail read = ui::loadDetail(*record.source(), shown.id, {.frame = shown.picture.frame});
    QCOMPARE(shown.dropped, read.dropped);
    QCOMPARE(shown.filename, read.filename);
    const auto boxAndClass = [](const Overlay::Object& each) { return std::pair(each.box, each.label); };
    QVERIFY(
        std::ranges::equal(shown.picture.overlay.objects, read.picture.overlay.objects, {}, boxAndClass, boxAndClass));
  }

  void checkRestartAndUndo() {
    const History before = driver->document().history();
    start().window().files().open(before.source->dataset().options);
    driver->settle();
    ui::Document& document = driver->document();
    QCOMPARE(driver->banner("history"), "");
    QCOMPARE(recipeToJson(*document.source()).dump(), recipeToJson(*before.source).dump());
    QCOMPARE(document.history().steps.size(), before.steps.size());
    QVERIFY(*document.history().reviewed == *before.reviewed && *document.history().dismissals == *before.dismissals);
    QVERIFY(document.history().audit == before.audit && document.history().colours == before.colours);
    QVERIFY(contentOf(*document.source()) == contentOf(*before.source));

    for (std::size_t i = 0; i < before.position(); ++i) document.undo();
    driver->settle();
    QVERIFY(contentOf(*document.source()) == contentOf(EditedDataset(before.source->sharedDataset())));
    for (std::size_t i = 0; i < before.position(); ++i) document.redo();
    driver->settle();
    QVERIFY(contentOf(*document.source()) == contentOf(*before.source));
  }
};

const bool kWalkRegistered = registerSuite<RandomUseTest>();

}  // namespace rl::test

#include "random_use_test.moc"
