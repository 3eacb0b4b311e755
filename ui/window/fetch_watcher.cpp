#include <QApplication>
#include <QMessageBox>
#include <QPointer>
#include <QPushButton>

#include "core/storage/remote/transfers.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

/// Asks for leave when a job is about to fetch a great deal.
class FetchWatcher final : public Commands {
 public:
  explicit FetchWatcher(const WindowParts& parts) : Commands(parts) {
    ticker_.setInterval(200);
    connect(&ticker_, &QTimer::timeout, this, &FetchWatcher::look);
    connect(&document_, &Document::replaced, this,
            [this] { document_.isOpen() && document_.dataset().isRemote() ? ticker_.start() : ticker_.stop(); });
  }

 private:
  void look() {
    const std::uint64_t bytes = bytesAwaitingLeave();
    if (bytes == 0 || question_ || !document_.isOpen()) return;
    const QString text = tr("To go on, RecordLens must fetch %1 from %2. Cloud providers charge for that.")
                             .arg(qs(formatBytes(bytes)), shown(std::string(document_.dataset().root.origin())));
    QWidget* above = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : window();
    question_ = new QMessageBox(QMessageBox::Question, tr("Fetch"), text, QMessageBox::NoButton, above);
    question_->setTextFormat(Qt::PlainText);
    question_->setAttribute(Qt::WA_DeleteOnClose);
    const QAbstractButton* fetch = question_->addButton(tr("Fetch"), QMessageBox::AcceptRole);
    question_->setDefaultButton(question_->addButton(tr("Not Now"), QMessageBox::RejectRole));
    connect(question_, &QDialog::finished, this,
            [this, fetch] { answerFetching(question_->clickedButton() == fetch); });
    question_->open();
  }

  QTimer ticker_;
  QPointer<QMessageBox> question_;
};

}  // namespace

void addFetchWatcher(const WindowParts& parts) {
  new FetchWatcher(parts);
}

}  // namespace rl::ui
