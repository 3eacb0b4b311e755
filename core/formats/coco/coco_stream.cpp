#include "core/formats/coco/coco_stream.h"

#include <cmath>
#include <istream>

#include <nlohmann/json.hpp>

#include <QStringDecoder>

#include "core/base/limits.h"
#include "core/base/text.h"

namespace rl {
namespace {

/// A file as UTF-8, a piece at a time. It ends early if a read fails or the job is stopped.
class Utf8Pieces final : public std::streambuf {
 public:
  Utf8Pieces(const StoredFile& file, Job& job) : file_(file), job_(job) {}

  Result<> status() const { return read_ ? file_.checkUnchanged() : Failure(read_.error()); }

 private:
  int_type underflow() override {
    constexpr std::size_t kPieceBytes = 1 << 20;
    file_.expect(offset_, 2 * kPieceBytes);
    if (read_) read_ = job_.stopRequested() ? cancelled() : file_.read(offset_, kPieceBytes, scratch_);
    if (!read_) return traits_type::eof();
    piece_ = QByteArray(read_->data(), std::ssize(*read_));
    const auto encoding = offset_ == 0 ? QStringConverter::encodingForData(piece_) : std::nullopt;
    if (encoding && encoding != QStringConverter::Utf8) decoder_.emplace(*encoding);
    file_.release(std::exchange(offset_, offset_ + read_->size()), read_->size());
    job_.advance(read_->size());
    if (decoder_) piece_ = QString(decoder_->decode(piece_)).toUtf8();
    if (piece_.isEmpty()) return traits_type::eof();
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

  const StoredFile& file_;
  Job& job_;
  std::uint64_t offset_ = 0;
  std::string scratch_;
  Result<std::string_view> read_;
  std::optional<QStringDecoder> decoder_;
  QByteArray piece_;
};

class CocoEvents final : public nlohmann::json::json_sax_t {
 public:
  CocoEvents(const Location& file, const std::function<Result<>(const CocoEntry&)>& visit)
      : file_(file), visit_(visit) {}

  const Result<>& outcome() const { return outcome_; }

  bool null() override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool boolean(bool value) override { return number_integer(value ? 1 : 0); }
  bool number_integer(std::int64_t value) override { return addNumber(static_cast<double>(value), value); }
  bool number_unsigned(std::uint64_t value) override {
    if (std::in_range<std::int64_t>(value)) return number_integer(static_cast<std::int64_t>(value));
    std::string digits = std::to_string(value);
    return string(digits);
  }
  bool number_float(double value, const std::string& /*text*/) override {
    const bool whole = value == std::trunc(value) && std::abs(value) < 9e15;
    return addNumber(value, whole ? std::optional(static_cast<std::int64_t>(value)) : std::nullopt);
  }
  bool string(std::string& value) override {
    if (field_) field_->texts.push_back(value);
    return true;
  }

  bool key(std::string& name) override {
    if (depth_ == 1) entry_ = {.list = lowerAscii(name)};
    if (!inEntry_) return true;
    if (depth_ == kEntryDepth) outerName_ = lowerAscii(name);
    field_ = &entry_.fields[depth_ == kEntryDepth ? outerName_ : outerName_ + '.' + lowerAscii(name)];
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (depth_ == 1) inList_ = false;
    if (depth_ + 1 == kEntryDepth) inEntry_ = inList_;
    return descend();
  }

  bool end_object() override {
    if (depth_-- != kEntryDepth || !inEntry_) return true;
    outcome_ = visit_(entry_);
    ++entry_.index;
    inEntry_ = false;
    field_ = nullptr;
    constexpr std::size_t kMostKept = 64;
    if (entry_.fields.size() > kMostKept) entry_.fields.clear();
    for (auto& [name, field] : entry_.fields) {
      field.numbers.clear();
      field.texts.clear();
      field.listEnds.clear();
      field.integer.reset();
    }
    return outcome_.has_value();
  }

  bool start_array(std::size_t /*size*/) override {
    if (depth_ == 0) depth_ = 1;  // as if it were a list without a name
    if (depth_ == 1) inList_ = true;
    return descend();
  }

  bool end_array() override {
    if (--depth_ > kEntryDepth && field_) field_->listEnds.push_back(field_->numbers.size() + field_->texts.size());
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    outcome_ = failAt(file_, "not valid JSON: {}", printable(what.substr(what.find("] ") + 2), 300));
    return false;
  }

 private:
  static constexpr int kEntryDepth = 3;

  bool addNumber(double value, std::optional<std::int64_t> exact) {
    if (!field_) return true;
    field_->numbers.push_back(value);
    field_->integer = exact;
    return true;
  }

  bool descend() {
    if (++depth_ <= limits::kNesting) return true;
    outcome_ =
        failAt(file_, ErrorCode::PastLimit, "the JSON nests deeper than the limit of {} levels", limits::kNesting);
    return false;
  }

  const Location& file_;
  const std::function<Result<>(const CocoEntry&)>& visit_;
  Result<> outcome_;
  int depth_ = 0;
  bool inList_ = false;
  bool inEntry_ = false;
  CocoEntry entry_;
  std::string outerName_;
  CocoField* field_ = nullptr;
};

}  // namespace

const CocoField& CocoEntry::operator[](std::string_view name) const {
  static const CocoField absent;
  const auto found = fields.find(name);
  return found == fields.end() ? absent : found->second;
}

Result<> streamCoco(const Location& file, Job& job, const std::function<Result<>(const CocoEntry&)>& visit) {
  if (!isFile(file)) return failAt(file, "is not a regular file");
  RL_ASSIGN(const StoredFilePtr input, openFile(file));
  if (input->size() == 0) return failAt(file, "the file is empty");
  input->readSparsely();  // so that what has been parsed is let go
  Utf8Pieces pieces(*input, job);
  std::istream stream(&pieces);
  CocoEvents events(file, visit);
  nlohmann::json::sax_parse(stream, &events, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  if (job.stopRequested()) return cancelled();
  RL_TRY(pieces.status());
  return events.outcome();
}

}  // namespace rl
