#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/result.h"
#include "core/io/byte_source.h"
#include "core/io/files.h"

namespace rl {

/// Somewhere to write bytes in order. Nothing is certain to be stored until finish() succeeds.
class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual Result<> write(std::string_view bytes) = 0;
  /// For bytes that lie in no mapped file, which can be written without a copy.
  virtual Result<> writeOwn(const std::string& bytes) { return write(bytes); }
  virtual Result<> finish() = 0;
};

/// A new, buffered file in which every write, the sync and the close are checked.
class OutputFile final : public ByteSink {
 public:
  /// Fails if `path` exists. Errors speak of `shownAs`, the name that the user knows.
  static Result<std::unique_ptr<ByteSink>> create(const fs::path& path, const fs::path& shownAs);
  OutputFile(Descriptor descriptor, fs::path shownAs);

  Result<> write(std::string_view bytes) override;
  Result<> writeOwn(const std::string& bytes) override;
  Result<> finish() override;

 private:
  Result<> flush();

  Descriptor descriptor_;
  fs::path shownAs_;
  std::string buffer_;
};

/// Writes all of `bytes`, carrying on after interruptions. On failure `errno` holds the cause.
bool writeFully(const Descriptor& descriptor, std::string_view bytes);

/// Compresses into `sink` as one member with TensorFlow's settings, or returns `sink` for no compression.
std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink, Compression compression);

}  // namespace rl
