#include "ui/tensor/controls.h"

#include <QProgressDialog>
#include <QTimer>

#include "ui/theme/choosers.h"

namespace rl::ui {

QComboBox* makeBarChoice(const QString& objectName, const QString& accessibleName, const QStringList& items) {
  QComboBox* choice = named(new QComboBox, objectName, accessibleName);
  choice->setToolTip(accessibleName);
  choice->setMaxVisibleItems(20);
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->addItems(items);
  return choice;
}

QComboBox* makeColourMapChoice() {
  QComboBox* choice = makeBarChoice("colourMap", tr("Colour map"));
  choice->setIconSize({22, 10});
  for (const QString& name : {tr("Grey"), tr("Inverted"), tr("Viridis"), tr("Magma"), tr("Blue–red")}) {
    const auto* colours = reinterpret_cast<const uchar*>(coloursOf(static_cast<ColourMap>(choice->count())).data());
    choice->addItem(QPixmap::fromImage(QImage(colours, 256, 1, QImage::Format_RGB32).scaled(88, 40)), name);
  }
  return choice;
}

QToolButton* makeToggle(const QString& objectName, const QString& text, const QString& tip) {
  QToolButton* button = makeTextButton(objectName, text, tip);
  button->setCheckable(true);
  return button;
}

QString roundedText(double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) < 1e12;
  return whole ? QString::number(value, 'f', 0) : QString::number(value, 'g', 5);
}

void NpySaver::ask(const DatasetPtr& dataset, const QString& suggestedStem, const Write& write) {
  if (task_.busy()) return;
  QString stem = suggestedStem.left(100);
  for (QChar& letter : stem) letter = letter.isLetterOrNumber() || letter == '-' ? letter : '_';
  chooseFileToSave(owner_, {tr("Save as .npy"), stem + ".npy", tr("NumPy arrays (*.npy)")},
                   [this, dataset, write](const Location& path) { save(dataset, path, write); });
}

void NpySaver::save(const DatasetPtr& dataset, const Location& path, const Write& write) {
  auto* progress = new QProgressDialog(tr("Writing the .npy file…"), tr("Cancel"), 0, 100, owner_);
  progress->setMinimumDuration(400);
  progress->setAutoReset(false);
  QObject::connect(progress, &QProgressDialog::canceled, &task_, &Task::cancel);
  auto* ticker = new QTimer(progress);
  QObject::connect(ticker, &QTimer::timeout, progress, [this, progress] {
    if (!progress->wasCanceled()) progress->setValue(qRound(task_.progress().fraction * 100));
  });
  ticker->start(200);
  task_.run([=](Job& job) { return dataset->checkNotSource(path).and_then([&] { return write(path, job); }); },
            [this, path, progress](const Result<>& saved) {
              delete progress;
              if (saved) return note_.say(Severity::Note, tr("Saved %1.").arg(shown(path.text())));
              note_.say(Severity::Error, saved.error().cancelled() ? "" : sentence(saved.error()));
            });
}

}  // namespace rl::ui
