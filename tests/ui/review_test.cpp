#include <QDropEvent>
#include <QMimeData>
#include <QTest>

#include "core/demo/demo.h"
#include "tests/support/planted.h"
#include "tests/ui/driver.h"
#include "ui/predictions/evaluation_charts.h"

namespace rl::test {

/// Predictions in the window, on the demo: adding them, the charts, and the Review queue.
class ReviewTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() {
    Job job;
    must(writeDemo(demo_ / "demo", false, job));
  }
  void cleanup() { reset(); }

  void predictionsAreDroppedShownFilteredAndRemembered() {
    Driver* user = &start();
    user->open(demo_ / "demo");
    drop(folder->write("empty.json", R"([{"image_id": 1, "bbox": [1, 2, 3, 4]}])"));
    QVERIFY2(user->banner("predictions").contains("empty.json: prediction 1"), qPrintable(user->banner("predictions")));
    QVERIFY(user->document().history().predictions.empty());
    drop(demo_ / "demo" / kDemoPredictionsFile);
    QVERIFY2(user->banner("predictions").contains("360 of 360 images and 8 of 8 classes"),
             qPrintable(user->banner("predictions")));

    user->click("falsePositives");
    const std::int64_t atBest = user->list().size();
    user->find<QSlider>("minScore")->setValue(0);
    user->settle();
    QVERIFY(atBest > 0 && user->list().size() > atBest);
    user->press(Qt::Key_2, Qt::ControlModifier);
    const QImage drawn = user->canvas().grab().toImage();
    user->press(Qt::Key_V);
    QVERIFY(user->canvas().grab().toImage() != drawn);

    user->exportTo(*folder / "out");
    QCOMPARE(bytesOf(*folder / "out/val.tfrecord"), bytesOf(demo_ / "demo/val.tfrecord"));
    user = &start();
    user->open(demo_ / "demo");
    QCOMPARE(user->analysis().predictions().all().size(), 1U);
    user->trigger("removePredictions");
    QVERIFY(user->analysis().predictions().all().empty());
  }

  void aCellOfTheConfusionMatrixShowsItsCrops() {
    Driver& user = startWithPredictions();
    user.press(Qt::Key_5, Qt::ControlModifier);
    auto* matrix = user.find<ui::ConfusionChart>("confusion");
    const std::vector<Bar>& bars = matrix->chart().bars;
    const auto cell = std::ranges::find(bars, "Labelled boat, predicted tree", &Bar::meaning);
    QVERIFY(cell != bars.end() && cell->count > 0);
    const std::uint64_t count = cell->count;
    user.click(matrix, matrix->placeOf(static_cast<std::size_t>(cell - bars.begin())).center().toPoint());
    QCOMPARE(user.find<ui::CellView>("cases")->visibleRows().second, ViewRow(count));
    user.confirm();
    QVERIFY(user.window().views().showsRecord());
    const auto& objects = user.detail().picture.overlay.objects;
    QVERIFY(std::ranges::count(objects, "boat", &Overlay::Object::label) > 0);
  }

  void answersAreEditsOrAreRememberedAndCanBeTakenBack() {
    Driver* user = &startWithPredictions();
    user->press(Qt::Key_6, Qt::ControlModifier);
    const Suspect wrong = skipTo(Suspect::Kind::WrongClass);
    const Features before = user->features(wrong.record.value);
    user->press(Qt::Key_Return);
    QCOMPARE(std::get<BytesValues>(user->features(wrong.record.value).at(kClassText)).at(*wrong.object),
             wrong.suggestedLabel);
    QCOMPARE(user->features(wrong.record.value).at(kXMin), before.at(kXMin));
    const Suspect kept = *queue().current();
    user->press(Qt::Key_Space);
    QCOMPARE(user->find<QLabel>("tally")->text(), "1 of the last 2 were real");

    user->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(queue().current()->kept() == kept.kept() && user->document().history().kept->empty());
    user->press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(queue().current()->kept() == wrong.kept() && user->features(wrong.record.value) == before);
    user->press(Qt::Key_Space);

    user = &start();
    user->open(demo_ / "demo");
    user->press(Qt::Key_6, Qt::ControlModifier);
    QCOMPARE(user->edits(), 0U);
    QVERIFY(queue().size() > 10);
    for (std::size_t i = 0; i < queue().size(); ++i, queue().step(1))
      QVERIFY(queue().current()->kept() != wrong.kept());
  }

  void theQuestionsFollowARenamedClass() {
    Driver& user = startWithPredictions();
    user.press(Qt::Key_6, Qt::ControlModifier);
    const std::string suggested = skipTo(Suspect::Kind::WrongClass).suggestedLabel;
    user.document().apply({op::Relabel{{suggested}, "renamed"}});
    user.settle();
    QCOMPARE(skipTo(Suspect::Kind::WrongClass).suggestedLabel, "renamed");
  }

  void aMissingBoxCanBeDraggedBeforeItIsAdded() {
    Driver& user = startWithPredictions();
    user.press(Qt::Key_6, Qt::ControlModifier);
    const Suspect missing = skipTo(Suspect::Kind::MissingBox);
    ui::SuspectView& view = user.window().views().review().view();
    const QPoint edge(qRound(view.suggestionRect().right()), qRound(view.suggestionRect().center().y()));
    QTest::mousePress(&view, Qt::LeftButton, {}, edge);
    QTest::mouseMove(&view, edge - QPoint(30, 0));
    QTest::mouseRelease(&view, Qt::LeftButton, {}, edge - QPoint(30, 0));
    QCOMPARE(user.edits(), 0U);
    user.press(Qt::Key_Return);

    const Features added = user.features(missing.record.value);
    QCOMPARE(std::get<BytesValues>(added.at(kClassText)).back(), missing.suggestedLabel);
    QCOMPARE(std::get<FloatValues>(added.at(kXMin)).back(), missing.suggestedBox.xmin);
    QVERIFY(std::get<FloatValues>(added.at(kXMax)).back() < missing.suggestedBox.xmax - 0.005F);
  }

  void aQueueCanBeClearedFasterThanItLoads() {
    Driver& user = startWithPredictions();
    const auto ap = [&] {
      Job job;
      return *must(evaluate(user.analysis().predictions().shown(), nullptr, job)).metrics[Metric::Ap];
    };
    const double before = ap();
    user.press(Qt::Key_6, Qt::ControlModifier);
    for (int i = 0; i < 15; ++i) QTest::keyClick(user.focused(), Qt::Key_Return);
    user.settle();
    QCOMPARE(user.edits(), 15U);
    QVERIFY(ap() > before);
    while (queue().current()) user.press(Qt::Key_Space);
    QCOMPARE(user.find<QLabel>("emptyTitle")->text(), "The queue is clear");
    QCOMPARE(user.edits(), 15U);
  }

 private:
  ui::ReviewQueue& queue() { return driver->window().models().review; }

  void drop(const fs::path& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent event({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    for (QEvent* each : std::initializer_list<QEvent*>{&enter, &event})
      QCoreApplication::sendEvent(&driver->window(), each);
    driver->settle();
  }

  Driver& startWithPredictions() {
    Driver& user = start();
    user.open(demo_ / "demo");
    user.trigger("addPredictions");
    user.choosePath(demo_ / "demo" / kDemoPredictionsFile);
    return user;
  }

  Suspect skipTo(Suspect::Kind kind) {
    while (queue().current()->kind != kind) {
      if (queue().place() + 1 == queue().size()) throw std::runtime_error("there is no such suspect");
      driver->press(Qt::Key_D);
    }
    return *queue().current();
  }

  TempFolder demo_;
};

const bool kReviewRegistered = registerSuite<ReviewTest>();

}  // namespace rl::test

#include "review_test.moc"
