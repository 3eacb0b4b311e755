#pragma once

#include "core/audit/findings.h"
#include "core/dataset/notes.h"
#include "core/image/class_colours.h"

namespace rl {

/// Writes one HTML file that needs no other: the totals, the findings, the worst records, the notes and the charts, of
/// `only` those records if given, which passed `filter`. It holds no script and no absolute path. Drawing needs a
/// QGuiApplication.
Result<> writeAuditReport(const Location& path, const Findings& findings, const RecordSet* only,
                          std::string_view filter, ClassColours colours, const Notes& notes, Job& job);

}  // namespace rl
