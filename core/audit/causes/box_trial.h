#pragma once

#include "core/audit/causes/search.h"

namespace rl {

/// A box as the trainer reads it.
struct SampledBox {
  RecordId record;
  ExactBox stored;
  QSizeF size;  ///< of its image

  ExactBox as(const BoxReading& reading) const { return reading.meant(stored, size); }
};

/// How a sample of the boxes in some files fares under each of allBoxReadings().
struct BoxTrial {
  RecordSet records;
  std::vector<SampledBox> boxes;
  std::vector<std::size_t> failures = std::vector<std::size_t>(allBoxReadings().size());

  static BoxTrial of(CauseSearch& search, const SurveyedFile& file, std::size_t mostRecords);
  void add(const BoxTrial& other);

  std::size_t failuresAsStored() const { return failures.front(); }
  /// Whether the reading leaves no more bad boxes than real labels have, and far fewer than there are now.
  bool fits(std::size_t reading) const;
};

/// By how many standard errors the boxes lie better on their pictures when they are read so than as they are stored.
double leadOverStored(const BoxTrial& trial, const BoxReading& reading, CauseSearch& search);

struct BoxVerdict {
  std::vector<BoxReading> fitting;    ///< none if the boxes are right as they are
  std::optional<std::size_t> winner;  ///< in allBoxReadings(), if one is clearly better than all others
  bool isByPictures = false;
};

/// The boxes must be plausible and reach over the image. Of the readings that give such, the pictures choose, and where
/// they cannot, the one with the fewest slips wins.
BoxVerdict judge(const BoxTrial& trial, CauseSearch& search);

}  // namespace rl
