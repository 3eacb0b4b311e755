#include "core/storage/storage.h"
#include "core/vision/model/model_files.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {

void askForVisionModel(QWidget* parent, const Location& folder, const UseAnswer<Location>& use) {
  auto* dialog = new FormDialog(parent, tr("Vision Model"), tr("Start"));
  const QString name = qs(vision::kUsualModelName);
  const QString source =
      vision::hasUsualModel()
          ? tr("It uses the model %1, which is on this computer already.").arg(name)
          : tr("It needs the model %1 (%2, Apache License 2.0), which is downloaded once from %3.")
                .arg(name, qs(formatBytes(vision::kWeightsFile.size)), shown(vision::usualModelHost()));
  QLineEdit* field = makeField("modelFolder", tr("Model folder"), tr("Optional: a folder with another DINOv2"));
  field->setText(qs(folder.text()));
  QLabel* words = makeParagraph(tr("RecordLens looks at your images with a vision model. That runs on this computer, "
                                   "and no image leaves it.\n\n%1\n")
                                    .arg(source));
  words->setFixedWidth(480);
  dialog->form().addRow(words);
  dialog->form().addRow(tr("Model &folder"), withBrowseButton(field, chooseFolder));

  const auto chosen = [field]() -> Result<Location> {
    if (field->text().trimmed().isEmpty()) return Location();
    const Location path = pathFrom(field->text());
    for (const vision::ModelFile& file : {vision::kConfigFile, vision::kWeightsFile}) {
      if (!isFile(path / file.name)) return failAt(path, "there is no {} in this folder", file.name);
    }
    return path;
  };
  dialog->nowAndOnChange([=] {
    dialog->allowIf(chosen());
    dialog->confirmButton().setText(chosen() == Location() && !vision::hasUsualModel() ? tr("Download and Start")
                                                                                       : tr("Start"));
  });
  dialog->ask([=] { use(chosen().value_or(Location(pathFrom(field->text())))); });
}

}  // namespace rl::ui
