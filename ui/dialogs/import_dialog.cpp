#include "ui/dialogs/import_dialog.h"

#include <QFileInfo>
#include <QHeaderView>

#include "core/formats/common/category_note.h"
#include "ui/theme/theme.h"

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

/// A free folder beside the dataset's, or at home if that place is read-only.
Location folderForImportOf(const Location& source) {
  Location beside = resolvedPath(isFolder(source) ? source : source.parent());
  if (lowerAscii(beside.filename().text()) == "annotations") beside = beside.parent();
  const QFileInfo parent(qs(beside.parent().text()));
  if (!parent.isWritable() || !parent.permission(QFile::WriteOwner)) beside = pathFrom("~") / beside.filename();
  Location folder = beside.text() + "-records";
  for (int number = 2; isFolder(folder); ++number) folder = fmt::format("{}-records-{}", beside.text(), number);
  return folder;
}

}  // namespace

ImportDialog::ImportDialog(QWidget* parent, const ImportOptions& start)
    : FormDialog(parent, tr("Import"), tr("Import")),
      source_(makeField("source", tr("Labels"), tr("A label file, or a dataset's folder"))),
      format_(makeChoice("format", {})),
      images_(makeField("images", tr("Image folder"), tr("Found around the labels"))),
      labelMap_(makeField("labelMap", tr("Label map"), tr("Optional: a label map or class list to take ids from"))),
      masks_(new QCheckBox(tr("With masks"))),
      keepUnlabelled_(new QCheckBox(tr("Add images that the labels do not list"))),
      statedSizes_(new QCheckBox(tr("Images were resized after labelling"))),
      skipDamaged_(new QCheckBox(tr("Skip damaged labels"))),
      folder_(makeField("folder", tr("Output folder"))),
      shards_(makeSpinBox("shards", 0, 99'999, tr("By size"))),
      force_(new QCheckBox(tr("Replace an earlier import"))),
      totals_(makeLabel({}, "muted")),
      findings_(new QTreeWidget) {
  addRows();
  source_->setText(qs(start.source.text()));
  for (const Format* each : importFormats()) format_->addItem(qs(each->choice));
  format_->addItem(tr("By content"));
  format_->setCurrentIndex(choiceFor(start.format));
  images_->setText(qs(start.images.text()));
  labelMap_->setText(qs(start.labelMap.text()));
  masks_->setChecked(start.masks);
  keepUnlabelled_->setChecked(start.keepUnlabelled);
  statedSizes_->setChecked(start.statedSizes);
  skipDamaged_->setChecked(start.skipDamaged);
  folder_->setText(qs(start.folder.text()));
  shards_->setValue(static_cast<int>(start.shards.value_or(0)));
  force_->setChecked(start.force);
  sourceIsNew_ = start.folder.empty();

  followProgress(worker_, totals_);
  pause_.setSingleShot(true);
  pause_.setInterval(250);
  connect(&pause_, &QTimer::timeout, this, [this] { sourceIsNew_ ? lookAtSource() : rehearse(); });
  connect(source_, &QLineEdit::textChanged, this, [this] { sourceIsNew_ = true; });
  onAnyChange([this] { invalidate(); });
  invalidate();
  source_->setFocus();
  resize(780, 600);
}

void ImportDialog::addRows() {
  masks_->setObjectName("masks");
  skipDamaged_->setObjectName("skipDamaged");
  totals_->setObjectName("totals");
  masks_->setToolTip(tr("Also store each segmentation as a PNG mask"));
  statedSizes_->setToolTip(tr("Measure boxes against the size that the labels state"));
  shards_->setToolTip(tr("Files for each split"));
  form().addRow(makeLabel(tr("Makes TFRecords and a label map. Your images and labels stay as they are.")));
  form().addRow(tr("&Labels"), makeSourceRow());
  form().addRow(tr("F&ormat"), makeRow({format_, masks_, skipDamaged_}, Stretch::None));
  form().addRow(tr("&Images"), withBrowseButton(images_, PathKind::Folder));
  form().addRow({}, makeRow({keepUnlabelled_, statedSizes_}, Stretch::None));
  form().addRow(tr("&Classes"), withBrowseButton(labelMap_, PathKind::File));
  form().addRow(tr("&Write to"), withBrowseButton(folder_, PathKind::Folder));
  form().addRow(tr("&Shards"), makeRow({shards_, force_}, Stretch::None));

  findings_->setObjectName("findings");
  findings_->setAccessibleName(tr("Findings and files to be written"));
  findings_->setColumnCount(2);
  findings_->setHeaderHidden(true);
  findings_->setWordWrap(true);
  findings_->setMinimumHeight(60);
  findings_->header()->setStretchLastSection(false);
  findings_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  findings_->header()->resizeSection(1, 130);
  body().addWidget(totals_);
  body().addWidget(findings_, 1);
}

QWidget* ImportDialog::makeSourceRow() {
  auto* file = new QPushButton(tr("File…"));
  auto* folder = new QPushButton(tr("Folder…"));
  for (QPushButton* button : {file, folder}) {
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, isFile = button == file] {
      const QString start = QFileInfo(source_->text()).path();
      const auto use = [this](const Location& path) { source_->setText(qs(path.text())); };
      if (!isFile) return chooseFolder(this, {tr("Labels"), start}, use);
      chooseFile(this, {tr("Labels"), start, tr("Labels (*.json *.xml *.yaml *.yml *.data *.names *.txt *.csv *.tsv)")},
                 use);
    });
  }
  return makeRow({source_, file, folder}, Stretch::First);
}

ImportOptions ImportDialog::options() const {
  const auto isOn = [](const QCheckBox* box) { return box->isEnabled() && box->isChecked(); };
  ImportOptions options{.source = pathFrom(source_->text()),
                        .images = pathFrom(images_->text()),
                        .labelMap = pathFrom(labelMap_->text()),
                        .folder = pathFrom(folder_->text()),
                        .masks = isOn(masks_),
                        .keepUnlabelled = isOn(keepUnlabelled_),
                        .statedSizes = isOn(statedSizes_),
                        .skipDamaged = isOn(skipDamaged_),
                        .force = isOn(force_)};
  if (format_->currentIndex() != choiceFor(nullptr)) options.format = importFormats()[format_->currentIndex()];
  if (shards_->value() > 0) options.shards = shards_->value();
  return options;
}

void ImportDialog::invalidate() {
  worker_.abandon();
  pause_.stop();
  const ImportOptions now = options();
  masks_->setEnabled(!now.format || now.format->importer.hasMasks);
  statedSizes_->setEnabled(!now.format || now.format->importer.takesStatedSizes);
  // The dry run looks at every image, and nobody need wait for it.
  confirmButton().setEnabled(!now.source.empty() && !now.folder.empty() && !sourceIsNew_);
  findings_->clear();
  note().clearNote();
  totals_->setText(now.source.empty() ? tr("Choose labels to see what they hold.") : tr("Reading the labels…"));
  if (!now.source.empty()) pause_.start();
}

void ImportDialog::lookAtSource() {
  worker_.runInstead(
      [source = options().source](Job& job) -> Result<SourceHints> {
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

void ImportDialog::rehearse() {
  ImportOptions trial = options();
  trial.dryRun = true;
  worker_.runInstead([trial](Job& job) { return importDataset(trial, job); },
                     [this](const Result<ImportReport>& report) {
                       if (report) return show(*report);
                       confirmButton().setEnabled(false);
                       totals_->setText(tr("Nothing can be imported yet."));
                       note().say(Severity::Error, sentence(report.error()));
                     });
}

void ImportDialog::show(const ImportReport& report) {
  constexpr int kMostListed = 200;
  totals_->setText(tr("%1 will be written, with %2 of %3.")
                       .arg(counted(report.records, tr("record"), tr("records")),
                            counted(report.boxes, tr("box"), tr("boxes")),
                            counted(report.classes, tr("class"), tr("classes"))));
  const std::array headings{
      tr("Damaged labels"),      tr("Labels without an image"),  tr("Names that fit several images"),
      tr("Unreadable images"),   tr("Images labelled twice"),    tr("Images without labels"),
      tr("Names that disagree"), tr("Sizes that disagree"),      tr("Images with an EXIF rotation"),
      tr("Unlisted classes"),    tr("Boxes without a mask"),     tr("Guessed units"),
      tr("Unclear splits"),      tr("Labels in another format"), tr("Guessed columns"),
      tr("Changed classes"),     tr("Similar classes"),          tr("Not imported")};
  static_assert(std::tuple_size_v<decltype(headings)> == kImportFindingNames.names.size());
  const auto addRow = [&](const QString& text, const QString& detail) {
    auto* item = new QTreeWidgetItem(findings_, {text, detail});
    item->setForeground(1, colours().muted);
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    return item;
  };
  for (std::span<const ImportFinding> rest = report.findings; !rest.empty();) {
    const ImportFinding& first = rest.front();
    const auto count = static_cast<std::size_t>(std::ranges::count(rest, first.kind, &ImportFinding::kind));
    QTreeWidgetItem* group =
        addRow(severityMark(first.severity()) + ' ' + headings[static_cast<std::size_t>(first.kind)], number(count));
    group->setForeground(0, severityColour(first.severity()));
    for (const ImportFinding& each : rest.first(std::min<std::size_t>(count, kMostListed))) {
      auto* item = new QTreeWidgetItem(group, {qs(each.message)});
      item->setToolTip(0, plainTip(item->text(0)));
      item->setFirstColumnSpanned(true);
    }
    if (count > kMostListed) new QTreeWidgetItem(group, {tr("and %1 more").arg(number(count - kMostListed))});
    group->setExpanded(count <= 3);
    rest = rest.subspan(count);
  }
  for (const ImportedFile& file :
       std::span(report.files).first(std::min<std::size_t>(report.files.size(), kMostListed)))
    addRow(shown(file.name.text()), counted(file.records, tr("record"), tr("records")));
  addRow(qs(kLabelMapName), counted(report.classes, tr("class"), tr("classes")));
}

}  // namespace rl::ui
