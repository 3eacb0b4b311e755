#include "ui/volume/volume_view.h"

#include <QKeyEvent>

#include "core/tensor/encodings/nested.h"
#include "core/tensor/features/guess.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/theme/theme.h"

namespace rl::ui {

VolumeView::VolumeView(CurrentRecord& record) : record_(record) {
  setFocusProxy(board_);
  withMenu(format_, menu_)->setIcon(icon("down"));
  format_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  readout_->setAlignment(Qt::AlignCenter);
  labels_->setChecked(true);
  patches_->hide();

  QLayout* bar = hbox({format_, channels_, {readout_, 1}, labels_, maximum_, showPatches_}, 4);
  setLayout(vbox({{vbox({bar, {board_, 1}, window_}, 5, {10, 6, 10, 6}), 5}, {patches_, 3}}, 0));
  connectControls();
}

void VolumeView::connectControls() {
  connect(&record_, &CurrentRecord::changed, this, &VolumeView::followRecord);
  connect(&record_, &CurrentRecord::datasetReplaced, window_, &WindowBar::forgetChoice);
  connect(&record_, &CurrentRecord::coloursChanged, this, &VolumeView::refresh);
  connect(menu_, &QMenu::aboutToShow, this, &VolumeView::fillMenu);
  connect(channels_, &QComboBox::activated, this, &VolumeView::measure);
  connect(window_, &WindowBar::changed, this, &VolumeView::refresh);
  for (QToolButton* toggle : {labels_, maximum_}) connect(toggle, &QToolButton::toggled, this, &VolumeView::refresh);
  connect(showPatches_, &QToolButton::toggled, this, [this](bool shown) {
    patches_->setVisible(shown);
    if (!shown) record_.viewing().patches.reset();
    patches_->chooseAt(board_->crosshair());
    refresh();
    board_->setFocus();
    Q_EMIT patchesToggled();
  });
  connect(board_, &SliceBoard::pointed, this, &VolumeView::showReadout);
  connect(board_, &SliceBoard::crosshairMoved, this, [this] {
    if (showsPatches()) patches_->chooseAt(board_->crosshair());
    showReadout();
  });
  connect(patches_, &PatchPanel::changed, this,
          [this] { board_->setPatches(patches_->grid(), patches_->chosenPatch()); });
  connect(patches_, &PatchPanel::visited, this, [this](const Voxel& centre) {
    board_->moveCrosshair(centre);
    showReadout();
  });
}

void VolumeView::setLayers(const OverlayLayers& layers) {
  layers_ = layers;
  board_->setCrosshairShown(layers.classMask || layers.boxes || layers.keypoints);
  refresh();
}

/// A volume is large, and the grid may go through many others meanwhile.
void VolumeView::hideEvent(QHideEvent* /*event*/) {
  measurer_.drop();
  volume_.reset();
  refresh();
}

void VolumeView::followRecord() {
  const RecordVolume* volume = record_.detail() ? record_.detail()->picture.volume.get() : nullptr;
  if (!isVisible() || !volume || volume == volume_.get()) return;
  constexpr std::int64_t kMostListed = 4096;
  const auto count = static_cast<int>(std::min(volume->voxels.channels(), kMostListed));
  if (count != channels_->count()) {
    channels_->clear();
    for (int channel = 0; channel < count; ++channel) channels_->addItem(tr("Channel %1").arg(channel));
  }
  channels_->setVisible(count > 1);
  labels_->setVisible(volume->labels.has_value());
  const TensorFormat& format = volume->format;
  const Tensor& tensor = volume->voxels.tensor();
  const QString dtype = qs(kDTypeNames[tensor.dtype()]);
  const QString shape = qs(formatShape(tensor.shape()));
  format_->setText(!format.guessed        ? QString("%1 · %2").arg(shape, dtype)
                   : format.shape.empty() ? tr("%1 · %2, a guess").arg(shape, dtype)
                                          : tr("%1, a guess · %2").arg(shape, dtype));
  measure();
}

/// The quick figures come first, so that the slices need not wait for the histogram.
void VolumeView::measure() {
  const auto volume = record_.detail() ? record_.detail()->picture.volume : nullptr;
  if (!volume) return;
  const std::int64_t channel = std::clamp<std::int64_t>(channels_->currentIndex(), 0, volume->voxels.channels() - 1);
  const ValueRun run = volume->voxels.channelRun(channel);
  const Tensor& tensor = volume->voxels.tensor();
  candidates_.clear();
  measurer_.run([tensor, run] { return automaticWindow(tensor, run); },
                [this, volume, channel](const Result<ValueWindow>& window) {
                  volume_ = volume;
                  channel_ = channel;
                  window_->setAutomatic(window.value_or(ValueWindow()));
                  refresh();
                  if (showsPatches()) patches_->chooseAt(board_->crosshair());
                });
  measurer_.queue([tensor, run](Job& job) { return summarizeRun(tensor, run, job); },
                  [this](const ValueSummary& summary) {
                    window_->setSummary(summary);
                    window_->setAutomatic(summary.automatic);
                    refresh();
                  });
  if (volume->format.shape.empty()) return;
  measurer_.queue([tensor] { return shapeCandidates(tensor); },
                  [this](const std::vector<ShapeCandidate>& candidates) {
                    for (const ShapeCandidate& candidate : candidates) {
                      if (candidate.isVolume) candidates_.push_back(candidate.shape);
                    }
                  });
}

void VolumeView::refresh() {
  const bool labelled = labels_->isChecked() && layers_.classMask;
  const ShadedVolume shaded{volume_, channel_, window_->valueWindow(), window_->map(), labelled, record_.colours()};
  board_->setVolume(shaded, maximum_->isChecked());
  patches_->setVolume(showsPatches() ? shaded : ShadedVolume());
  showReadout();
}

void VolumeView::showReadout(std::optional<Voxel> pointed) {
  const Voxel voxel = pointed.value_or(board_->crosshair());
  if (!volume_ || !volume_->voxels.contains(voxel)) return readout_->clear();
  const Volume& voxels = volume_->voxels;
  const QString value = qs(elementToText(voxels.tensor(), voxels.indexOf(voxel, channel_)));
  const std::optional<Volume>& labels = volume_->labels;
  const QString label = labels ? volume_->titleOf(labels->tensor().number(labels->indexOf(voxel, 0))) : QString();
  readout_->setText(qs(formatList(voxel)) + " = " + value + (label.isNull() ? "" : " · " + label));
}

void VolumeView::fillMenu() {
  menu_->clear();
  if (!volume_) return;
  if (!candidates_.empty()) menu_->addAction(tr("Possible shapes, most likely first"))->setEnabled(false);
  for (const Shape& shape : candidates_) {
    QAction* action = menu_->addAction(qs(formatShape(shape)), this, [this, shape] { keepShape(shape); });
    action->setCheckable(true);
    action->setChecked(shape == volume_->voxels.tensor().shape());
  }
  menu_->addSeparator();
  menu_->addAction(tr("Type, Shape and Values…"), this,
                   [this, key = volume_->format.key] { openTensorWindow(this, record_, {key}); });
}

void VolumeView::keepShape(const Shape& shape) {
  if (!volume_) return;
  record_.changeLayout([shape, before = volume_->format](Layout& layout) {
    // Other volumes whose shape was the same guess go along.
    for (TensorFormat& format : layout.tensors) {
      if (format.key != before.key && !(format.guessed && format.shape == before.shape)) continue;
      format.shape = shape;
      format.channelsFirst = false;
      format.guessed = format.key != before.key;
    }
  });
}

void VolumeView::keyPressEvent(QKeyEvent* event) {
  if (event->modifiers() != Qt::NoModifier) return event->ignore();
  switch (event->key()) {
    case Qt::Key_L: return labels_->toggle();
    case Qt::Key_M: return maximum_->toggle();
    case Qt::Key_P: return showPatches_->toggle();
    case Qt::Key_PageUp: return board_->step(-1);
    case Qt::Key_PageDown: return board_->step(1);
    default: event->ignore();
  }
}

}  // namespace rl::ui
