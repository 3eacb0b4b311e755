#pragma once

#include <QImage>

#include "core/base/result.h"
#include "core/example/feature.h"

/// Masks are 8-bit images whose values are numbers and not colours.
namespace rl {

/// Palette indices or grey levels of an encoded image; or raw bytes or numbers of `rawSize`. `index` chooses among
/// `count` masks in the feature. The result has `shownSize`.
Result<QImage> decodeMask(const FeatureView& feature, std::size_t index, std::size_t count, QSize rawSize,
                          QSize shownSize);

/// A PNG of zeros, as the Object Detection API stores a mask.
Result<std::string> encodeEmptyMask(QSize size);

/// An 8-bit grey image as a PNG. It looks only for runs, which is all that a mask has, and so is far quicker than Qt.
Result<std::string> encodeMaskPng(const QImage& mask);

}  // namespace rl
