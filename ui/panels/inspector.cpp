#include "ui/panels/inspector.h"

#include <QKeyEvent>

#include "core/layout/record_volume.h"

namespace rl::ui {
namespace {

QWidget* headingWith(QLabel* heading, QToolButton* button, int spaceAbove) {
  QWidget* row = widgetWith(hbox({{heading, 1}, button}, -1, {6, spaceAbove, 0, 0}));
  row->setFixedHeight(spaceAbove + 24);
  return row;
}

}  // namespace

Inspector::Inspector(CurrentRecord& record, QWidget* changes, FindingCards* findings, QAction* showOriginal,
                     QAction* drawBox)
    : record_(record), original_(makeButton(showOriginal, "quiet")), findings_(findings) {
  QToolButton* addLabel = makeIconButton("plus", tr("Add a label"));
  QToolButton* addFeature = makeIconButton("plus", tr("Add a feature"));
  addFeature->setObjectName("addFeature");
  labelsHeading_ = headingWith(makeHeading(tr("Image labels")), addLabel, 8);
  objectsHeading_ = headingWith(makeHeading(tr("Objects")), makeButton(drawBox, "quiet"), 8);
  featuresHeading_ = headingWith(makeHeading(tr("Features")), addFeature, 8);
  facts_->setContentsMargins(6, 2, 0, 2);
  filename_->installEventFilter(this);
  remarks_->setContentsMargins(6, 0, 0, 2);
  features_->setMinimumHeight(70);
  labels_->setMostRowsShown(4);
  labels_->setContextMenuPolicy(Qt::CustomContextMenu);

  // The cards get the height that they need. The objects take most of the rest, up to what they can fill.
  QBoxLayout* column = vbox({headingWith(title_, original_, 0), filename_, facts_, remarks_, problem_, changes,
                             findings_, labelsHeading_, labels_, objectsHeading_},
                            3);
  column->addWidget(objects_, 6);
  column->addWidget(featuresHeading_);
  column->addWidget(features_, 1);
  setLayout(column);

  const auto requestLabel = [this](std::size_t index, const QWidget* below) {
    Q_EMIT imageLabelRequested(index, below->mapToGlobal(QPoint(0, below->height())));
  };
  connect(addLabel, &QToolButton::clicked, this, [=, this] { requestLabel(labels_->rows().size(), labelsHeading_); });
  connect(labels_, &RowList::chosen, this,
          [=, this](int row) { requestLabel(static_cast<std::size_t>(row), labels_); });
  connect(labels_, &QWidget::customContextMenuRequested, this, &Inspector::showLabelMenu);
  connect(addFeature, &QToolButton::clicked, commands_, &FeatureCommands::add);
  connect(filename_, &QLineEdit::editingFinished, this, &Inspector::commitFilename);
  connect(filename_, &QLineEdit::returnPressed, this, &Inspector::finished);
  connect(objects_, &ObjectList::focusWanted, this, &Inspector::finished);
  connect(&record, &CurrentRecord::changed, this, &Inspector::refill);
  connect(&record, &CurrentRecord::coloursChanged, this, &Inspector::refillLabels);
  connect(&record, &CurrentRecord::coloursChanged, this, &Inspector::refillRemarks);
  connect(findings_, &FindingCards::changed, this, &Inspector::refillProblem);
  refill();
}

void Inspector::refill() {
  const RecordDetail* detail = record_.detail();
  const auto id = detail ? std::optional(detail->id) : std::nullopt;
  if (id != named_) commitFilename();
  named_ = id;
  filenameKey_ = detail ? detail->layout[Role::Filename] : "";
  if (!filename_->isModified()) {
    filename_->setText(detail ? qs(printable(detail->filename, 4000)) : "");
    filename_->setCursorPosition(0);
  }
  const bool isExample = detail && !detail->payload && !detail->damaged;
  filename_->setReadOnly(record_.showsOriginal() || !record_.editor());
  filename_->setVisible(isExample && !filenameKey_.empty());
  title_->setText(detail ? tr("Record %1").arg(number(detail->id.value)) : tr("No record"));
  original_->setVisible(detail && (detail->edited || record_.showsOriginal()));
  facts_->setText(detail ? factsOf(*detail) : "");
  facts_->setToolTip(detail ? plainTip(qs(record_.dataset().describe(detail->id))) : "");
  objectsHeading_->setVisible(isExample && detail->layout.hasBoxes());
  featuresHeading_->setVisible(isExample);
  refillLabels();
  refillRemarks();
  refillProblem();
}

void Inspector::refillRemarks() {
  const Remarks remarks = record_.detail() ? record_.remarksOn(std::nullopt) : Remarks();
  remarks_->setText("# " + qs(printable(remarks.describe(), 600)));
  remarks_->setVisible(!remarks.empty());
}

void Inspector::refillProblem() {
  const RecordDetail* detail = record_.detail();
  const auto saysTheSame = [](const FindingCards::Card& card) {
    return card.first.check == Check::RecordCorrupt || card.first.check == Check::ImageMissing ||
           card.first.check == Check::ImageUndecodable;
  };
  if (!detail || (!detail->dropped && std::ranges::any_of(findings_->cards(), saysTheSame)))
    return problem_->clearNote();
  const bool expectsImage = !detail->payload && !detail->damaged && detail->layout.hasImages();
  const std::string& imageTrouble =
      expectsImage && !detail->picture.problem.empty() ? detail->picture.problem : detail->picture.image.warning;
  if (detail->dropped) {
    problem_->say(Severity::Note, tr("This record is dropped and will not be exported. Shift+Del restores it."));
  } else if (!detail->problem.isEmpty()) {
    problem_->say(Severity::Error, detail->problem);
  } else {
    problem_->say(Severity::Warning, sentence(imageTrouble));
  }
}

void Inspector::refillLabels() {
  const RecordDetail* detail = record_.detail();
  std::vector<ListRow> rows;
  for (const QString& label : detail ? detail->picture.overlay.imageLabels : std::vector<QString>()) {
    rows.push_back({.text = label, .swatch = record_.colours()[label], .opensChoice = true});
  }
  const auto isUsed = [&](Role role) { return record_.dataset().hasKey(detail->layout[role]); };
  labelsHeading_->setVisible(detail && !detail->payload && !detail->damaged &&
                             (!rows.empty() || isUsed(Role::LabelId) || isUsed(Role::LabelText)));
  labels_->setVisible(!rows.empty());
  labels_->setRows(std::move(rows));
}

QString Inspector::factsOf(const RecordDetail& detail) const {
  const DecodedImage& image = detail.picture.image;
  const std::size_t files = record_.dataset().shards.size();
  QStringList facts;
  if (detail.payload) facts << tr("Not a tf.train.Example");
  if (const auto& volume = detail.picture.volume)
    facts << tr("Volume") << qs(formatShape(volume->voxels.tensor().shape()));
  else if (!image.pixels.isNull())
    facts << qs(kImageFormatNames[image.format])
          << QString("%1 × %2").arg(image.fullSize.width()).arg(image.fullSize.height());
  facts << qs(formatBytes(image.pixels.isNull() ? detail.payloadBytes : image.storedBytes));
  if (!detail.split.empty()) facts << shown(detail.split);
  if (files > 1) facts << tr("file %1 of %2").arg(number(detail.place.shard + 1), number(files));
  return facts.join(" · ");
}

void Inspector::editFilename() {
  if (!filename_->isVisible()) return;
  filename_->setFocus();
  const qsizetype dot = filename_->text().lastIndexOf('.');
  filename_->setSelection(0, static_cast<int>(dot > 0 ? dot : filename_->text().size()));
}

void Inspector::commitFilename() {
  if (!filename_->isModified()) return;
  filename_->setModified(false);
  if (!named_ || !record_.editor()) return;  // another dataset has taken the place of that record's
  const std::string text = filename_->text().toStdString();
  if (record_.detail() && record_.detail()->id == named_ && record_.detail()->filename == text) return;
  record_.editor()->apply(editOf(*named_, op::SetFeature{filenameKey_, BytesValues{text}}));
}

void Inspector::showLabelMenu(const QPoint& position) {
  const int row = labels_->indexAt(position).row();
  if (row < 0 || !record_.isEditable()) return;
  QMenu* menu = makePopupMenu(this);
  std::vector<std::string> rest = record_.detail()->imageLabels;
  rest.erase(rest.begin() + row);
  menu->addAction(tr("Remove Label"), this, [this, rest] { record_.apply(op::SetImageLabels{rest}); });
  menu->popup(labels_->viewport()->mapToGlobal(position));
}

bool Inspector::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (keyOf(*event) != Qt::Key_Escape) return false;
  event->accept();
  if (event->type() == QEvent::KeyPress) {
    filename_->setModified(false);
    refill();
    Q_EMIT finished();
  }
  return true;
}

}  // namespace rl::ui
