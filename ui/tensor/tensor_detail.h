#pragma once

#include <memory>

#include "core/tensor/rows.h"
#include "ui/tensor/format_fields.h"

namespace rl::ui {

/// A feature, or a part of one. The key is empty where the whole record is a tensor.
struct TensorTarget {
  std::string key;
  std::optional<std::size_t> step;
  std::optional<std::size_t> index;

  bool operator==(const TensorTarget&) const = default;
};

/// All that a TensorPanel shows. Owns its data.
struct TensorDetail {
  enum class Editing { None, Serialized, List };

  RecordId id;
  TensorTarget target;
  FormatOutcome outcome;
  QString problem;  ///< if there is one, there are no rows

  std::shared_ptr<const TensorRows> rows;
  ValueSummary summary;
  QString origin;  ///< how it is stored, and where its shape came from
  QString nested;  ///< of a ragged tensor
  bool shapeless = false;
  Editing editing = Editing::None;
  FeatureKind kind = FeatureKind::None;
};

/// Reads and decodes, so not for the GUI thread.
TensorDetail loadTensorDetail(const RecordSource& source, RecordId id, const TensorTarget& target,
                              const TensorFormat& format);

}  // namespace rl::ui
