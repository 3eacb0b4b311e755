#include <algorithm>

#include "core/example/example.h"
#include "core/example/wire.h"

namespace rl {

class Example::Writer {
 public:
  Writer(const Example& example, std::string& out) : example_(example), out_(out) {}

  void write() {
    copied_ = example_.payload_.data();
    if (!hasBlock(1)) writeNewBlock(1, example_.features_);
    for (const Block& block : example_.blocks_) {
      if (block.number == 1) writeBlock(block, example_.features_);
      if (block.number == 2) writeBlock(block, example_.lists_);
    }
    copyUpTo(endOf(example_.payload_));
    if (!hasBlock(2)) writeNewBlock(2, example_.lists_);
  }

 private:
  static const char* endOf(std::string_view bytes) { return bytes.data() + bytes.size(); }

  bool hasBlock(std::uint32_t number) const { return lastBlock(number) != nullptr; }

  const Block* lastBlock(std::uint32_t number) const {
    const auto& blocks = example_.blocks_;
    const auto found = std::ranges::find(blocks.rbegin(), blocks.rend(), number, &Block::number);
    return found == blocks.rend() ? nullptr : &*found;
  }

  template <typename Entries>
  void writeBlock(const Block& block, const Entries& entries) {
    const bool takesAdded = &block == lastBlock(block.number);
    const auto changesBlock = [&](const auto& entry) {
      if (entry.source.empty()) return takesAdded && !entry.removed;
      return (entry.removed || entry.rewritten) && entry.source.data() >= block.content.data() &&
             entry.source.data() < endOf(block.content);
    };
    if (std::ranges::none_of(entries, changesBlock)) return;

    std::size_t size = block.content.size();
    for (const auto& entry : entries) {
      if (changesBlock(entry)) size = size - entry.source.size() + sizeOfEntry(entry);
    }
    copyUpTo(block.whole.data());
    appendFieldHeader(out_, block.number, size);
    copied_ = block.content.data();
    for (const auto& entry : entries) {
      if (!changesBlock(entry)) continue;
      copyUpTo(entry.source.empty() ? endOf(block.content) : entry.source.data());
      copied_ += entry.source.size();
      writeEntry(entry);
    }
  }

  template <typename Entries>
  void writeNewBlock(std::uint32_t number, const Entries& entries) {
    std::size_t size = 0;
    for (const auto& entry : entries) size += sizeOfEntry(entry);
    if (size == 0) return;
    appendFieldHeader(out_, number, size);
    for (const auto& entry : entries) writeEntry(entry);
  }

  void copyUpTo(const char* end) {
    out_.append(copied_, static_cast<std::size_t>(end - copied_));
    copied_ = end;
  }

  static std::size_t sizeOfValue(const FeatureView& feature) {
    return feature.kind() == FeatureKind::None ? 0 : fieldSize(feature.encodedList().size());
  }

  static std::size_t sizeOfValue(const std::vector<FeatureView>& steps) {
    std::size_t size = 0;
    for (const FeatureView& step : steps) size += fieldSize(sizeOfValue(step));
    return size;
  }

  template <typename Value>
  static std::size_t sizeOfContent(const Entry<Value>& entry) {
    return fieldSize(entry.key.size()) + fieldSize(sizeOfValue(entry.value));
  }

  template <typename Value>
  static std::size_t sizeOfEntry(const Entry<Value>& entry) {
    return entry.removed ? 0 : fieldSize(sizeOfContent(entry));
  }

  void writeValue(const FeatureView& feature) {
    if (feature.kind() == FeatureKind::None) return;
    appendField(out_, static_cast<std::uint32_t>(feature.kind()), feature.encodedList());
  }

  void writeValue(const std::vector<FeatureView>& steps) {
    for (const FeatureView& step : steps) {
      appendFieldHeader(out_, 1, sizeOfValue(step));
      writeValue(step);
    }
  }

  /// Key, then value, even when either is empty: TensorFlow's own parsers accept nothing else.
  template <typename Value>
  void writeEntry(const Entry<Value>& entry) {
    if (entry.removed) return;
    appendFieldHeader(out_, 1, sizeOfContent(entry));
    appendField(out_, 1, entry.key);
    appendFieldHeader(out_, 2, sizeOfValue(entry.value));
    writeValue(entry.value);
  }

  const Example& example_;
  std::string& out_;
  const char* copied_ = nullptr;  // how far the payload has been dealt with
};

void Example::serialize(std::string& out) const {
  out.clear();
  appendTo(out);
}

void Example::appendTo(std::string& out) const {
  Writer(*this, out).write();
}

}  // namespace rl
