#include "tests/support/process.h"
#include "tests/ui/driver.h"

namespace rl::test {

using Keys = std::vector<std::string>;

/// Open a dataset, change a label, rename a file, drop a record, undo, redo and export.
class MainJobTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void onAFixture() { doTheJob(fixture("detection"), "train.tfrecord", "label_map.pbtxt", 4); }

  void onRealPhotos() {
    if (!realData("")) QSKIP("RECORDLENS_TEST_DATA is not set");
    doTheJob(*realData("corpus/raccoon"), "test.record", "object-detection.pbtxt", 2);
  }

 private:
  void doTheJob(const fs::path& dataset, const std::string& shard, const std::string& labelMap, std::int64_t newId) {
    Driver& user = start();
    user.open(dataset);
    ui::RecordGrid& grid = user.window().views().grid();
    user.waitFor("thumbnails", [&] { return grid.isFullyLoaded(); });
    const Picture first = user.window().models().thumbnails.find(RecordId(0))->picture;
    QVERIFY(!first.image.pixels.isNull() && !first.overlay.objects.empty());

    user.clickTile(2);
    QTest::mouseDClick(grid.viewport(), Qt::LeftButton, {}, grid.cellRect(ViewRow(2)).center());
    QVERIFY(user.window().views().showsRecord());
    user.settle();
    user.click(&user.canvas(), user.canvas().rectOf(user.detail().picture.overlay.objects[0].box).center().toPoint());
    user.press(Qt::Key_E);
    user.type("panda");
    user.press(Qt::Key_Return);

    user.press(Qt::Key_A);
    user.press(Qt::Key_F2);
    user.type("renamed");
    user.press(Qt::Key_Return);
    user.press(Qt::Key_Escape);
    QVERIFY(!user.window().views().showsRecord());

    user.clickTile(4);
    user.press(Qt::Key_Delete);
    QCOMPARE(user.analysis().statistics().dropped, 1U);
    user.press(Qt::Key_Z, Qt::ControlModifier);
    user.click("undoButton");
    QCOMPARE(user.analysis().statistics().dropped + user.analysis().statistics().edited, 1U);
    user.click("redoButton");
    user.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(user.edits(), 3U);

    user.exportTo(*folder / "out");
    QVERIFY2(user.banner("task").contains("2 changed, 1 dropped"), qPrintable(user.banner("task")));
    std::vector<std::string> expected = payloadsIn(dataset / shard);
    expected.erase(expected.begin() + 4);
    const std::vector<std::string> written = payloadsIn(*folder / "out" / shard);
    QCOMPARE(written.size(), expected.size());
    for (std::size_t i = 0; i < written.size(); ++i) QCOMPARE(written[i] == expected[i], i != 1 && i != 2);
    QCOMPARE(changedKeys(expected[1], written[1]), Keys{"image/filename"});
    QCOMPARE(featuresOf(written[1]).at("image/filename"), FeatureValues(BytesValues{"renamed.jpg"}));
    QCOMPARE(changedKeys(expected[2], written[2]), Keys({"image/object/class/label", "image/object/class/text"}));
    QCOMPARE(std::get<BytesValues>(featuresOf(written[2]).at("image/object/class/text"))[0], "panda");
    QCOMPARE(std::get<IntValues>(featuresOf(written[2]).at("image/object/class/label"))[0], newId);
    QVERIFY(bytesOf(*folder / "out" / labelMap).ends_with(fmt::format("id: {}\n  name: 'panda'\n}}\n", newId)));

    QCOMPARE(runProgram({RECORDLENS_RLENS, "export", dataset, "--recipe", *folder / "out/recipe.json", "-o",
                         *folder / "again"})
                 .status,
             0);
    QVERIFY(filesIn(*folder / "again") == filesIn(*folder / "out"));
  }
};

const bool kMainJobRegistered = registerSuite<MainJobTest>();

}  // namespace rl::test

#include "main_job_test.moc"
