#pragma once

#include <QImage>

namespace rl::vision {

/// Which of two images is a part of the other, or its mirror image, or both.
enum class AlteredCopy { Neither, First, Second };

/// Of two that are only mirrored, it is the second. A part keeps at least half of each side,
/// and may have been resized. Once it has been found, it must pass the same test as any other copy.
AlteredCopy whichIsAlteredCopy(const QImage& one, const QImage& other);

}  // namespace rl::vision
