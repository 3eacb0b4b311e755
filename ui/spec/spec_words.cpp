#include "ui/spec/spec_words.h"

#include <QObject>

namespace rl::ui {

QString kindTitle(SpecKind kind) {
  switch (kind) {
    case SpecKind::Fixed: return tr("Fixed");
    case SpecKind::VarLen: return tr("Variable");
    case SpecKind::FixedSequence: return tr("Sequence");
    case SpecKind::Ragged: return tr("Ragged");
    case SpecKind::Sparse: break;
  }
  return tr("Sparse");
}

QString kindExplanation(SpecKind kind, bool inLists) {
  switch (kind) {
    case SpecKind::Fixed:
      return tr("The same number of values in every record. A bytes value counts as one, whatever its size.");
    case SpecKind::VarLen: return tr("Any number of values, or none. Gives a sparse tensor.");
    case SpecKind::FixedSequence:
      return inLists ? tr("Any number of steps, each of the same shape. Batches are padded.")
                     : tr("Any number of rows, each of the same shape. Batches are padded.");
    case SpecKind::Ragged:
      return tr("Any number of values, which other features may divide into rows. Batches need no padding.");
    case SpecKind::Sparse: break;
  }
  return tr("Values in one feature, and their positions in others.");
}

FeatureSpec withKind(const FeatureSpec& feature, SpecKind kind) {
  if (kind == feature.kind) return feature;
  FeatureSpec changed{.name = feature.name, .inLists = feature.inLists, .kind = kind, .dtype = feature.dtype};
  if (changed.hasShape() && feature.hasShape()) changed.shape = feature.shape;
  if (kind == SpecKind::Sparse) changed.valueKey = feature.keyOfValues();
  changed.validate = kind == SpecKind::Ragged;
  return changed;
}

}  // namespace rl::ui
