#include "core/dataset/open/shard_name.h"

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

std::optional<std::string> lastSplitWord(std::string_view name) {
  std::optional<std::string> found;
  for (const std::string& word : wordsOf(name)) {
    if (auto split = canonicalSplit(word)) found = std::move(split);
  }
  return found;
}

}  // namespace

std::optional<ShardName> ShardName::parse(const std::string& filename) {
  static const RE2 pattern(R"((.*\D|)(\d{1,7})([-_]of[-_](\d{1,7})(?:\D.*|)))", RE2::Latin1);
  ShardName name;
  std::string digits;
  if (!RE2::FullMatch(filename, pattern, &name.prefix, &digits, &name.suffix, &name.count)) return std::nullopt;
  name.index = parseInt(digits).value_or(0);
  name.indexDigits = digits.starts_with('0') ? static_cast<int>(digits.size()) : 1;
  return name.index <= name.count ? std::optional(name) : std::nullopt;
}

std::string ShardName::withIndex(std::int64_t other) const {
  return fmt::format("{}{:0{}}{}", prefix, other, indexDigits, suffix);
}

bool namedLikeTfRecord(const Location& path) {
  static const RE2 pattern(
      R"((?i)(\.(tf_?records?|records?|tfrecs?|tfr|array_?records?)(-\d+(-of-\d+)?)?|-\d+-of-\d+)(\.(gz|gzip|z|zz|zlib|snappy))?$)",
      RE2::Latin1);
  const std::string name = path.filename();
  const bool checkpoint = name.find(".data-") != std::string::npos;
  return RE2::PartialMatch(name, pattern) && !checkpoint;
}

std::optional<std::string> canonicalSplit(std::string_view word) {
  const std::string letters = lowerAscii(word.substr(0, word.find_last_not_of("0123456789") + 1));
  if (letters == "train" || letters == "training") return "train";
  if (letters == "val" || letters == "valid" || letters == "validation" || letters == "eval") return "val";
  if (letters == "test" || letters == "testing") return "test";
  return std::nullopt;
}

std::string splitOf(const Location& path) {
  // In order of trust: "train.record", "train/x.record", "coco_train.record", "split-train/more/x.record".
  const std::vector<std::string> words = wordsOf(path.filename().text());
  if (auto split = words.empty() ? std::nullopt : canonicalSplit(words.front())) return *split;
  if (auto split = canonicalSplit(path.parent().filename().text())) return *split;
  for (Location part = path; part.hasFilename(); part = part.parent()) {
    if (auto split = lastSplitWord(part.filename().text())) return *split;
  }
  return "";
}

std::string shardPatternOf(const Location& path) {
  static const RE2 identifier("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}|[0-9]+", RE2::Latin1);
  static const RE2 split("(?i)(^|[^a-z])(train(ing)?|val(id(ation)?)?|eval|test(ing)?)($|[^a-z])", RE2::Latin1);
  std::string pattern = path.filename();
  RE2::GlobalReplace(&pattern, identifier, "#");
  RE2::GlobalReplace(&pattern, split, "\\1@\\7");
  return pattern;
}

std::optional<IndexNaming> findIndexOf(const Location& shard) {
  for (const bool replaces : {false, true}) {
    for (const char* ending : {".idx", ".index", ".tfindex"}) {
      if (IndexNaming naming{ending, replaces}; isFile(naming.of(shard))) return naming;
    }
  }
  return std::nullopt;
}

std::string withRecordCount(const std::string& filename, std::uint64_t before, std::uint64_t after) {
  static const RE2 pattern(R"((.*-)([1-9]\d*)(\.tfrec.*))", RE2::Latin1);
  std::string head;
  std::string tail;
  std::uint64_t stated = 0;
  const bool counted = !ShardName::parse(filename) && RE2::FullMatch(filename, pattern, &head, &stated, &tail);
  return counted && stated == before ? fmt::format("{}{}{}", head, after, tail) : filename;
}

}  // namespace rl
