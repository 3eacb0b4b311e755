#include <QComboBox>
#include <QFileInfo>
#include <QPushButton>
#include <QTreeWidget>

#include "tests/ui/driver.h"

namespace rl::test {

class ConvertTest : public WindowSuite {
  Q_OBJECT

  QString writeSource(const std::string& rows) {
    folder->write("pets/a.jpg", bytesOf(fixture("images/colour.jpg")));
    return folder->write("pets/x.csv", "filename,class,xmin,ymin,xmax,ymax\n" + rows).c_str();
  }

  void waitForText(const QString& label, const char* text) {
    driver->waitFor(text, [&] { return driver->find<QLabel>(label)->text().contains(text); });
  }

 private Q_SLOTS:
  void cleanup() { reset(); }

  void importsAndOpensTheResult() {
    Driver& user = start();
    user.trigger("import");
    user.fill("source", writeSource("a.jpg,cat,2,4,8,12\n<b>gone</b>.jpg,cat,2,4,8,12\n"));
    waitForText("totals", "1 record will be written, with 1 box");
    QCOMPARE(user.find<QComboBox>("format")->currentText(), "CSV");
    QVERIFY(user.find<QTreeWidget>("findings")->topLevelItem(0)->child(0)->text(0).contains("<b>gone</b>.jpg"));
    user.confirm();
    user.waitFor("the result", [&] { return user.document().isComplete(); });
    user.settle();
    QCOMPARE(user.document().dataset().root, resolvedPath(*folder / "pets-records"));
    QCOMPARE(user.features(0).at("image/object/bbox/ymax"), FeatureValues(FloatValues{0.75F}));
    QVERIFY2(user.banner("import").contains("<b>gone</b>.jpg"), qPrintable(user.banner("import")));
  }

  void explainsDamagedLabelsAndCanSkipThem() {
    Driver& user = start();
    user.trigger("import");
    user.fill("source", writeSource("a.jpg,cat,2,4,8,12\na.jpg,cat,two,4,8,12\n"));
    waitForText("note", "line 3: xmin");
    QVERIFY(!user.find<QPushButton>("confirm")->isEnabled());
    user.click("skipDamaged");
    waitForText("totals", "with 1 box");
    QVERIFY(user.find<QPushButton>("confirm")->isEnabled());
  }

  void listsEveryKindOfFindingAndSettlesFormatsAsTheCommandLineDoes() {
    Driver& user = start();
    user.trigger("import");
    const QString table = writeSource("a.jpg,cat,2,4,8,12\n");
    const auto writeVoc = [&](int xmin) {
      folder->write("pets/a.xml",
                    fmt::format("<annotation><object><name>cat</name><bndbox><xmin>{}</xmin><ymin>4</ymin>"
                                "<xmax>8</xmax><ymax>12</ymax></bndbox><colour>red</colour></object></annotation>",
                                xmin));
    };
    writeVoc(6);
    user.fill("source", QFileInfo(table).path());
    waitForText("note", "different boxes");
    QCOMPARE(user.find<QComboBox>("format")->currentText(), "By content");
    user.choose("format", 1);
    waitForText("totals", "with 1 box");
    QVERIFY(user.find<QTreeWidget>("findings")->topLevelItem(0)->text(0).contains("Not imported"));
  }

  void exportsInAnotherFormat() {
    Driver& user = startOn("rich");
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.fill("folder", (*folder / "out").c_str());
    const QWidget* shards = user.find("shards");
    user.choose("format", user.find<QComboBox>("format")->findText("YOLO", Qt::MatchStartsWith));
    QVERIFY(!shards->isVisible());
    waitForText("note", "YOLO cannot hold");
    user.confirm();
    QVERIFY2(user.banner("task").contains("image/object/mask"), qPrintable(user.banner("task")));
    QVERIFY(bytesOf(*folder / "out/data.yaml").starts_with("train: images/train"));
  }
};

const bool kConvertRegistered = registerSuite<ConvertTest>();

}  // namespace rl::test

#include "convert_test.moc"
