#include "core/formats/common/category_note.h"
#include "ui/dialogs/dialogs.h"

namespace rl::ui {
namespace {

/// The choice that follows the formats is for none: to tell it by the content.
int choiceFor(const Format* format) {
  return static_cast<int>(std::ranges::find(importFormats(), format) - importFormats().begin());
}

struct SourceHints {
  const Format* format = nullptr;  ///< if there is just one
  Location folder;
};

/// A free folder beside the dataset's.
Location folderForImportOf(const Location& source) {
  Location beside = resolvedPath(isFolder(source) ? source : source.parent());
  if (lowerAscii(beside.filename().text()) == "annotations") beside = beside.parent();
  return freeFolder(beside, "-records");
}

/// Takes an import's options. A dry run behind it counts the images and boxes, and shows what would be left out.
class ImportDialog final : public FormDialog {
 public:
  ImportDialog(QWidget* parent, ImportOptions start)
      : FormDialog(parent, tr("Import Annotations"), tr("Import"), Task::Priority::Background),
        options_(std::move(start)) {
    addRows();
    for (const Format* each : importFormats()) format_->addItem(qs(each->choice));
    format_->addItem(tr("By content"));
    format_->setCurrentIndex(choiceFor(options_.format));
    shards_->setValue(static_cast<int>(options_.shards.value_or(0)));
    connect(source_, &QLineEdit::textChanged, this, [this] { sourceIsNew_ = true; });
    nowAndOnChange([this] { invalidate(); });
    source_->setFocus();
    resize(780, 600);
  }

  ImportOptions options() const {
    ImportOptions options = options_;
    options.masks &= masks_->isEnabled();
    options.statedSizes &= statedSizes_->isEnabled();
    options.format = nullptr;
    options.shards.reset();
    if (format_->currentIndex() != choiceFor(nullptr)) options.format = importFormats()[format_->currentIndex()];
    if (shards_->value() > 0) options.shards = shards_->value();
    return options;
  }

 private:
  void addRows() {
    QCheckBox* skipDamaged = checkFor(options_.skipDamaged, "skipDamaged", tr("Skip damaged data"));
    QCheckBox* unlabelled = checkFor(options_.keepUnlabelled, "unlabelled", tr("Include images without annotations"));
    QCheckBox* force = checkFor(options_.force, "force", tr("Overwrite a previous import"));
    QLineEdit* images =
        fieldFor(options_.images, "images", tr("Image folder"), tr("Optional: searched for near the annotations"));
    QLineEdit* labelMap = fieldFor(options_.labelMap, "labelMap", tr("Label map"),
                                   tr("Optional: a label map or class list to take ids from"));
    shards_->setToolTip(tr("Files per split"));
    form().addRow(makeLabel(tr("Creates TFRecords and a label map. Your images and annotations are not changed.")));
    const QString kind = tr("Annotations (*.json *.xml *.yaml *.yml *.data *.names *.txt *.csv *.tsv)");
    form().addRow(tr("&Annotations"), makeRow({{source_, 1},
                                               makeBrowseButton(tr("File…"), source_, chooseFile, kind),
                                               makeBrowseButton(tr("Folder…"), source_, chooseFolder)}));
    form().addRow(tr("F&ormat"), makeRow({format_, masks_, skipDamaged, spring(1)}));
    form().addRow(tr("&Image folder"), withBrowseButton(images, chooseFolder));
    form().addRow({}, makeRow({unlabelled, statedSizes_, spring(1)}));
    form().addRow(tr("&Label map"), withBrowseButton(labelMap, chooseFile));
    form().addRow(tr("Output fol&der"), withBrowseButton(folder_, chooseFolder));
    form().addRow(tr("&Shards"), makeRow({shards_, force, spring(1)}));

    findings_->setWordWrap(true);
    body().addWidget(totals_);
    body().addWidget(findings_, 1);
  }

  void invalidate() {
    task_.drop();
    const ImportOptions now = options();
    masks_->setEnabled(!now.format || now.format->importer.hasMasks);
    statedSizes_->setEnabled(!now.format || now.format->importer.takesStatedSizes);
    // The dry run looks at every image, and nobody need wait for it.
    confirmButton().setEnabled(!now.source.empty() && !now.folder.empty() && !sourceIsNew_);
    findings_->clear();
    note().clearNote();
    totals_->setText(now.source.empty() ? tr("Choose annotations to preview the import.")
                                        : tr("Reading the annotations…"));
    if (!now.source.empty()) task_.afterPause(250, [this] { sourceIsNew_ ? lookAtSource() : rehearse(); });
  }

  /// Suggests the format and an output folder.
  void lookAtSource() {
    task_.run(
        [source = options().source](Job& job) {
          if (!isFile(source) && !isFolder(source)) return SourceHints();
          const auto formats = findImportFormats(source, job);
          const bool isClear = formats && formats->size() == 1;
          return SourceHints{isClear ? *formats->begin() : nullptr, folderForImportOf(source)};
        },
        [this](const Result<SourceHints>& hints) {
          sourceIsNew_ = false;
          if (hints) format_->setCurrentIndex(choiceFor(hints->format));
          if (hints && (folder_->text().isEmpty() || folder_->text() == suggestedFolder_))
            folder_->setText(suggestedFolder_ = qs(hints->folder.text()));
          invalidate();
        });
  }

  void rehearse() {
    ImportOptions trial = options();
    trial.dryRun = true;
    task_.run([trial](Job& job) { return importDataset(trial, job); },
              [this](const Result<ImportReport>& report) {
                if (report) return show(*report);
                confirmButton().setEnabled(false);
                totals_->setText(tr("Cannot import with these settings."));
                note().say(Severity::Error, sentence(report.error()));
              });
  }

  void show(const ImportReport& report) {
    constexpr std::size_t kMostListed = OutputList::kMostListed;
    totals_->setText(tr("%1 will be written, with %2 of %3.")
                         .arg(recordCount(report.records), boxCount(report.boxes),
                              counted(report.classes, tr("class"), tr("classes"))));
    const std::array headings{
        tr("Damaged labels"),      tr("Labels without an image"),  tr("Filenames matching several images"),
        tr("Unreadable images"),   tr("Images labelled twice"),    tr("Images without labels"),
        tr("Filename mismatches"), tr("Image size mismatches"),    tr("Images with an EXIF rotation"),
        tr("Unlisted classes"),    tr("Boxes without a mask"),     tr("Guessed units"),
        tr("Unclear splits"),      tr("Labels in another format"), tr("Guessed columns"),
        tr("Changed classes"),     tr("Similar classes"),          tr("Not imported")};
    static_assert(std::tuple_size_v<decltype(headings)> == kImportFindingNames.names.size());
    for (std::span<const ImportFinding> rest = report.findings; !rest.empty();) {
      const ImportFinding& first = rest.front();
      const auto count = static_cast<std::size_t>(std::ranges::count(rest, first.kind, &ImportFinding::kind));
      QTreeWidgetItem* group = findings_->add(
          severityMark(first.severity()) + ' ' + headings[static_cast<std::size_t>(first.kind)], number(count));
      group->setForeground(0, severityColour(first.severity()));
      for (const ImportFinding& each : rest.first(std::min(count, kMostListed))) {
        auto* item = new QTreeWidgetItem(group, {qs(each.message)});
        item->setToolTip(0, plainTip(item->text(0)));
        item->setFirstColumnSpanned(true);
      }
      if (count > kMostListed) new QTreeWidgetItem(group, {tr("and %1 more").arg(number(count - kMostListed))});
      group->setExpanded(count <= 3);
      rest = rest.subspan(count);
    }
    for (const ExportedFile& file : std::span(report.files).first(std::min(report.files.size(), kMostListed)))
      findings_->add(shown(file.name.text()), recordCount(file.records));
    findings_->add(qs(kLabelMapName), counted(report.classes, tr("class"), tr("classes")));
  }

  ImportOptions options_;  // but for the format and the shards
  QLineEdit* source_ =
      fieldFor(options_.source, "source", tr("Annotations"), tr("An annotation file, or a dataset folder"));
  QComboBox* format_ = makeChoice("format", {});
  QCheckBox* masks_ =
      checkFor(options_.masks, "masks", tr("Include masks"), tr("Also store each segmentation as a PNG mask"));
  QCheckBox* statedSizes_ = checkFor(options_.statedSizes, "statedSizes", tr("Images were resized after labelling"),
                                     tr("Normalise boxes by the image size given in the annotations"));
  QLineEdit* folder_ = fieldFor(options_.folder, "folder", tr("Output folder"));
  QSpinBox* shards_ = makeSpinBox("shards", 0, 99999, tr("Automatic"));
  QLabel* totals_ = makeProgressLabel("totals");
  OutputList* findings_ = new OutputList("findings", tr("Findings and files to be written"));
  bool sourceIsNew_ = options_.folder.empty();
  QString suggestedFolder_;
};

}  // namespace

void askHowToImport(QWidget* parent, const ImportOptions& start, const UseAnswer<ImportOptions>& use) {
  auto* dialog = new ImportDialog(parent, start);
  dialog->ask([dialog, use] { use(dialog->options()); });
}

}  // namespace rl::ui
