#include "ui/canvas/tone_popup.h"

#include <QGridLayout>
#include <QSlider>
#include <QWidgetAction>

#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

/// A slider runs from -100 to 100, with no change in the middle.
struct ToneSetting {
  const char* name;
  QString title;
  double Tone::* value;
  double most;  ///< a factor, or for brightness an amount

  double at(int position) const { return most > 1 ? std::pow(most, position / 100.0) : most * position / 100; }
  int positionOf(const Tone& tone) const {
    return qRound(100 * (most > 1 ? std::log(tone.*value) / std::log(most) : tone.*value / most));
  }
};

void addToneSlider(QGridLayout& grid, const ToneSetting& setting, Viewing& viewing) {
  QSlider* slider = named(new QSlider(Qt::Horizontal), setting.name, setting.title);
  slider->setRange(-100, 100);
  slider->setSingleStep(5);
  slider->setPageStep(20);
  slider->setMinimumWidth(160);
  QLabel* readout = makeLabel({}, "muted");
  readout->setMinimumWidth(38);
  readout->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  const auto follow = [=, &viewing] {
    const QSignalBlocker quiet(slider);
    slider->setValue(setting.positionOf(viewing.tone()));
    readout->setText(QString::number(viewing.tone().*setting.value, 'f', 2));
  };
  follow();
  QObject::connect(&viewing, &Viewing::changed, slider, follow);
  QObject::connect(slider, &QSlider::valueChanged, &viewing, [setting, &viewing](int position) {
    Tone tone = viewing.tone();
    tone.*setting.value = setting.at(position);
    viewing.setTone(tone);
  });
  const int row = grid.rowCount();
  grid.addWidget(makeLabel(setting.title), row, 0);
  grid.addWidget(slider, row, 1);
  grid.addWidget(readout, row, 2);
}

}  // namespace

void addToneControls(QMenu& menu, Viewing& viewing) {
  auto* grid = new QGridLayout;
  grid->setContentsMargins(12, 6, 12, 6);
  grid->setHorizontalSpacing(10);
  addToneSlider(*grid, {"brightness", tr("Brightness"), &Tone::brightness, 0.5}, viewing);
  addToneSlider(*grid, {"contrast", tr("Contrast"), &Tone::contrast, 8}, viewing);
  addToneSlider(*grid, {"gamma", tr("Gamma"), &Tone::gamma, 5}, viewing);
  auto* sliders = new QWidgetAction(&menu);
  sliders->setDefaultWidget(widgetWith(grid));
  menu.addAction(sliders);
  menu.addAction(tr("&Reset"), &viewing, [&viewing] { viewing.setTone({}); });
}

}  // namespace rl::ui
