#pragma once

#include "ui/document/current_record.h"
#include "ui/spec/spec_document.h"

namespace rl::ui {

/// Opens a dialog on `feature`, which is to take the place `index`; that is past the end for a new one.
void editSpecFeature(QWidget* parent, SpecDocument& spec, std::size_t index, const FeatureSpec& feature,
                     const CurrentRecord& record, const std::vector<std::string>& keys,
                     const std::function<void()>& confirmed);

}  // namespace rl::ui
