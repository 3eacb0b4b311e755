#include "ui/tensor/tensor_panel.h"

#include <QDialog>
#include <QGridLayout>

#include "core/example/value_text.h"
#include "core/tensor/element.h"
#include "core/tensor/encodings/npy.h"
#include "ui/theme/theme.h"

namespace rl::ui {

TensorPanel::TensorPanel(Document& document, CurrentRecord& record)
    : document_(document),
      record_(record),
      features_(makeBarChoice("tensorFeature", tr("Feature"))),
      format_(new FormatFields),
      origin_(makeLabel({}, "muted")),
      statistics_(new QWidget),
      histogram_(new HistogramView),
      nested_(makeLabel()),
      note_(new NoteLabel),
      tabs_(new QTabBar),
      readout_(makeLabel({}, "muted")),
      keep_(makeBarButton("keepFormat", tr("Keep"),
                          tr("Read this feature like this from now on, also in rlens with this layout"))),
      asVolume_(makeBarButton("showAsVolume", tr("Show as Volume"), tr("Make this feature the dataset's volume"))),
      save_(makeBarButton("saveNpy", tr("Save .npy…"), {})),
      pages_(new QStackedWidget),
      table_(new TensorTable),
      picture_(new TensorPicture),
      saver_(new NpySaver(*note_, this)) {
  setFocusProxy(table_);
  features_->setMaximumWidth(260);
  origin_->setObjectName("tensorOrigin");
  nested_->setObjectName("nestedRows");
  note_->setObjectName("tensorNote");
  readout_->setObjectName("tensorReadout");
  tabs_->setObjectName("tensorTabs");
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->addTab(tr("Values"));
  tabs_->addTab(tr("Picture"));
  for (QLabel* label : {nested_, readout_}) label->setFont(monoFont());
  for (QLabel* label : {origin_, nested_, readout_}) label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  nested_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  statistics_->setLayout(makeStatistics());
  pages_->addWidget(table_);
  pages_->addWidget(picture_);

  QHBoxLayout* source = makeBar({features_, format_, keep_});
  source->setStretchFactor(format_, 1);
  QHBoxLayout* views = makeBar({tabs_, readout_, asVolume_, save_}, 8);
  views->setStretchFactor(readout_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(14, 12, 14, 6);
  layout->setSpacing(8);
  layout->addLayout(source);
  for (QWidget* part : std::initializer_list<QWidget*>{origin_, statistics_, nested_, note_}) layout->addWidget(part);
  layout->addLayout(views);
  layout->addWidget(pages_, 1);
  connectControls();
}

QLayout* TensorPanel::makeStatistics() {
  auto* grid = new QGridLayout;
  grid->setContentsMargins(0, 2, 0, 2);
  grid->setHorizontalSpacing(22);
  grid->setVerticalSpacing(2);
  int column = 0;
  for (const QString& title : {tr("Values"), tr("Range"), tr("Mean"), tr("NaN")}) {
    QLabel* heading = makeHeading(title);
    if (column == 3) heading->setFont(sizedFont(11));  // capitals would make another word of it
    figures_[column] = makeLabel();
    figures_[column]->setObjectName(std::array{"tensorCount", "tensorRange", "tensorMean", "tensorNaN"}[column]);
    figures_[column]->setTextInteractionFlags(Qt::TextSelectableByMouse);
    grid->addWidget(heading, 0, column);
    grid->addWidget(figures_[column], 1, column);
    ++column;
  }
  grid->addWidget(histogram_, 0, column, 2, 1);
  grid->setColumnStretch(column, 1);
  return grid;
}

void TensorPanel::connectControls() {
  connect(&record_, &CurrentRecord::changed, this, &TensorPanel::followRecord);
  connect(&document_, &Document::replaced, this, [this] {
    loader_.abandon();
    target_.reset();
    detail_.reset();
    targetChosen_ = false;
  });
  connect(features_, &QComboBox::activated, this, [this](int index) { setTarget(TensorTarget(listed_.at(index))); });
  connect(format_, &FormatFields::edited, this, &TensorPanel::load);
  connect(format_, &FormatFields::refused, this, [this](const QString& why) { note_->say(Severity::Warning, why); });
  connect(tabs_, &QTabBar::currentChanged, this, &TensorPanel::showPage);
  connect(tabs_, &QTabBar::tabBarClicked, this,
          [this] { QMetaObject::invokeMethod(this, [this] { setFocus(); }, Qt::QueuedConnection); });
  connect(table_, &TensorTable::currentChanged, this, [this] { readout_->setText(table_->readout()); });
  connect(picture_, &TensorPicture::pointed, readout_, &QLabel::setText);
  connect(table_, &TensorTable::valueTyped, this, &TensorPanel::setValue);
  connect(keep_, &QToolButton::clicked, this, [this] { keepFormat(false); });
  connect(asVolume_, &QToolButton::clicked, this, [this] { keepFormat(true); });
  connect(save_, &QToolButton::clicked, this, &TensorPanel::save);
}

void TensorPanel::setTarget(const TensorTarget& target) {
  target_ = target;
  targetChosen_ = true;
  followRecord();
}

void TensorPanel::showEvent(QShowEvent* /*event*/) {
  followRecord();
}

void TensorPanel::followRecord() {
  const RecordDetail* record = record_.detail();
  if (!isVisible() || !record || !document_.isOpen()) return;
  if (record->payload || !targetChosen_) target_ = {record->likeliestTensor.value_or("")};
  if (const TensorFormat kept = document_.layout().tensorFormat(target_->key); !detail_ || kept != kept_)
    format_->setFormat(kept_ = kept);
  listFeatures(*record);
  load();
}

void TensorPanel::listFeatures(const RecordDetail& record) {
  listed_.clear();
  for (const FeatureDetail& feature : record.features) listed_.push_back({feature.key});
  for (const FeatureListDetail& list : record.lists) listed_.push_back({list.key});
  if (std::ranges::count(listed_, *target_) == 0) listed_.push_back(*target_);
  features_->clear();
  for (const TensorTarget& each : listed_) {
    const auto part = [](std::optional<std::size_t> number) { return number ? QString(" [%1]").arg(*number) : ""; };
    features_->addItem(shown(each.key) + part(each.step) + part(each.index));
    if (each == target_) features_->setCurrentIndex(features_->count() - 1);
  }
  features_->setVisible(!record.payload);
}

void TensorPanel::load() {
  if (!record_.detail() || !target_) return;
  loader_.runInstead(
      [source = record_.source(), id = record_.detail()->id, target = *target_, format = format_->format()](
          Job&) -> Result<TensorDetail> { return loadTensorDetail(*source, id, target, format); },
      [this](Result<TensorDetail> detail) {
        showDetail(detail ? std::move(*detail) : TensorDetail{.problem = sentence(detail.error())});
      });
}

void TensorPanel::showDetail(TensorDetail detail) {
  detail_ = std::move(detail);
  const RaggedTensor* tensor = detail_->rows ? &detail_->rows->tensor() : nullptr;
  const bool dense = tensor && !tensor->isRagged();
  const std::vector<Shape>& candidates = detail_->outcome.candidates;
  format_->showOutcome(detail_->outcome);
  if (tensor && detail_->shapeless && !candidates.empty() && tensor->values.size() >= 256) {
    note_->say(Severity::Note, tr("No shape is recorded. Its list offers those that fit, the likeliest first: %1.")
                                   .arg(qs(formatShape(candidates[0]))));
  } else {
    note_->say(Severity::Warning, detail_->problem);
  }
  origin_->setText(detail_->origin);
  origin_->setVisible(tensor != nullptr);
  nested_->setText(detail_->nested);
  nested_->setVisible(!detail_->nested.isEmpty());
  showStatistics();

  const bool canChangeLayout =
      tensor && !detail_->target.key.empty() && !detail_->target.step && !detail_->target.index;
  keep_->setVisible(canChangeLayout && (format_->format() != kept_ || detail_->outcome.format.guessed));
  const Result<Volume> volume = dense ? Volume::of(tensor->values) : cancelled();
  asVolume_->setVisible(canChangeLayout && volume && std::ranges::min(volume->size()) > 1 &&
                        detail_->kind != FeatureKind::None && !document_.layout().uses(detail_->target.key));
  save_->setEnabled(tensor != nullptr);
  save_->setToolTip(dense ? tr("Save the tensor for numpy")
                          : tr("Save it for numpy, with short rows filled up with zeros"));
  table_->setRows(detail_->rows, detail_->summary.automatic, detail_->editing != TensorDetail::Editing::None);
  tabs_->setVisible(dense && TensorPicture::canShow(tensor->values));
  showPage();
}

void TensorPanel::showStatistics() {
  statistics_->setVisible(detail_->rows != nullptr);
  if (!detail_->rows) return;
  const ValueSummary& summary = detail_->summary;
  const bool numeric = detail_->rows->tensor().values.dtype() != DType::String;
  figures_[0]->setText(number(detail_->rows->tensor().values.size()));
  figures_[1]->setText(summary.finite > 0 ? tr("%1 to %2").arg(roundedText(summary.least), roundedText(summary.most))
                                          : "–");
  figures_[2]->setText(
      summary.finite > 0 ? QString("%1 ± %2").arg(roundedText(summary.mean), roundedText(summary.deviation)) : "–");
  figures_[3]->setText(!numeric ? "–"
                       : summary.infinities == 0
                           ? number(summary.nans)
                           : tr("%1, and %2 infinite").arg(number(summary.nans), number(summary.infinities)));
  histogram_->setSummary(summary);
}

void TensorPanel::showPage() {
  const bool pictured = tabs_->currentIndex() == 1 && !tabs_->isHidden() && detail_ && detail_->rows;
  if (pictured) picture_->setTensor(detail_->rows->tensor().values, detail_->summary.automatic);
  pages_->setCurrentIndex(pictured ? 1 : 0);
  setFocusProxy(pages_->currentWidget());
  readout_->setText(pictured ? "" : table_->readout());
}

void TensorPanel::setValue(std::int64_t element, const QString& text) {
  if (!detail_ || !detail_->rows || !document_.isComplete()) return;
  if (record_.showsOriginal())
    return note_->say(Severity::Note, tr("This is the record before your edits. B goes back."));
  const TensorTarget& target = detail_->target;
  const std::string typed = text.toStdString();
  const auto index = static_cast<std::size_t>(element);
  const auto makeOp = [&]() -> Result<Op> {
    const DType dtype = detail_->rows->tensor().values.dtype();
    RL_ASSIGN(const std::string value, parseElement(dtype, typed));
    if (detail_->editing == TensorDetail::Editing::Serialized)
      return op::SetTensorValue{target.key, target.step, target.index.value_or(0), index, typed};
    FeatureValues values = emptyValues(detail_->kind);
    const bool byBits = dtype == DType::Bool || dtype == DType::UInt64;
    RL_TRY(appendParsed(values, byBits ? std::to_string(static_cast<std::int64_t>(elementBits(dtype, value))) : typed));
    return op::SetFeature{target.key, std::move(values), target.step, index};
  };
  Result<Op> op = makeOp();
  op ? document_.apply(editOf(detail_->id, std::move(*op))) : note_->say(Severity::Warning, sentence(op.error()));
}

void TensorPanel::keepFormat(bool asVolume) {
  if (!detail_ || !detail_->rows || !document_.isComplete()) return;
  TensorFormat format = detail_->outcome.format;
  format.guessed = false;
  document_.apply([format, asVolume](const History& history) -> Result<Edit> {
    Layout layout = history.source->mainLayout();
    layout.setTensorFormat(format);
    if (asVolume) layout[Role::Volume] = format.key;
    return Edit{op::SetLayout{std::move(layout)}};
  });
}

void TensorPanel::save() {
  if (!detail_ || !detail_->rows) return;
  const QString name = detail_->target.key.empty() ? "record" : shown(detail_->target.key);
  saver_->ask(document_.source()->sharedDataset(), QString("%1-%2").arg(name, QString::number(detail_->id.value)),
              [rows = detail_->rows](const Location& path, Job& job) -> Result<> {
                RL_ASSIGN(const Tensor dense, padToDense(rows->tensor()));
                return writeNpy(path, dense, job);
              });
}

void openTensorWindow(QWidget* parent, Document& document, CurrentRecord& record, const TensorTarget& target) {
  auto* window = new QDialog(parent->window());
  window->setObjectName("tensorWindow");
  window->setAttribute(Qt::WA_DeleteOnClose);
  for (QAction* action : parent->window()->actions()) {
    if (QStringList{"previous", "next", "undo", "redo"}.contains(action->objectName())) window->addAction(action);
  }
  auto* panel = new TensorPanel(document, record);
  panel->setTarget(target);
  (new QVBoxLayout(window))->addWidget(panel);
  window->layout()->setContentsMargins(0, 0, 0, 8);
  const auto retitle = [window, &record] {
    if (record.detail())
      window->setWindowTitle(TensorPanel::tr("Tensor in Record %1").arg(number(record.detail()->id.value)));
  };
  QObject::connect(&record, &CurrentRecord::changed, window, retitle);
  retitle();
  window->resize(820, 580);
  window->show();
  panel->setFocus();
}

}  // namespace rl::ui
