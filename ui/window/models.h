#pragma once

#include "ui/document/comparer.h"
#include "ui/document/current_record.h"
#include "ui/document/document.h"
#include "ui/document/record_loader.h"
#include "ui/predictions/review_queue.h"
#include "ui/spec/spec_document.h"

namespace rl::ui {

/// All of one window's state that is not a widget.
struct Models {
  explicit Models(Location journalFolder) : document(std::move(journalFolder)) {}

  Document document;
  Analysis& analysis = document.analysis();
  RecordList list{document, analysis};
  Viewing viewing{document, analysis, list};
  CurrentRecord record{document, analysis, document, list, viewing};
  Comparer comparer{document, analysis, document, list};
  ReviewQueue review{document, analysis, document, list, record};
  SpecDocument spec{document, analysis, list, viewing};
  RecordLoader thumbnails{document, RecordLoader::Content::Pictures};
  RecordLoader cells{document, RecordLoader::Content::Cells};
  /// Exports and other long jobs that leave the document as it is.
  Task tasks{Task::Priority::Background};
};

}  // namespace rl::ui
