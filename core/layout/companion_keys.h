#pragma once

#include <string>

#include "core/layout/layout.h"

namespace rl {

/// Features that writers put beside the image, under the same names wherever the image is.
struct CompanionKeys {
  explicit CompanionKeys(const Layout& layout) {
    const std::string& anchor = layout[layout[Role::Image].empty() ? Role::Filename : Role::Image];
    if (anchor.empty()) return;
    const std::string folder = anchor.substr(0, anchor.rfind('/') + 1);
    sourceId = folder + "source_id";
    digest = folder + "key/sha256";
    format = folder + "format";
  }

  std::string sourceId;
  std::string digest;
  std::string format;
};

}  // namespace rl
