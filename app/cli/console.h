#pragma once

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <string_view>
#include <thread>

#include <nlohmann/json.hpp>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/dataset/notice.h"
#include "core/storage/remote/transfers.h"

namespace rl::cli {

enum class ExitStatus { Done = 0, FoundProblems = 1, Failed = 2 };

/// Results go to standard output and messages to standard error, under a progress bar if that is a terminal.
class Console {
 public:
  /// What would have gone to the two streams.
  struct Transcript {
    std::string results;
    std::string messages;
  };

  /// With a transcript, which must outlive it, nothing but the progress is printed.
  explicit Console(Job& job, Transcript* transcript = nullptr);

  Job& job() { return job_; }

  void print(std::string_view line) { write(stdout, line); }
  template <typename First, typename... Rest>
  void print(fmt::format_string<First, Rest...> line, First&& first, Rest&&... rest) {
    print(fmt::format(line, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  /// Without ending the line.
  void printPart(std::string_view text) { write(stdout, text, ""); }
  void printJson(const Json& json, int indent = 2);
  /// For a JSON object too large to hold: the fields of `head`, and then the list `name`, which `fill` prints. Its
  /// failure becomes the object's "error", so that the output stays one document.
  Result<> printList(const Json& head, std::string_view name, const std::function<Result<>()>& fill);
  /// Lines of that list, which each start with a comma.
  void printItems(std::string_view lines);
  bool printedList() const { return list_ != List::None; }
  /// Rows of cells, in columns as wide as they need. `alignment` has an l or an r for each column.
  void printTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

  void replay(const Transcript& transcript);

  /// An error makes the exit status 1.
  void report(Severity severity, std::string_view message);
  template <typename First, typename... Rest>
  void report(Severity severity, fmt::format_string<First, Rest...> message, First&& first, Rest&&... rest) {
    report(severity, fmt::format(message, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  void report(const std::vector<Notice>& notices);
  ExitStatus status() const { return foundProblems_ ? ExitStatus::FoundProblems : ExitStatus::Done; }

  /// Fails if a remote file could not be read. No JSON is printed after that, since it might be wrong.
  Result<> readStatus() const { return reads_.status(); }
  /// Fails if the results could not all be written, as on a full disk.
  Result<> finish();

 private:
  void write(std::FILE* stream, std::string_view text, std::string_view end = "\n");
  void showProgress(const std::stop_token& stop);
  void eraseProgress();

  enum class List { None, Empty, Filled };

  Job& job_;
  Transcript* transcript_;
  FailureWatch reads_;
  List list_ = List::None;
  bool foundProblems_ = false;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool progressShown_ = false;
  std::jthread progress_;
};

/// The value of "error".
Json errorToJson(const Error& error);
/// A finding about a file, or about the dataset if `file` is empty.
Json findingToJson(std::string_view check, Severity severity, const std::string& message, const Location& file,
                   std::optional<RecordKey> key = {}, std::optional<std::uint64_t> bytesLost = {});
Json noticeToJson(const Notice& notice);

template <typename T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
Json orNull(std::string_view text);

}  // namespace rl::cli
