#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/output_file.h"

/// An ArrayRecord file is a Riegeli file: chunks of records, with a header at every 64 KiB that cuts through them. It
/// ends with a chunk that lists the others, and then a block that says where that one is.
namespace rl::riegeli {

inline constexpr std::uint64_t kBlockBytes = 64 << 10;
inline constexpr std::uint64_t kBlockHeaderBytes = 24;
inline constexpr std::uint64_t kChunkHeaderBytes = 40;
inline constexpr std::uint64_t kFirstChunk = 64;  // after the signature
inline constexpr std::uint64_t kPostscriptMagic = 0x71930e704fdae05e;
inline constexpr std::string_view kSignature = "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f";

enum class ChunkType : char { Signature = 's', Padding = 'p', Simple = 'r', Transposed = 't' };

struct ChunkHeader {
  std::uint64_t dataBytes = 0;
  std::uint64_t dataHash = 0;
  ChunkType type = ChunkType::Simple;
  std::uint64_t records = 0;
  std::uint64_t decodedBytes = 0;

  /// Where the next chunk starts, if this one does at `start`.
  std::uint64_t end(std::uint64_t start) const;
};

std::uint64_t hashOf(std::string_view bytes);

/// A chunk's records. They point into `bytes`.
struct Chunk {
  std::string bytes;
  std::vector<std::string_view> records;
};

/// These fail with Damaged if the bytes are at fault.
Result<ChunkHeader> readHeader(const StoredFile& file, std::uint64_t start);
Result<> readChunk(const StoredFile& file, std::uint64_t start, Chunk& chunk);

/// Takes TFRecord frames, and writes their payloads as an ArrayRecord file with one record in each chunk, as Grain
/// wants.
std::unique_ptr<ByteSink> asArrayRecord(std::unique_ptr<ByteSink> file);

}  // namespace rl::riegeli
