#include "ui/spec/spec_panel.h"

namespace rl::ui {

SpecPanel::SpecPanel(Document& /*document*/, RecordList& /*list*/, CurrentRecord& /*record*/) {}

}  // namespace rl::ui
