#pragma once

#include <vector>

#include <QString>

#include "core/dataset/record_source.h"
#include "core/spec/spec.h"

/// What the panel and its dialog say of a spec, and of the tensors that it gives.
namespace rl::ui {

struct KindWords {
  QString title;
  QString explanation;  ///< when to choose it, and what it gives
};
KindWords wordsForKind(SpecKind kind, bool inLists = false);

/// What one feature of a spec gives for one record, in words.
struct TensorWords {
  struct Part {
    QString title;  ///< "indices"; empty if the values are all there is
    QString text;
  };

  QString type;  ///< "float32 [3, 4]"; empty if it fails
  std::vector<Part> parts;
  QString error;
  QString warning;
};

/// In the order of the spec's features. Fails if no spec could read the record. Not for the GUI thread.
Result<std::vector<TensorWords>> parseForShow(const Spec& spec, const RecordSource& source, RecordId id);

}  // namespace rl::ui
