#include <nlohmann/json.hpp>

#include <QClipboard>
#include <QFileDialog>
#include <QTreeWidget>

#include "core/tensor/encodings/nested.h"
#include "tests/ui/driver.h"
#include "ui/volume/volume_view.h"

namespace rl::test {

/// Volumes, their patches, and features seen as tensors.
class TensorTest : public WindowSuite {
  Q_OBJECT

  Driver& openRecordOf(const std::string& name) {
    Driver& user = start();
    user.open(folder->write(name, bytesOf(fixture("tensors/" + name))));
    user.press(Qt::Key_2, Qt::ControlModifier);
    return user;
  }
  QString text(const QString& label) { return driver->find<QLabel>(label)->text(); }
  QImage slice(int axis) { return driver->find<ui::SliceView>(QString("slice%1").arg(axis))->image(); }
  static QString fact(const char* name, std::size_t axis, std::size_t row, std::size_t column) {
    return QString::number(Json::parse(bytesOf(fixture("tensors/volumes.json")))[name][axis][row][column].get<int>());
  }
  void clickCell(int axis, QPointF cell) {
    auto* view = driver->find<ui::SliceView>(QString("slice%1").arg(axis));
    driver->waitFor("a slice", [&] { return !view->image().isNull(); });
    driver->click(view, view->transform().map(cell + QPointF(0.5, 0.5)).toPoint());
  }

 private Q_SLOTS:
  void cleanup() { reset(); }

  void theSlicesFollowTheCrosshairAndTheKeys() {
    Driver& user = openRecordOf("volume-proto.tfrecord.gz");
    QTRY_VERIFY(text("voxel").startsWith("[8, 12, 10] = "));
    QTRY_COMPARE(slice(2).size(), QSize(24, 16));
    const QImage middle = slice(0);
    for (int i = 0; i < 5; ++i) user.press(Qt::Key_PageUp);
    clickCell(0, {4, 15});
    QCOMPARE(text("voxel"), "[3, 15, 4] = " + fact("slices", 0, 15, 4));
    QCOMPARE(text("place2"), "Width 4 / 19");
    QTRY_VERIFY(slice(0) != middle);

    clickCell(2, {14, 8});
    for (int i = 0; i < 3; ++i) user.press(Qt::Key_PageDown);
    QCOMPARE(text("voxel"), "[8, 14, 7] = " + fact("slices", 2, 8, 14) + " · #1");
    user.choose("channel", 1);
    QTRY_COMPARE(text("voxel"), "[8, 14, 7] = -" + fact("slices", 2, 8, 14) + " · #1");
    user.find("slices")->setFocus();
    user.press(Qt::Key_D);
    QTRY_VERIFY(!text("voxel").contains("#1"));
    QVERIFY(text("voxel").startsWith("[8, 14, 7] = "));
  }

  void theWindowAndTheMaximumChangeThePixels() {
    Driver& user = openRecordOf("volume-raw.tfrecord.gz");
    QTRY_VERIFY(!slice(1).isNull());
    user.press(Qt::Key_M);
    user.fill("level", fact("maxima", 1, 8, 7));
    user.press(Qt::Key_Return);
    user.fill("windowWidth", "2");
    user.press(Qt::Key_Return);
    QVERIFY(!user.find<QToolButton>("autoWindow")->isChecked());
    QTRY_COMPARE(slice(1).pixel(7, 8), qRgb(128, 128, 128));
    QCOMPARE(slice(1).pixel(0, 0), qRgb(0, 0, 0));
    user.choose("colourMap", 1);
    QTRY_COMPARE(slice(1).pixel(0, 0), qRgb(255, 255, 255));
  }

  void patchesAreCountedChosenAndSaved() {
    Driver& user = openRecordOf("volume-raw.tfrecord.gz");
    QTRY_VERIFY(!slice(0).isNull());
    user.press(Qt::Key_P);
    QTRY_COMPARE(text("patchOutput"), "1 × 2 × 3 × 3 × 512 · 18 KB");
    user.choose("padding", 1);
    QTRY_COMPARE(text("patchShares"), "12 patches · 66.7% hold a label · 20.0% of voxels left out");
    auto* gallery = user.find<ui::PatchGallery>("patchGallery");
    user.click(gallery->viewport(), gallery->tileRect(3).center());
    gallery->setFocus();
    user.press(Qt::Key_PageDown);
    user.press(Qt::Key_PageDown);
    QCOMPARE(text("patchPlace"), "[0, 1, 1], plane 2 / 7");
    QVERIFY(text("voxel").startsWith("[2, 12, 12] = "));

    user.click("savePatches");
    user.choosePath(*folder / "patches.npy");
    QTRY_VERIFY(text("patchNote").startsWith("Saved"));
    QCOMPARE(bytesOf(*folder / "patches.npy").size(), 128U + 12 * 512 * 2);
    user.find<QSpinBox>("ksize0")->setValue(40);
    QVERIFY(text("patchNote").contains("patch of 40 does not fit an axis of 16"));
  }

  void patchesAreCountedInAllRecordsAndGoIntoThePython() {
    Driver& user = start();
    for (const char* name : {"set/a.tfrecord.gz", "set/b.tfrecord.gz"})
      folder->write(name, bytesOf(fixture("tensors/volume-raw.tfrecord.gz")));
    user.open(*folder / "set");
    user.showView(2);
    QTRY_VERIFY(!slice(0).isNull());
    user.press(Qt::Key_P);
    user.choose("padding", 1);
    user.click("allPatches");
    const std::int64_t records = user.list().size();
    QTRY_VERIFY(text("patchTotals").startsWith(QString("In %1 records: %2 patches").arg(records).arg(12 * records)));
    QVERIFY(text("patchTotals").endsWith("66.7% hold a label · 20.0% of voxels left out"));
    user.press(Qt::Key_P, Qt::ControlModifier);
    user.click("copyPythonButton");
    QVERIFY(QApplication::clipboard()->text().contains(
        R"(ksizes=[1, 8, 8, 8, 1], strides=[1, 8, 8, 8, 1], padding="VALID")"));
  }

  void thePatchesFollowTheColourOfAClass() {
    Driver& user = openRecordOf("volume-raw.tfrecord.gz");
    user.press(Qt::Key_P);
    const auto showsMagenta = [gallery = user.find("patchGallery")] {
      const QImage image = gallery->grab().toImage().convertToFormat(QImage::Format_RGB32);
      const std::span pixels(reinterpret_cast<const QRgb*>(image.constBits()), image.sizeInBytes() / sizeof(QRgb));
      return std::ranges::any_of(pixels,
                                 [](QRgb pixel) { return std::min(qRed(pixel), qBlue(pixel)) > qGreen(pixel) + 50; });
    };
    user.document().setColour("#1", Qt::magenta);
    QTRY_VERIFY(showsMagenta());
    user.document().setColour("#1", Qt::green);
    QTRY_VERIFY(!showsMagenta());
  }

  void patchesAndTheSpecFitASmallScreenTogether() {
    Driver& user = openRecordOf("volume-raw.tfrecord.gz");
    user.press(Qt::Key_P);
    user.find("patchGallery");
    user.trigger("showSpec");
    QCOMPARE(user.window().size(), QSize(1280, 720));
  }

  void aGuessedShapeIsSaidToBeOneAndAnotherIsRemembered() {
    Driver& user = openRecordOf("volume-flat.tfrecord.gz");
    QVERIFY(user.banner("layout").contains("taken to be 16 × 24 × 20"));
    auto* format = user.find<QToolButton>("volumeFormat");
    QTRY_COMPARE(format->text(), "16 × 24 × 20, a guess · float32");
    user.waitFor("the candidates", [&] {
      Q_EMIT format->menu()->aboutToShow();
      return format->menu()->actions().size() > 4;
    });
    QVERIFY(format->menu()->actions()[1]->isChecked());
    const QString other = format->menu()->actions()[2]->text();
    format->menu()->actions()[2]->trigger();
    QTRY_COMPARE(format->text(), other + " · float32");
    QVERIFY(user.detail().picture.volume->labels);

    Driver& again = start();
    again.open(*folder / "volume-flat.tfrecord.gz");
    QCOMPARE(ui::qs(formatShape(again.detail().picture.volume->voxels.tensor().shape())), other);
    again.press(Qt::Key_L, Qt::ControlModifier);
    again.fill("tensorShape", "16,24,-1");
    again.press(Qt::Key_Tab);
    again.confirm();
    QCOMPARE(again.detail().picture.volume->voxels.size(), (Voxel{16, 24, 20}));
  }

  void aRaggedFeatureOpensFromTheTreeAndAValueIsEditedAndUndone() {
    Driver& user = openRecordOf("volume-proto.tfrecord.gz");
    auto* tree = user.find<QTreeWidget>("features");
    tree->setCurrentItem(tree->findItems("rows", Qt::MatchExactly).front());
    QCOMPARE(tree->currentItem()->text(1), "ragged [[[1, 2], []], [], [[3]]]");
    QTest::keyClick(tree, Qt::Key_Return);
    QTRY_COMPARE(text("nestedRows"), "[[[1, 2], []], [], [[3]]]");
    QCOMPARE(text("tensorRange"), "1 to 3");
    auto* table = user.find<ui::TensorTable>("tensorValues");
    const auto enter = [&](const char* value) {
      QTest::keyClick(table, Qt::Key_Return);
      QTest::keyClicks(table->findChild<QLineEdit*>(), value);
      QTest::keyClick(table->findChild<QLineEdit*>(), Qt::Key_Return);
    };
    QTest::keyClick(table, Qt::Key_End, Qt::ControlModifier);
    enter("300");
    QVERIFY(text("tensorNote").contains("300 does not fit int8"));
    enter("-7");
    QTRY_COMPARE(text("tensorReadout"), "[2, 0, 0] = -7");
    const std::string stored = std::get<BytesValues>(user.features(0)["rows"]).at(0);
    QCOMPARE(nestedToText(must(parseSerialized(stored)).tensor), "[[[1, 2], []], [], [[-7]]]");
    user.waitFor("the focus", [&] { return table->isActiveWindow(); });
    QTest::keyClick(table, Qt::Key_Z, Qt::ControlModifier);
    QTRY_COMPARE(text("tensorReadout"), "[2, 0, 0] = 3");
  }

  void aRecordThatIsATensorIsShownAndEdited() {
    Driver& user = openRecordOf("saved.snapshot");
    QTRY_COMPARE(text("tensorReadout"), "[0, 0] = 1.5");
    user.click("tensorValues");
    user.press(Qt::Key_Return);
    user.type("NaN");
    user.press(Qt::Key_Return);
    QTRY_COMPARE(text("tensorNaN"), "1");
    QCOMPARE(user.edits(), 1U);
  }

  void aTensorIsNeverSavedOverItsSource() {
    Driver& user = openRecordOf("saved.snapshot");
    QTRY_COMPARE(text("tensorCount"), "4");
    fs::create_symlink(*folder / "saved.snapshot", *folder / "link.npy");
    user.click("saveNpy");
    user.window().findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
    user.choosePath(*folder / "link.npy");
    QTRY_VERIFY(text("tensorNote").contains("link.npy"));
    QCOMPARE(bytesOf(*folder / "saved.snapshot"), bytesOf(fixture("tensors/saved.snapshot")));
  }

  void aFlatListIsGivenAShapeAndBecomesTheVolume() {
    Driver& user = start();
    user.open(folder->write("x.tfrecord", fileOf({payloadOf({{"<b>numbers", FloatValues(60, 2)}})})));
    user.press(Qt::Key_2, Qt::ControlModifier);
    QTRY_COMPARE(text("tensorCount"), "60");
    user.fill("tensorShape", "3 4 6");
    user.press(Qt::Key_Return);
    QTRY_VERIFY(text("tensorNote").contains("takes 72 values, but there are 60"));
    user.fill("tensorShape", "3 4 ?");
    user.press(Qt::Key_Return);
    user.click("showAsVolume");
    user.press(Qt::Key_2, Qt::ControlModifier);
    QTRY_COMPARE(text("voxel"), "[1, 2, 2] = 2");
  }
};

const bool kTensorRegistered = registerSuite<TensorTest>();

}  // namespace rl::test

#include "tensor_test.moc"
