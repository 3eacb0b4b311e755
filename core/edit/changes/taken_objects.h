#pragma once

#include "core/edit/changes/record_changes.h"
#include "core/edit/edit.h"

/// For steps that give records other objects than their own. Such a step stores them, so that it still acts on each
/// record by itself.
namespace rl {

TakenObjects ownObjectsOf(const Record& record, const Layout& layout);
/// Null if the edit has none for this record.
const TakenObjects* findTaken(const Edit& edit, RecordId record);
/// In place of all that the record has.
Result<> takeObjects(Record& record, const Layout& layout, const TakenObjects& taken, PendingChanges& pending);

}  // namespace rl
