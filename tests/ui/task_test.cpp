#include "ui/document/task.h"

#include <semaphore>

#include "tests/ui/driver.h"

namespace rl::test {

class TaskTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void init() { heard_.clear(); }

  void aNewJobDropsWhatAnOldOneHasAlreadyPosted() {
    ui::Task task;
    task.queue(
        [partial = task.gate().relay<QString>(hear())] {
          partial("partial");
          return QString("old");
        },
        hear());
    task.finishAll();
    task.run([] { return QString("new"); }, hear());
    task.queue([] { return QString("next"); }, hear());
    QTRY_VERIFY(task.isUpToDate());
    QCOMPARE(heard_, QStringList({"new", "next"}));
  }

  void whenIdleLetsTheRunningJobDeliverAndKeepsOnlyTheNewestWish() {
    std::binary_semaphore released(0);
    ui::Task task;
    task.run([&] { return released.acquire(), QString("running"); }, hear());
    for (const QString wish : {"older", "newest"})
      task.whenIdle([&, wish] { task.run([wish] { return wish; }, hear()); });
    released.release();
    QTRY_VERIFY(!task.busy());
    QCOMPARE(heard_, QStringList({"running", "newest"}));
  }

  void onlyTheLastKeystrokeBeforeAPauseStartsAnything() {
    ui::Task task;
    for (const QString typed : {"c", "ca", "cat"}) task.afterPause(5, [this, typed] { heard_ << typed; });
    QTRY_COMPARE(heard_, QStringList{"cat"});
  }

  void aFailureThatNobodyAsksForIsSignalled() {
    ui::Task task;
    connect(&task, &ui::Task::failed, this, [this](const Error& error) { heard_ << ui::qs(error.cause); });
    task.run([]() -> QString { throw std::bad_alloc(); }, hear());
    QTRY_COMPARE(heard_, QStringList{"out of memory"});
    QVERIFY(!task.isUpToDate());
  }

 private:
  std::function<void(const QString&)> hear() {
    return [this](const QString& text) { heard_ << text; };
  }

  QStringList heard_;
};

const bool kTaskRegistered = registerSuite<TaskTest>();

}  // namespace rl::test

#include "task_test.moc"
