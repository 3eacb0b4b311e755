#include <QAbstractItemModelTester>
#include <QMimeData>
#include <QPushButton>

#include "tests/ui/driver.h"

namespace rl::test {

class BrowsingTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void aDroppedFolderOpensAndIsRemembered() {
    Driver& user = start();
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(fixture("gzip").c_str())});
    QDragEnterEvent enter(QPoint{200, 200}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({200, 200}, Qt::MoveAction | Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window(), &enter);
    QApplication::sendEvent(&user.window(), &drop);
    user.settle();
    QCOMPARE(drop.dropAction(), Qt::CopyAction);
    QCOMPARE(user.find<QLabel>("counts")->text(), "6 records · 12 boxes");
    QVERIFY(start().window().findChild<QMenu*>("recent")->actions().front()->text().endsWith("gzip"));
  }

  void theDemoOpensFromTheEmptyWindow() {
    Driver& user = start();
    user.click("openDemoButton");
    QCOMPARE(user.list().size(), 360);
  }

  void aClassFiltersAndAnEditedRecordStaysUntilTheFilterIsAppliedAgain() {
    Driver& user = start();
    const QAbstractItemModelTester tester(user.window().findChild<QAbstractItemView*>("sidebar")->model());
    user.open(fixture("detection"));
    user.clickRow("sidebar", "bar");
    QCOMPARE(user.find<QLineEdit>("filter")->text(), "label = bar");
    QCOMPARE(user.list().size(), 4);
    user.clickTile(1);
    user.press(Qt::Key_E);
    user.type("di");
    user.press(Qt::Key_Return);
    QCOMPARE(user.list().size(), 4);
    user.press(Qt::Key_F, Qt::ControlModifier);
    user.press(Qt::Key_Return);
    QCOMPARE(user.list().size(), 3);
    user.clickRow("sidebar", "bar");
    QCOMPARE(user.list().size(), 6);
  }

  void theFilterBarCompletesAndPointsAtErrors() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_F, Qt::ControlModifier);
    user.type("lab");
    user.press(Qt::Key_Tab);
    user.type("= bl");
    user.press(Qt::Key_Tab);
    QCOMPARE(user.find<QLineEdit>("filter")->text(), "label = block ");
    user.press(Qt::Key_Return);
    QCOMPARE(user.list().size(), 3);
    user.fill("filter", "widht > 3");
    user.press(Qt::Key_Return);
    QVERIFY(user.find<QLabel>("filterError")->text().contains("did you mean \"width\""));
    user.press(Qt::Key_Escape);
    QCOMPARE(user.list().size(), 6);
  }

  void viewsShareTheSortAndTheSelection() {
    Driver& user = startOn("detection");
    user.list().setSortOrder({SortKey::Boxes, true});
    user.settle();
    user.clickTile(0);
    user.clickTile(2, Qt::ShiftModifier);
    user.clickTile(1, Qt::ControlModifier);
    QCOMPARE(user.list().selection().toVector(), std::vector({RecordId(0), RecordId(4)}));
    user.click("showTableButton");
    user.press(Qt::Key_End);
    QCOMPARE(user.detail().id, RecordId(3));
    user.press(Qt::Key_G, Qt::ControlModifier);
    user.choose("kind", 1);
    user.fill("number", QString::number(user.document().dataset().index.place(RecordId(2)).key.value + 12));
    user.confirm();
    QCOMPARE(user.detail().id, RecordId(2));
  }

  void theWheelZoomsAtTheCursorAndADragPans() {
    Driver& user = startOn("detection");
    user.clickTile(3);
    user.press(Qt::Key_Return);
    ui::Canvas& canvas = user.canvas();
    const double fitted = canvas.scale();
    const QPoint cursor = user.onCanvas({16, 10});
    QWheelEvent wheel(cursor, canvas.mapToGlobal(cursor), {}, {0, 360}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&canvas, &wheel);
    QVERIFY(canvas.scale() > fitted * 1.9);
    QVERIFY((user.onCanvas({16, 10}) - cursor).manhattanLength() <= 3);
    QTest::mousePress(&canvas, Qt::LeftButton, {}, cursor);
    QTest::mouseMove(&canvas, cursor + QPoint(40, 20));
    QTest::mouseRelease(&canvas, Qt::LeftButton, {}, cursor + QPoint(40, 20));
    QVERIFY((user.onCanvas({16, 10}) - cursor - QPoint(40, 20)).manhattanLength() <= 3);
    user.press(Qt::Key_F);
    QCOMPARE(canvas.scale(), fitted);
  }

  void framesAndOtherImagesCanBeChosen() {
    Driver& user = startOn("sequence");
    user.press(Qt::Key_Return);
    user.press(Qt::Key_PageDown);
    user.press(Qt::Key_PageDown);
    QCOMPARE(user.canvas().picture().image.fullSize, QSize(72, 48));
    QCOMPARE(user.canvas().picture().overlay.objects.size(), 1U);
    user.open(folder->write("pair/x.tfrecord",
                            fileOf({payloadOf({{"image", BytesValues{bytesOf(fixture("images/colour.jpg"))}},
                                               {"depth", BytesValues{bytesOf(fixture("images/deep.png"))}}})})));
    user.press(Qt::Key_Return);
    user.choose("images", 1);
    QCOMPARE(user.canvas().picture().image.format, ImageFormat::Png);
  }

  void otherPayloadsOpenInTheTableAndCanBeDroppedAndExported() {
    Driver& user = start();
    user.open(folder->write("in/x.tfrecord", fileOf({fromHex("0803 1a03 636174"), "plain text", "\xff\xfe"})));
    QVERIFY(user.window().views().table().isVisible());
    user.press(Qt::Key_Return);
    QCOMPARE(user.find("payload")->findChild<QTreeWidget*>()->topLevelItem(1)->text(0), "3: \"cat\"");
    user.press(Qt::Key_Delete, Qt::ShiftModifier);
    user.exportTo(*folder / "out");
    QCOMPARE(payloadsIn(*folder / "out/x.tfrecord"), std::vector<std::string>({"plain text", "\xff\xfe"}));
  }

  void oneShardOffersItsSiblings() {
    folder->write("in/a-00001-of-00002", fileOf({"b"}));
    Driver& user = start();
    user.open(folder->write("in/a-00000-of-00002", fileOf({"a"})));
    user.click(user.find("siblingsBanner")->findChild<QPushButton*>(), {10, 10});
    QCOMPARE(user.list().size(), 2);
  }

  void optionsOpenAtAByteOffset() {
    Driver& user = startOn("gzip");
    const std::uint64_t offset = user.document().dataset().index.place(RecordId(4)).key.value;
    for (const std::uint64_t start : {offset + 1, offset}) {
      user.window().findChild<QAction*>("openWithOptions")->trigger();
      user.fill("offsets", QString::number(start));
      user.confirm();
      QCOMPARE(user.banner("open").contains(QString("start at %1 and").arg(offset)), start != offset);
    }
    QCOMPARE(user.list().size(), 2);
  }

  void aCorrectedLayoutIsPreviewedAndRemembered() {
    Driver& user = startOn("raw");
    QVERIFY(user.banner("layout").contains("recorded nowhere"));
    const Box guessed = user.detail().picture.overlay.objects[0].box;
    user.press(Qt::Key_L, Qt::ControlModifier);
    user.choose("order", 1);
    const Overlay& preview = user.find<ui::PictureView>("preview")->picture().overlay;
    user.waitFor("the preview",
                 [&] { return !preview.objects.empty() && preview.objects[0].box.xmin == guessed.ymin; });
    user.confirm();
    start().open(*folder / "raw");
    QCOMPARE(driver->detail().picture.overlay.objects[0].box.xmin, guessed.ymin);
    QVERIFY(driver->banner("layout").isEmpty());
  }
};

const bool kBrowsingRegistered = registerSuite<BrowsingTest>();

}  // namespace rl::test

#include "browsing_test.moc"
