#include <QComboBox>

#include "core/edit/ops/ops.h"
#include "tests/ui/driver.h"

namespace rl::test {

/// Two files from different writers, opened together.
class LayoutsTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void theBoxesOfBothFilesAreShownEditedAndExported() {
    Driver& user = openBoth();
    QCOMPARE(user.analysis().statistics().boxes, 4U);
    user.press(Qt::Key_Return);
    for (const std::size_t record : {1U, 2U}) {
      user.press(Qt::Key_D);
      QCOMPARE(user.detail().picture.overlay.objects.size(), 1U);
      const QPointF size(user.detail().imageSize().width(), user.detail().imageSize().height());
      user.drag(size * 0.625, size * 0.5);
      QVERIFY(user.detail().picture.overlay.objects[0].box.xmin < 0.45F);
      user.press(Qt::Key_W);
      user.drag(size * 0.1, size * 0.3);
      user.press(Qt::Key_Return);
      user.press(Qt::Key_2);
      user.press(Qt::Key_F2);
      user.type("renamed");
      user.press(Qt::Key_Return);
      QCOMPARE(user.features(record).contains(kFilename), record == 1);
    }
    QCOMPARE(user.banner("refusal"), "");
    user.exportTo(*folder / "out");
    const Features train = featuresOf(payloadsIn(*folder / "out/train.record").at(1));
    const Features val = featuresOf(payloadsIn(*folder / "out/val.record").at(0));
    QCOMPARE(train.at(kClassId), FeatureValues(IntValues{2, 2}));
    QCOMPARE(train.at(kFilename), FeatureValues(BytesValues{"renamed.jpg"}));
    QCOMPARE(val.at("objects/label"), FeatureValues(IntValues{1, 2}));
    QCOMPARE(sizeOf(val.at("objects/bbox")), 8U);
    QCOMPARE(val.at("image/file_name"), FeatureValues(BytesValues{"renamed.jpg"}));
  }

  void aLayoutIsCorrectedOnlyInTheFilesThatShareIt() {
    Driver& user = openBoth();
    const Layouts before = user.document().layouts();
    user.clickTile(2);
    user.press(Qt::Key_L, Qt::ControlModifier);
    QVERIFY(user.find<QLabel>("layoutFiles")->text().contains("val.record"));
    user.choose("order", static_cast<int>(BoxOrder::Xywh));
    user.confirm();
    QCOMPARE(user.document().layouts().forShard(0), before.forShard(0));
    QCOMPARE(user.document().layouts().forShard(1).boxOrder, BoxOrder::Xywh);
    QCOMPARE(user.detail().picture.overlay.objects[0].box.xmax, 1.25F);
    user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user.document().layouts(), before);
  }

  void aBatchEditOffersTheFilenameKeyOfEach() {
    Driver& user = openBoth();
    user.clickTile(2);
    user.press(Qt::Key_B, Qt::ControlModifier);
    const auto* keys = user.find<QComboBox>("key");
    QCOMPARE(keys->currentText(), "image/file_name");
    QCOMPARE(keys->itemText(0) + ' ' + keys->itemText(1), "image/file_name image/filename");
  }

 private:
  /// Each file has two records, with one box each: of class 1, and of class 2.
  Driver& openBoth() {
    const BytesValues image{bytesOf(fixture("images/colour.jpg"))};
    std::vector<std::string> train;
    std::vector<std::string> val;
    for (const std::int64_t id : {1, 2}) {
      const BytesValues name{fmt::format("{}.jpg", id)};
      Features features{{"image/encoded", image}, {kFilename, name}, {kClassId, IntValues{id}}};
      for (const std::string side : {"xmin", "ymin", "xmax", "ymax"})
        features["image/object/bbox/" + side] = FloatValues{side.ends_with("min") ? 0.5F : 0.75F};
      train.push_back(payloadOf(features));
      val.push_back(payloadOf({{"image", image},
                               {"image/file_name", name},
                               {"objects/bbox", FloatValues{0.5F, 0.5F, 0.75F, 0.75F}},
                               {"objects/label", IntValues{id}}}));
    }
    folder->write("ds/train.record", fileOf(train));
    folder->write("ds/val.record", fileOf(val));
    start().open(*folder / "ds");
    return *driver;
  }
};

const bool kLayoutsRegistered = registerSuite<LayoutsTest>();

}  // namespace rl::test

#include "layouts_test.moc"
