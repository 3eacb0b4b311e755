#include "tests/ui/driver.h"

#include <QComboBox>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QPushButton>

namespace rl::test {
namespace {

#ifdef RECORDLENS_SANITIZED
constexpr int kPatienceMs = 200'000;
#else
constexpr int kPatienceMs = 30'000;
#endif

ui::Theme& sharedTheme() {
  static auto* const theme = new ui::Theme(qApp);
  return *theme;
}

}  // namespace

std::vector<QObject* (*)()>& suites() {
  static std::vector<QObject* (*)()> all;
  return all;
}

Driver::Driver(const fs::path& journals) : window_(sharedTheme(), journals) {
  window_.resize(1280, 720);
  window_.show();
  waitFor("the window", [&] { return window_.isActiveWindow(); });
}

void Driver::waitFor(const char* what, const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, kPatienceMs)) throw std::runtime_error(std::string("waited in vain for ") + what);
}

void Driver::settle() {
  ui::Models& models = window_.models();
  waitFor("background work", [&] {
    for (int hop = 0; hop < 3; ++hop) QCoreApplication::processEvents();  // one queued call can post the next
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    return window_.input().isEmpty() && models.record.isSettled() &&
           std::ranges::none_of(window_.tasks(), &ui::Task::busy);
  });
  // With no window manager, nobody hands the focus back when a dialog closes.
  if (!QApplication::activePopupWidget() && !top()->isActiveWindow()) {
    top()->activateWindow();
    waitFor("the focus", [&] { return top()->isActiveWindow(); });
  }
}

const ui::RecordDetail& Driver::detail() {
  waitFor("a record", [&] { return window_.models().record.detail() != nullptr; });
  return *window_.models().record.detail();
}

void Driver::open(const fs::path& path) {
  window_.files().open(QStringList{QString::fromStdString(path)});
  settle();
}

QWidget* Driver::top() {
  if (QWidget* popup = QApplication::activePopupWidget(); popup && !popup->inherits("QAbstractItemView")) return popup;
  return QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window_;
}

QWidget* Driver::focused() {
  if (QWidget* popup = QApplication::activePopupWidget(); popup && !popup->focusWidget()) return popup;
  return top()->focusWidget() ? top()->focusWidget() : top();
}

void Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(focused(), key, modifiers);
  settle();
}

void Driver::type(const QString& text) {
  for (const QChar letter : text) QTest::keyClicks(focused(), letter);
  settle();
}

void Driver::fill(const QString& name, const QString& text) {
  click(name);
  press(Qt::Key_A, Qt::ControlModifier);
  press(Qt::Key_Backspace);
  type(text);
}

void Driver::choose(const QString& name, int index) {
  auto* choice = find<QComboBox>(name);
  while (choice->currentIndex() != index)
    QTest::keyClick(choice, choice->currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
  settle();
}

void Driver::click(const QString& name) {
  QWidget* widget = find(name);
  widget->setFocus();
  click(widget, {10, widget->height() / 2});
}

void Driver::click(QWidget* widget, QPoint position, Qt::KeyboardModifiers modifiers) {
  QTest::mouseClick(widget, Qt::LeftButton, modifiers, position);
  settle();
}

void Driver::clickTile(std::int64_t row, Qt::KeyboardModifiers modifiers) {
  click(window_.views().grid().viewport(), window_.views().grid().cellRect(ViewRow(row)).center(), modifiers);
}

QRect Driver::rectOfRow(QAbstractItemView& view, const QString& text) {
  settle();
  const QModelIndexList rows =
      view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchExactly | Qt::MatchRecursive);
  if (rows.isEmpty()) throw std::runtime_error("no row " + text.toStdString());
  view.scrollTo(rows.front());
  return view.visualRect(rows.front());
}

void Driver::clickRow(const QString& list, const QString& text) {
  auto* view = find<QAbstractItemView>(list);
  click(view->viewport(), rectOfRow(*view, text).bottomLeft() + QPoint(30, -9));
}

void Driver::rightClickRow(const QString& list, const QString& text) {
  auto* view = find<QAbstractItemView>(list);
  rightClick(view->viewport(), rectOfRow(*view, text).center());
}

void Driver::rightClick(QWidget* widget, QPoint position) {
  QTest::mouseClick(widget, Qt::RightButton, {}, position);
  QContextMenuEvent event(QContextMenuEvent::Mouse, position, widget->mapToGlobal(position));
  if (!QApplication::activePopupWidget()) QCoreApplication::sendEvent(widget, &event);
  waitFor("a menu", [] { return QApplication::activePopupWidget() != nullptr; });
}

void Driver::chooseItem(const QString& start) {
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  for (QAction* item : menu ? menu->actions() : QList<QAction*>()) {
    if (!item->text().remove('&').startsWith(start)) continue;
    menu->setActiveAction(item);
    if (item->menu()) return waitFor("a submenu", [&] { return item->menu()->isVisible(); });
    QTest::keyClick(menu, Qt::Key_Return);
    return settle();
  }
  throw std::runtime_error("no menu item " + start.toStdString());
}

void Driver::clickButton(const QString& text) {
  QAbstractButton* found = nullptr;
  waitFor(qPrintable(text), [&] {
    for (QAbstractButton* each : top()->findChildren<QAbstractButton*>())
      found = each->isVisible() && each->text() == text ? each : found;
    return found != nullptr;
  });
  click(found, found->rect().center());
}

ui::ListRow Driver::row(const QString& list, const QString& text) {
  const std::vector<ui::ListRow>& rows = find<ui::RowList>(list)->rows();
  const auto found = std::ranges::find(rows, text, &ui::ListRow::text);
  if (found == rows.end()) throw std::runtime_error("no row " + text.toStdString());
  return *found;
}

QPoint Driver::onCanvas(QPointF pixel) {
  return (canvas().imageRect().topLeft() + pixel * canvas().scale()).toPoint();
}

void Driver::drag(QPointF from, QPointF to, bool release, Qt::KeyboardModifiers modifiers) {
  QTest::mousePress(&canvas(), Qt::LeftButton, modifiers, onCanvas(from));
  for (const QPointF point : {(from + to) / 2, to}) QTest::mouseMove(&canvas(), onCanvas(point));
  if (release) QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, onCanvas(to));
  settle();
}

void Driver::confirm() {
  auto* button = find<QPushButton>("confirm");
  waitFor("the dialog to be ready", [&] { return button->isEnabled(); });
  click("confirm");
}

void Driver::exportTo(const fs::path& folder) {
  press(Qt::Key_S, Qt::ControlModifier);
  fill("folder", QString::fromStdString(folder));
  confirm();
}

void Driver::trigger(const QString& action) {
  window_.findChild<QAction*>(action)->trigger();
  settle();
}

void Driver::choosePath(const fs::path& path) {
  find<QLineEdit>("fileNameEdit")->setText(path.c_str());
  QDialog* chooser = window_.findChild<QFileDialog*>();
  chooser->accept();
  settle();
}

Driver& WindowSuite::start() {
  driver.reset();
  driver = std::make_unique<Driver>(*folder / "journals");
  return *driver;
}

Driver& WindowSuite::startOn(const std::string& fixtureName) {
  start().open(folder->copyFixture(fixtureName));
  return *driver;
}

void WindowSuite::reset() {
  driver.reset();
  folder = std::make_unique<TempFolder>();
}

}  // namespace rl::test
