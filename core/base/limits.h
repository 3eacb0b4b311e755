#pragma once

#include <cstddef>
#include <cstdint>

/// Input past one of these is refused before anything large is allocated. docs/limits.md lists them for users.
namespace rl::limits {

inline constexpr std::uint64_t kRecordBytes = (1ULL << 31) - 1;  // protobuf's own limit on a message
inline constexpr std::uint64_t kRecords = 2'000'000'000;
inline constexpr std::uint64_t kListedBoxes = 4'000'000'000;
inline constexpr std::uint64_t kPredictionsOnImage = 100'000;
inline constexpr std::uint64_t kSeenImagesAndBoxes = 1'000'000;  // by the vision model, together
inline constexpr std::uint64_t kImagePixels = 1ULL << 28;
inline constexpr std::uint64_t kSidecarBytes = 256ULL << 20;  // label maps, layouts, recipes, TFDS metadata
inline constexpr std::uint64_t kInflateBufferBytes = 256ULL << 20;
inline constexpr std::int64_t kTensorBytes = std::int64_t{1} << 31;  // decoded
inline constexpr std::int64_t kRepeatedStrings = 1 << 24;            // that a TensorProto leaves to its last one
inline constexpr std::size_t kTensorRank = 32;
inline constexpr std::int64_t kJsonValues = std::int64_t{1} << 25;
inline constexpr int kNesting = 64;  // of JSON, filters and protobuf field trees

}  // namespace rl::limits
