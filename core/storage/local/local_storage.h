#pragma once

#include <utility>

#include "core/storage/storage.h"

/// The machine's own file systems.
namespace rl {

namespace fs = std::filesystem;

const Storage& localStorage();

/// "path: action: cause", from `errno`.
Failure systemFailure(const Location& path, std::string_view action = {});

/// A descriptor that closes itself.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace rl
