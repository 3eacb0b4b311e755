#pragma once

#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <tl/expected.hpp>

#include "core/base/error.h"
#include "core/base/location.h"

namespace rl {

template <typename T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

/// `kind` gives all but the cause.
template <typename... Args>
[[nodiscard]] Failure fail(Error kind, fmt::format_string<Args...> cause, Args&&... args) {
  kind.cause = fmt::format(cause, std::forward<Args>(args)...);
  return Failure(std::move(kind));
}

template <typename... Args>
[[nodiscard]] Failure fail(fmt::format_string<Args...> cause, Args&&... args) {
  return fail(Error(), cause, std::forward<Args>(args)...);
}

template <typename... Args>
[[nodiscard]] Failure failAt(const Location& file, ErrorCode code, fmt::format_string<Args...> cause, Args&&... args) {
  return fail({code, displayPath(file)}, cause, std::forward<Args>(args)...);
}

template <typename... Args>
[[nodiscard]] Failure failAt(const Location& file, fmt::format_string<Args...> cause, Args&&... args) {
  return failAt(file, ErrorCode::Invalid, cause, std::forward<Args>(args)...);
}

[[nodiscard]] inline Failure cancelled() {
  return fail({ErrorCode::Cancelled}, "cancelled");
}

/// The Result of `work`, or a failure if it runs out of memory.
template <typename Work>
std::invoke_result_t<Work> catchingOutOfMemory(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail({ErrorCode::System}, "out of memory");
  }
}

/// `error`, within a wider subject: a file, a record or a step.
[[nodiscard]] inline Failure failIn(std::string_view subject, Error error) {
  error.subject = error.subject.empty() ? std::string(subject) : fmt::format("{}: {}", subject, error.subject);
  return Failure(std::move(error));
}

/// `result`, or its error within `file`.
template <typename T>
Result<T> inFile(const Location& file, Result<T> result) {
  if (!result) return failIn(displayPath(file), result.error());
  return result;
}

}  // namespace rl

#define RL_JOIN_TOKENS(a, b) a##b
#define RL_JOIN(a, b) RL_JOIN_TOKENS(a, b)

/// Returns the error of a failed Result from the enclosing function.
#define RL_TRY(...)                                                                     \
  do {                                                                                  \
    if (const auto& tried = (__VA_ARGS__); !tried) return ::rl::Failure(tried.error()); \
  } while (false)

/// Declares or assigns `target` from a Result, or returns its error.
#define RL_ASSIGN(target, ...) RL_ASSIGN_VIA(RL_JOIN(result, __LINE__), target, __VA_ARGS__)
#define RL_ASSIGN_VIA(result, target, ...)           \
  auto result = (__VA_ARGS__);                       \
  if (!result) return ::rl::Failure(result.error()); \
  target = std::move(*result)
