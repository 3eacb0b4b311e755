#include <gtest/gtest.h>

#include <QCoreApplication>

int main(int argc, char** argv) {
  if (qEnvironmentVariableIsEmpty("RC_PARAMS")) qputenv("RC_PARAMS", "seed=20240607 max_success=400");
  testing::InitGoogleTest(&argc, argv);
  const QCoreApplication application(argc, argv);  // image plugins are found through it
  return RUN_ALL_TESTS();
}
