#include "tests/ui/driver.h"

namespace rl::test {

/// Several boxes at once, the clipboard, class keys, keypoints, and tags.
class QuickEditingTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void severalBoxesAreMovedRelabelledAndDeletedInOneStepEach() {
    Driver& user = openRecord("pixels", 1);
    user.click(&user.canvas(), user.onCanvas({25, 28}));
    user.click(&user.canvas(), user.onCanvas({15, 34}), Qt::ShiftModifier);
    QCOMPARE(selection(), (std::vector<std::size_t>{2, 1}));
    user.drag({25, 28}, {27, 25});
    QCOMPARE(user.features(1).at(kXmin), FeatureValues(FloatValues{4, 5, 22}));
    user.press(Qt::Key_Left, Qt::ShiftModifier);  // as far as the first of them can go
    QCOMPARE(user.features(1).at(kXmin), FeatureValues(FloatValues{4, 0, 17}));
    user.press(Qt::Key_E);
    user.type("rod");
    user.press(Qt::Key_Return);
    QCOMPARE(user.features(1).at(kClassId), FeatureValues(IntValues{2, 4, 4}));
    user.press(Qt::Key_Delete);
    QCOMPARE(user.features(1).at(kClassText), FeatureValues(BytesValues{"block"}));
    QCOMPARE(user.edits(), 4U);
  }

  void aBandOrAClassSelectsItsBoxes() {
    Driver& user = openRecord("pixels", 4);
    user.drag({1, 5}, {30, 27}, /*release=*/true, Qt::ShiftModifier);
    QCOMPARE(selection(), (std::vector<std::size_t>{0, 1}));
    user.press(Qt::Key_Escape);
    user.click(&user.canvas(), user.onCanvas({15, 42}));
    user.press(Qt::Key_A, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(selection(), (std::vector<std::size_t>{0, 3}));
    QCOMPARE(user.edits(), 0U);
  }

  void boxesArePastedWithTheirOtherValues() {
    Driver& user = openRecord("rich", 1);
    user.clickRow("objects", "bar");
    user.press(Qt::Key_C, Qt::ControlModifier);
    for (int i = 0; i < 3; ++i) user.press(Qt::Key_D);
    user.press(Qt::Key_V, Qt::ControlModifier);
    const Features from = user.features(1);
    const Features onto = user.features(4);
    QCOMPARE(std::get<FloatValues>(onto.at(kXmin)).back(), 0.075F);
    QCOMPARE(std::get<IntValues>(onto.at("image/object/is_crowd")).back(), 1);
    QCOMPARE(std::get<FloatValues>(onto.at("image/object/keypoint/x")).back(), 0.45F);
    QCOMPARE(std::get<BytesValues>(onto.at("image/object/mask")).back(),
             std::get<BytesValues>(from.at("image/object/mask"))[1]);
    QCOMPARE(selection(), std::vector<std::size_t>{4});
    user.press(Qt::Key_V, Qt::ControlModifier);
    QVERIFY(user.banner("refusal").contains("already"));

    user.press(Qt::Key_D);  // a picture of another size, which the masks would not fit
    user.press(Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(sizeOf(user.features(5).at(kXmin)), 7U);
    const std::string mask = std::get<BytesValues>(user.features(5).at("image/object/mask")).back();
    QCOMPARE(must(probeImage(mask)), QSize(72, 48));
    QCOMPARE(user.edits(), 2U);
  }

  void aChosenKeyStaysAndSoDoTheColours() {
    Driver& user = openRecord("detection", 0);
    const ClassColours colours = user.analysis().colours();
    user.rightClickRow("sidebar", "disc");
    user.chooseItem("Shortcut Key");
    user.chooseItem("7");
    user.rightClickRow("sidebar", "block");
    user.chooseItem("Shortcut Key");
    user.chooseItem("1");
    Driver& again = start();
    again.open(*folder / "detection");
    for (const char* title : {"disc", "block", "bar"}) QCOMPARE(again.analysis().colours()[title], colours[title]);
    QCOMPARE(again.row("sidebar", "block").hint, "1");
    again.clickRow("objects", "block");
    again.press(Qt::Key_7);
    QCOMPARE(again.features(0).at(kClassText), FeatureValues(BytesValues{"disc", "disc"}));
  }

  void theChooserMatchesTheStartsOfWords() {
    Driver& user = openRecord("detection", 2);
    for (const char* name : {"black-bishop", "white-king", "white-bishop"}) user.document().apply({op::AddClass{name}});
    user.settle();
    user.press(Qt::Key_E);
    user.type("white bi");
    user.press(Qt::Key_Return);
    QCOMPARE(user.features(2).at(kClassText), FeatureValues(BytesValues{"white-bishop"}));
  }

  void cropsKeepTheirPlacesUntilTheyAreRegrouped() {
    Driver& user = startOn("detection");
    user.showView(3);
    const ui::ObjectGrid& crops = user.window().views().objects();
    user.press(Qt::Key_Right);
    const ObjectRef relabelled = *crops.current();
    user.press(Qt::Key_3);
    QCOMPARE(*crops.current(), relabelled);
    user.press(Qt::Key_Left);
    user.press(Qt::Key_Delete);
    QCOMPARE(crops.current()->record, relabelled.record);
    user.clickButton("Regroup");
    QVERIFY(crops.current()->record != relabelled.record);
    QVERIFY(!crops.isStale());
  }

  void eitherOfTwoConflictingBoxesCanBeKept() {
    Driver& user = openRecord("pixels", 1);
    for (const auto& [keep, title] : {std::pair("keep2", "disc"), {"keep3", "bar"}}) {
      user.document().apply(editOf(RecordId(1), op::AddObject{{0.5, 24 / 56.0, 0.775, 33 / 56.0}, "bar"}));
      user.settle();
      user.click(keep);
      QCOMPARE(user.features(1).at(kClassText), FeatureValues(BytesValues{"block", "bar", title}));
    }
  }

  void keypointsAreDraggedAndMasksSayThatTheyStay() {
    Driver& user = openRecord("rich", 1);
    const Features before = user.features(1);
    user.drag({31, 33}, {36, 14});
    const FloatValues xs = std::get<FloatValues>(user.features(1).at("image/object/keypoint/x"));
    QVERIFY(std::abs(xs.back() - 0.9) < 0.005);
    QCOMPARE(xs[4], 0.5F);
    QCOMPARE(user.features(1).at(kXmin), before.at(kXmin));
    QVERIFY(user.find<QLabel>("hint")->text().contains("The mask stays in place"));
    user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user.features(1), before);
  }

  void tagsAndNotesAreKeptCountedAndFilteredBy() {
    Driver& user = startOn("detection");
    user.clickTile(2, Qt::ShiftModifier);
    annotate("hard case", "");
    user.clickTile(4);
    user.press(Qt::Key_Return);
    user.clickRow("objects", "disc");
    annotate("ask, hard case", "is it <b>round</b>?");
    user.clickRow("objects", "bar");
    user.press(Qt::Key_Delete);  // its neighbour keeps the tag under another number

    Driver& again = start();
    again.open(*folder / "detection");
    QCOMPARE(again.row("sidebar", "hard case").detail, "4");
    QCOMPARE(again.row("objects", "disc").subtext, "# ask, hard case · is it <b>round</b>?");
    again.clickRow("sidebar", "Edited by hand");
    QCOMPARE(again.list().records(), RecordSet(RecordId(4)));
    again.clickRow("sidebar", "ask");
    again.showView(3);
    QCOMPARE(again.window().views().objects().size(), 1U);
    QCOMPARE(again.window().views().objects().currentTitle(), "disc");
    again.press(Qt::Key_Delete);
    QVERIFY(again.analysis().notes().size() == 1);
  }

  void goingToARecordTakesTheFocusFromTheFilter() {
    Driver& user = startOn("detection");
    user.press(Qt::Key_F, Qt::ControlModifier);
    user.press(Qt::Key_G, Qt::ControlModifier);
    user.type("4");
    user.press(Qt::Key_Return);
    user.press(Qt::Key_D);
    QCOMPARE(user.list().current(), RecordId(5));
  }

 private:
  static inline const std::string kXmin = "image/object/bbox/xmin";

  Driver& openRecord(const std::string& name, int record) {
    startOn(name).clickTile(record);
    driver->press(Qt::Key_Return);
    return *driver;
  }

  std::vector<std::size_t> selection() { return driver->window().models().record.selection(); }

  void annotate(const QString& tags, const QString& note) {
    driver->press(Qt::Key_T);
    driver->fill("tags", tags);
    driver->fill("noteText", note);
    driver->press(Qt::Key_Return);
  }
};

const bool kQuickEditingRegistered = registerSuite<QuickEditingTest>();

}  // namespace rl::test

#include "quick_editing_test.moc"
