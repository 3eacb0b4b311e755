#include "ui/volume/window_bar.h"

namespace rl::ui {

WindowBar::WindowBar() {
  setLayout(hbox(
      {map_, {histogram_, 1}, makeLabel(tr("Level"), "muted"), level_, makeLabel(tr("Window"), "muted"), width_, auto_},
      6));
  for (QLineEdit* field : {level_, width_}) {
    field->setFixedWidth(78);
    connect(field, &QLineEdit::editingFinished, this, &WindowBar::takeNumbers);
  }
  connect(map_, &QComboBox::currentIndexChanged, this, [this] { choose(chosen_); });
  connect(histogram_, &HistogramView::windowDragged, this, &WindowBar::choose);
  connect(auto_, &QToolButton::clicked, this,
          [this](bool automatic) { choose(automatic ? std::nullopt : std::optional(automatic_)); });
  refresh();
}

void WindowBar::setAutomatic(ValueWindow window) {
  automatic_ = window;
  refresh();
}

void WindowBar::choose(std::optional<ValueWindow> window) {
  chosen_ = window;
  refresh();
  Q_EMIT changed();
}

void WindowBar::takeNumbers() {
  if (!level_->isModified() && !width_->isModified()) return;
  const auto typed = [](const QLineEdit* field, double otherwise) {
    const auto value = field->isModified() ? parseDouble(trimmed(field->text().toStdString())) : std::nullopt;
    return value && std::isfinite(*value) ? *value : otherwise;
  };
  const double level = typed(level_, valueWindow().level());
  const double width = typed(width_, valueWindow().width());
  width > 0 ? choose(ValueWindow{level - width / 2, level + width / 2}) : refresh();
}

void WindowBar::refresh() {
  level_->setText(roundedText(valueWindow().level()));
  width_->setText(roundedText(valueWindow().width()));
  for (QLineEdit* field : {level_, width_}) field->setCursorPosition(0);
  auto_->setChecked(!chosen_);
  histogram_->setWindow(valueWindow(), map());
}

}  // namespace rl::ui
