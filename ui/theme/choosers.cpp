#include "ui/theme/choosers.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QTreeView>

#include "core/storage/storage.h"

namespace rl::ui {
namespace {

QFileDialog* makeChooser(QWidget* parent, const PathQuestion& question, QFileDialog::FileMode mode) {
  auto* chooser =
      new QFileDialog(parent->window(), question.title, question.start.contains("://") ? "" : question.start);
  chooser->setAttribute(Qt::WA_DeleteOnClose);
  chooser->setFileMode(mode);
  chooser->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
  if (!question.kind.isEmpty()) chooser->setNameFilters({question.kind, QFileDialog::tr("All files (*)")});
  // For Qt's own chooser, which stands in where the desktop has none.
  chooser->resize(860, 520);
  if (const auto* files = chooser->findChild<QTreeView*>("treeView")) {
    files->header()->setStretchLastSection(false);
    files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    files->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  }
  return chooser;
}

void askForOnePath(QFileDialog* chooser, const UsePath& use) {
  QObject::connect(chooser, &QFileDialog::fileSelected, chooser,
                   [use](const QString& path) { use(QFile::encodeName(path).toStdString()); });
  chooser->open();
}

}  // namespace

void chooseFile(QWidget* parent, const PathQuestion& question, const UsePath& use) {
  askForOnePath(makeChooser(parent, question, QFileDialog::ExistingFile), use);
}

void chooseFiles(QWidget* parent, const PathQuestion& question, const std::function<void(const QStringList&)>& use) {
  QFileDialog* chooser = makeChooser(parent, question, QFileDialog::ExistingFiles);
  QObject::connect(chooser, &QFileDialog::filesSelected, chooser, use);
  chooser->open();
}

void chooseFolder(QWidget* parent, const PathQuestion& question, const UsePath& use) {
  askForOnePath(makeChooser(parent, question, QFileDialog::Directory), use);
}

void chooseFileToSave(QWidget* parent, const PathQuestion& question, const UsePath& use) {
  QFileDialog* chooser = makeChooser(parent, question, QFileDialog::AnyFile);
  chooser->setAcceptMode(QFileDialog::AcceptSave);
  if (!question.kind.isEmpty()) chooser->setDefaultSuffix(QFileInfo(question.start).suffix());
  askForOnePath(chooser, use);
}

Location pathFrom(const QString& text) {
  const QString path = text.trimmed();
  return QFile::encodeName(path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path).toStdString();
}

Location freeFolder(Location beside, const std::string& ending) {
  const QFileInfo parent(QString::fromStdString(beside.parent().text()));
  const bool isWritable = beside.isRemote() ? !beside.origin().starts_with("http")
                                            : parent.isWritable() && parent.permission(QFile::WriteOwner);
  if (!isWritable || (beside.isRemote() && !beside.hasFilename()))
    beside = pathFrom("~") / (beside.hasFilename() ? beside.filename() : "dataset");
  Location folder = beside.text() + ending;
  for (int number = 2; isFolder(folder); ++number) folder = fmt::format("{}{}-{}", beside.text(), ending, number);
  return folder;
}

}  // namespace rl::ui
