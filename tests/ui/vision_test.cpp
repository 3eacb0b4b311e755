#include <QScopeGuard>
#include <QTest>

#include "core/vision/model/model_files.h"
#include "tests/support/drawn.h"
#include "tests/ui/driver.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/predictions/lookalike_strip.h"

namespace rl::test {

/// The vision model in the window, on drawn scenes in which a house is labelled as a star.
class VisionTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() {
    data_[wrong_] = DrawnDataset::boxOf(data_[wrong_].box, Figure::Star);
    Job job;
    must(vision::fetchUsualModel(job));
  }
  void cleanup() { reset(); }

  void nothingIsDownloadedUnasked() {
    qputenv("HF_HUB_CACHE", (*folder / "hub").c_str());
    qputenv("HF_HUB_OFFLINE", "1");
    const auto restore = qScopeGuard([] { qunsetenv("HF_HUB_CACHE"), qunsetenv("HF_HUB_OFFLINE"); });
    Driver& user = start();
    user.open(data_.write());
    user.press(Qt::Key_M, Qt::ControlModifier);
    QCOMPARE(qobject_cast<ui::FormDialog*>(user.top())->confirmButton().text(), "Download and Start");
    user.press(Qt::Key_Escape);
    QVERIFY(!pass().isStarted());
    user.press(Qt::Key_M, Qt::ControlModifier);
    user.confirm();
    QTRY_VERIFY(user.banner("vision").contains("HF_HUB_OFFLINE"));
    QVERIFY(!pass().isStarted() && !fs::exists(*folder / "hub"));
  }

  void misplacedBoxesAreNotCalledRight() {
    DrawnDataset data(16);
    for (auto& boxes : data.boxes) {
      for (PlantedBox& each : boxes) each.box = {each.box.ymin, each.box.xmin, each.box.ymax, each.box.xmax};
    }
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_M, Qt::ControlModifier);
    finishPass();
    QVERIFY(user.banner("vision").contains("x and y exchanged"));
    QTRY_COMPARE(user.find<QLabel>("emptyTitle")->text(), "The boxes are misplaced");
  }

  void aMistakeIsFoundExplainedAndMended() {
    Driver& user = start();
    user.open(data_.write());
    user.press(Qt::Key_M, Qt::ControlModifier);
    user.click("pauseVision");
    QVERIFY(pass().isPaused() && !pass().task().busy());
    user.click("pauseVision");
    finishPass();
    skipToTheHouse();
    QCOMPARE(user.find<QLabel>("question")->text(), "Should this “star” be “house”?");
    const auto* strip = user.find<ui::LookalikeStrip>("lookalikes");
    QTRY_COMPARE(strip->groups().size(), 2U);
    QVERIFY(strip->groups()[1].items.at(0).similarity > strip->groups()[0].items.at(0).similarity);

    user.press(Qt::Key_S);
    QTRY_VERIFY(user.window().views().showsObjects());
    user.settle();
    ui::ObjectGrid& objects = user.window().views().objects();
    QCOMPARE(objects.current(), wrong_);
    user.press(Qt::Key_Right);
    QCOMPARE(objects.currentTitle(), "house");
    user.list().setFilter(filter("label = star"));
    user.find<QComboBox>("objectOrder")->setCurrentIndex(static_cast<int>(ObjectOrder::LeastLikeClass));
    user.settle();
    QCOMPARE(objects.current(), wrong_);
    user.list().setFilter({});

    lassoTheHouses();
    user.press(Qt::Key_6, Qt::ControlModifier);
    skipToTheHouse();
    user.press(Qt::Key_Return);
    finishPass();
    QCOMPARE(std::get<BytesValues>(user.features(wrong_.record.value).at(kClassText)).at(wrong_.object), "house");
    QVERIFY(pass().sight()->likenessOf({wrong_.record, data_[wrong_].box}) > 0.3);
  }

 private:
  ui::VisionPass& pass() { return driver->analysis().vision(); }

  void finishPass() {
    constexpr int kPatienceMs = 240'000;
    QTRY_VERIFY_WITH_TIMEOUT(!pass().task().busy(), kPatienceMs);
    driver->settle();
  }

  void skipToTheHouse() {
    const ui::ReviewQueue& queue = driver->window().models().review;
    for (int skips = 0; skips < 4 && queue.current() && queue.current()->box != data_[wrong_].box; ++skips)
      driver->press(Qt::Key_D);
  }

  void lassoTheHouses() {
    driver->press(Qt::Key_7, Qt::ControlModifier);
    auto* map = driver->find<ui::MapView>("map");
    const auto stray =
        std::ranges::find(map->dots(), ImagePart{wrong_.record, data_[wrong_].box}, &ui::MapView::Dot::part);
    QVERIFY(stray != map->dots().end());
    const QRect around = QRect(map->positionOf(*stray).toPoint(), QSize()).adjusted(-40, -40, 40, 40);
    QTest::mousePress(map, Qt::LeftButton, {}, around.topLeft());
    for (const QPoint corner : {around.topRight(), around.bottomRight(), around.bottomLeft()})
      QTest::mouseMove(map, corner);
    QTest::mouseRelease(map, Qt::LeftButton, {}, around.bottomLeft());
    driver->settle();
    QCOMPARE(driver->list().filter().text(), "box.picked");
    const auto lit = std::ranges::count_if(map->dots(), &ui::MapView::Dot::lit);
    const auto houses =
        std::ranges::count_if(map->dots(), [](const ui::MapView::Dot& dot) { return dot.lit && dot.title == "house"; });
    QVERIFY(2 * houses > lit);
    driver->click("showLit");
    QCOMPARE(driver->window().views().objects().size(), static_cast<std::size_t>(lit));
  }

  DrawnDataset data_{40};
  ObjectRef wrong_ = data_.largest(Figure::House);
};

const bool kVisionRegistered = registerSuite<VisionTest>();

}  // namespace rl::test

#include "vision_test.moc"
