#pragma once

#include <vector>

#include "core/dataset/record_source.h"

namespace rl {

/// Whether a feature only identifies or describes the image or an annotation, so that a model learns nothing from it.
bool isBookkeeping(std::string_view key, const Layout& layout);

/// All that a record says about its picture, for telling whether dropping it in favour of a copy would lose anything.
class RecordLabels {
 public:
  RecordLabels(const Record& record, const RecordSource& source);

  /// The order of objects does not count, nor a pixel of rounding between two sizes of the picture.
  bool isSameAs(const RecordLabels& other) const;

  /// Records with the same labels sort close together by this.
  std::pair<std::uint64_t, float> sortKey() const;

 private:
  struct Labelled {
    std::uint64_t traits = 0;  // a hash of its class and of its values in other lists
    Box box;
  };

  std::vector<Labelled> objects_;
  std::uint64_t rest_ = 0;  // a hash of the other features
  QSizeF size_;
};

}  // namespace rl
