#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/names.h"

namespace rl {

/// Numbered as the fields of tf.train.Feature, and as the alternatives of FeatureValues.
enum class FeatureKind : std::uint8_t { None, Bytes, Float, Int64 };
inline constexpr EnumNames<FeatureKind, 4> kFeatureKindNames{{"none", "bytes", "float", "int64"}};

using BytesValues = std::vector<std::string>;
using FloatValues = std::vector<float>;
using IntValues = std::vector<std::int64_t>;
using FeatureValues = std::variant<std::monostate, BytesValues, FloatValues, IntValues>;

inline FeatureKind kindOf(const FeatureValues& values) {
  return static_cast<FeatureKind>(values.index());
}
std::size_t sizeOf(const FeatureValues& values);
FeatureValues emptyValues(FeatureKind kind);

/// Calls `action` on the vector inside `values`, if there is one.
template <typename Values, typename Action>
void visitList(Values& values, Action&& action) {
  std::visit(
      [&]<typename List>(List& list) {
        if constexpr (!std::is_same_v<std::remove_const_t<List>, std::monostate>) action(list);
      },
      values);
}

/// The values of one feature, still encoded. Points into a payload and lasts only as long as it does.
class FeatureView {
 public:
  FeatureView() = default;

  /// `list` is the content of a BytesList, FloatList or Int64List. Nothing if it is malformed.
  static std::optional<FeatureView> parse(FeatureKind kind, std::string_view list);
  /// False, changing nothing, unless the list is plain.
  bool parsePlain(FeatureKind kind, std::string_view list);
  /// Encodes into `storage`, as TensorFlow does.
  static FeatureView encode(const FeatureValues& values, std::string& storage);

  FeatureKind kind() const { return kind_; }
  std::size_t size() const { return size_; }
  bool isNumeric() const { return kind_ == FeatureKind::Float || kind_ == FeatureKind::Int64; }
  /// One packed run of numbers, or nothing but bytes values.
  bool isPlain() const { return plain_; }
  std::string_view encodedList() const { return list_; }

  /// The floats of a plain list where they lie, unaligned; empty for any other.
  std::string_view packedFloats() const;

  /// Each replaces the content of `out`, and leaves it empty if the feature is of another kind.
  void readBytes(std::vector<std::string_view>& out) const;
  void readFloats(FloatValues& out) const;
  void readInts(IntValues& out) const;
  /// Floats or integers alike.
  void readNumbers(std::vector<double>& out) const;

  std::optional<std::string_view> firstBytes() const;
  std::optional<double> firstNumber() const;
  FeatureValues values() const;

  /// Equal bit for bit, however the two are encoded.
  bool sameValues(const FeatureView& other) const;

 private:
  FeatureView(FeatureKind kind, std::size_t size, std::string_view list, bool plain = true)
      : list_(list), size_(static_cast<std::uint32_t>(size)), kind_(kind), plain_(plain) {}

  std::string_view list_;
  std::uint32_t size_ = 0;
  FeatureKind kind_ = FeatureKind::None;
  bool plain_ = true;
};

}  // namespace rl
