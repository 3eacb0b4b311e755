#include "core/tensor/encodings/npy.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::size_t kNpyChunkBytes = 1 << 20;

std::int64_t npyElementBytes(DType dtype) {
  return dtype == DType::BFloat16 ? 4 : elementBytes(dtype);
}

std::string npyType(DType dtype, std::int64_t each) {
  const char kind = dtype == DType::String   ? 'S'
                    : dtype == DType::Bool   ? 'b'
                    : isComplex(dtype)       ? 'c'
                    : isFloating(dtype)      ? 'f'
                    : isSignedInteger(dtype) ? 'i'
                                             : 'u';
  return fmt::format("{}{}{}", each == 1 || kind == 'S' ? '|' : '<', kind, each);
}

std::string npyHeader(DType dtype, std::int64_t each, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", npyType(dtype, each),
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  std::string header("\x93NUMPY\x01\x00", 8);
  text.append(kAlignment - 1 - (header.size() + 2 + text.size()) % kAlignment, ' ');
  text += '\n';
  header += {static_cast<char>(text.size() & 0xff), static_cast<char>(text.size() >> 8)};
  return header + text;
}

/// `append` adds the elements of one of `pieces` parts, which together fill `shape`.
Result<> streamNpy(const Location& path, DType dtype, std::int64_t each, const Shape& shape, std::int64_t pieces,
                   const std::function<void(std::int64_t, std::string&)>& append, Job& job) {
  auto bytes = static_cast<double>(each);
  for (const std::int64_t size : shape) bytes *= static_cast<double>(size);
  if (const std::uint64_t room = freeSpaceIn(resolvedPath(path).parent()); bytes > static_cast<double>(room)) {
    const auto [needed, free] = formatBytesApart(static_cast<std::uint64_t>(std::min(bytes, 0x1p63)), room);
    return failAt(path, ErrorCode::NoSpace, "{} of {} takes {}, and the disk has {} free", formatShape(shape),
                  kDTypeNames[dtype], needed, free);
  }
  if (const EntryKind there = statusOf(path).kind; there == EntryKind::Folder || there == EntryKind::Other)
    return failAt(path, ErrorCode::OutputRefused, "not a regular file");

  job.beginStage("Writing " + displayPath(path.filename()), pieces);
  return replaceFile(path, [&](ByteSink& file) -> Result<> {
    RL_TRY(file.write(npyHeader(dtype, each, shape)));
    std::string chunk;
    for (std::int64_t piece = 0; piece < pieces;) {
      if (job.stopRequested()) return cancelled();
      const std::int64_t first = piece;
      for (chunk.clear(); piece < pieces && chunk.size() < kNpyChunkBytes; ++piece) append(piece, chunk);
      if (dtype == DType::BFloat16) {
        std::string wide(chunk.size() * 2, '\0');
        for (std::size_t at = 0; at < chunk.size(); at += 2) std::copy_n(&chunk[at], 2, &wide[at * 2 + 2]);
        chunk = std::move(wide);
      }
      RL_TRY(file.write(chunk));
      job.advance(piece - first);
    }
    return {};
  });
}

}  // namespace

Result<> writeNpy(const Location& path, const Tensor& tensor, Job& job) {
  if (tensor.dtype() != DType::String) {
    const std::string_view bytes = tensor.bytes();
    return streamNpy(
        path, tensor.dtype(), npyElementBytes(tensor.dtype()), tensor.shape(),
        static_cast<std::int64_t>((bytes.size() + kNpyChunkBytes - 1) / kNpyChunkBytes),
        [&](std::int64_t piece, std::string& out) { out += bytes.substr(piece * kNpyChunkBytes, kNpyChunkBytes); },
        job);
  }
  std::int64_t longest = 1;
  for (const std::string& text : tensor.strings()) {
    if (text.ends_with('\0')) return failAt(path, "numpy would drop the zero byte that ends a string");
    longest = std::max(longest, std::ssize(text));
  }
  const auto append = [&](std::int64_t index, std::string& out) {
    out.append(tensor.element(index)).append(longest - tensor.element(index).size(), '\0');
  };
  return streamNpy(path, DType::String, longest, tensor.shape(), tensor.size(), append, job);
}

Result<> writeNpy(const Location& path, const PatchBatch& patches, Job& job) {
  const std::int64_t each = patches.grids.front().count();
  return streamNpy(
      path, patches.dtype, npyElementBytes(patches.dtype), patches.shape, each * std::ssize(patches.grids),
      [&](std::int64_t patch, std::string& out) { patches.grids[patch / each].appendPatch(patch % each, out); }, job);
}

}  // namespace rl
