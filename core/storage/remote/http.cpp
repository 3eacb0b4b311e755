#include "core/storage/remote/http.h"

#include <array>

#include <curl/curl.h>

#include <QDateTime>
#include <QRandomGenerator>
#include <QUrl>

#include "core/base/text.h"
#include "core/storage/remote/transfers.h"

namespace rl::remote {
namespace {

/// Each keeps its connections open for whoever has it next.
class Handles {
 public:
  static std::shared_ptr<CURL> borrow() {
    static auto* const all = new Handles;  // outlives every thread
    const std::scoped_lock lock(all->mutex_);
    if (all->idle_.empty()) all->idle_.push_back(curl_easy_init());
    CURL* handle = all->idle_.back();
    all->idle_.pop_back();
    return {handle, [](CURL* used) {
              curl_easy_reset(used);
              const std::scoped_lock again(all->mutex_);
              all->idle_.push_back(used);
            }};
  }

 private:
  std::mutex mutex_;
  std::vector<CURL*> idle_;
};

struct Transfer {
  std::uint64_t mostBytes = 0;
  std::uint64_t interruptions = remote::interruptions();
  Reply reply;

  static std::size_t takeBody(const char* data, std::size_t /*one*/, std::size_t size, void* to) {
    auto& [mostBytes, interruptions, reply] = *static_cast<Transfer*>(to);
    countFetched(size);
    if (reply.body.empty())
      reply.body.reserve(std::min<std::uint64_t>(parseInt(reply.header("content-length")).value_or(0), mostBytes));
    const std::size_t taken = std::min<std::uint64_t>(size, mostBytes - reply.body.size());
    reply.body.append(data, taken);
    reply.isCut = taken < size;
    return taken;
  }

  static std::size_t takeHeader(const char* data, std::size_t /*one*/, std::size_t size, void* to) {
    const std::string_view line(data, size);
    auto& headers = static_cast<Transfer*>(to)->reply.headers;
    if (line.starts_with("HTTP/")) {
      headers.clear();
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      headers[lowerAscii(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
    }
    return size;
  }

  static int shouldStop(void* of, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                        curl_off_t /*unused*/) {
    return static_cast<Transfer*>(of)->interruptions == remote::interruptions() ? 0 : 1;
  }
};

/// Trying again will not mend these, which therefore are no System errors.
bool isLasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT ||
         code == CURLE_UNSUPPORTED_PROTOCOL;
}

/// Where a redirect leads is left in the reply's URL.
Result<Reply> exchangeWithOne(const Request& request) {
  const std::shared_ptr<CURL> curl = Handles::borrow();
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  const auto setIfGiven = [&](CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  };
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  for (const auto& list : {request.headers, request.proof.headers}) {
    for (const std::string& line : list) headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }
  Transfer transfer{request.mostBytes};
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);  // parallel ranges are quicker on connections of their own
  set(CURLOPT_USERAGENT, "RecordLens/" RECORDLENS_VERSION);
  set(CURLOPT_HTTPHEADER, headers.get());
  if (request.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  if (request.method == "PUT" || request.method == "POST") {
    set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  setIfGiven(CURLOPT_USERPWD, request.proof.userAndPassword);
  setIfGiven(CURLOPT_AWS_SIGV4, request.proof.awsScope);
  // libcurl reads the variables for proxies by itself, but not those for certificates.
  setIfGiven(CURLOPT_CAINFO, settingOf({request.proof.awsScope.empty() ? "" : "AWS_CA_BUNDLE", "SSL_CERT_FILE",
                                        "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"}));
  setIfGiven(CURLOPT_CAPATH, settingOf({"SSL_CERT_DIR"}));
  if (request.isNearby) {
    set(CURLOPT_NOPROXY, "*");
    set(CURLOPT_TIMEOUT, 2L);
  }
  set(CURLOPT_CONNECTTIMEOUT, request.isNearby ? 1L : 10L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, request.method == "POST" ? 120L : 15L);  // joining parts takes a server some time
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_BUFFERSIZE, 512L << 10);
  set(CURLOPT_WRITEFUNCTION, &Transfer::takeBody);
  set(CURLOPT_HEADERFUNCTION, &Transfer::takeHeader);
  set(CURLOPT_XFERINFOFUNCTION, &Transfer::shouldStop);
  for (const CURLoption option : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) set(option, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);

  const CURLcode outcome = curl_easy_perform(curl.get());
  Reply& reply = transfer.reply;
  if (outcome == CURLE_ABORTED_BY_CALLBACK) return cancelled();
  if (outcome != CURLE_OK && !reply.isCut) {
    return fail({isLasting(outcome) ? ErrorCode::Invalid : ErrorCode::System}, "the request failed: {}",
                curl_easy_strerror(outcome));
  }
  const char* next = nullptr;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(curl.get(), CURLINFO_REDIRECT_URL, &next);
  reply.url = next ? next : request.url;
  return std::move(reply);
}

bool isBusy(const Reply& reply) {
  return reply.status == 408 || reply.status == 429 || (reply.status >= 500 && reply.status != 501);
}

/// Waits a random part of the time, so that requests which failed together do not come back together.
Result<> pause(int attempt, const Result<Reply>& last, std::uint64_t interruptionsBefore) {
  constexpr int kLongestMs = 8000;
  const int most = std::min(kLongestMs, 50 << std::min(attempt, 10));
  const std::int64_t asked = last ? parseInt(last->header("retry-after")).value_or(0) : 0;
  std::int64_t left = std::max<std::int64_t>(QRandomGenerator::global()->bounded(most / 2, most),
                                             std::min<std::int64_t>(asked, 30) * 1000);
  for (; left > 0 && interruptions() == interruptionsBefore; left -= 25)
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  return interruptions() == interruptionsBefore ? Result<>() : cancelled();
}

}  // namespace

std::string_view Reply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

Result<Reply> exchange(const Request& request) {
  constexpr int kMostRedirects = 10;
  Request next = request;
  for (int redirects = 0; redirects < kMostRedirects; ++redirects) {
    RL_ASSIGN(Reply reply, exchangeWithOne(next));
    const bool onlyReads = request.method == "GET" || request.method == "HEAD";
    if (reply.status / 100 != 3 || reply.url == next.url || !onlyReads || request.isNearby) return reply;
    if (next.url.starts_with("https") && !reply.url.starts_with("https"))
      return fail("the server redirects to an address that is not encrypted");
    if (withoutSecrets(reply.url).origin() != Location(next.url).origin()) next.proof = {};
    next.url = reply.url;
  }
  return fail("the server redirects more than {} times", kMostRedirects);
}

Result<Reply> persist(const std::function<Result<Request>()>& prepare, const Judge& judge) {
  const std::int64_t attempts = std::max<std::int64_t>(1, parseInt(settingOf({"RECORDLENS_MAX_ATTEMPTS"})).value_or(9));
  const std::uint64_t interruptionsBefore = interruptions();
  for (int attempt = 1, corrections = 0;;) {
    RL_ASSIGN(const Request request, prepare());
    Result<Reply> reply = exchange(request);
    if (!reply && reply.error().code != ErrorCode::System) return reply;
    const Verdict verdict = !reply || isBusy(*reply) ? Verdict::TryLater : judge ? judge(*reply) : Verdict::Final;
    if (verdict == Verdict::Final || (verdict == Verdict::TryNow && ++corrections > 3)) return reply;
    if (verdict == Verdict::TryNow) continue;
    if (attempt == attempts) {
      const std::string cause = !reply            ? reply.error().cause
                                : reply->isGood() ? "the server's reply is incomplete"
                                                  : failureOf(*reply).value().cause;
      return fail({ErrorCode::System}, "{}, after {}", cause, countOf(attempt, "attempt"));
    }
    RL_TRY(pause(attempt++, reply, interruptionsBefore));
  }
}

Result<Reply> persist(const Request& request) {
  return persist([&] { return request; });
}

Failure failureOf(const Reply& reply, std::string_view detail) {
  const bool isCode = !detail.empty() && detail.size() < 40 &&
                      std::ranges::all_of(detail, [](char c) { return std::isalpha(static_cast<unsigned char>(c)); });
  const std::string answer = fmt::format("HTTP {}{}{}", reply.status, isCode ? ", " : "", isCode ? detail : "");
  if (reply.isRefusal()) return fail("access is denied ({})", answer);
  if (reply.status == 404 || reply.status == 410) return fail({ErrorCode::NotFound}, "it was not found ({})", answer);
  return fail({isBusy(reply) ? ErrorCode::System : ErrorCode::Invalid}, "the server answers {}", answer);
}

std::string escaped(std::string_view text, const char* kept) {
  return QByteArray(text.data(), std::ssize(text)).toPercentEncoding(kept).toStdString();
}

std::string settingOf(std::initializer_list<const char*> variables, std::string usual) {
  for (const char* name : variables) {
    if (const char* value = std::getenv(name); value && *value) return value;
  }
  return usual;
}

std::int64_t secondsOf(std::string_view date) {
  const QDateTime iso = QDateTime::fromString(QString::fromLatin1(date.data(), std::ssize(date)), Qt::ISODate);
  return iso.isValid() ? iso.toSecsSinceEpoch() : std::max<time_t>(0, curl_getdate(std::string(date).c_str(), nullptr));
}

}  // namespace rl::remote
