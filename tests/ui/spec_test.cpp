#include <QClipboard>
#include <QMenu>
#include <QMessageBox>

#include "core/spec/spec_file.h"
#include "tests/ui/driver.h"
#include "ui/spec/spec_panel.h"

namespace rl::test {

class SpecTest : public WindowSuite {
  Q_OBJECT

  ui::SpecPanel& panel() { return *driver->window().findChild<ui::SpecPanel*>(); }
  ui::SpecTable& table() { return *driver->window().findChild<ui::SpecTable*>(); }
  QString cell(int row, int column) { return table().topLevelItem(row)->text(column); }
  QString tensorText() { return driver->find<QPlainTextEdit>("tensorText")->toPlainText(); }
  QString note() { return panel().findChild<QLabel*>("specNote")->text(); }

  void settle() {
    for (int round = 0; round < 2; ++round) {
      driver->settle();
      driver->waitFor("the spec panel", [&] { return panel().isSettled(); });
    }
  }

  void click(const QString& name) {
    driver->click(name);
    settle();
  }

  void clickCell(int row, int column) {
    table().setFocus();
    driver->click(table().viewport(), table().visualRect(table().model()->index(row, column)).center());
  }

  /// Its features are "<b>x</b>", "lengths" and "values", in that order.
  void openPanel() {
    const auto record = [](IntValues values, IntValues lengths) {
      return payloadOf(
          {{"<b>x</b>", BytesValues{"<i>y"}}, {"lengths", std::move(lengths)}, {"values", std::move(values)}});
    };
    start().open(
        folder->write("in/x.tfrecord", fileOf({record({7, 8, 9}, {2, 0, 1}), record({5}, {1}), record({1, 2}, {3})})));
    driver->press(Qt::Key_P, Qt::ControlModifier);
    settle();
  }

 private Q_SLOTS:
  void cleanup() { reset(); }

  void closingAsksAboutAnEditedSpecUntilItIsSaved() {
    openPanel();
    click("removeFromSpecButton");
    QString question;
    QTimer::singleShot(0, this, [&] {
      auto* box = driver->window().findChild<QMessageBox*>();
      question = box->text();
      box->reject();
    });
    QVERIFY(!driver->window().close());
    QVERIFY(question.contains("changes to the spec"));
    click("saveSpecButton");
    driver->choosePath(*folder / "kept");
    settle();
    QCOMPARE(must(loadSpec(*folder / "kept.json")).features.size(), 2U);
    QVERIFY(driver->window().files().mayLeave(true));
  }

  void anEditedSpecOutlastsAReloadAndHasItsOwnUndo() {
    openPanel();
    click("removeFromSpecButton");
    driver->press(Qt::Key_F5);
    settle();
    QCOMPARE(table().topLevelItemCount(), 2);
    driver->window().models().record.apply(op::SetFeature{"values", IntValues{1}});
    settle();
    clickCell(0, ui::SpecTable::Name);
    driver->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(table().topLevelItemCount(), 3);
    QCOMPARE(driver->edits(), 1);
  }

  void showsTheInferredSpecAndTheCurrentRecord() {
    openPanel();
    QCOMPARE(cell(0, ui::SpecTable::Name), "<b>x</b>");
    QVERIFY(tensorText().startsWith("\"<i>y\""));
    QCOMPARE(cell(2, ui::SpecTable::Reason), "1 to 3 values, so variable");
    QCOMPARE(cell(2, ui::SpecTable::Tensor), "int64 [3]");
    clickCell(2, ui::SpecTable::Name);
    QVERIFY2(tensorText().contains("indices  [[0], [1], [2]]\nvalues  [7, 8, 9]\ndense_shape  [3]"),
             qPrintable(tensorText()));
    driver->press(Qt::Key_D);
    settle();
    QCOMPARE(cell(2, ui::SpecTable::Tensor), "int64 [1]");
  }

  void checkAllFiltersToTheFailuresWithTheirReasons() {
    openPanel();
    clickCell(2, ui::SpecTable::Kind);
    driver->press(Qt::Key_Up);
    driver->press(Qt::Key_Return);
    settle();
    QCOMPARE(driver->window().models().spec.spec()->features[2].kind, SpecKind::Fixed);
    click("checkSpecButton");
    QCOMPARE(driver->list().filter().text(), "fails-spec");
    QVERIFY(driver->list().records().toVector() == std::vector({RecordId(0), RecordId(2)}));
    QCOMPARE(cell(2, ui::SpecTable::Failures), "2");
    QVERIFY2(note().contains("record 0. \"values\" has 3 values"), qPrintable(note()));
    driver->press(Qt::Key_D);
    settle();
    QVERIFY2(note().contains("record 2. \"values\" has 2 values"), qPrintable(note()));

    click("undoSpecButton");
    driver->document().apply({op::DropRecords(), {}, filter("fails-spec")});  // they fail no longer
    settle();
    QCOMPARE(driver->edits(), 0U);
    click("checkSpecButton");
    QVERIFY(driver->list().filter().empty());
    QVERIFY(driver->find<QToolButton>("specVerdict")->text().contains("No failure in 3 records"));
  }

  void editsARaggedFeatureInTheDialog() {
    openPanel();
    clickCell(1, ui::SpecTable::Name);
    driver->press(Qt::Key_Delete);
    QCOMPARE(table().topLevelItemCount(), 2);
    QCOMPARE(driver->edits(), 0);
    driver->press(Qt::Key_Return);
    driver->choose("kind", static_cast<int>(SpecKind::Ragged));
    driver->click("addPartition");
    QVERIFY(!driver->find("confirm")->isEnabled());
    driver->type("lengths");
    driver->waitFor("the preview", [&] { return tensorText().contains("[[7, 8],\n [],\n [9]]"); });
    driver->confirm();
    settle();
    QCOMPARE(cell(1, ui::SpecTable::Tensor), "int64 [3, None]");
    click("checkSpecButton");
    QCOMPARE(driver->list().size(), 1);
    QVERIFY2(note().contains("the rows take 3 items, but there are 2"), qPrintable(note()));
  }

  void followsEditsToTheRecord() {
    openPanel();
    click("checkSpecButton");
    driver->window().models().record.apply(op::SetFeature{"values", FloatValues{1}});
    settle();
    QVERIFY(!driver->window().models().spec.report());
    QVERIFY2(note().contains("holds float32, but the spec asks for int64"), qPrintable(note()));
  }

  void savesLoadsAndCopies() {
    openPanel();
    ui::SpecDocument& spec = driver->window().models().spec;
    spec.save(*folder / "spec.json");
    settle();
    QVERIFY(must(loadSpec(*folder / "spec.json")) == *spec.spec());
    spec.load(folder->write("bad.json", "{\"version\": 1, \"features\": 3}"));
    settle();
    QVERIFY2(note().contains("bad.json"), qPrintable(note()));
    QCOMPARE(table().topLevelItemCount(), 3);
    spec.load(
        folder->write("one.json", R"({"version": 1, "features": {"values": {"kind": "ragged", "dtype": "int64"}}})"));
    settle();
    QCOMPARE(table().topLevelItemCount(), 1);
    click("copyPythonButton");
    QVERIFY(QGuiApplication::clipboard()->text().contains("\"values\": tf.io.RaggedFeature(tf.int64),"));
  }
};

const bool kSpecRegistered = registerSuite<SpecTest>();

}  // namespace rl::test

#include "spec_test.moc"
