#pragma once

#include <map>

#include "core/audit/settings.h"
#include "core/layout/tfds/tfds.h"

namespace rl {

/// How a trainer's decoder reads one feature.
struct ParsedFeature {
  enum class Length {
    Any,
    OneForEachObject,  ///< or none at all
    Fixed,             ///< if it is there
    Required,          ///< fixed, and with no default
  };

  FeatureKind kind = FeatureKind::None;  ///< None if it takes more than one kind
  Length length = Length::Any;
  std::size_t count = 1;  ///< if the length is fixed
};
using ParsedFeatures = std::map<std::string, ParsedFeature, std::less<>>;

/// All that the trainer reads of records in this layout; nothing if that is not known. The decoders' own verdicts are
/// in tests/fixtures/data/trainers. `tfds` may be null.
ParsedFeatures featuresParsedBy(Profile profile, const Layout& layout, const TfdsMetadata* tfds);

}  // namespace rl
