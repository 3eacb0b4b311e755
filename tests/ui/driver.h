#pragma once

#include <QApplication>
#include <QTest>

#include "tests/support/test_files.h"
#include "ui/window/main_window.h"

namespace rl::test {

/// Works a real MainWindow through key and mouse events, as a user would. Its helpers throw if the window does not get
/// where it should, which fails the test.
class Driver {
 public:
  explicit Driver(const fs::path& journals);

  ui::MainWindow& window() { return window_; }
  ui::Document& document() { return window_.models().document; }
  ui::Analysis& analysis() { return window_.models().analysis; }
  ui::RecordList& list() { return window_.models().list; }
  const ui::RecordDetail& detail();
  ui::Canvas& canvas() { return window_.views().canvas(); }
  std::size_t edits() { return document().history().position(); }
  Features features(std::size_t record) { return featuresAt(*document().source(), record); }
  QString banner(const QString& topic) { return window_.banners().textOf(topic); }

  void open(const fs::path& path);
  /// Until nothing is running in the background.
  void settle();
  void waitFor(const char* what, const std::function<bool()>& condition);

  /// A visible widget by object name, in the dialog or popup on top, or else in the window.
  template <typename Widget = QWidget>
  Widget* find(const QString& name) {
    Widget* found = nullptr;
    waitFor(qPrintable(name), [&] {
      for (Widget* each : top()->findChildren<Widget*>(name)) found = each->isVisible() ? each : found;
      return found != nullptr;
    });
    return found;
  }

  /// Each of these settles afterwards.
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void type(const QString& text);
  void fill(const QString& name, const QString& text);
  void choose(const QString& name, int index);
  void click(const QString& name);
  void click(QWidget* widget, QPoint position, Qt::KeyboardModifiers modifiers = {});
  void clickTile(std::int64_t row, Qt::KeyboardModifiers modifiers = {});
  void clickRow(const QString& list, const QString& text);
  /// Opens the context menu of a row, or of the middle of a widget.
  void rightClickRow(const QString& list, const QString& text);
  void rightClick(QWidget* widget, QPoint position);
  /// Clicks the item of the open menu whose text starts so, ampersands aside.
  void chooseItem(const QString& start);
  /// Clicks the visible button with this text.
  void clickButton(const QString& text);
  /// The row of a RowList with this text.
  ui::ListRow row(const QString& list, const QString& text);
  /// In image pixels. Leaves the button down unless `release`.
  void drag(QPointF from, QPointF to, bool release = true, Qt::KeyboardModifiers modifiers = {});
  QPoint onCanvas(QPointF pixel);
  /// Waits for the dialog's main button to be enabled, and clicks it.
  void confirm();
  void exportTo(const fs::path& folder);
  /// By object name, as if from its menu.
  void trigger(const QString& action);
  /// Answers the file chooser that is open.
  void choosePath(const fs::path& path);
  /// Another of the window's views, by its number in the toolbar.
  void showView(int number) { press(Qt::Key(Qt::Key_0 + number), Qt::ControlModifier); }

  /// The popup or dialog on top, or else the window.
  QWidget* top();
  QWidget* focused();

 private:
  QRect rectOfRow(QAbstractItemView& view, const QString& text);

  ui::MainWindow window_;
};

/// What the suites share: a folder of their own for each test, with the journals in it.
class WindowSuite : public QObject {
 protected:
  /// A new window, as after a restart.
  Driver& start();
  Driver& startOn(const std::string& fixtureName);
  void reset();

  std::unique_ptr<TempFolder> folder = std::make_unique<TempFolder>();
  std::unique_ptr<Driver> driver;
};

/// The suites, which main() chooses among by class name.
std::vector<QObject* (*)()>& suites();
template <typename Suite>
bool registerSuite() {
  suites().push_back([]() -> QObject* { return new Suite; });
  return true;
}

}  // namespace rl::test
