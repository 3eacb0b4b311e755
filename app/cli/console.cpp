#include "app/cli/console.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "app/cli/error_text.h"
#include "core/io/process.h"
#include "core/storage/local/local_storage.h"

namespace rl::cli {
namespace {

std::size_t widthOf(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

Console::Console(Job& job, Transcript* transcript) : job_(job), transcript_(transcript) {
  if (errorStreamIsTerminal()) progress_ = tryStartThread([this](const std::stop_token& stop) { showProgress(stop); });
}

void Console::showProgress(const std::stop_token& stop) {
  constexpr std::size_t kBarWidth = 30;
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, stop, std::chrono::milliseconds(200), [&] { return stop.stop_requested(); })) {
    const auto [stage, fraction] = job_.progress();
    if (stage.empty() || fraction >= 1) continue;
    const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '=');
    std::fputs(fmt::format("\r\x1b[K{} [{:<{}}] {:3.0f}%", stage, bar, kBarWidth, fraction * 100).c_str(), stderr);
    progressShown_ = true;
  }
  eraseProgress();
}

void Console::eraseProgress() {
  if (std::exchange(progressShown_, false)) std::fputs("\r\x1b[K", stderr);
}

void Console::write(std::FILE* stream, std::string_view text, std::string_view end) {
  const std::scoped_lock lock(mutex_);
  if (transcript_) {
    (stream == stdout ? transcript_->results : transcript_->messages).append(text).append(end);
    return;
  }
  eraseProgress();
  if (stream == stderr) std::fflush(stdout);
  for (const std::string_view part : {text, end}) std::fwrite(part.data(), 1, part.size(), stream);
}

Result<> Console::printList(const Json& head, std::string_view name, const std::function<Result<>()>& fill) {
  std::string text = dumpJson(head);
  text.back() = ',';
  write(stdout, text, fmt::format("\"{}\":[", name));
  list_ = List::Empty;
  Result<> outcome = fill();
  print(outcome ? "\n]}" : fmt::format("\n],\"error\":{}}}", dumpJson(errorToJson(outcome.error()))));
  return outcome;
}

void Console::printItems(std::string_view lines) {
  if (!lines.empty()) printPart(lines.substr(std::exchange(list_, List::Filled) == List::Empty ? 1 : 0));
}

void Console::printJson(const Json& json, int indent) {
  if (readStatus()) print(dumpJson(json, indent));
}

void Console::printTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - widthOf(row[i]), ' ');
      line += "  " + (alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    print(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void Console::replay(const Transcript& transcript) {
  write(stderr, transcript.messages, "");
  write(stdout, transcript.results, "");
}

void Console::report(Severity severity, std::string_view message) {
  foundProblems_ = foundProblems_ || severity == Severity::Error;
  write(stderr, fmt::format("rlens: {}: {}", kSeverityNames[severity], message));
}

void Console::report(const std::vector<Notice>& notices) {
  constexpr std::size_t kMostShown = 50;
  for (const Notice& notice : std::span(notices).first(std::min(notices.size(), kMostShown)))
    report(notice.severity(), withAdvice(notice.message, notice.remedy));
  if (notices.size() > kMostShown)
    report(Severity::Note, "and {} more; `rlens verify` lists all damage", formatCount(notices.size() - kMostShown));
}

Result<> Console::finish() {
  progress_ = {};
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return systemFailure("standard output", "cannot write");
  return {};
}

Json errorToJson(const Error& error) {
  return {{"code", kErrorCodeNames[error.code]}, {"message", textOf(error)}};
}

Json findingToJson(std::string_view check, Severity severity, const std::string& message, const Location& file,
                   std::optional<RecordKey> key, std::optional<std::uint64_t> bytesLost) {
  return {{"check", check},
          {"severity", kSeverityNames[severity]},
          {"message", message},
          {"file", orNull(file.text())},
          {"offset", key ? Json(key->value) : Json()},
          {"record", nullptr},
          {"object", nullptr},
          {"related", nullptr},
          {"bytes_lost", orNull(bytesLost)}};
}

Json noticeToJson(const Notice& notice) {
  Json json = findingToJson(kNoticeNames[notice.kind], notice.severity(), notice.message, notice.file, notice.key,
                            notice.bytesLost);
  if (notice.record) json["record"] = notice.record->value;
  return json;
}

Json orNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace rl::cli
