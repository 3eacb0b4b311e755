#include <QTreeWidget>

#include "core/workspace/workspace_file.h"
#include "tests/ui/driver.h"

namespace rl::test {

/// Growing a dataset, comparing it with another version, and coming back to it.
class VersionsTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void imagesAreAddedLabelledUndoneAndExported() {
    Driver& user = startOn("pixels");
    folder->write("new/a.jpg", bytesOf(fixture("images/colour.jpg")));
    folder->write("new/b.png", bytesOf(fixture("images/palette.png")));
    user.trigger("addRecords");
    user.fill("path", ui::qs((*folder / "new").string()));
    user.confirm();
    QCOMPARE(user.list().records(), RecordSet({RecordId(6), RecordId(8)}));
    user.press(Qt::Key_W);
    user.drag({2, 3}, {12, 9});
    user.type("bar");
    user.press(Qt::Key_Return);
    QCOMPARE(user.features(6).at("image/object/bbox/xmax"), FeatureValues(FloatValues{12}));
    for (int i = 0; i < 2; ++i) user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user.document().dataset().index.size(), 6U);

    Driver& again = start();
    again.open(*folder / "pixels");
    for (int i = 0; i < 2; ++i) again.press(Qt::Key_Y, Qt::ControlModifier);
    again.exportTo(*folder / "out");
    const std::vector<std::string> written = payloadsIn(*folder / "out/train.tfrecord");
    QCOMPARE(written.size(), 8U);
    QCOMPARE(featuresOf(written[6]).at(kClassId), FeatureValues(IntValues{3}));
    QCOMPARE(featuresOf(written[7]).at("image/format"), FeatureValues(BytesValues{"png"}));
  }

  void selectedRecordsMoveToAnotherSplit() {
    Driver& user = startOn("detection");
    user.clickTile(1);
    user.clickTile(4, Qt::ControlModifier);
    ui::RecordGrid& grid = user.window().views().grid();
    user.rightClick(grid.viewport(), grid.cellRect(ViewRow(4)).center());
    user.chooseItem("Move to Split");
    user.chooseItem("New Split");
    user.type("valid");
    user.confirm();
    QCOMPARE(user.row("sidebar", "train").detail, "4");
    user.clickRow("sidebar", "val");
    QCOMPARE(user.list().records().toVector(), (std::vector{RecordId(1), RecordId(4)}));
    user.exportTo(*folder / "out");
    QCOMPARE(payloadsIn(*folder / "out/train.tfrecord").size(), 4U);
    QCOMPARE(payloadsIn(*folder / "out/val.tfrecord").at(1), payloadsIn(*folder / "detection/train.tfrecord").at(4));
  }

  void aResplitShowsEachClassesShare() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.click("split");
    user.fill("shares", "train=0.5,val=0.5");
    auto* table = user.find<QTreeWidget>("balance");
    QTRY_COMPARE(table->topLevelItemCount(), 3);
    std::map<QString, QString> shown;
    for (int i = 0; i < 3; ++i) shown[table->topLevelItem(i)->text(0)] = table->topLevelItem(i)->text(2);
    user.fill("folder", ui::qs((*folder / "out").string()));
    user.confirm();
    std::map<QString, int> inVal;
    for (const std::string& payload : payloadsIn(*folder / "out/val.tfrecord")) {
      const Features features = featuresOf(payload);
      if (!features.contains(kClassText)) continue;
      if (const auto* texts = std::get_if<BytesValues>(&features.at(kClassText))) {
        for (const std::string& text : *texts) ++inVal[ui::qs(text)];
      }
    }
    for (const auto& [title, text] : shown)
      QCOMPARE(text, QString("%1 (%2%)").arg(inVal[title]).arg(inVal[title] * 25));
  }

  void someonesChangesAreAcceptedAndRejectedByKey() {
    Driver& user = startOn("pixels");
    saveWorkspaceOf({editOf(RecordId(1), op::SetObject{.object = 2, .label = "bar"}),
                     editOf(RecordId(1), op::SetObject{0, ExactBox{8 / 40.0, 36 / 56.0, 17 / 40.0, 48 / 56.0}}),
                     editOf(RecordId(4), op::DeleteObject{1}), editOf(RecordId(5), op::DropRecords())});
    user.document().apply(
        editOf(RecordId(2), op::SetObject{.object = 0, .label = "disc"}));  // which is not offered back
    user.trigger("compareWithFile");
    user.choosePath(*folder / "theirs.rlens");
    QCOMPARE(user.list().records().toVector(), (std::vector{RecordId(1), RecordId(4), RecordId(5)}));
    user.press(Qt::Key_Return);
    QCOMPARE(offered(), (QStringList{"box 0: moved 4 px", "box 2: disc to bar"}));
    user.press(Qt::Key_X);
    user.press(Qt::Key_Y);
    QCOMPARE(user.features(1).at(kClassText), FeatureValues(BytesValues{"block", "bar", "bar"}));
    QCOMPARE(user.features(1).at("image/object/bbox/xmin"), FeatureValues(FloatValues{4, 3, 20}));
    QCOMPARE(user.list().current(), RecordId(4));

    Driver& again = start();
    again.open(*folder / "pixels");
    QCOMPARE(offered(), QStringList{"box 1: bar deleted"});
    QTest::keyClicks(again.focused(), "yy");  // typed ahead
    again.settle();
    QCOMPARE(sizeOf(again.features(4).at(kClassText)), 3U);
    QCOMPARE(again.analysis().statistics().dropped, 1U);
    QVERIFY(again.banner("compare").contains("no change is left, 1 rejected"));
    again.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(offered(), QStringList{"record dropped"});
  }

  void aSecondDatasetIsComparedByImageAndItsOwnRecordsAdded() {
    const DatasetPtr theirs = open(fixture("detection"));
    must(exportTo(edited(theirs, {editOf(RecordId(0), op::DropRecords()),
                                  {op::RegexReplace{kFilename, "scene_5", "x"}},
                                  editOf(RecordId(5), op::DeleteObject{0})}),
                  {.folder = *folder / "ours"}));
    Driver& user = start();
    user.open(*folder / "ours");
    user.trigger("compareWithFolder");
    user.choosePath(fixture("detection"));
    QCOMPARE(offered(), (QStringList{"new box: bar", "renamed to scene_5.jpg"}));
    user.press(Qt::Key_Y, Qt::ShiftModifier);
    QCOMPARE(user.features(4).at(kFilename), FeatureValues(BytesValues{"scene_5.jpg"}));
    user.clickButton("Add Those");
    QCOMPARE(user.features(5), featuresAt(RecordSource(theirs), 0));
    QVERIFY(user.banner("compare").endsWith("no change is left."));
  }

  void handEditsAreCarriedOntoARegeneratedDataset() {
    Driver& user = startOn("pixels");
    user.document().apply(editOf(RecordId(1), op::SetObject{.object = 2, .label = "bar"}));
    user.document().apply(editOf(RecordId(2), op::SetObject{.object = 0, .label = "disc"}));
    user.settle();
    must(exportTo(edited(open(fixture("detection")), {editOf(RecordId(1), op::DeleteObject{0}),
                                                      editOf(RecordId(2), op::DeleteObject{0}),
                                                      {op::RegexReplace{kFilename, "scene", "photo"}}}),
                  {.folder = *folder / "new", .shuffleSeed = 3}));
    user.open(*folder / "new");
    user.trigger("carryFromFolder");
    user.choosePath(*folder / "pixels");
    QVERIFY(user.banner("task").contains("scene_2.jpg: “box 0: bar to disc” does not fit: that box is gone here"));
    user.clickRow("sidebar", "Edited by hand");
    QCOMPARE(user.list().size(), 1);
    QCOMPARE(user.features(user.list().current()->value).at(kClassText), FeatureValues(BytesValues{"bar", "bar"}));
  }

  void reopeningReturnsToTheSamePlace() {
    Driver& user = startOn("detection");
    user.clickRow("sidebar", "disc");
    user.trigger("descending");
    user.clickTile(1);
    user.press(Qt::Key_Return);
    Driver& again = start();
    again.open(*folder / "detection");
    QCOMPARE(again.list().filter().text(), "label = disc");
    QVERIFY(again.list().sortOrder().descending);
    QCOMPARE(again.list().current(), RecordId(4));
    QVERIFY(again.window().views().showsRecord());
  }

  void aWorkspaceWhoseDataHasMovedOffersToLocateIt() {
    folder->copyFixture("pixels");
    saveWorkspaceOf({editOf(RecordId(4), op::DeleteObject{1})});
    fs::rename(*folder / "pixels", *folder / "moved");
    Driver& user = start();
    user.open(*folder / "theirs.rlens");
    user.clickButton("Locate…");
    user.choosePath(*folder / "moved");
    user.waitFor("the workspace", [&] { return user.document().isComplete() && user.edits() == 1; });
    QCOMPARE(sizeOf(user.features(4).at(kClassText)), 3U);
  }

 private:
  void saveWorkspaceOf(std::vector<Edit> edits) {
    History history;
    history.adopt(edited(open(*folder / "pixels"), std::move(edits)));
    must(writeWorkspaceFile(*folder / "theirs.rlens", history));
  }

  QStringList offered() {
    QStringList words;
    for (const ui::ListRow& row : driver->find<ui::RowList>("changes")->rows()) words << row.text;
    return words;
  }
};

const bool kVersionsRegistered = registerSuite<VersionsTest>();

}  // namespace rl::test

#include "versions_test.moc"
