#pragma once

#include "core/audit/rules.h"
#include "core/image/appearance.h"

namespace rl {

/// What decoding and hashing a record's image showed. Edits that leave the image alone leave these valid.
struct ImageFacts {
  enum class State : std::uint8_t {
    Unread,
    Absent,
    Undecodable,
    Decoded,
    Hashed,  ///< it has no appearance: it is too large, or a volume, of which one slice says too little
  };

  bool operator==(const ImageFacts&) const = default;

  std::uint64_t hash = 0;                       ///< of the bytes of every frame
  [[no_unique_address]] Appearance appearance;  ///< of the first
  std::uint32_t stamp = 0;
  std::uint32_t digest = 0;  ///< its SHA-256, folded, if the record states one
  State state = State::Unread;
  bool detailed = false;  ///< large enough to judge its sharpness, and to tell it from one that is merely similar

  bool isSound() const { return state == State::Decoded || state == State::Hashed; }
};

inline bool picturesAreVolumes(const Layout& layout) {
  return layout[Role::Image].empty() && layout.hasVolume();
}

/// Fails where TensorFlow would. Null pixels stand for a sound image that is past our limit. `minSide` is as for
/// decodeImage().
Result<DecodedImage> decodeAsTrainer(const RecordContext& record, std::size_t frame, int minSide);

/// `earlier` itself, if that was read from the same image.
ImageFacts readImageFacts(const Record& record, const RecordSource& source, const AuditRules& rules,
                          const ImageFacts& earlier);

/// Why TensorFlow would fail to decode the image; empty if it would not. Decodes it.
std::string whyUndecodable(const RecordContext& record);

/// Of the image's bytes, or else of its path; 0 if the record has neither.
std::uint64_t hashOfImage(const Example& example, const Layout& layout);

std::string sha256Of(std::string_view bytes);
/// The 32 bytes that hex or base64 text stands for; empty if it is neither.
std::string parseDigest(std::string_view text);
std::uint32_t foldDigest(std::string_view digest);

}  // namespace rl
