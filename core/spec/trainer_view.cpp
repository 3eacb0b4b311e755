#include "core/spec/trainer_view.h"

#include <algorithm>
#include <tuple>

#include "core/example/wire.h"

namespace rl {
namespace {

// TensorFlow compares tags as single bytes, so a padded tag is another field to it.
constexpr std::uint8_t kFirstVarint = 0x08;
constexpr std::uint8_t kFirstMessage = 0x0a;
constexpr std::uint8_t kFirstFloat = 0x0d;
constexpr std::uint8_t kSecondMessage = 0x12;
constexpr std::uint8_t kThirdMessage = 0x1a;

std::optional<FeatureKind> kindOfTag(std::uint8_t tag) {
  if (tag != kFirstMessage && tag != kSecondMessage && tag != kThirdMessage) return std::nullopt;
  return static_cast<FeatureKind>(tag >> 3);
}

Failure unknownKind() {
  return fail("it starts with a field that is not a bytes, float or int64 list");
}

Failure cutList() {
  return fail("its values are cut short or malformed");
}

}  // namespace

/// The reads that TensorFlow's parsers make. A nested length that runs past its parent ends where the parent does.
class TrainerView::Stream {
 public:
  explicit Stream(std::string_view bytes)
      : bytes_(bytes), input_(reinterpret_cast<const std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  /// Limits reading to a nested message while it lives. What is not read of it is then left to the parent.
  class Nested {
   public:
    explicit Nested(Stream& stream) : input_(stream.input_), valid_(input_.ReadVarint32(&statedSize_)) {
      outer_ = input_.PushLimit(static_cast<int>(statedSize_));
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { input_.PopLimit(outer_); }

    explicit operator bool() const { return valid_; }
    std::uint32_t statedSize() const { return statedSize_; }

   private:
    google::protobuf::io::CodedInputStream& input_;
    std::uint32_t statedSize_ = 0;
    bool valid_;
    int outer_ = 0;
  };

  std::string_view rest() const {
    return bytes_.substr(static_cast<std::size_t>(input_.CurrentPosition()),
                         static_cast<std::size_t>(input_.BytesUntilLimit()));
  }
  bool atEnd() const { return input_.BytesUntilLimit() == 0; }
  std::uint8_t peek() const { return atEnd() ? 0 : static_cast<std::uint8_t>(rest().front()); }
  bool take(std::uint8_t tag) { return input_.ExpectTag(tag); }
  bool skip(std::size_t size) { return input_.Skip(static_cast<int>(size)); }

  bool readBytes(std::string_view& bytes) {
    std::uint32_t size = 0;
    if (!input_.ReadVarint32(&size) || size > rest().size()) return false;
    bytes = rest().substr(0, size);
    return skip(size);
  }

  bool skipValue(std::uint8_t tag) {
    std::string_view bytes;
    std::uint64_t number = 0;
    return tag == kFirstMessage ? readBytes(bytes) : tag == kFirstFloat ? skip(4) : input_.ReadVarint64(&number);
  }

  bool skipUnknownField() {
    std::uint32_t number = 0;
    switch (static_cast<WireType>(input_.ReadTag() & 7)) {
      case WireType::Varint: return input_.ReadVarint32(&number);
      case WireType::Fixed64: return skip(8);
      case WireType::Fixed32: return skip(4);
      case WireType::Bytes:
        if (!input_.ReadVarint32(&number)) return false;
        skip(number);  // running past the end is no error
        return true;
      default: return false;
    }
  }

 private:
  std::string_view bytes_;
  google::protobuf::io::CodedInputStream input_;
};

Result<> TrainerView::parse(std::string_view payload, PayloadKind kind) {
  sequence_ = kind == PayloadKind::SequenceExample;
  features_.clear();
  lists_.clear();
  storage_.clear();
  for (Stream stream(payload); !stream.atEnd();) {
    Result<> read;
    if (stream.take(kFirstMessage)) {
      read = readMap(stream, features_);
    } else if (sequence_ && stream.take(kSecondMessage)) {
      read = readMap(stream, lists_);
    } else if (!stream.skipUnknownField()) {
      read = fail("it holds a group or a malformed field");
    }
    if (!read) return failIn(sequence_ ? "not a SequenceExample" : "not an Example", read.error());
  }
  for (std::vector<Entry>* entries : {&features_, &lists_}) {
    std::ranges::sort(*entries, {}, [](const Entry& entry) { return std::tie(entry.key, entry.position); });
  }
  return {};
}

Result<> TrainerView::readMap(Stream& stream, std::vector<Entry>& entries) const {
  const Stream::Nested map(stream);
  if (!map) return fail("it is cut short");
  while (!stream.atEnd()) {
    if (!stream.take(kFirstMessage)) return fail("there is an unknown field among its features");
    const Stream::Nested fields(stream);
    Entry entry{.key = {}, .value = {}, .position = entries.size()};
    const auto readKey = [&] { return stream.take(kFirstMessage) && stream.readBytes(entry.key); };
    const auto readValue = [&] { return stream.take(kSecondMessage) && stream.readBytes(entry.value); };
    const bool valueFirst = !sequence_ && stream.peek() == kSecondMessage;
    if (!fields || !(valueFirst ? readValue() && readKey() : readKey() && readValue()) || !stream.atEnd()) {
      return fail("{} is cut short, or is not exactly a key {} a value",
                  entry.key.empty() ? "a feature" : fmt::format("the feature \"{}\"", printable(entry.key)),
                  sequence_ ? "followed by" : "and");
    }
    entries.push_back(entry);
  }
  return {};
}

std::span<const TrainerView::Entry> TrainerView::entriesOf(const std::vector<Entry>& entries, std::string_view key) {
  const auto found = std::ranges::equal_range(entries, key, {}, &Entry::key);
  return {found.begin(), found.end()};
}

/// Only the first list of a Feature is read, and of packed numbers only the first run.
Result<FeatureView> TrainerView::readFeature(Stream& stream) {
  if (stream.atEnd()) return FeatureView();
  const std::optional<FeatureKind> kind = kindOfTag(stream.peek());
  if (!kind) return unknownKind();
  stream.skip(1);
  const Stream::Nested values(stream);
  const bool numbers = *kind != FeatureKind::Bytes;
  if (!values || (sequence_ && numbers && stream.atEnd() && values.statedSize() > 0)) return cutList();
  if (numbers && stream.peek() == kFirstMessage) return readPackedRun(stream, *kind);

  const std::string_view encoded = stream.rest();
  const std::uint8_t tag = !numbers ? kFirstMessage : *kind == FeatureKind::Float ? kFirstFloat : kFirstVarint;
  while (!stream.atEnd()) {
    if (!stream.take(tag)) {
      return stream.peek() == kFirstMessage ? fail("its list has packed numbers after unpacked ones")
                                            : fail("its list holds an unknown field");
    }
    if (!stream.skipValue(tag)) return cutList();
  }
  const std::optional<FeatureView> view = FeatureView::parse(*kind, encoded);
  return view ? Result<FeatureView>(*view) : cutList();
}

Result<FeatureView> TrainerView::readPackedRun(Stream& stream, FeatureKind kind) {
  const char* start = stream.rest().data();
  stream.skip(1);
  const Stream::Nested packed(stream);
  if (!packed) return cutList();
  std::string_view run = stream.rest();
  stream.skip(run.size());
  if (kind == FeatureKind::Float) {
    // parse_example drops the bytes of an unfinished float.
    const std::size_t wanted = sequence_ ? run.size() : packed.statedSize() / sizeof(float) * sizeof(float);
    if (wanted > run.size() || wanted % sizeof(float) != 0) return cutList();
    run = run.substr(0, wanted);
  }
  std::string_view field(start, run.data() + run.size());
  if (run.size() != packed.statedSize()) {
    std::string& mended = storage_.emplace_front();
    appendFieldHeader(mended, 1, run.size());
    field = mended += run;
  }
  const std::optional<FeatureView> view = FeatureView::parse(kind, field);
  return view ? Result<FeatureView>(*view) : cutList();
}

Result<std::optional<FeatureView>> TrainerView::feature(std::string_view key, Untyped untyped) {
  const auto unreadable = [&](const Error& error) {
    return failIn(fmt::format("\"{}\" cannot be read", printable(key)), error);
  };
  const Entry* chosen = nullptr;
  for (const Entry& entry : entriesOf(features_, key)) {
    const bool typed = !entry.value.empty();
    // parse_example looks at the first byte even of the entries that a later one replaces.
    if (typed && !sequence_ && !kindOfTag(static_cast<std::uint8_t>(entry.value.front())))
      return unreadable(unknownKind().value());
    if (typed || sequence_ || untyped == Untyped::Hides || !chosen) chosen = &entry;
  }
  if (!chosen) return std::nullopt;
  Stream stream(chosen->value);
  const Result<FeatureView> view = readFeature(stream);
  if (!view) return unreadable(view.error());
  return *view;
}

Result<bool> TrainerView::list(std::string_view key, std::vector<FeatureView>& steps) {
  steps.clear();
  const std::span<const Entry> entries = entriesOf(lists_, key);
  if (entries.empty()) return false;
  for (Stream stream(entries.back().value); !stream.atEnd();) {
    Result<FeatureView> step;
    if (stream.take(kFirstMessage)) {
      const Stream::Nested feature(stream);
      // A step that claims to hold something must, and one of two bytes must be a list that says it is empty.
      const bool cut = !feature || (feature.statedSize() > 0 && stream.atEnd()) ||
                       (feature.statedSize() == 2 && stream.rest().back() != 0);
      step = cut ? cutList() : readFeature(stream);
    } else {
      step = fail("an unknown field stands in its place");
    }
    if (!step) {
      return failIn(fmt::format("step {} of \"{}\" cannot be read", steps.size(), printable(key)), step.error());
    }
    steps.push_back(*step);
  }
  return true;
}

Result<> TrainerView::checkEveryKey() {
  const auto isLastOfKey = [](const std::vector<Entry>& entries, std::size_t i) {
    return i + 1 == entries.size() || entries[i + 1].key != entries[i].key;
  };
  for (std::size_t i = 0; i < features_.size(); ++i) {
    if (isLastOfKey(features_, i)) RL_TRY(feature(features_[i].key));
  }
  std::vector<FeatureView> steps;
  for (std::size_t i = 0; i < lists_.size(); ++i) {
    if (!isLastOfKey(lists_, i)) continue;
    RL_TRY(list(lists_[i].key, steps));
    FeatureKind kind = FeatureKind::None;
    for (const FeatureView& step : steps) {
      if (kind == FeatureKind::None) kind = step.kind();
      if (step.kind() != kind && step.kind() != FeatureKind::None) {
        return fail("\"{}\" has both {} and {} steps", printable(lists_[i].key), kFeatureKindNames[kind],
                    kFeatureKindNames[step.kind()]);
      }
    }
  }
  return {};
}

std::optional<std::string> whyTensorFlowRejects(std::string_view payload, PayloadKind kind) {
  if (kind == PayloadKind::Other) return std::nullopt;
  TrainerView view;
  const Result<> read = view.parse(payload, kind).and_then([&] { return view.checkEveryKey(); });
  return read ? std::nullopt : std::optional(read.error().message());
}

}  // namespace rl
