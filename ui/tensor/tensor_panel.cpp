#include "ui/tensor/tensor_panel.h"

#include <QDialog>
#include <QGridLayout>

#include "core/example/value_text.h"
#include "core/tensor/element.h"
#include "core/tensor/encodings/npy.h"
#include "ui/theme/theme.h"

namespace rl::ui {

TensorPanel::TensorPanel(CurrentRecord& record) : record_(record) {
  setFocusProxy(table_);
  features_->setMaximumWidth(260);
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->addTab(tr("Values"));
  tabs_->addTab(tr("Image"));
  nested_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  statistics_->setLayout(makeStatistics());
  pages_->addWidget(table_);
  pages_->addWidget(picture_);

  QLayout* source = hbox({features_, {format_, 1}, keep_}, 6);
  QLayout* views = hbox({tabs_, {readout_, 1}, asVolume_, save_}, 8);
  setLayout(vbox({source, origin_, statistics_, nested_, note_, views, {pages_, 1}}, 8, {14, 12, 14, 6}));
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
    figures_[column] = named(makeLabel(), std::array{"tensorCount", "tensorRange", "tensorMean", "tensorNaN"}[column]);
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
  connect(&record_, &CurrentRecord::datasetReplaced, this, [this] {
    loader_.drop();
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

void TensorPanel::followRecord() {
  const RecordDetail* record = record_.detail();
  if (!isVisible() || !record) return;
  if (record->payload || !targetChosen_) target_ = {record->likeliestTensor.value_or("")};
  if (const TensorFormat kept = record->layout.tensorFormat(target_->key); !detail_ || kept != kept_)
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
  loader_.run([source = record_.source(), id = record_.detail()->id, target = *target_,
               format = format_->format()] { return loadTensorDetail(*source, id, target, format); },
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
    note_->say(Severity::Note, tr("The record stores no shape. Choose one from the Shape list; the likeliest is %1.")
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
                        detail_->kind != FeatureKind::None && record_.detail() &&
                        !record_.detail()->layout.uses(detail_->target.key));
  save_->setEnabled(tensor != nullptr);
  save_->setToolTip(dense ? tr("Save the tensor for numpy")
                          : tr("Save it for numpy, with short rows padded with zeros"));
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
  if (!detail_ || !detail_->rows || !record_.editor()) return;
  if (record_.showsOriginal())
    return note_->say(Severity::Note, tr("The original record cannot be edited. Press B to return."));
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
  op ? record_.editor()->apply(editOf(detail_->id, std::move(*op)))
     : note_->say(Severity::Warning, sentence(op.error()));
}

void TensorPanel::keepFormat(bool asVolume) {
  if (!detail_ || !detail_->rows) return;
  TensorFormat format = detail_->outcome.format;
  format.guessed = false;
  record_.changeLayout([format, asVolume](Layout& layout) {
    layout.setTensorFormat(format);
    if (asVolume) layout[Role::Volume] = format.key;
  });
}

void TensorPanel::save() {
  if (!detail_ || !detail_->rows) return;
  const QString name = detail_->target.key.empty() ? "record" : shown(detail_->target.key);
  saver_.ask(record_.source()->sharedDataset(), QString("%1-%2").arg(name, QString::number(detail_->id.value)),
             [rows = detail_->rows](const Location& path, Job& job) -> Result<> {
               RL_ASSIGN(const Tensor dense, padToDense(rows->tensor()));
               return writeNpy(path, dense, job);
             });
}

void openTensorWindow(QWidget* parent, CurrentRecord& record, const TensorTarget& target) {
  QDialog* window = named(new QDialog(parent->window()), "tensorWindow");
  window->setAttribute(Qt::WA_DeleteOnClose);
  for (QAction* action : parent->window()->actions()) {
    if (QStringList{"previous", "next", "undo", "redo"}.contains(action->objectName())) window->addAction(action);
  }
  auto* panel = new TensorPanel(record);
  panel->setTarget(target);
  window->setLayout(vbox({panel}, -1, {0, 0, 0, 8}));
  const auto retitle = [window, &record] {
    if (record.detail()) window->setWindowTitle(tr("Tensor in Record %1").arg(number(record.detail()->id.value)));
  };
  QObject::connect(&record, &CurrentRecord::changed, window, retitle);
  retitle();
  window->resize(820, 580);
  window->show();
  panel->setFocus();
}

}  // namespace rl::ui
