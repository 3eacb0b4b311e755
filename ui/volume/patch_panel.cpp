#include "ui/volume/patch_panel.h"

#include <bit>

#include "core/dataset/surveys/patch_survey.h"
#include "core/tensor/encodings/npy.h"
#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// A box for each axis, side by side. `title` has a place for the axis's name.
QLayout* makeAxisBoxes(std::array<QSpinBox*, 3>& boxes, const QString& objectName, const QString& title) {
  const std::array axes{tr("depth"), tr("height"), tr("width")};
  for (int i = 0; i < 3; ++i) {
    QSpinBox* spin = boxes[i] = named(new QSpinBox, objectName + QString::number(i), title.arg(axes[i]));
    spin->setToolTip(spin->accessibleName());
    spin->setRange(1, 4096);
    spin->setButtonSymbols(QAbstractSpinBox::NoButtons);
    spin->setAlignment(Qt::AlignCenter);
    spin->setStyleSheet(
        "QAbstractSpinBox { padding: 4px 0 } QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { width: 0 }");
    spin->setFixedWidth(42);
  }
  return hbox({boxes[0], boxes[1], boxes[2]});
}

/// Never 0% or 100% unless it is.
QString shareText(std::int64_t part, std::int64_t whole) {
  if (part == 0 || part == whole) return part == 0 ? "0%" : "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.1 ? "< 0.1%" : percent > 99.9 ? "> 99.9%" : QString::number(percent, 'f', 1) + '%';
}

}  // namespace

PatchPanel::PatchPanel(const CurrentRecord& record) : record_(record) {
  setObjectName("panel");
  setFocusProxy(gallery_);
  output_->setFont(sizedFont(12));
  output_->setToolTip(tr("The shape and memory of TensorFlow's result"));
  plane_->setPageStep(1);
  plane_->setFixedWidth(70);
  place_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  QLabel* strideLabel = makeLabel(tr("Strides"), "muted");
  strideLabel->setIndent(8);
  QLayout* sizes = makeAxisBoxes(ksizes_, "ksize", tr("Patch %1"));
  QLayout* strides = makeAxisBoxes(strides_, "stride", tr("Stride in %1"));
  QLayout* arguments =
      hbox({makeLabel(tr("Size"), "muted"), sizes, strideLabel, strides, gap(6), padding_, {place_, 1}, plane_}, 4);
  setLayout(vbox({arguments, hbox({output_, {shares_, 1}, all_, save_}, 12), totals_, note_, {gallery_, 1}}, 2,
                 {12, 8, 8, 4}));

  const auto edited = [this] {
    optionsChosen_ = true;
    layOut();
  };
  for (QSpinBox* spin : findChildren<QSpinBox*>()) connect(spin, &QSpinBox::valueChanged, this, edited);
  connect(padding_, &QComboBox::currentIndexChanged, this, edited);
  connect(plane_, &QSlider::valueChanged, this, &PatchPanel::visit);
  connect(gallery_, &PatchGallery::chosen, this, [this](std::int64_t patch) {
    chosen_ = patch;
    visit();
  });
  connect(gallery_, &PatchGallery::planeStepped, this,
          [this](int planes) { plane_->setValue(plane_->value() + planes); });
  totals_->hide();
  connect(all_, &QToolButton::toggled, this, &PatchPanel::countInAllRecords);
  connect(save_, &QToolButton::clicked, this, &PatchPanel::save);
  connect(&record, &CurrentRecord::datasetReplaced, this, [this] {
    optionsChosen_ = false;
    record_.viewing().patches.reset();
    all_->setChecked(false);
  });
}

PatchOptions PatchPanel::options() const {
  PatchOptions options{.padding = static_cast<Padding>(padding_->currentIndex())};
  for (int i = 0; i < 3; ++i) {
    options.ksizes[i] = ksizes_[i]->value();
    options.strides[i] = strides_[i]->value();
  }
  return options;
}

void PatchPanel::suggestOptions(const Voxel& size) {
  const auto third = static_cast<std::uint64_t>(std::ranges::max(size) / 3);
  for (int i = 0; i < 3; ++i) {
    for (QSpinBox* spin : {ksizes_[i], strides_[i]}) {
      const QSignalBlocker blocker(spin);
      spin->setValue(static_cast<int>(std::min<std::int64_t>(std::bit_floor(third), size[i])));
    }
  }
}

void PatchPanel::setVolume(const ShadedVolume& shaded) {
  if (shaded == shaded_) return;
  const bool another = shaded.volume != std::exchange(shaded_, shaded).volume;
  if (another && shaded.volume && !optionsChosen_) suggestOptions(shaded.volume->voxels.size());
  another ? layOut() : showChoice();
}

void PatchPanel::layOut() {
  counter_.drop();
  const Result<PatchGrid> grid = shaded_.volume ? PatchGrid::over(shaded_.volume->voxels, options()) : cancelled();
  grid_ = grid ? std::optional(*grid) : std::nullopt;
  const bool any = grid && grid->count() > 0;
  note_->say(Severity::Warning, any || !shaded_.volume ? ""
                                : grid ? tr("No patch fits: TensorFlow would give an empty tensor, and no error.")
                                       : sentence(grid.error()));
  output_->setText(grid ? QString("%1 · %2").arg(qs(formatShape(grid->outputShape())),
                                                 qs(formatBytes(grid->count() * grid->patchBytes())))
                        : "");
  for (QWidget* control : std::initializer_list<QWidget*>{save_, plane_}) control->setEnabled(any);
  showShares(std::nullopt);
  if (grid) record_.viewing().patches = options();
  countInAllRecords();
  chooseAt(near_);
  if (!any || !shaded_.volume->labels) return;
  counter_.run([grid = *grid, labels = *shaded_.volume->labels](Job& job) { return grid.countLabelled(labels, job); },
               [this](std::int64_t labelled) { showShares(labelled); });
}

void PatchPanel::showShares(std::optional<std::int64_t> labelled) {
  if (!grid_) return shares_->clear();
  QStringList parts{
      counted(grid_->count(), tr("patch"), tr("patches")),
      tr("%1 of voxels left out").arg(shareText(grid_->uncoveredVoxels(), shaded_.volume->voxels.voxels()))};
  if (labelled) parts.insert(1, tr("%1 hold a label").arg(shareText(*labelled, grid_->count())));
  shares_->setText(parts.join(" · "));
  shares_->setToolTip(plainTip(shares_->text()));
}

void PatchPanel::countInAllRecords() {
  totals_->setVisible(all_->isChecked());
  if (!all_->isChecked()) {
    surveyed_ = {};
    return surveyor_.drop();
  }
  if (!shaded_.volume || !record_.editor()) return;
  const std::tuple wanted(record_.source(), shaded_.volume->format.key, options());
  if (std::exchange(surveyed_, wanted) == wanted) return;
  totals_->setText(tr("Counting in all records…"));
  surveyor_.run(
      [wanted](Job& job) { return surveyPatches(*std::get<0>(wanted), std::get<1>(wanted), std::get<2>(wanted), job); },
      [this](const Result<PatchCounts>& all) {
        if (!all) return totals_->setText(sentence(all.error()));
        QStringList parts{
            tr("In %1: %2").arg(recordCount(all->volumes), counted(all->patches, tr("patch"), tr("patches"))),
            qs(formatBytes(all->bytes))};
        if (all->patchesWithLabelVolume > 0)
          parts << tr("%1 hold a label").arg(shareText(all->labelledPatches, all->patchesWithLabelVolume));
        parts << tr("%1 of voxels left out").arg(shareText(all->uncoveredVoxels, all->voxels));
        if (all->skipped > 0) parts << tr("%1 not counted").arg(recordCount(all->skipped));
        totals_->setText(parts.join(" · "));
      });
}

void PatchPanel::chooseAt(const Voxel& voxel) {
  near_ = voxel;
  chosen_ = grid_ && grid_->count() > 0 ? std::optional(grid_->nearestTo(voxel)) : std::nullopt;
  if (chosen_) {
    const QSignalBlocker blocker(plane_);
    plane_->setMaximum(static_cast<int>(grid_->axis(0).kernel - 1));
    plane_->setValue(static_cast<int>(voxel[0] - grid_->cornerOf(*chosen_)[0]));
  }
  showChoice();
}

void PatchPanel::visit() {
  if (!chosen_) return;
  const Voxel corner = grid_->cornerOf(*chosen_);
  near_ = {corner[0] + plane_->value(), corner[1] + grid_->axis(1).kernel / 2, corner[2] + grid_->axis(2).kernel / 2};
  showChoice();
  Q_EMIT visited(near_);
}

void PatchPanel::showChoice() {
  const QString place = chosen_ ? qs(formatList(grid_->placeOf(*chosen_))) : QString();
  place_->setText(chosen_ ? tr("%1, plane %2 / %3").arg(place).arg(plane_->value()).arg(plane_->maximum()) : "");
  gallery_->setPatches(shaded_, grid_, plane_->value(), chosen_);
  Q_EMIT changed();
}

void PatchPanel::save() {
  if (!grid_) return;
  saver_.ask(record_.source()->sharedDataset(), "patches",
             [volume = shaded_.volume, options = options()](const Location& path, Job& job) -> Result<> {
               RL_ASSIGN(const PatchBatch batch,
                         PatchBatch::of(volume->voxels.tensor(), volume->format.channelsFirst, options));
               return writeNpy(path, batch, job);
             });
}

}  // namespace rl::ui
