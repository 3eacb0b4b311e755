#pragma once

#include <string>

#include <QImage>

#include "core/base/result.h"

namespace rl {

/// An 8-bit grey image as a PNG. It looks only for runs, which is all that a mask has, and so is far quicker than Qt.
Result<std::string> encodeMaskPng(const QImage& mask);

}  // namespace rl
