#include <QScrollArea>
#include <QSlider>

#include "tests/ui/driver.h"

namespace rl::test {

/// What is drawn over a picture, and how the picture itself is shown.
class SeeingTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void tagsGiveWayInACrowdButNotUnderTheCursor() {
    Driver& user = openCrowd(12);
    user.press(Qt::Key_Return);
    QTest::mouseMove(&user.canvas(), {2, 2});
    const int outlines = pixelsOf("a long name of a class", user.canvas());
    user.trigger("hideOverlays");
    QCOMPARE(pixelsOf("a long name of a class", user.canvas()), 0);
    user.trigger("hideOverlays");
    const QRect aboveFirst(user.onCanvas({10, 10}) - QPoint(0, 15), QSize(120, 11));
    QCOMPARE(pixelsOf("a long name of a class", user.canvas(), aboveFirst), 0);
    QTest::mouseMove(&user.canvas(), user.onCanvas({15, 15}));
    QVERIFY(pixelsOf("a long name of a class", user.canvas(), aboveFirst) > 400);
    QVERIFY(pixelsOf("a long name of a class", user.canvas()) < outlines + 3500);  // and no other
  }

  void noTagCoversABoxThatIsDragged() {
    Driver& user = openCrowd(1);
    user.press(Qt::Key_Return);
    const QRect above(user.onCanvas({10, 10}) - QPoint(0, 16), QSize(120, 9));
    QVERIFY(pixelsOf("a long name of a class", user.canvas(), above) > 300);
    user.click(&user.canvas(), user.onCanvas({15, 15}));
    user.drag({20, 20}, {30, 30}, /*release=*/false);
    QCOMPARE(pixelsOf("a long name of a class", user.canvas(), above), 0);
    QTest::mouseRelease(&user.canvas(), Qt::LeftButton);
  }

  void aThumbnailNamesTheBoxUnderTheCursor() {
    Driver& user = openCrowd(12);
    ui::RecordGrid& grid = user.window().views().grid();
    user.waitFor("thumbnails", [&] { return grid.isFullyLoaded(); });
    const QRect tile = grid.cellRect(ViewRow(0));
    const int outlines = pixelsOf("a long name of a class", *grid.viewport());
    QTest::mouseMove(grid.viewport(), tile.center() - QPoint(0, 10));
    QVERIFY(pixelsOf("a long name of a class", *grid.viewport()) > outlines + 400);
  }

  void classesAreHiddenShownAloneAndLocked() {
    Driver& user = openScene();
    ui::CurrentRecord& record = user.window().models().record;
    auto* sidebar = user.find<ui::RowList>("sidebar");
    const auto index = std::ranges::find(sidebar->rows(), "disc", &ui::ListRow::text) - sidebar->rows().begin();
    user.click(sidebar->viewport(),
               sidebar->visualRect(sidebar->model()->index(static_cast<int>(index), 0)).topLeft() + QPoint(11, 13));
    QCOMPARE(pixelsOf("disc", user.canvas()), 0);
    QVERIFY(user.list().filter().empty());

    user.rightClickRow("sidebar", "disc");
    user.chooseItem("Show Alone");
    QVERIFY(pixelsOf("disc", user.canvas()) > 0);
    QCOMPARE(pixelsOf("block", user.canvas()), 0);
    user.clickRow("sidebar", "Show hidden classes");
    QVERIFY(pixelsOf("block", user.canvas()) > 0);

    user.rightClickRow("sidebar", "disc");
    user.chooseItem("Lock");
    user.drag({28, 18}, {20, 10});
    QCOMPARE(user.edits(), 0U);
    user.press(Qt::Key_A, Qt::ControlModifier);
    QCOMPARE(record.selection(), std::vector<std::size_t>{1});
    QVERIFY(user.row("sidebar", "disc").locked);
  }

  void aClassFilterDimsAndLeavesOutTheOtherBoxes() {
    Driver& user = openScene();
    user.clickRow("sidebar", "disc");
    QVERIFY(pixelsOf("disc", user.canvas()) > 0);
    QCOMPARE(pixelsOf("block", user.canvas()), 0);
    user.showView(5);
    const Statistics& counted = *user.window().views().statistics().statistics();
    QCOMPARE(counted.boxes, 4U);
    QCOMPARE(counted.classes.size(), 1U);
    QCOMPARE(std::reduce(counted.spread.boxesByArea.begin(), counted.spread.boxesByArea.end()), 4U);
  }

  void theToneChangesWhatIsSeenAndNoRecord() {
    Driver& user = openCrowd(1);
    user.press(Qt::Key_Return);
    const auto level = [&] { return user.canvas().grab().toImage().pixelColor(user.onCanvas({100, 100})).red(); };
    QCOMPARE(level(), 32);
    QTest::keyClick(&user.window(), Qt::Key_V, Qt::AltModifier);
    user.chooseItem("Brightness");
    QTest::keyClick(user.find<QSlider>("gamma"), Qt::Key_End);
    QCOMPARE(level(), 168);  // 255 × (32 / 255) ^ (1 / 5)
    user.chooseItem("Reset");
    QCOMPARE(level(), 32);
    QCOMPARE(user.edits(), 0U);
  }

  void rawPixelsMayHaveBlueFirst() {
    Driver& user = startOn("raw");
    user.press(Qt::Key_Return);
    const QImage before = user.detail().picture.image.pixels;
    QVERIFY(before != before.rgbSwapped());
    user.press(Qt::Key_L, Qt::ControlModifier);
    QTest::keyClick(user.find("bgr"), Qt::Key_Space);
    user.confirm();
    QCOMPARE(user.detail().picture.image.pixels, before.rgbSwapped());
    Driver& again = start();
    again.open(*folder / "raw");
    QCOMPARE(again.detail().picture.image.pixels, before.rgbSwapped());
  }

  void aKeyZoomsToEachObjectInTurn() {
    Driver& user = openScene();
    const double whole = user.canvas().scale();
    for (const QPointF middle : {QPointF(28, 19), QPointF(39, 21)}) {
      user.press(Qt::Key_Z);
      QVERIFY((user.onCanvas(middle) - user.canvas().rect().center()).manhattanLength() <= 3);
    }
    user.press(Qt::Key_Z);
    QCOMPARE(user.canvas().scale(), whole);
    QVERIFY(!user.window().models().record.selected());
  }

  void theObjectListIsNumberedAndTakesThePanel() {
    Driver& user = openCrowd(12);
    auto* list = user.find<ui::RowList>("objects");
    QCOMPARE(list->rows().at(17).number, "17");
    QVERIFY(list->height() > 2 * user.find("features")->height());
    // But not the room of a card's buttons, nor all that the features have.
    auto* cards = user.find<QScrollArea>("findings");
    QVERIFY(cards->height() >= cards->widget()->height());
    QVERIFY(user.find("features")->visibleRegion().boundingRect().height() >= 70);
  }

 private:
  Driver& openScene() {
    startOn("detection").press(Qt::Key_Return);
    return *driver;
  }

  /// A dark picture of 200 × 200 with `side` rows of as many boxes, each 10 pixels wide.
  Driver& openCrowd(int side) {
    QImage image(200, 200, QImage::Format_RGB32);
    image.fill(qRgb(32, 32, 32));
    Features features{{"image/encoded", BytesValues{must(encodeImage(image, ImageFormat::Png))}},
                      {kClassText, BytesValues(static_cast<std::size_t>(side * side), "a long name of a class")}};
    for (const std::string name : {"xmin", "ymin", "xmax", "ymax"}) {
      FloatValues values;
      for (int i = 0; i < side * side; ++i)
        values.push_back(static_cast<float>((name[0] == 'x' ? i % side : i / side) * 14 + (name[2] == 'i' ? 10 : 20)) /
                         200);
      features["image/object/bbox/" + name] = values;
    }
    start().open(folder->write("train.record", fileOf({payloadOf(features)})));
    return *driver;
  }

  /// How many have just that class's colour.
  int pixelsOf(const QString& title, QWidget& widget, const QRect& area = {0, 0, -1, -1}) {
    const QImage image = widget.grab(area).toImage();
    const QRgb colour = driver->analysis().colours()[title].rgb();
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == colour ? 1 : 0;
    }
    return count;
  }
};

const bool kSeeingRegistered = registerSuite<SeeingTest>();

}  // namespace rl::test

#include "seeing_test.moc"
