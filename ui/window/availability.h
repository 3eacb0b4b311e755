#pragma once

#include "ui/window/views.h"

namespace rl::ui {

/// Enables each action exactly while it can be used, for as long as `views` lives. The commands rely on it, and do not
/// check again.
void keepActionsAvailable(Models& models, const Actions& actions, Views& views);

}  // namespace rl::ui
