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

struct RecordTensors {
  RecordId id;
  QString error;                      ///< why no spec could read it; there are then no features
  std::vector<TensorWords> features;  ///< in the order of the spec's

  /// Why TensorFlow would fail on the record; empty if it would not.
  QString failure() const;
};

/// Reads and parses, so not for the GUI thread.
RecordTensors parseForShow(const Spec& spec, const RecordSource& source, RecordId id);

}  // namespace rl::ui
