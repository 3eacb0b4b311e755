#include "ui/window/input_queue.h"

#include <algorithm>

#include <QApplication>
#include <QLineEdit>
#include <QStatusBar>
#include <QWindow>

namespace rl::ui {
namespace {

constexpr auto kInputTopic = "input";
constexpr int kInputPollMs = 4;
constexpr int kInputNoticeMs = 1500;

bool triggersAny(const QKeyEvent& key, const std::vector<QAction*>& actions) {
  // Some keyboards need Shift for their digits.
  const Qt::KeyboardModifiers modifiers = key.modifiers() & ~Qt::KeypadModifier;
  const auto matches = [&](const QAction* action) {
    return action->shortcuts().contains(QKeyCombination(modifiers, Qt::Key(key.key()))) ||
           action->shortcuts().contains(QKeyCombination(modifiers & ~Qt::ShiftModifier, Qt::Key(key.key())));
  };
  return std::ranges::any_of(actions, matches);
}

bool movesCursor(const QKeyEvent& key) {
  return key.key() >= Qt::Key_Home && key.key() <= Qt::Key_PageDown;
}

bool isWithinWindow(const QObject* object, const QObject& window) {
  while (object && object != &window) object = object->parent();
  return object != nullptr;
}

}  // namespace

InputQueue::InputQueue(const WindowParts& parts, QMainWindow& window) : Commands(parts), window_(window) {
  connect(&timer_, &QTimer::timeout, this, &InputQueue::playNext);
  connect(&document_, &Document::replaced, this, [this] { held_.clear(); });
  qApp->installEventFilter(this);
}

bool InputQueue::mustWait(const QKeyEvent& key) const {
  const QWidget* focus = window_.focusWidget();
  if (!document_.isOpen() || QApplication::activePopupWidget() || QApplication::activeModalWidget() ||
      qobject_cast<const QLineEdit*>(focus))
    return false;
  const Actions& a = actions_;
  const bool givesClass = triggersAny(key, a.digits) || triggersAny(key, {a.relabel});
  const bool edits =
      givesClass || triggersAny(key, {a.remove, a.drop, a.review, a.unreview, a.duplicate, a.editCorners, a.rename,
                                      a.drawBox, a.showOriginal, a.annotate, a.copyBoxes, a.pasteBoxes, a.pastePrevious,
                                      a.selectClass, a.zoomToNext, a.zoomToPrevious});
  const Comparer& comparer = models_.comparer;
  if (comparer.comparison() && triggersAny(key, {a.acceptChange, a.rejectChange, a.acceptRecord, a.rejectRecord}))
    return document_.changesPending() || models_.comparer.refresher().busy() || !models_.record.isSettled();
  if (givesClass && !analysis_.catalog() && analysis_.isCounting()) return true;

  ObjectGrid& objects = views_.objects();
  if (views_.showsObjects() && !objects.isUpToDate() &&
      (document_.changesPending() || analysis_.isCounting() || objects.task().busy()))
    return edits || movesCursor(key) || triggersAny(key, {a.previous, a.next, a.selectAll});

  const CurrentRecord& record = models_.record;
  if (views_.showsReview()) {
    if (triggersAny(key, {a.undo})) return document_.changesPending();
    return (edits || isEnter(key.key())) && models_.review.current() && !models_.review.canAnswer() &&
           (!record.isSettled() || models_.review.isCurrentOutdated());
  }
  const bool picksBox = key.key() == Qt::Key_Tab || key.key() == Qt::Key_Backtab || triggersAny(key, {a.selectAll});
  const bool worksOnBox = focus == &views_.canvas() && (picksBox || (movesCursor(key) && record.selected()));
  return (edits || worksOnBox) && !record.isEditable() && !record.isSettled();
}

bool InputQueue::eventFilter(QObject* receiver, QEvent* event) {
  if (playing_) return false;
  switch (event->type()) {
    case QEvent::ShortcutOverride:
    case QEvent::KeyPress:
    case QEvent::KeyRelease:
      return receiver->isWidgetType() && filterKey(static_cast<QWidget*>(receiver), *static_cast<QKeyEvent*>(event));
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
      // A click could choose another record for the keys before it. The status bar must still be able to cancel a job.
      if (held_.empty() || receiver != window_.windowHandle() ||
          window_.statusBar()->geometry().contains(static_cast<QMouseEvent*>(event)->position().toPoint()))
        return false;
      hold(*event);
      return true;
    case QEvent::Close:
      if (held_.empty() || receiver != &window_) return false;
      hold(*event);
      event->ignore();
      return true;
    default: return false;
  }
}

bool InputQueue::filterKey(QWidget* receiver, QKeyEvent& key) {
  if (!isWithinWindow(receiver, window_) || (held_.empty() && (key.type() == QEvent::KeyRelease || !mustWait(key))))
    return false;
  key.accept();  // of a ShortcutOverride, this makes it come again as a key press
  if (key.type() == QEvent::ShortcutOverride) return true;
  if (key.key() == Qt::Key_Escape && !banners_.textOf(kInputTopic).isEmpty()) {
    held_.clear();
  } else if (held_.empty() || !key.isAutoRepeat()) {  // a key that is kept down must stop when it is let go
    hold(key);
  }
  return true;
}

void InputQueue::hold(const QEvent& event) {
  if (held_.empty()) sinceProgress_.start();
  held_.emplace_back(event.clone());
  if (!timer_.isActive()) timer_.start(kInputPollMs);
}

void InputQueue::playNext() {
  playing_ = false;  // the last event may have opened a dialog that has an event loop of its own
  const QEvent* next = held_.empty() ? nullptr : held_.front().get();
  if (next && next->type() == QEvent::KeyPress && mustWait(*static_cast<const QKeyEvent*>(next))) {
    if (sinceProgress_.elapsed() > kInputNoticeMs && banners_.textOf(kInputTopic).isEmpty()) {
      banners_.post(kInputTopic, {Severity::Note,
                                  {tr("Your keystrokes will apply once the record has loaded. Esc discards them.")}});
    }
    return timer_.start(kInputPollMs);
  }
  banners_.dismiss(kInputTopic);
  if (!next) return timer_.stop();

  const std::unique_ptr<QEvent> event = std::move(held_.front());
  held_.pop_front();
  sinceProgress_.start();
  timer_.start(0);
  if (event->type() == QEvent::Close) return void(window_.close());
  QWidget* top = QApplication::activePopupWidget();
  if (!top) top = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window_;
  QObject* keyReceiver = top->focusWidget() ? top->focusWidget() : top;
  playing_ = true;
  QCoreApplication::sendEvent(event->isPointerEvent() ? window_.windowHandle() : keyReceiver, event.get());
  playing_ = false;
}

}  // namespace rl::ui
