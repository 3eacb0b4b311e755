#pragma once

#include <QMenu>

#include "ui/document/viewing.h"

namespace rl::ui {

/// Fills a menu with sliders for the brightness, contrast and gamma at which pictures are shown.
void addToneControls(QMenu& menu, Viewing& viewing);

}  // namespace rl::ui
