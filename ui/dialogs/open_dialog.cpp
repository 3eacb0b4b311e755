#include "ui/dialogs/open_dialog.h"

#include "core/example/value_text.h"
#include "core/layout/inference/known_layouts.h"
#include "ui/theme/theme.h"

namespace rl::ui {

OpenDialog::OpenDialog(QWidget* parent, const OpenOptions& start)
    : FormDialog(parent, tr("Open with Options"), tr("Open")),
      inputs_(new QPlainTextEdit(qs(join(start.inputs, "\n")))),
      compression_(makeChoice("compression", {tr("Detect"), tr("None"), "GZIP", "ZLIB"})),
      offsets_(makeField("offsets", tr("Byte offsets"), tr("One for all files, or one for each"))),
      bufferSize_(makeField("bufferSize", tr("Buffer size"), tr("262144 bytes"))),
      labelMap_(makeField("labelMap", tr("Label map"), tr("The nearest one"))),
      layout_(makeChoice("layout", {""})),
      images_(makeField("images", tr("Image folder"), tr("Beside the dataset"))) {
  inputs_->setObjectName("inputs");
  inputs_->setFont(monoFont());
  inputs_->setTabChangesFocus(true);
  inputs_->setPlaceholderText(tr("Files, folders, globs or name@N, one to a line"));
  inputs_->setMaximumHeight(110);
  compression_->setCurrentIndex(start.compression ? static_cast<int>(*start.compression) + 1 : 0);
  QStringList offsets;
  for (const std::int64_t offset : start.byteOffsets) offsets << QString::number(offset);
  offsets_->setText(offsets.join(' '));
  offsets_->setToolTip(tr("Where to start reading, counted in uncompressed bytes"));
  bufferSize_->setText(start.bufferSize < 0 ? "" : QString::number(start.bufferSize));
  labelMap_->setText(qs(start.labelMap.text()));
  images_->setText(qs(start.imageFolder.text()));
  images_->setToolTip(tr("For records that hold only the path of their image"));
  for (const std::string& name : knownLayoutNames()) layout_->addItem(qs(name));
  layout_->setEditable(true);
  layout_->setEditText(qs(start.layout));
  layout_->lineEdit()->setPlaceholderText(tr("Infer it; or a known name, or a layout file"));

  form().addRow(tr("&Dataset"), inputs_);
  form().addRow(tr("&Compression"), compression_);
  form().addRow(tr("Byte &offsets"), offsets_);
  form().addRow(tr("&Buffer size"), bufferSize_);
  form().addRow(tr("Label &map"), withBrowseButton(labelMap_, PathKind::File));
  form().addRow(tr("&Layout"), layout_);
  form().addRow(tr("&Image folder"), withBrowseButton(images_, PathKind::Folder));
  connect(addSideButton(tr("Add &Files…")), &QPushButton::clicked, this, [this] {
    chooseFiles(this, {tr("Add Files")},
                [this](const QStringList& paths) { inputs_->appendPlainText(paths.join('\n')); });
  });
  connect(addSideButton(tr("Add Folde&r…")), &QPushButton::clicked, this, [this] {
    chooseFolder(this, {tr("Add Folder")}, [this](const Location& path) { inputs_->appendPlainText(qs(path.text())); });
  });
  const auto check = [this] {
    const Result<OpenOptions> chosen = options();
    confirmButton().setEnabled(chosen && !chosen->inputs.empty());
    note().say(Severity::Error, chosen ? "" : sentence(chosen.error()));
  };
  onAnyChange(check);
  check();
  inputs_->setFocus();
  resize(640, 0);
}

Result<OpenOptions> OpenDialog::options() const {
  OpenOptions options{.labelMap = pathFrom(labelMap_->text()),
                      .layout = pathFrom(layout_->currentText()),
                      .imageFolder = pathFrom(images_->text())};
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

}  // namespace rl::ui
