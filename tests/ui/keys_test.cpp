#include <QLineEdit>
#include <QPushButton>
#include <QTest>

#include "tests/ui/driver.h"

namespace rl::test {

/// Keys are never dropped, and keep their meaning.
class KeysTest : public WindowSuite {
  Q_OBJECT

  /// Records with one box each, of the classes in turn.
  Driver& startWithBoxes(std::size_t count, const BytesValues& classes) {
    std::vector<std::string> payloads;
    for (std::size_t i = 0; i < count; ++i) {
      Features features{{kFilename, BytesValues{std::to_string(i)}},
                        {"image/encoded", BytesValues{bytesOf(fixture("images/colour.jpg"))}},
                        {kClassText, BytesValues{classes[i % classes.size()]}}};
      for (const std::string side : {"xmin", "ymin", "xmax", "ymax"})
        features["image/object/bbox/" + side] = FloatValues{side.ends_with("min") ? 0.5F : 0.75F};
      payloads.push_back(payloadOf(features));
    }
    start().open(folder->write("ds/train.record", fileOf(payloads)));
    return *driver;
  }

  /// With no pause, so that no record has been read by the time of the next key.
  void typeAhead(const QString& keys) {
    for (const QChar key : keys) QTest::keyClick(driver->focused(), key.toLatin1());
    driver->settle();
  }

  std::string labelsOf(std::size_t record) {
    return join(std::get<BytesValues>(driver->features(record).at(kClassText)), " ");
  }

  QString keysAndColours() {
    const ui::ClassList& classes = driver->analysis().classes();
    QStringList lines;
    for (const ClassCount& each : classes.all())
      lines << QString("%1 %2 %3")
                   .arg(classes.keyOf(each).value_or(0))
                   .arg(each.name.c_str(), classes.colourOf(each).name());
    return lines.join(", ");
  }

 private Q_SLOTS:
  void cleanup() { reset(); }

  void keysTypedAheadOfThePicturesWaitForTheirRecords() {
    Driver& user = startWithBoxes(40, {"a", "b", "c"});
    user.press(Qt::Key_Return);
    typeAhead(QString("3 2 ").repeated(20));
    for (std::size_t record = 0; record < 40; ++record) QCOMPARE(labelsOf(record), record % 2 == 0 ? "c" : "b");
    QCOMPARE(user.document().history().reviewed->size(), 40U);
  }

  void aNameTypedAheadGoesToTheChooserThatIsNotOpenYet() {
    Driver& user = startWithBoxes(4, {"a", "b"});
    user.press(Qt::Key_Return);
    typeAhead("dedawn\rd1");
    QCOMPARE(labelsOf(0) + labelsOf(1) + labelsOf(2) + labelsOf(3), "adawnab");
    QCOMPARE(user.detail().id, RecordId(2));
  }

  void keysInTheObjectsViewWaitForTheNewList() {
    Driver& user = startWithBoxes(12, {"a", "b"});
    user.press(Qt::Key_3, Qt::ControlModifier);
    typeAhead("2d2dd2");
    QCOMPARE(labelsOf(0) + labelsOf(2) + labelsOf(4) + labelsOf(6) + labelsOf(8), "bbaba");
    QCOMPARE(user.banner("refusal"), "");
  }

  void aClickWaitsForTheKeysBeforeIt() {
    Driver& user = startWithBoxes(6, {"a", "b"});
    auto& grid = user.window().views().grid();
    for (const char key : {'d', 'd', '2'}) QTest::keyClick(user.focused(), key);
    QTest::mouseClick(user.window().windowHandle(), Qt::LeftButton, {},
                      grid.viewport()->mapTo(&user.window(), grid.cellRect(ViewRow(4)).center()));
    user.settle();
    QCOMPARE(labelsOf(2) + labelsOf(4), "ba");
    QCOMPARE(user.detail().id, RecordId(4));
  }

  void classesKeepTheirKeysAndColoursThroughEditsAndRestarts() {
    Driver& user = startWithBoxes(7, {"a", "a", "b", "a", "b", "c", "d"});
    user.document().apply({op::LabelObjects{"d"}, RecordSet({RecordId(0), RecordId(3)})});
    user.document().setColour("c", QColor("#123456"));
    user.document().apply({op::Relabel{"c", "see"}});
    user.document().apply({op::DeleteClass{"b"}});
    user.settle();
    const QString before = keysAndColours();
    QCOMPARE(before, "1 a #4ade80, 3 see #123456, 4 d #facc15");

    user.press(Qt::Key_F5);
    QCOMPARE(keysAndColours(), before);
    start().open(*folder / "ds");
    QCOMPARE(keysAndColours(), before);
  }

  void aDigitInTheChooserIsAClassKey() {
    Driver& user = startWithBoxes(2, {"a", "b"});
    user.press(Qt::Key_Return);
    user.press(Qt::Key_W);
    user.drag({1, 1}, {6, 6});
    user.type("7");
    QCOMPARE(user.top()->findChild<QLineEdit*>()->text(), "");
    user.type("2");
    QCOMPARE(labelsOf(0), "a b");
  }

  void whereClassesStartWithDigitsTheChooserTakesThemAsText() {
    Driver& user = startWithBoxes(2, {"10 km/h", "20 km/h"});
    user.press(Qt::Key_E);
    user.type("2");
    user.press(Qt::Key_Return);
    QCOMPARE(labelsOf(0), "20 km/h");
  }

  void aRuleFromOneFileIsExtendedFromItsBanner() {
    startWithBoxes(2, {"a", "b"}).document().apply({op::Relabel{"a", "z"}});
    driver->settle();
    folder->write("ds/val.record", fileOf({payloadsIn(*folder / "ds/train.record").front()}));
    Driver& user = start();
    user.open(*folder / "ds");
    QCOMPARE(labelsOf(0) + labelsOf(2), "za");
    QVERIFY(user.banner("rules").contains("(in 2 records of train.record)"));
    user.trigger("showHistory");
    QCOMPARE(user.find<ui::RowList>("history")->rows().at(1).subtext, "in 2 records of train.record");
    user.trigger("showHistory");
    for (QPushButton* button : user.find("rulesBanner")->findChildren<QPushButton*>()) {
      if (button->text() == "Apply to All Files") QTest::mouseClick(button, Qt::LeftButton);
    }
    user.settle();
    QCOMPARE(labelsOf(0) + labelsOf(2), "zz");
  }
};

const bool kKeysRegistered = registerSuite<KeysTest>();

}  // namespace rl::test

#include "keys_test.moc"
