#include "core/example/feature.h"

#include <bit>
#include <cstring>

#include "core/example/wire.h"

namespace rl {
namespace {

static_assert(std::endian::native == std::endian::little, "packed floats are copied as they are");

constexpr std::uint32_t kValueField = 1;

// Each walks a list in any mix of packed and unpacked values, and says whether it is well formed.

template <typename Visit>
bool walkBytes(std::string_view list, Visit visit) {
  WireReader reader(list);
  for (WireField field; reader.next(field);) {
    if (field.isMessage(kValueField)) visit(field.bytes);
  }
  return !reader.failed();
}

template <typename Visit>
bool walkFloatRuns(std::string_view list, Visit visit) {
  WireReader reader(list);
  for (WireField field; reader.next(field);) {
    if (field.number != kValueField) continue;
    if (field.type == WireType::Fixed32) visit(field.whole.substr(field.whole.size() - sizeof(float)));
    if (field.type != WireType::Bytes) continue;
    if (field.bytes.size() % sizeof(float) != 0) return false;
    visit(field.bytes);
  }
  return !reader.failed();
}

template <typename Visit>
bool walkInts(std::string_view list, Visit visit) {
  WireReader reader(list);
  for (WireField field; reader.next(field);) {
    if (field.number != kValueField) continue;
    if (field.type == WireType::Varint) visit(static_cast<std::int64_t>(field.scalar));
    if (field.type != WireType::Bytes) continue;
    WireReader run(field.bytes);
    for (std::uint64_t value = 0; run.nextVarint(value);) visit(static_cast<std::int64_t>(value));
    if (run.failed()) return false;
  }
  return !reader.failed();
}

template <typename Visit>
void walkNumbers(FeatureKind kind, std::string_view list, Visit visit) {
  if (kind == FeatureKind::Int64) walkInts(list, [&](std::int64_t value) { visit(static_cast<double>(value)); });
  if (kind != FeatureKind::Float) return;
  walkFloatRuns(list, [&](std::string_view run) {
    for (std::size_t at = 0; at < run.size(); at += sizeof(float)) {
      float value = 0;
      std::memcpy(&value, run.data() + at, sizeof(float));
      visit(static_cast<double>(value));
    }
  });
}

/// The packed values of a plain list of numbers.
std::string_view packedRun(std::string_view list) {
  std::string_view run;
  takePlainField(list, kFirstFieldTag, run);
  return run;
}

void encodeList(const BytesValues& values, std::string& out) {
  for (const std::string& value : values) appendField(out, kValueField, value);
}

void encodeList(const FloatValues& values, std::string& out) {
  if (values.empty()) return;
  appendField(out, kValueField, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

void encodeList(const IntValues& values, std::string& out) {
  if (values.empty()) return;
  std::string run;
  for (const std::int64_t value : values) appendVarint(run, static_cast<std::uint64_t>(value));
  appendField(out, kValueField, run);
}

}  // namespace

std::size_t sizeOf(const FeatureValues& values) {
  std::size_t size = 0;
  visitList(values, [&](const auto& list) { size = list.size(); });
  return size;
}

FeatureValues emptyValues(FeatureKind kind) {
  switch (kind) {
    case FeatureKind::Bytes: return BytesValues();
    case FeatureKind::Float: return FloatValues();
    case FeatureKind::Int64: return IntValues();
    default: return {};
  }
}

bool FeatureView::parsePlain(FeatureKind kind, std::string_view list) {
  constexpr std::size_t kLongestVarint = 10;
  std::string_view rest = list;
  std::string_view content;
  std::size_t size = 0;
  if (kind == FeatureKind::Bytes) {
    while (takePlainField(rest, kFirstFieldTag, content)) ++size;
  } else if (takePlainField(rest, kFirstFieldTag, content) && kind == FeatureKind::Float) {
    if (content.size() % sizeof(float) != 0) return false;
    size = content.size() / sizeof(float);
  } else {
    std::size_t open = 0;  // bytes of a varint that has not ended
    for (const char byte : content) {
      open = (byte & 0x80) != 0 ? open + 1 : 0;
      size += open == 0 ? 1 : 0;
      if (open == kLongestVarint) return false;
    }
    if (open != 0) return false;
  }
  if (rest.empty()) *this = {kind, size, list};
  return rest.empty();
}

std::optional<FeatureView> FeatureView::parse(FeatureKind kind, std::string_view list) {
  if (FeatureView plain; plain.parsePlain(kind, list)) return plain;
  std::size_t size = 0;
  const auto countOne = [&](auto /*value*/) { ++size; };
  const auto countRun = [&](std::string_view run) { size += run.size() / sizeof(float); };
  const bool wellFormed = kind == FeatureKind::Bytes   ? walkBytes(list, countOne)
                          : kind == FeatureKind::Float ? walkFloatRuns(list, countRun)
                                                       : walkInts(list, countOne);
  return wellFormed ? std::optional(FeatureView(kind, size, list, /*plain=*/false)) : std::nullopt;
}

FeatureView FeatureView::encode(const FeatureValues& values, std::string& storage) {
  storage.clear();
  visitList(values, [&](const auto& list) { encodeList(list, storage); });
  constexpr std::size_t kLongestPlainList = 1 << 28;
  return {kindOf(values), sizeOf(values), storage, storage.size() < kLongestPlainList};
}

std::string_view FeatureView::packedFloats() const {
  return kind_ == FeatureKind::Float && plain_ ? packedRun(list_) : std::string_view();
}

void FeatureView::readBytes(std::vector<std::string_view>& out) const {
  out.clear();
  if (kind_ != FeatureKind::Bytes) return;
  std::string_view rest = list_;
  for (std::string_view value; takePlainField(rest, kFirstFieldTag, value);)
    out.emplace_back(value.data(), value.size());
  walkBytes(rest, [&](std::string_view value) { out.push_back(value); });
}

void FeatureView::readFloats(FloatValues& out) const {
  out.clear();
  if (kind_ != FeatureKind::Float) return;
  walkFloatRuns(list_, [&](std::string_view run) {
    const std::size_t before = out.size();
    out.resize(before + run.size() / sizeof(float));
    if (!run.empty()) std::memcpy(out.data() + before, run.data(), run.size());
  });
}

void FeatureView::readInts(IntValues& out) const {
  out.clear();
  if (kind_ != FeatureKind::Int64) return;
  // A byte each, as class ids mostly are.
  if (const std::string_view run = packedRun(list_); plain_ && run.size() == size_)
    return out.assign(run.begin(), run.end());
  walkInts(list_, [&](std::int64_t value) { out.push_back(value); });
}

void FeatureView::readNumbers(std::vector<double>& out) const {
  out.clear();
  walkNumbers(kind_, list_, [&](double value) { out.push_back(value); });
}

std::optional<std::string_view> FeatureView::firstBytes() const {
  if (kind_ != FeatureKind::Bytes) return std::nullopt;
  if (std::string_view rest = list_, value; takePlainField(rest, kFirstFieldTag, value)) return value;
  std::optional<std::string_view> first;
  walkBytes(list_, [&](std::string_view value) { first = first.value_or(value); });
  return first;
}

std::optional<double> FeatureView::firstNumber() const {
  if (std::uint64_t value = 0; kind_ == FeatureKind::Int64 && plain_ && WireReader(packedRun(list_)).nextVarint(value))
    return static_cast<double>(static_cast<std::int64_t>(value));
  std::optional<double> first;
  walkNumbers(kind_, list_, [&](double value) { first = first.value_or(value); });
  return first;
}

FeatureValues FeatureView::values() const {
  FeatureValues values = emptyValues(kind_);
  if (auto* floats = std::get_if<FloatValues>(&values)) readFloats(*floats);
  if (auto* ints = std::get_if<IntValues>(&values)) readInts(*ints);
  if (auto* bytes = std::get_if<BytesValues>(&values)) {
    bytes->reserve(size_);
    walkBytes(list_, [&](std::string_view value) { bytes->emplace_back(value); });
  }
  return values;
}

bool FeatureView::sameValues(const FeatureView& other) const {
  if (kind_ != other.kind_ || size_ != other.size_) return false;
  if (list_ == other.list_) return true;
  if (firstBytes() != other.firstBytes()) return false;
  std::string ours;
  std::string theirs;
  return encode(values(), ours).list_ == encode(other.values(), theirs).list_;
}

}  // namespace rl
