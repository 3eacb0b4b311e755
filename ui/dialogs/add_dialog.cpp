#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

class AddDialog final : public FormDialog {
 public:
  AddDialog(QWidget* parent, const QStringList& start, const std::vector<std::string>& splits, const std::string& usual)
      : FormDialog(parent, tr("Add Images or a Dataset"), tr("Add")) {
    const auto chooseSeveral = [this] {
      chooseFiles(this, {tr("Add Files")}, [this](const QStringList& paths) { setPaths(paths); });
    };
    form().addRow(tr("&From"), makeRow({{path_, 1},
                                        makePushButton(tr("Files…"), chooseSeveral),
                                        makeBrowseButton(tr("Folder…"), path_, chooseFolder)}));
    split_->setEditable(true);
    split_->setInsertPolicy(QComboBox::NoInsert);
    for (const std::string& split : splits) split_->addItem(qs(split));
    split_->setCurrentText(qs(usual));
    form().addRow(tr("To the &split"), split_);
    body().addWidget(makeParagraph(tr("The new records get the features of this dataset's own, and their classes are "
                                      "matched by name. No source file changes, and Undo takes them out again."),
                                   "muted"));
    setPaths(start);
    nowAndOnChange([this] {
      const Result<> named = split().empty() ? Result<>() : op::checkSplitName(split());
      allowIf(path_->text().isEmpty() ? fail("choose what to add") : named, /*quietly=*/path_->text().isEmpty());
    });
    path_->setFocus();
    resize(680, heightForWidth(680));
  }

  std::vector<Location> paths() const {
    if (path_->text() != summary_) return {pathFrom(path_->text())};
    std::vector<Location> all;
    for (const QString& path : several_) all.push_back(pathFrom(path));
    return all;
  }
  std::string split() const { return split_->currentText().trimmed().toStdString(); }

 private:
  void setPaths(const QStringList& paths) {
    several_ = paths;
    summary_ = paths.size() > 1 ? tr("%1 and %2 more").arg(paths.front()).arg(paths.size() - 1) : paths.value(0);
    path_->setText(summary_);
  }

  QLineEdit* path_ = makeField("path", tr("What to add"), tr("Images, TFRecords, or a COCO, VOC, YOLO or CSV dataset"));
  QComboBox* split_ = makeChoice("split", {});
  QStringList several_;
  QString summary_;  // what the field says of those
};

}  // namespace

void askWhatToAdd(QWidget* parent, const QStringList& start, const std::vector<std::string>& splits,
                  const std::string& usualSplit, const UseAnswer<std::vector<Location>, std::string>& use) {
  auto* dialog = new AddDialog(parent, start, splits, usualSplit);
  dialog->ask([dialog, use] { use(dialog->paths(), dialog->split()); });
}

void askForNewSplit(QWidget* parent, const UseAnswer<std::string>& use) {
  auto* dialog = new FormDialog(parent, tr("Move to a New Split"), tr("Move"));
  QLineEdit* name = makeField("split", tr("Name"), tr("Such as test"));
  dialog->form().addRow(tr("&Name"), name);
  const auto typed = [name] { return name->text().trimmed().toStdString(); };
  dialog->nowAndOnChange([dialog, typed] { dialog->allowIf(op::checkSplitName(typed()), typed().empty()); });
  name->setFocus();
  dialog->ask([typed, use] { use(typed()); });
}

}  // namespace rl::ui
