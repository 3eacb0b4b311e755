#include <thread>

#include <QPushButton>

#include "tests/ui/driver.h"

namespace rl::test {

/// Bad input is explained, and no edit is ever lost.
class SafetyTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void aBadFileIsNamedAndWhatIsOpenStaysOpen() {
    Driver& user = startOn("detection");
    user.open(folder->write("<b>notes.tfrecord", "some words here"));
    QVERIFY(user.banner("open").contains("<b>notes.tfrecord: not a TFRecord file: a text file"));
    QCOMPARE(user.list().size(), 6);
    for (const QLabel* label : user.find("openBanner")->findChildren<QLabel*>())
      QCOMPARE(label->textFormat(), Qt::PlainText);
  }

  void damagedRecordsAndImagesSayWhyAndTheRestIsExported() {
    std::vector<std::string> payloads = payloadsIn(fixture("detection/train.tfrecord"));
    payloads[1] = payloadOf({{"image/encoded", BytesValues{"\xff\xd8\xff not really"}}});
    std::string bytes = fileOf(payloads);
    bytes[100] ^= 1;
    Driver& user = start();
    user.open(folder->write("in/x.tfrecord", bytes.substr(0, bytes.size() - 9)));
    QVERIFY(user.banner("problems").startsWith("x.tfrecord: the file is cut"));
    QVERIFY(user.find("record-corrupt")->findChild<QLabel*>("message")->text().contains("fails its checksum"));
    user.press(Qt::Key_D);
    QVERIFY(user.find("image-undecodable")->findChild<QLabel*>("message")->text().contains("JPEG"));
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.fill("folder", (*folder / "out").c_str());
    QVERIFY(user.find<QLabel>("note")->text().contains("skip what is damaged"));
    user.click("skipDamaged");
    user.confirm();
    QCOMPARE(payloadsIn(*folder / "out/x.tfrecord").size(), 4U);
  }

  void aZeroedOrEmptyShardIsNamedAndAnEmptyFolderIsFilled() {
    Driver& user = start();
    folder->write("in/part-0", bytesOf(fixture("detection/train.tfrecord")));
    folder->write("in/part-1", std::string(5000, '\0'));
    folder->write("in/part-2", "");
    fs::create_directory(*folder / "out");
    fs::permissions(*folder / "out", fs::perms::owner_all);
    user.open(*folder / "in");
    QVERIFY(user.banner("problems").contains("part-1: not a TFRecord file"));
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.fill("folder", (*folder / "out").c_str());
    QVERIFY(user.find<QLabel>("note")->text().contains("part-1: not a TFRecord file"));
    user.click("skipDamaged");
    QTRY_VERIFY(user.find<QLabel>("note")->text().contains("part-2: the file is empty"));
    user.confirm();
    QCOMPARE(payloadsIn(*folder / "out/part-0").size(), 6U);
    QVERIFY(fs::status(*folder / "out").permissions() == fs::perms::owner_all);
  }

  void editsAndMarksAreThereAfterARestartWithUndo() {
    startOn("detection").press(Qt::Key_Space);
    QTest::keyClick(&driver->window().views().grid(), Qt::Key_Delete);  // and close at once
    Driver& user = start();
    user.open(*folder / "detection");
    QCOMPARE(user.analysis().statistics().dropped, 1U);
    QVERIFY(user.document().history().reviewed->contains(RecordId(0)));
    user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user.analysis().statistics().dropped, 0U);
  }

  void aSourceCutWhileOpenOffersAReloadThatKeepsTheEdits() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_Delete);
    fs::resize_file(*folder / "detection/train.tfrecord", user.document().dataset().index.place(RecordId(2)).key.value);
    user.press(Qt::Key_End);
    QVERIFY(user.detail().damaged);
    user.click(user.find("filesBanner")->findChild<QPushButton*>(), {10, 10});
    QCOMPARE(user.list().size(), 2);
    QVERIFY(user.banner("history").contains("1 of 1 edit still applies"));
  }

  void whatIsBeingTypedGoesToItsOwnRecordWhenTheUserMovesOn() {
    Driver& user = startOn("detection");
    user.clickRow("features", "format");
    user.press(Qt::Key_Return);
    user.type("png");
    user.clickRow("sidebar", "bar");
    QCOMPARE(user.detail().id, RecordId(1));
    QCOMPARE(user.features(0).at("image/format"), FeatureValues(BytesValues{"png"}));
    QCOMPARE(user.features(1).at("image/format"), FeatureValues(BytesValues{"jpeg"}));

    user.click("showRecordButton");
    user.press(Qt::Key_Tab);
    user.press(Qt::Key_C);
    user.type("10 14 20 28");
    user.canvas().setFocus();
    user.click(&user.canvas(), {3, 3});
    QCOMPARE(std::get<FloatValues>(user.features(1).at("image/object/bbox/xmin"))[0], 0.25F);

    user.press(Qt::Key_F2);
    user.type("last");
    user.press(Qt::Key_W, Qt::ControlModifier);
    user.open(*folder / "detection");
    QCOMPARE(user.features(1).at("image/filename"), FeatureValues(BytesValues{"last.jpg"}));
  }

  void deleteMeansTheBoxThatWasClickedLast() {
    Driver& user = startOn("detection");
    user.clickRow("features", "format");
    user.clickRow("objects", "block");
    user.press(Qt::Key_Delete);
    QVERIFY(user.features(0).contains("image/format"));
    QCOMPARE(user.features(0).at("image/object/class/text"), FeatureValues(BytesValues{"disc"}));
  }

  void aBoxIsNotEditedByANumberThatABatchIsAboutToChange() {
    Driver& user = startOn("detection");
    user.document().apply({op::DeleteClass{"disc"}});
    user.window().models().record.deleteObjects({0});
    user.settle();
    QCOMPARE(user.features(0).at("image/object/class/text"), FeatureValues(BytesValues{"block"}));
  }

  void drawingEndsWhenThereIsNoRecord() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_W);
    user.clickRow("sidebar", "Dropped");
    user.drag({10, 10}, {200, 200});
    QVERIFY(!user.canvas().isDrawing());
    QCOMPARE(user.edits(), 0U);
  }

  void aDialogDoesNotOutliveItsDataset() {
    Driver& user = startOn("detection");
    user.click("addFeature");
    QVERIFY(user.top() != &user.window());
    user.open(fixture("pixels"));
    QCOMPARE(user.top(), &user.window());
  }

  void aFailedExportLosesNoEdit() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_Delete);
    user.exportTo(folder->write("file", "") / "out");
    QVERIFY(user.banner("task").contains("Nothing was exported"));
    QCOMPARE(user.edits(), 1U);
  }

  void aLongJobShowsProgressAndCanBeCancelled() {
    Driver& user = startOn("detection");
    bool stopped = false;
    const auto endless = [](Job& job) -> Result<> {
      job.beginStage("Waiting", 2);
      while (!job.stopRequested()) std::this_thread::yield();
      return cancelled();
    };
    user.window().models().tasks.queue(endless,
                                       [&](const Result<>& outcome) { stopped = outcome.error().cancelled(); });
    user.click("cancelJob");
    QVERIFY(stopped);
  }

  void aJournalThatCannotBeWrittenIsShownAtOnce() {
    folder->write("journals", "not a folder");
    Driver& user = startOn("detection");
    user.press(Qt::Key_Delete);
    QVERIFY(user.banner("journal").contains("not being saved"));
    QCOMPARE(user.edits(), 1U);
  }

  void aSecondWindowOnlyViews() {
    startOn("detection").press(Qt::Key_Delete);
    Driver second(*folder / "journals");
    second.open(*folder / "detection");
    QVERIFY(second.banner("journal").contains("another window"));
    second.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(second.edits(), 1U);
  }

  void aWorkspaceFileOpensItsDatasetForSomeoneElse() {
    startOn("detection").press(Qt::Key_Delete);
    driver->trigger("saveWorkspace");
    driver->choosePath(*folder / "work");
    driver->waitFor("the file", [&] { return isFile(*folder / "work.rlens"); });
    Driver other(*folder / "their-journals");
    other.open(fixture("pixels"));
    other.open(*folder / "work.rlens");
    other.waitFor("the edits", [&] { return other.analysis().statistics().dropped == 1; });
    QCOMPARE(other.document().dataset().root.filename(), "detection");
  }
};

const bool kSafetyRegistered = registerSuite<SafetyTest>();

}  // namespace rl::test

#include "safety_test.moc"
