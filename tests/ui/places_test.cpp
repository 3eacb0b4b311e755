#include <QProcess>
#include <QRegularExpression>

#include "tests/support/process.h"
#include "tests/ui/driver.h"

namespace rl::test {

/// Datasets that are opened where they lie: as label files, and on a server.
class PlacesTest : public WindowSuite {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { reset(); }

  void aYoloFolderIsEditedAndExportedAsItIs() {
    Job job;
    must(exportAs(kYolo.exporter, edited(open(fixture("detection")), {}), {.folder = *folder / "yolo"}, nullptr, job));
    const auto before = filesIn(*folder / "yolo");
    Driver& user = start();
    user.open(*folder / "yolo/data.yaml");
    user.press(Qt::Key_Return);
    user.clickRow("objects", "disc");
    user.press(Qt::Key_Delete);
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.click("labelsOnly");
    user.fill("folder", ui::qs((*folder / "out").string()));
    user.confirm();
    QCOMPARE(filesIn(*folder / "yolo"), before);
    auto written = filesIn(*folder / "out");
    QCOMPARE(std::ranges::count(written["labels/train/scene_0.txt"], '\n'), 1);
    QCOMPARE(written["labels/train/scene_2.txt"], before.at("labels/train/scene_2.txt"));
    QVERIFY(!fs::exists(*folder / "out/images"));
  }

  void theResultOfARunOpensWithoutAScan() {
    QProcess server;
    const QString address = serveLargeDataset(server);
    const std::string result = *folder / "result";
    QCOMPARE(runProgram({RECORDLENS_RLENS, "plan", result, "audit", address.toStdString(), "--profile", "tfds"}).status,
             0);
    QCOMPARE(runProgram({RECORDLENS_RLENS, "merge", result, "--finish"}).status, 0);
    Driver& user = start();
    user.document().setFetchLimit(1'000'000);  // a scan would wait for leave
    user.open(result + "/audit.json");
    const ui::Analysis& analysis = user.document().analysis();
    user.waitFor("the findings", [&] { return analysis.auditIsFinished(); });
    QCOMPARE(analysis.findings()->rules->profile, Profile::Tfds);
    QCOMPARE(analysis.findings()->tallies[Check::ImageDuplicate].findings, 119U);
    QCOMPARE(analysis.statistics().records, 120U);
    server.kill();
    server.waitForFinished();
  }

  void aResultThatNoLongerFitsIsNotBelieved() {
    const std::string data =
        folder->write("data/train.tfrecord", fileOf(std::vector(9, payloadOf({{"a", IntValues{1}}}))));
    const std::string result = *folder / "result";
    runProgram({RECORDLENS_RLENS, "plan", result, "audit", data});
    QCOMPARE(runProgram({RECORDLENS_RLENS, "merge", result, "--finish"}).status, 0);
    folder->write("data/train.tfrecord", fileOf(std::vector(5, payloadOf({{"a", IntValues{1}}}))));
    Driver& user = start();
    user.open(result);
    QCOMPARE(user.document().analysis().statistics().records, 5U);
    QVERIFY(user.banner("history").contains("the dataset is read again"));
  }

  void muchIsFetchedOnlyWithLeave() {
    QProcess server;
    const QString address = serveLargeDataset(server);
    Driver& user = start();
    user.document().setFetchLimit(5'000'000);
    const auto openAndAnswer = [&](const QString& answer) {
      user.trigger("openAddress");
      user.type(address);
      QTest::keyClick(user.focused(), Qt::Key_Return);
      user.waitFor("the question", [&] { return user.top()->inherits("QMessageBox"); });
      QCOMPARE(user.list().size(), 24);
      user.clickButton(answer);
    };
    openAndAnswer("Not Now");
    QVERIFY(user.banner("files").contains("Loading was stopped"));
    openAndAnswer("Fetch");
    QCOMPARE(user.list().size(), 120);
    QVERIFY(user.find<QLabel>("fetched")->text().endsWith("MB fetched"));
    user.press(Qt::Key_Delete, Qt::ShiftModifier);
    user.exportTo(*folder / "out");
    QCOMPARE(payloadsIn(*folder / "out/train.tfrecord").size(), 119U);
    server.kill();
    server.waitForFinished();
  }

 private:
  /// 12 MB, by Python's own web server.
  QString serveLargeDataset(QProcess& server) {
    Features features = featuresOf(payloadsIn(fixture("detection/train.tfrecord")).front());
    features["padding"] = BytesValues{std::string(100'000, 'x')};
    folder->write("served/set/train.tfrecord", fileOf(std::vector(120, payloadOf(features))));
    server.start("python3",
                 {"-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", (*folder / "served").c_str()});
    QByteArray greeting;
    while (!greeting.contains('\n') && server.waitForReadyRead()) greeting += server.readAll();
    return QRegularExpression("http://[0-9.:]+/").match(greeting).captured() + "set";
  }
};

const bool kPlacesRegistered = registerSuite<PlacesTest>();

}  // namespace rl::test

#include "places_test.moc"
