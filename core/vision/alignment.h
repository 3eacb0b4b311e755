#pragma once

#include <QImage>

namespace rl::vision {

/// Whether one image is a part of the other, or its mirror image, or both. The part keeps at least half of each side,
/// and may have been resized. Once it has been found, it must pass the same test as any other copy.
bool isAlteredCopy(const QImage& one, const QImage& other);

}  // namespace rl::vision
