#include "tests/ui/driver.h"

/// usage: window_tests SUITE [QtTest arguments]
int main(int argc, char** argv) {
  const rl::test::TempFolder home;
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
    qputenv(name, home.path().c_str());
  qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("RECORDLENS_TEST_PLATFORM", "offscreen").toUtf8());
  const QApplication application(argc, argv);
  QCoreApplication::setOrganizationName("recordlens");
  for (const auto make : rl::test::suites()) {
    const std::unique_ptr<QObject> suite(make());
    if (argc > 1 && QByteArray(suite->metaObject()->className()).endsWith(argv[1]))
      return QTest::qExec(suite.get(), argc - 1, argv + 1);
  }
  fmt::print(stderr, "name a suite, such as MainJobTest\n");
  return 2;
}
