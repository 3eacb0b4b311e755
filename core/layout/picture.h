#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/image/image_info.h"
#include "core/image/overlay.h"
#include "core/layout/annotations.h"
#include "core/layout/image_folder.h"

namespace rl {

/// One of the images in a record: a value of a feature.
struct ImageChoice {
  std::string key;
  std::size_t index = 0;

  bool operator==(const ImageChoice&) const = default;
};

struct PictureRequest {
  int maxSide = 0;                   ///< 0 for the full size
  std::size_t frame = 0;             ///< of a sequence
  std::optional<ImageChoice> image;  ///< the layout's image is used if the record lacks this one
};

/// One frame of a record, ready to paint. Owns its data.
struct Picture {
  DecodedImage image;   ///< its pixels are null if there is a problem
  std::string problem;  ///< why there is nothing to show
  Overlay overlay;
  std::size_t frame = 0;
  std::size_t frames = 1;
};

/// A record, with all that is needed to understand it.
struct RecordContext {
  const Example& example;
  const Layout& layout;
  RecordLabelMaps labelMaps;
  ImageFolder imageFolder;
};

/// Decodes an image and gathers its overlay. Without an image there is still the overlay, and the stated size.
Picture loadPicture(const RecordContext& record, const Annotations& annotations, const PictureRequest& request);

/// The layout's image first, then every other value that is one.
std::vector<ImageChoice> imageChoices(const RecordContext& record, std::size_t frame);

/// A class title as the window and rendered pictures show it.
QString displayTitle(const ClassRef& label);

}  // namespace rl
