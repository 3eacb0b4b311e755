#pragma once

#include <map>

#include "core/base/result.h"
#include "core/vision/model/matrix.h"

namespace rl::vision {

/// The tensors of a .safetensors file, whose bytes must outlive it.
class SafeTensors {
 public:
  static Result<SafeTensors> parse(std::string_view bytes);

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Fails unless it has just that many floating-point numbers, all of them finite.
  Result<Matrix> read(const std::string& name, Index rows, Index columns) const;

 private:
  struct Entry {
    std::string type;
    std::string_view bytes;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace rl::vision
