#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/image/codec.h"
#include "core/image/overlay.h"
#include "core/layout/annotations.h"
#include "core/layout/image_folder.h"

namespace rl {

struct RecordVolume;

/// One of the images or volumes in a record: a value of a feature.
struct ImageChoice {
  std::string key;
  std::size_t index = 0;

  bool operator==(const ImageChoice&) const = default;
};

struct PictureRequest {
  int maxSide = 0;                   ///< 0 for the full size
  std::size_t frame = 0;             ///< of a sequence
  std::optional<ImageChoice> image;  ///< the layout's image is used if the record lacks this one
  bool keepVolume = false;
};

/// One frame of a record, ready to paint. Owns its data.
struct Picture {
  DecodedImage image;   ///< its pixels are null if there is a problem
  std::string problem;  ///< why there is nothing to show
  Overlay overlay;
  std::size_t frame = 0;
  std::size_t frames = 1;
  std::shared_ptr<const RecordVolume> volume;  ///< if it was asked for, and the image is its middle slice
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

/// A record's own bytes, or those of the file that it names. Empty if it has no image.
struct ImageBytes {
  std::string_view stored;
  std::string named;
  bool areRaw = false;

  std::string_view bytes() const { return named.empty() ? stored : named; }
};
Result<ImageBytes> imageBytesOf(const RecordContext& record);

/// The layout's image or volume first, then every other value that is one.
std::vector<ImageChoice> imageChoices(const RecordContext& record, std::size_t frame);

/// A class title as the window and rendered pictures show it.
QString displayTitle(const ClassRef& label);

}  // namespace rl
