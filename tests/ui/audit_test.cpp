#include "tests/support/scenes.h"
#include "tests/ui/driver.h"
#include "ui/charts/chart_view.h"
#include "ui/dialogs/dialogs.h"

namespace rl::test {

class AuditTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void findingsAreWalkedFixedInAClickAndComeBackOnUndo() {
    PlantedDataset data;
    setBoxes(data.records[2], {{{0.5F, 0.25F, 0.125F, 0.75F}}});
    setBoxes(data.records[5], {{{0, 0, 1.5F, 1}}});
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_N);
    user.waitFor("the first finding", [&] { return user.list().current() == RecordId(2); });
    user.click("fix-box-inverted");
    QCOMPARE(user.detail().picture.overlay.objects[0].box, kCatBox);
    QCOMPARE(listed(*user.analysis().findings()), Lines{"5 box-out-of-range 0"});
    user.press(Qt::Key_Z, Qt::ControlModifier);
    user.find("box-inverted");
    user.clickRow("sidebar", "Box outside the image");
    QCOMPARE(user.list().records(), RecordSet(RecordId(5)));
    QCOMPARE(user.find<QToolButton>("fix-box-out-of-range")->text(), "Clip to the image");
  }

  void aCauseIsShownBeforeAndAfterAndFixedFromItsCard() {
    SceneDataset data;
    data.writeBoxes(withAxesSwapped);
    for (Features& each : data.records) each[kClassId] = IntValues{2, 3, 2};
    Driver& user = start();
    user.open(data.write());
    QVERIFY(user.find<QLabel>("causeMessage")->text().startsWith("The x and y coordinates were exchanged"));
    user.find("causePictures");
    user.click("nextCause");
    QCOMPARE(user.find<QLabel>("causeMessage")->text(), "Every class id is one above its id in label_map.pbtxt.");
    user.click("dismissCause");
    user.clickRow("sidebar", "x and y exchanged");
    QCOMPARE(user.list().records().size(), 30);
    user.click("fixCause");
    user.waitFor("the card to go", [&] { return user.window().findChild<QWidget*>("cause")->isHidden(); });
    QCOMPARE(user.edits(), 1);
    QCOMPARE(user.analysis().findings()->tallies[Check::BoxOutOfRange].findings, 0);
    start().open(data.folder / "in");
    QCOMPARE(causesIn(*driver->analysis().findings()), Lines());
    driver->press(Qt::Key_Z, Qt::ControlModifier);
    driver->find("fixCause");
  }

  void aDismissalAndTheSettingsSurviveARestart() {
    PlantedDataset data;
    setBoxes(data.records[0], {});
    start().open(data.write());
    driver->click("dismiss-boxes-none");
    driver->trigger("auditSettings");
    driver->find<QDoubleSpinBox>("tiny_pixels")->setValue(40);
    driver->click("save");
    driver->choosePath(*folder / "audit.json");
    driver->confirm();
    Driver& user = start();
    user.open(data.folder / "in");
    QCOMPARE(user.analysis().findings()->tallies[Check::BoxesNone].findings, 0);
    QCOMPARE(user.analysis().findings()->tallies[Check::BoxTiny].findings, 7);
    QCOMPARE(must(readAuditSettings(*folder / "audit.json")), user.document().history().audit);
    user.click("dismiss-boxes-none");
    QCOMPARE(user.analysis().findings()->tallies[Check::BoxesNone].findings, 1);
  }

  void fixingAllIsPreviewedAndIsOneEdit() {
    PlantedDataset data;
    data.records[1][kWidth] = IntValues{640};
    setBoxes(data.records[4], {{kCatBox, 1, "Cat"}});
    Driver& user = start();
    user.open(data.write());
    QCOMPARE(user.find<QToolButton>("verdict")->text(), "2 errors");
    user.clickRow("sidebar", "Apply safe fixes…");
    user.waitFor("the preview", [&] { return user.find<QLabel>("count")->text().startsWith("2 records match."); });
    QCOMPARE(user.edits(), 0);
    user.confirm();
    QCOMPARE(user.edits(), 1);
    QCOMPARE(listed(*user.analysis().findings()), Lines{});
    QCOMPARE(user.find<QToolButton>("verdict")->text(), "No errors");
  }

  void theFixDialogOpensOnAFixThatWorksAndPicturesTheRecordThatIsClicked() {
    PlantedDataset data;
    for (const std::size_t record : {2U, 5U}) setBoxes(data.records[record], {{{0, 0, 1.25F, 1}}});
    Driver& user = start();
    user.open(data.write());
    user.click("verdict");
    QCOMPARE(user.list().size(), 2);
    ui::askToFix(&user.window(), user.document(), user.analysis(), user.document(), {Check::BoxOutOfRange});
    QTRY_COMPARE(user.find<QLabel>("caption0")->text(), "Record 2 now");
    QCOMPARE(user.find<QComboBox>("fix")->currentText(), "Clip to the image");
    user.clickRow("preview", "5");
    QTRY_COMPARE(user.find<QLabel>("caption0")->text(), "Record 5 now");
  }

  void theWindowStillFitsASmallScreenWithEveryPanelOpen() {
    PlantedDataset data;
    setBoxes(data.records[0], std::vector<PlantedBox>(12, {{0.5F, 0, 0.25F, 1.25F}}));
    Driver& user = start();
    user.open(data.write());
    user.find("box-inverted");
    for (const char* panel : {"showHistory", "showSpec", "showRecord"}) user.trigger(panel);
    QCOMPARE(user.window().size(), QSize(1280, 720));
    user.trigger("showHistory");  // which the next window would remember
  }

  void eitherOfTwoCopiesCanBeKept() {
    PlantedDataset data;
    data.records[3][kImage] = data.records[0][kImage];
    Driver& user = start();
    user.open(data.write());
    user.clickTile(3);
    user.click("fix-image-duplicate");
    user.find<QCheckBox>("keep3")->click();
    user.find<QCheckBox>("keep0")->click();
    user.confirm();
    QCOMPARE(user.analysis().statistics().dropped, 1);
    QVERIFY(!user.detail().dropped);
    QCOMPARE(listed(*user.analysis().findings()), Lines{});
  }

  void copiesWithDifferentLabelsAreKeptUnlessOneIsUnticked() {
    PlantedDataset data;
    data.records[3][kImage] = data.records[5][kImage] = data.records[0][kImage];
    setBoxes(data.records[3], {{kCatBox}});
    Driver& user = start();
    user.open(data.write());
    ui::askToFix(&user.window(), user.document(), user.analysis(), user.document(), {Check::ImageDuplicate});
    QTRY_VERIFY(user.find<QLabel>("count")->text().startsWith("1 record matches."));
    user.confirm();
    QCOMPARE(listed(*user.analysis().findings()), Lines{"3 image-duplicate 0"});
    user.clickTile(3);
    user.click("fix-image-duplicate");
    QVERIFY(user.find<QCheckBox>("keep0")->isChecked() && user.find<QCheckBox>("keep3")->isChecked());
    user.find<QCheckBox>("keep3")->click();
    user.confirm();
    QCOMPARE(user.analysis().statistics().dropped, 2);
  }

  void cropsAreSortedRelabelledAndDeletedTogether() {
    PlantedDataset data(4);
    setBoxes(data.records[2], {{{0, 0, 0.125F, 0.125F}}, {kDogBox, 2, "dog"}});
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_3, Qt::ControlModifier);
    ui::ObjectGrid& crops = user.window().views().objects();
    QCOMPARE(crops.size(), 8);
    user.choose("objectOrder", 1);
    QCOMPARE(crops.current(), (ObjectRef{RecordId(2), 0}));
    user.click(crops.viewport(), crops.cellRect(ViewRow(0)).center());
    user.click(crops.viewport(), crops.cellRect(ViewRow(1)).center(), Qt::ControlModifier);
    user.press(Qt::Key_2);
    for (const std::size_t record : {0U, 2U})
      QVERIFY(user.features(record)[kClassId] == FeatureValues(IntValues{2, 2}));
    user.clickRow("sidebar", "cat");
    QCOMPARE(crops.size(), 2);
    crops.setFocus();
    user.press(Qt::Key_A, Qt::ControlModifier);
    user.press(Qt::Key_Delete);
    QCOMPARE(user.analysis().statistics().boxes, 6);
    QCOMPARE(user.edits(), 2);
  }

  void statisticsFollowTheFilterAndABarNarrowsIt() {
    PlantedDataset data(6, 2);
    setBoxes(data.records[1], {{kCatBox}});
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_5, Qt::ControlModifier);
    const ui::StatisticsPage& page = user.window().views().statistics();
    QCOMPARE(page.statistics()->boxes, 15);
    user.clickRow("sidebar", "train");
    QCOMPARE(page.statistics()->boxes, 11);
    ui::ChartView* boxesPerImage = page.widget()->findChildren<ui::ChartView*>().at(1);
    user.click(boxesPerImage, boxesPerImage->placeOf(0).center().toPoint());
    QCOMPARE(user.list().filter().text(), "split = train and boxes = 1");
    QCOMPARE(page.statistics()->records, 1);
  }

  void theReportKeepsDatasetTextAsTextAndNamesNoFolder() {
    PlantedDataset data;
    data.labelMap += "item { id: 2 name: 'owl' }\n";
    data.records[1][kFilename] = BytesValues{"<script>alert(1)</script>"};
    setBoxes(data.records[1], {{kCatBox, 1, "\"><img src=x>"}});
    Driver& user = start();
    user.open(data.write());
    user.trigger("saveReport");
    user.choosePath(*folder / "report.html");
    const QString html = QString::fromStdString(bytesOf(*folder / "report.html"));
    QVERIFY(html.contains("&lt;script&gt;alert(1)") && html.contains("&quot;&gt;&lt;img src=x&gt;"));
    QVERIFY(html.contains("data:image/jpeg;base64,") && html.contains("label_map.pbtxt, line 3"));
    QVERIFY(!html.contains("<script") && !html.contains("<img src=x") && !html.contains(data.folder.path().c_str()));
  }

  void theReportNamesItsFilter() {
    const PlantedDataset data(6, 2);
    Driver& user = start();
    user.open(data.write());
    user.clickRow("sidebar", "val");
    user.trigger("saveReport");
    user.choosePath(*folder / "report.html");
    QVERIFY(bytesOf(*folder / "report.html").find("Only 2 of 8 records</b>, where <code>split = val") !=
            std::string::npos);
  }

  void besideTheCropsTheBoxThatIsClickedIsTheOneEdited() {
    const PlantedDataset data(4);
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.press(Qt::Key_A, Qt::ControlModifier);
    user.clickRow("objects", "dog");
    QCOMPARE(user.window().views().objects().selectedCount(), 0);
    user.press(Qt::Key_Delete);
    QCOMPARE(user.analysis().statistics().boxes, 7);
    QVERIFY(user.features(0)[kClassId] == FeatureValues(IntValues{1}));
  }

  void marksGoToTheRecordsOfTheCropsAndStatisticsDropNothing() {
    const PlantedDataset data(4);
    Driver& user = start();
    user.open(data.write());
    user.press(Qt::Key_3, Qt::ControlModifier);
    user.press(Qt::Key_A, Qt::ControlModifier);
    user.press(Qt::Key_Space);
    QCOMPARE(user.document().history().reviewed->size(), 4);
    user.press(Qt::Key_5, Qt::ControlModifier);
    user.press(Qt::Key_Delete);
    QCOMPARE(user.edits(), 0);
  }

  void aClassKeepsItsDigitWhenItsLastBoxGoes() {
    const PlantedDataset data(2);
    Driver& user = start();
    user.open(data.write());
    user.document().apply(Edit{op::DropObjects(), {}, filter("label = cat")});
    user.settle();
    QCOMPARE(user.analysis().classes().all()[0].uses(), 0);
    QCOMPARE(user.analysis().classes().all()[1].name, "dog");
  }

 private:
  using Lines = std::vector<std::string>;
};

const bool kAuditRegistered = registerSuite<AuditTest>();

}  // namespace rl::test

#include "audit_test.moc"
