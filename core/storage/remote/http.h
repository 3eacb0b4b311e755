#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/result.h"

/// Requests, through libcurl. No error has a URL, a header or the text of a reply in it, since any may hold a secret.
namespace rl::remote {

/// What proves who is asking. It is never sent on to where a redirect leads.
struct Proof {
  std::vector<std::string> headers;
  std::string userAndPassword;
  std::string awsScope;  ///< "aws:amz:REGION:s3" has the request signed with that password, which is then not sent
};

struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;
  std::string_view body;
  Proof proof;
  std::uint64_t mostBytes = 64 << 20;  ///< of the reply's body, beyond which it is cut off
  bool isNearby = false;               ///< for a service of this machine: no proxy, and a second's patience
};

struct Reply {
  long status = 0;
  std::map<std::string, std::string, std::less<>> headers;  ///< by their lower-case names
  std::string body;
  bool isCut = false;
  std::string url;  ///< after redirects

  std::string_view header(std::string_view name) const;
  bool isGood() const { return status / 100 == 2; }
  bool isRefusal() const { return status == 401 || status == 403; }
};

/// One attempt. It fails only if no whole reply came.
Result<Reply> exchange(const Request& request);

enum class Verdict {
  Final,
  TryLater,
  TryNow,  ///< something has been put right, such as a token
};
using Judge = std::function<Verdict(const Reply&)>;

/// Tries again, after ever longer pauses, while the network fails, the server is busy, or `judge` says so. `prepare`
/// makes each attempt's request, so that it can carry a new token.
Result<Reply> persist(const std::function<Result<Request>()>& prepare, const Judge& judge = {});
Result<Reply> persist(const Request& request);

/// The error for a reply that is not the one hoped for. `detail` is the service's own code for it.
Failure failureOf(const Reply& reply, std::string_view detail = {});

/// Percent-encoded, but for the characters in `kept`.
std::string escaped(std::string_view text, const char* kept = "");
/// The first of these environment variables that is set and not empty, or else `usual`.
std::string settingOf(std::initializer_list<const char*> variables, std::string usual = {});
/// Seconds since 1970, from an ISO 8601 or an HTTP date. 0 if it is neither.
std::int64_t secondsOf(std::string_view date);

}  // namespace rl::remote
