#include "core/example/example.h"
#include "core/example/wire.h"

namespace rl {

class Example::Parser {
 public:
  explicit Parser(Example& example) : example_(example) {}

  bool parse() {
    WireReader reader(example_.payload_);
    for (WireField field; reader.next(field);) {
      if (field.isMessage(1)) {
        if (!parseMap(field, example_.features_)) return false;
      } else if (field.isMessage(2)) {
        // To an Example this is an unknown field, whatever it holds.
        const std::size_t before = example_.lists_.size();
        if (!parseMap(field, example_.lists_)) {
          example_.lists_.resize(before);
          sawOddity_ = true;
        }
      } else {
        sawOddity_ = true;
      }
    }
    return !reader.failed();
  }

  PayloadKind kind() const {
    if (sawOddity_ && !sawPlainEntry_) return PayloadKind::Other;
    return sawLists_ ? PayloadKind::SequenceExample : PayloadKind::Example;
  }

  bool isPlain() const { return !sawOddity_ && !sawRareEncoding_; }

 private:
  /// Reads entries for as long as they are encoded as TensorFlow's writers do, which is nearly always to the end.
  [[gnu::flatten]] void takePlainEntries(std::string_view& rest, std::vector<FeatureEntry>& entries) {
    for (std::string_view after = rest, content; takePlainField(after, kFirstFieldTag, content); rest = after) {
      std::string_view key;
      std::string_view feature;
      std::string_view list;
      if (!takePlainField(content, kFirstFieldTag, key) || !takePlainField(content, kSecondFieldTag, feature) ||
          !content.empty() || feature.empty())
        return;
      const int kind = feature[0] >> 3;
      if (kind < 1 || kind > 3 || !takePlainField(feature, static_cast<char>(kind << 3 | 2), list) || !feature.empty())
        return;
      // Filled in place: clearing an entry first, or copying one in, takes longer than parsing it.
      FeatureEntry& entry = entries.emplace_back(key, FeatureView(), rest.substr(0, rest.size() - after.size()));
      if (!entry.value.parsePlain(static_cast<FeatureKind>(kind), list)) return entries.pop_back();
      sawPlainEntry_ = true;
    }
  }

  template <typename Value>
  bool parseMap(const WireField& block, std::vector<Entry<Value>>& entries) {
    std::string_view rest = block.bytes;
    if constexpr (std::is_same_v<Value, FeatureView>) takePlainEntries(rest, entries);
    WireReader reader(rest);
    for (WireField field; reader.next(field);) {
      if (!field.isMessage(1)) {
        sawOddity_ = true;
      } else if (!parseEntry(field, entries.emplace_back())) {
        return false;
      }
    }
    if (reader.failed()) return false;
    example_.blocks_.push_back({block.number, block.whole, block.bytes});
    sawLists_ = sawLists_ || block.number == 2;
    return true;
  }

  template <typename Value>
  bool parseEntry(const WireField& source, Entry<Value>& entry) {
    entry.source = source.whole;
    int keys = 0;
    int values = 0;
    unknownFields_ = 0;
    WireReader reader(source.bytes);
    for (WireField field; reader.next(field);) {
      if (field.isMessage(1)) {
        entry.key = field.bytes;
        ++keys;
      } else if (field.isMessage(2)) {
        if (!merge(field.bytes, entry.value)) return false;
        ++values;
        sawRareEncoding_ = sawRareEncoding_ || keys == 0;
      } else {
        ++unknownFields_;
      }
    }
    (keys == 1 && values == 1 && unknownFields_ == 0 ? sawPlainEntry_ : sawOddity_) = true;
    return !reader.failed();
  }

  bool merge(std::string_view message, std::vector<FeatureView>& steps) {
    WireReader reader(message);
    for (WireField field; reader.next(field);) {
      if (!field.isMessage(1)) {
        ++unknownFields_;
      } else if (!merge(field.bytes, steps.emplace_back())) {
        return false;
      }
    }
    return !reader.failed();
  }

  /// As protobuf merges a oneof: another kind replaces the list so far, and the same kind extends it.
  bool merge(std::string_view message, FeatureView& feature) {
    std::string* joined = nullptr;
    WireReader reader(message);
    for (WireField field; reader.next(field);) {
      if (field.type != WireType::Bytes || field.number > 3) {
        ++unknownFields_;
        continue;
      }
      const auto list = FeatureView::parse(static_cast<FeatureKind>(field.number), field.bytes);
      if (!list) return false;
      sawRareEncoding_ = sawRareEncoding_ || !list->isPlain() || feature.kind() != FeatureKind::None;
      if (list->kind() != feature.kind()) {
        feature = *list;
        joined = nullptr;
      } else {
        if (!joined) joined = &example_.newStorage().assign(feature.encodedList());
        *joined += field.bytes;
      }
    }
    if (joined) feature = FeatureView::parse(feature.kind(), *joined).value_or(FeatureView());
    return !reader.failed();
  }

  Example& example_;
  int unknownFields_ = 0;  // in the current entry
  bool sawPlainEntry_ = false;
  bool sawOddity_ = false;
  bool sawRareEncoding_ = false;  // legal in an Example, unlike an oddity
  bool sawLists_ = false;
};

bool Example::parse(std::string_view payload) {
  const auto reset = [&] {
    blocks_.clear();
    features_.clear();
    lists_.clear();
    originals_.clear();
    touched_ = false;
    storageUsed_ = 0;
  };
  reset();
  payload_ = parsed_ = payload;
  Parser parser(*this);
  const bool wellFormed = parser.parse();
  if (!wellFormed) reset();
  kind_ = wellFormed ? parser.kind() : PayloadKind::Other;
  plain_ = wellFormed && parser.isPlain();
  return wellFormed;
}

}  // namespace rl
