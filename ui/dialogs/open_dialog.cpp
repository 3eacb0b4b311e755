#include <QPlainTextEdit>

#include "core/example/value_text.h"
#include "core/layout/inference/known_layouts.h"
#include "ui/dialogs/dialogs.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

class OpenDialog final : public FormDialog {
 public:
  OpenDialog(QWidget* parent, const OpenOptions& start)
      : FormDialog(parent, tr("Open with Options"), tr("Open")), start_(start) {
    inputs_->setFont(monoFont());
    inputs_->setTabChangesFocus(true);
    inputs_->setPlaceholderText(tr("Files, folders, globs or name@N, one per line; or gs://, s3:// or https://"));
    inputs_->setMaximumHeight(110);
    compression_->setCurrentIndex(start.compression ? static_cast<int>(*start.compression) + 1 : 0);
    QStringList offsets;
    for (const std::int64_t offset : start.byteOffsets) offsets << QString::number(offset);
    offsets_->setText(offsets.join(' '));
    offsets_->setToolTip(tr("Where to start reading, counted in uncompressed bytes"));
    bufferSize_->setText(start.bufferSize < 0 ? "" : QString::number(start.bufferSize));
    QLineEdit* labelMap = fieldFor(start_.labelMap, "labelMap", tr("Label map"), tr("Found automatically"));
    QLineEdit* images = fieldFor(start_.imageFolder, "images", tr("Image folder"), tr("Beside the dataset"));
    images->setToolTip(tr("For label files, and for records that hold only the path of their image"));
    QLineEdit* config =
        fieldFor(start_.config, "config", tr("Training config"), tr("A pipeline.config; found automatically"));
    for (const std::string& name : knownLayoutNames()) layout_->addItem(qs(name));
    layout_->setEditable(true);
    layout_->setEditText(qs(start.layout));
    layout_->lineEdit()->setPlaceholderText(tr("Detected automatically; or choose a preset or file"));

    form().addRow(tr("&Dataset"), inputs_);
    form().addRow(tr("&Compression"), compression_);
    form().addRow(tr("Byte &offsets"), offsets_);
    form().addRow(tr("&Buffer size"), bufferSize_);
    form().addRow(tr("Label &map"), withBrowseButton(labelMap, chooseFile));
    form().addRow(tr("Feature &layout"), layout_);
    form().addRow(tr("&Image folder"), withBrowseButton(images, chooseFolder));
    form().addRow(tr("&Training config"), withBrowseButton(config, chooseFile));
    addSideButton(tr("Add &Files…"), [this] {
      chooseFiles(this, {tr("Add Files")},
                  [this](const QStringList& paths) { inputs_->appendPlainText(paths.join('\n')); });
    });
    addSideButton(tr("Add Folde&r…"), [this] {
      chooseFolder(this, {tr("Add Folder")},
                   [this](const Location& path) { inputs_->appendPlainText(qs(path.text())); });
    });
    nowAndOnChange([this] {
      const Result<OpenOptions> chosen = options();
      allowIf(chosen);
      if (chosen && chosen->inputs.empty()) confirmButton().setEnabled(false);
    });
    inputs_->setFocus();
    resize(640, 0);
  }

  Result<OpenOptions> options() const {
    OpenOptions options{.labelMap = start_.labelMap,
                        .layout = pathFrom(layout_->currentText()),
                        .imageFolder = start_.imageFolder,
                        .config = start_.config};
    for (const QString& line : inputs_->toPlainText().split('\n')) {
      if (!line.trimmed().isEmpty()) options.inputs.push_back(pathFrom(line));
    }
    if (compression_->currentIndex() > 0)
      options.compression = static_cast<Compression>(compression_->currentIndex() - 1);
    FeatureValues offsets = IntValues();
    for (const QString& part : offsets_->text().replace(", ", " ").split(' ', Qt::SkipEmptyParts))
      RL_TRY(appendParsed(offsets, part.toStdString()));
    options.byteOffsets = std::get<IntValues>(offsets);
    const auto bufferSize =
        bufferSize_->text().trimmed().isEmpty() ? -1 : parseInt(bufferSize_->text().trimmed().toStdString());
    if (!bufferSize) return fail("the buffer size is a whole number of bytes");
    options.bufferSize = *bufferSize;
    return options;
  }

 private:
  OpenOptions start_;  // its label map, image folder and config follow their fields
  QPlainTextEdit* inputs_ = named(new QPlainTextEdit(qs(join(start_.inputs, "\n"))), "inputs");
  QComboBox* compression_ = makeChoice("compression", {tr("Detect"), tr("None"), "GZIP", "ZLIB", "Snappy"});
  QLineEdit* offsets_ = makeField("offsets", tr("Byte offsets"), tr("One for all files, or one for each"));
  QLineEdit* bufferSize_ = makeField("bufferSize", tr("Buffer size"), tr("262144 bytes"));
  QComboBox* layout_ = makeChoice("layout", {""});
};

}  // namespace

void askForAddress(QWidget* parent, const UseAnswer<QString>& open, const UseAnswer<QString>& addPredictions) {
  auto* dialog = new FormDialog(parent, tr("Open Bucket or URL"), tr("Open"));
  QLineEdit* address = makeField("address", tr("Address"), tr("gs://bucket/folder, s3://bucket/train-* or https://…"));
  dialog->form().addRow(tr("&Address"), address);
  dialog->body().addWidget(
      makeParagraph(tr("Credentials are taken from where gcloud and the AWS tools keep them."), "muted"));
  const auto typed = [address] { return address->text().trimmed(); };
  QPushButton* add = dialog->addSideButton(tr("Add as &Predictions"), [=] {
    addPredictions(typed());
    dialog->reject();
  });
  add->setVisible(addPredictions != nullptr);
  dialog->nowAndOnChange([=] {
    add->setEnabled(pathFrom(typed()).isRemote());
    dialog->confirmButton().setEnabled(add->isEnabled());
  });
  address->setFocus();
  dialog->resize(600, dialog->heightForWidth(600));
  dialog->ask([=] { open(typed()); });
}

void askHowToOpen(QWidget* parent, const OpenOptions& start, const UseAnswer<OpenOptions>& use) {
  auto* dialog = new OpenDialog(parent, start);
  dialog->ask([dialog, use] { use(dialog->options().value()); });
}

}  // namespace rl::ui
