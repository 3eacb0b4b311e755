#include "core/container/tfrecord/identify.h"

#include <algorithm>
#include <array>

#include <QtEndian>

#include "core/base/text.h"
#include "core/container/tfrecord/framing.h"
#include "core/container/tfrecord/recovery.h"

namespace rl {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr std::array kSignatures{
    Signature{0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    Signature{0, "PK\x03\x04", "a zip archive; unpack it first"},
    Signature{257, "ustar", "a tar archive; unpack it first"},
    Signature{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive; unpack it first"},
    Signature{0, "Rar!\x1a\x07", "a RAR archive; unpack it first"},
    Signature{0, "\xfd\x37zXZ\0"sv, "compressed with xz; unpack it first"},
    Signature{0, "\x28\xb5\x2f\xfd", "compressed with Zstandard; unpack it first"},
    Signature{4, "1AY&SY", "compressed with bzip2; unpack it first"},
    Signature{0, "\xff\x06\0\0sNaPpY"sv, "in Snappy's framing format, which TensorFlow does not read; unpack it first"},
    Signature{0, "PAR1", "a Parquet file"},
    Signature{0, "\x89HDF\r\n", "an HDF5 file"},
    Signature{0, "\x93NUMPY", "a NumPy array"},
    Signature{0, "\xff\xd8\xff", "a JPEG image"},
    Signature{0, "\x89PNG\r\n", "a PNG image"},
    Signature{0, "GIF8", "a GIF image"},
    Signature{0, "%PDF-", "a PDF document"},
};

std::optional<std::string_view> describeForeign(std::string_view start) {
  for (const Signature& signature : kSignatures) {
    if (start.size() > signature.offset && start.substr(signature.offset).starts_with(signature.magic)) {
      return signature.description;
    }
  }
  const std::string opening = lowerAscii(trimmed(start).substr(0, 16));
  if (opening.starts_with("<!doctype html") || opening.starts_with("<html")) {
    return "a web page, probably from a download that failed";
  }
  // Under a header's length, any bytes could be the start of a cut record.
  const auto control = [](char c) { return c >= 0 && c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  if (start.size() > 2 && std::ranges::none_of(start, control)) return "a text file";
  return std::nullopt;
}

std::optional<Compression> compressionByMagic(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b\x08")) return Compression::Gzip;
  const bool zlib = bytes.size() >= 2 && (bytes[0] & 0x8f) == 8 && qFromBigEndian<quint16>(bytes.data()) % 31 == 0;
  return zlib ? std::optional(Compression::Zlib) : std::nullopt;
}

Failure notRecords(std::string_view what) {
  return fail({ErrorCode::NotRecords}, "{}", what);
}

Result<> checkHoldsRecords(const ByteSource& source, Expectation expectation, const Job& job) {
  const auto reader = source.reader();
  RL_ASSIGN(const std::string_view start, reader->read(ByteOffset(0), 512));
  if (parseHeader(start)) return {};
  if (const auto description = describeForeign(start)) return notRecords(*description);
  const bool expected = expectation == Expectation::Records;
  if (start.size() < kHeaderBytes) {
    const auto faults = source.faults();
    if (expected && std::ranges::all_of(faults, &StreamFault::truncated)) return {};
    return notRecords(faults.empty() ? "too short to hold a record" : faults.front().message);
  }
  const ByteOffset searched(expected ? 256 << 20 : 256 << 10);
  RL_ASSIGN(const auto found, RecordFinder(source).findFrom(ByteOffset(1), searched, job));
  if (found) return {};
  const bool zeroed = start.find_first_not_of('\0') == std::string::npos;
  return fail({ErrorCode::NotRecords}, "{}no record with valid checksums was found in it",
              zeroed ? "it starts with zeros, and " : "");
}

Result<Compression> detectCompression(const StoredFilePtr& file, Expectation expectation, const Job& job) {
  std::string scratch;
  RL_ASSIGN(const std::string_view start, file->read(0, kHeaderBytes, scratch));
  // The length checksum comes first: a plain file can start with the bytes of either magic.
  if (parseHeader(start)) return Compression::None;
  const auto holdsRecords = [&](Compression compression) {
    return checkHoldsRecords(*makeByteSource(file, compression, 0), expectation, job);
  };
  // Snappy has no magic. It comes before the search for a record, which would find those that it could not shrink.
  constexpr std::uint32_t kLargestFirstBlock = 64 << 20;
  if (start.size() > 4 && qFromBigEndian<quint32>(start.data()) <= kLargestFirstBlock) {
    const auto source = makeSnappySource(file);
    const auto reader = source->reader();
    RL_ASSIGN(const std::string_view inflated, reader->read(ByteOffset(0), kHeaderBytes));
    if (parseHeader(inflated)) return Compression::Snappy;
  }
  const auto magic = compressionByMagic(start);
  const Result<> outcome = holdsRecords(magic.value_or(Compression::None));
  if (outcome) return magic.value_or(Compression::None);
  if (outcome.error().code != ErrorCode::NotRecords) return Failure(outcome.error());
  if (!magic) return notRecords("not a TFRecord file: " + outcome.error().cause);
  // Deflate stores what it cannot shrink as it is, so only a stream that gives nothing may be searched as plain bytes.
  const bool givesNothing = makeByteSource(file, *magic, 0)->reader()->read(ByteOffset(0), 1) == "";
  if (givesNothing && holdsRecords(Compression::None)) return Compression::None;
  return notRecords(fmt::format("not a TFRecord file: inside its {} compression: {}", kCompressionNames[*magic],
                                outcome.error().cause));
}

}  // namespace

Result<Compression> identifyTfRecord(const StoredFilePtr& file, const ContainerOptions& options, const Job& job) {
  const std::optional<Compression> stated = options.compression;
  if (stated && file->size() == 0 && options.expectation == Expectation::Records) return *stated;
  RL_ASSIGN(const Compression detected, detectCompression(file, options.expectation, job));
  if (stated && *stated != detected) {
    return fail("its compression is {}, not {}", kCompressionNames[detected], kCompressionNames[*stated]);
  }
  return detected;
}

}  // namespace rl
