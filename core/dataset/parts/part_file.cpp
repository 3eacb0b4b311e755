#include "core/dataset/parts/part_file.h"

#include "core/base/packer.h"
#include "core/example/compare.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::string_view kPartHeading = "RecordLens part 1\n";
constexpr std::size_t kPartSealBytes = sizeof(std::uint64_t);
constexpr std::size_t kPartHeadStart = kPartHeading.size() + sizeof(std::uint64_t);

/// The results, and the size of each annex.
using PartHead = std::pair<std::vector<std::string>, std::vector<std::uint64_t>>;

std::string sealOfPart(const Location& path, std::uint64_t start, std::string_view bytes) {
  return packed(hashOfBytes(packed(std::string(path.filename()), start, hashOfBytes(bytes))));
}

}  // namespace

Result<> PartFile::write(const Location& path, std::vector<std::string> items, std::size_t units) {
  PartHead head;
  std::ranges::move(std::span(items).first(units), std::back_inserter(head.first));
  items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(units));
  for (const std::string& annex : items) head.second.push_back(annex.size());
  items.insert(items.begin(), packed(head));
  return replaceFile(path, [&](ByteSink& file) -> Result<> {
    RL_TRY(file.write(std::string(kPartHeading) + packed(items.front().size())));
    std::uint64_t start = kPartHeadStart;
    for (const std::string& item : items) {
      RL_TRY(file.write(sealOfPart(path, start, item)));
      RL_TRY(file.writeOwn(item));
      start += kPartSealBytes + item.size();
    }
    return {};
  });
}

Result<PartFilePtr> PartFile::open(const Location& path, std::vector<std::string>& results) {
  auto part = std::make_shared<PartFile>();
  RL_ASSIGN(part->file_, openFile(path));
  std::string scratch;
  RL_ASSIGN(const std::string_view start, part->file_->read(0, kPartHeadStart, scratch));
  if (start.size() != kPartHeadStart || !start.starts_with(kPartHeading)) return part->spoilt();
  const auto headBytes = std::min(unpacked<std::uint64_t>(start.substr(kPartHeading.size())), part->file_->size());
  part->starts_ = {kPartHeadStart + kPartSealBytes + headBytes};
  RL_ASSIGN(PartHead head, part->unseal(kPartHeadStart, part->starts_.back()).map(unpacked<PartHead>));
  for (const std::uint64_t size : head.second) part->starts_.push_back(part->starts_.back() + kPartSealBytes + size);
  if (part->starts_.back() != part->file_->size() || head.first.size() != results.size()) return part->spoilt();
  results = std::move(head.first);
  return part;
}

Result<std::string> PartFile::unseal(std::uint64_t start, std::uint64_t end) const {
  if (end > file_->size()) return spoilt();
  std::string scratch;
  RL_ASSIGN(const std::string_view sealed, file_->read(start, end - start, scratch));
  std::string bytes(sealed.substr(std::min(kPartSealBytes, sealed.size())));
  const bool isSound = sealed.starts_with(sealOfPart(file_->location(), start, bytes));
  file_->release(start, end - start);
  if (!isSound) return spoilt();
  return bytes;
}

Failure PartFile::spoilt() const {
  return failAt(file_->location(), ErrorCode::Damaged,
                "this partial result is spoilt; delete it, and it will be made again");
}

}  // namespace rl
