#pragma once

#include <string>
#include <utility>

#include <fmt/format.h>
#include <tl/expected.hpp>

namespace rl {

/// Why something could not be done, worded for the user. Cancellation is not a failure and has no message to show.
struct Error {
  std::string message;
  bool cancelled = false;
};

template <typename T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

template <typename... Args>
[[nodiscard]] Failure fail(fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::format(format, std::forward<Args>(args)...)});
}

[[nodiscard]] inline Failure cancelled() {
  return Failure(Error{"cancelled", true});
}

/// `error` with its subject (a file, a record, a step) in front.
[[nodiscard]] inline Failure failIn(std::string_view subject, const Error& error) {
  return Failure(Error{fmt::format("{}: {}", subject, error.message), error.cancelled});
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
