#include "tests/ui/driver.h"

namespace rl::test {

class EditingTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void boxesAreDrawnDraggedResizedNudgedAndTyped() {
    Driver& user = openEmptyRecord();
    draw({10, 5}, {30, 25}, "bar");
    QCOMPARE(pixels(), FloatValues({10, 5, 30, 25}));
    QCOMPARE(user.features(3).at("image/object/class/label"), FeatureValues(IntValues{3}));
    user.drag({20, 15}, {24, 18});
    QCOMPARE(pixels(), FloatValues({14, 8, 34, 28}));
    user.drag({34, 28}, {80, 30});
    QCOMPARE(pixels(), FloatValues({14, 8, 64, 30}));
    user.press(Qt::Key_Left, Qt::ShiftModifier);
    user.press(Qt::Key_Down);
    QCOMPARE(pixels(), FloatValues({4, 9, 54, 31}));
    user.press(Qt::Key_C);
    user.type("1.5, 2, 30, 40");
    user.press(Qt::Key_Return);
    QCOMPARE(pixels(), FloatValues({1.5, 2, 30, 40}));
    QCOMPARE(user.edits(), 6U);
  }

  void escapeAbortsADrag() {
    Driver& user = openEmptyRecord();
    draw({10, 5}, {30, 25}, "bar");
    user.drag({20, 15}, {30, 20}, /*release=*/false);
    user.press(Qt::Key_Escape);
    QTest::mouseRelease(&user.canvas(), Qt::LeftButton, {}, user.onCanvas({30, 20}));
    user.settle();
    QCOMPARE(user.edits(), 1U);
    QVERIFY(user.window().views().showsRecord());
  }

  void smallAndLargeBoxesAreBothWithinReach() {
    Driver& user = openEmptyRecord();
    draw({20, 15}, {28, 22}, "disc");
    draw({2, 2}, {60, 38}, "block");
    const auto clickInBoth = [&] {
      user.click(&user.canvas(), user.onCanvas({24, 18}));
      return user.window().models().record.selected();
    };
    QCOMPARE(clickInBoth(), 0U);
    QCOMPARE(clickInBoth(), 1U);
    user.press(Qt::Key_D, Qt::ControlModifier);
    user.press(Qt::Key_1);
    user.press(Qt::Key_Tab);
    user.press(Qt::Key_Delete);
    const std::string first = user.analysis().classes().all()[0].name;
    QCOMPARE(user.features(3).at("image/object/class/text"), FeatureValues(BytesValues{"block", first}));
    user.press(Qt::Key_B);
    QVERIFY(user.canvas().picture().overlay.objects.empty());
    user.press(Qt::Key_B);
    QCOMPARE(user.canvas().picture().overlay.objects.size(), 2U);
  }

  void theSelectionStaysOnItsBoxWhileNeighboursComeAndGo() {
    Driver& user = openEmptyRecord();
    draw({2, 2}, {12, 12}, "disc");
    draw({20, 15}, {28, 22}, "bar");
    draw({40, 5}, {60, 38}, "block");
    ui::CurrentRecord& record = user.window().models().record;
    user.clickRow("objects", "bar");
    user.document().apply(editOf(RecordId(3), op::DeleteObject{0}));
    user.settle();
    QCOMPARE(record.selected(), 0U);
    user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(record.selected(), 1U);
    user.document().apply(editOf(RecordId(3), op::DeleteObject{1}));
    user.settle();
    QVERIFY(!record.selected());
  }

  void attributesAreListedAndCompleted() {
    Features features{
        {"image/encoded", BytesValues{bytesOf(fixture("images/colour.jpg"))}},
        {kClassText, BytesValues{"cat", "dog"}},
        {"image/object/is_crowd", IntValues{0, 1}},
        {"image/object/segmentation", BytesValues{"[[10.5, 20.5, 30.5, 40.5, 50.5, 60.5]]", std::string(5000, '1')}},
        {"image/object/score", FloatValues{0.5, 0.25}}};
    for (const std::string side : {"xmin", "ymin", "xmax", "ymax"})
      features["image/object/bbox/" + side] = FloatValues(2, side.ends_with("min") ? 0.5F : 0.75F);
    Driver& user = start();
    user.open(folder->write("train.record", fileOf({payloadOf(features)})));
    const std::vector<ui::ListRow> rows = user.find<ui::RowList>("objects")->rows();
    QCOMPARE(rows.at(0).subtext, "score 0.5");
    QVERIFY(rows.at(0).tip.contains("is_crowd 0"));
    QVERIFY(rows.at(0).tip.contains("segmentation [[10.5, "));
    QCOMPARE(rows.at(1).subtext, "is_crowd 1 · score 0.25");
    user.fill("filter", "object.is");
    user.press(Qt::Key_Tab);
    QCOMPARE(user.find<QLineEdit>("filter")->text(), "object.is_crowd ");
  }

  void theInspectorEditsAddsAndDeletesFeatures() {
    Driver& user = startOn("rich");
    const auto* inspector = user.window().findChild<ui::Inspector*>();
    const auto retype = [&](const QString& text) {
      user.press(Qt::Key_Return);
      user.type(text);
      user.press(Qt::Key_Return);
    };
    user.clickRow("features", "width");
    retype("wide");
    QVERIFY(user.banner("refusal").contains("not a number"));
    retype("65");
    QCOMPARE(user.features(0).at("image/width"), FeatureValues(IntValues{65}));
    user.clickRow("features", "confidence");
    user.press(Qt::Key_Right);
    user.clickRow("features", "[1]");
    retype("0.25");
    user.clickRow("features", "[0]");
    user.press(Qt::Key_Delete);
    QCOMPARE(user.features(0).at("team/confidence"), FeatureValues(FloatValues{0.25}));

    user.click("addFeature");
    user.fill("key", "extra");
    user.choose("kind", 2);
    user.fill("values", "1, 2 3");
    user.confirm();
    user.clickRow("features", "extra");
    user.press(Qt::Key_F2);
    user.type("more");
    user.press(Qt::Key_Return);
    QCOMPARE(user.features(0).at("more"), FeatureValues(IntValues{1, 2, 3}));

    user.clickRow("features", "encoded");
    inspector->featureCommands().saveValue(*folder / "saved.jpg");
    user.waitFor("the file", [&] { return isFile(*folder / "saved.jpg"); });
    QVERIFY(FeatureValues(BytesValues{bytesOf(*folder / "saved.jpg")}) == user.features(0).at("image/encoded"));
    inspector->featureCommands().replaceValue(fixture("images/alpha.png"));
    user.settle();
    QCOMPARE(user.detail().picture.image.format, ImageFormat::Png);
  }

  void aDigitLabelsEverySelectedImage() {
    std::vector<std::string> payloads;
    for (const std::int64_t label : {7, 7, 7, 2, 2})
      payloads.push_back(
          payloadOf({{"image", BytesValues{bytesOf(fixture("images/grey.jpg"))}}, {"label", IntValues{label}}}));
    Driver& user = start();
    user.open(folder->write("in/x.tfrecord", fileOf(payloads)));
    user.clickTile(1, Qt::ShiftModifier);
    user.press(Qt::Key_2);
    QCOMPARE(user.analysis().statistics().classes[0].imageLabels, 4U);
    QCOMPARE(user.features(1).at("label"), FeatureValues(IntValues{2}));
  }

  void aBatchRenamesAndFlagsAsOneStep() {
    Driver& user = startOn("detection");
    user.click("batchEditButton");
    user.fill("pattern", "\\d.*");
    user.waitFor("the warning", [&] { return user.find<QLabel>("note")->text().contains("6 records would share"); });
    user.fill("pattern", "_data_augmentation");
    user.fill("flag", "image/augmented");
    user.waitFor("the count", [&] { return user.find<QLabel>("count")->text() == "2 records match."; });
    QCOMPARE(user.find<QTreeWidget>("preview")->topLevelItem(1)->text(3), "\"scene_1.jpg\"");
    user.confirm();
    QCOMPARE(user.features(4).at("image/filename"), FeatureValues(BytesValues{"scene_4.jpg"}));
    QCOMPARE(user.features(4).at("image/augmented"), FeatureValues(IntValues{1}));
    QCOMPARE(user.features(5).at("image/augmented"), FeatureValues(IntValues{0}));

    user.press(Qt::Key_H, Qt::ControlModifier);
    user.clickRow("history", "As opened");
    QCOMPARE(user.analysis().statistics().edited, 0U);
  }

  void aBatchCanBeLimitedToTheFilter() {
    Driver& user = startOn("detection");
    user.fill("filter", "boxes > 2");
    user.press(Qt::Key_Return);
    user.press(Qt::Key_B, Qt::ControlModifier);
    user.choose("op", 3);
    user.fill("where", "label = block");
    user.confirm();
    QCOMPARE(user.analysis().statistics().boxes, 9U);
  }

  void classesAreRenamedMergedAndRenumbered() {
    Driver& user = startOn("detection");
    const QColor colour = user.analysis().classes().colours()["bar"];
    user.press(Qt::Key_K, Qt::ControlModifier);
    user.clickRow("classes", "bar");
    user.click("rename");
    user.type("rod");
    user.press(Qt::Key_Return);
    user.clickRow("classes", "disc");
    user.click("merge");
    user.type("blo");
    user.press(Qt::Key_Return);
    user.click("renumber");
    QCOMPARE(user.features(1).at("image/object/class/text"), FeatureValues(BytesValues{"block", "rod", "block"}));
    QCOMPARE(user.features(1).at("image/object/class/label"), FeatureValues(IntValues{1, 2, 1}));
    QCOMPARE(user.analysis().classes().colours()["rod"], colour);
  }

 private:
  /// Record 3 is 64 × 40, and this dataset's boxes are in pixels.
  Driver& openEmptyRecord() {
    startOn("pixels").clickTile(3);
    driver->press(Qt::Key_Return);
    return *driver;
  }

  void draw(QPointF from, QPointF to, const QString& label) {
    driver->press(Qt::Key_W);
    driver->drag(from, to);
    driver->type(label);
    driver->press(Qt::Key_Return);
  }

  FloatValues pixels() {
    FloatValues corners;
    for (const std::string& key : driver->document().layouts().main().boxKeys)
      corners.push_back(std::get<FloatValues>(driver->features(3).at(key)).at(0));
    return corners;
  }
};

const bool kEditingRegistered = registerSuite<EditingTest>();

}  // namespace rl::test

#include "editing_test.moc"
