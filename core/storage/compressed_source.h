#pragma once

#include <mutex>

#include "core/storage/byte_source.h"

namespace rl {

/// A source whose size and faults are learnt by whichever of its readers first reaches them.
class CompressedSource : public ByteSource {
 public:
  using ByteSource::ByteSource;

  std::optional<std::uint64_t> size() const final {
    const std::scoped_lock lock(mutex_);
    return size_;
  }

  std::vector<StreamFault> faults() const final {
    const std::scoped_lock lock(mutex_);
    return faults_;
  }

 protected:
  mutable std::mutex mutex_;  // also guards what a subclass learns
  mutable std::vector<StreamFault> faults_;
  mutable std::optional<std::uint64_t> size_;
};

}  // namespace rl
