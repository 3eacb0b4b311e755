#include <mutex>

#include <re2/re2.h>

#include <QByteArray>

#include "core/base/text.h"
#include "core/storage/remote/service.h"

namespace rl::remote {
namespace {

std::string unescaped(std::string_view text) {
  return QByteArray::fromPercentEncoding(QByteArray(text.data(), std::ssize(text))).toStdString();
}

/// Any web server that serves ranges. A folder's content is known if the server makes an index page for it.
class WebService final : public Service {
 public:
  Result<Entry> describe(const Location& location) const override {
    // Not HEAD, which an address that is signed for GET does not allow.
    RL_ASSIGN(const Reply reply, persist(requestFor(location, {.headers = {"Range: bytes=0-0"}, .mostBytes = 1})));
    if (!reply.isGood() && reply.status != 416) return failureOf(reply);
    if (reply.url.ends_with('/')) return Entry{.isFolder = true};
    const std::string_view range = reply.header("content-range");
    const auto size = reply.status == 416   ? 0
                      : reply.status == 206 ? parseInt(range.substr(range.find('/') + 1))
                                            : parseInt(reply.header("content-length"));
    if (!size) return fail("the server does not tell its size");
    return Entry{.object = Object{static_cast<std::uint64_t>(*size), secondsOf(reply.header("last-modified")),
                                  versionIn(reply)}};
  }

  Result<Page> list(const Location& folder, const std::string& /*page*/) const override {
    static const RE2 isIndex("(?i)<title>\\s*(index of|directory listing)|^\\s*(<[^>]*>\\s*){0,3}<pre>");
    static const RE2 link(R"re((?i)<a\s[^>]*?href="(?:\./)?([^"/?#:]+)(/?)")re");
    RL_ASSIGN(const Reply reply, persist(requestFor(folder / "", {})));
    Page page{.isGuess = !reply.isGood() || reply.isCut || !RE2::PartialMatch(reply.body, isIndex)};
    re2::StringPiece rest(reply.body);
    for (std::string name, slash; !page.isGuess && RE2::FindAndConsume(&rest, link, &name, &slash);) {
      RE2::GlobalReplace(&name, "&amp;", "&");
      page.entries[name] = {.isFolder = !slash.empty()};
    }
    for (const char* usual : {"label_map.pbtxt", "dataset_info.json", "features.json"}) {
      if (!page.isGuess) break;
      const Result<Entry> entry = describe(folder / usual);
      if (!entry && entry.error().code == ErrorCode::System) return Failure(entry.error());
      if (entry) page.entries[usual] = *entry;
    }
    return page;
  }

  Result<Reply> get(const Location& file, const Object& /*object*/, Request range) const override {
    return persist(requestFor(file, std::move(range)));
  }

  std::string versionIn(const Reply& reply) const override {
    return std::string(reply.header(reply.header("etag").empty() ? "last-modified" : "etag"));
  }

  bool isBucket() const override { return false; }
  Result<> put(const Location& /*file*/, std::string_view /*bytes*/) const override { return refuseWriting(); }
  Result<std::unique_ptr<Upload>> beginUpload(const Location& /*file*/) const override { return refuseWriting(); }
  Result<> copy(const Location& /*original*/, const Location& /*file*/) const override { return refuseWriting(); }
  Result<> remove(const Location& /*file*/) const override { return refuseWriting(); }

  Location setSecretsAside(const Location& location) const {
    Location plain = withoutSecrets(location);
    if (plain == location) return plain;
    const std::string_view origin = location.origin();
    const std::string text = location.text().substr(0, location.text().find('#'));
    const std::scoped_lock lock(mutex_);
    if (const std::size_t host = origin.find("//") + 2, at = origin.rfind('@'); at != std::string_view::npos)
      users_[std::string(plain.origin())] = unescaped(origin.substr(host, at - host));
    if (const std::size_t query = text.find('?'); query != std::string::npos) queries_[plain] = text.substr(query);
    return plain;
  }

 private:
  static Failure refuseWriting() {
    return fail({ErrorCode::OutputRefused}, "a web address can only be read; write to gs://, s3:// or this machine");
  }

  Request requestFor(const Location& location, Request request) const {
    const std::string origin(location.origin());
    request.url = origin + escaped(location.text().substr(origin.size()), "/%!$&'()*+,;=:@");
    const std::scoped_lock lock(mutex_);
    if (const auto query = queries_.find(location); query != queries_.end()) request.url += query->second;
    if (const auto user = users_.find(origin); user != users_.end()) request.proof.userAndPassword = user->second;
    return request;
  }

  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> users_;  // by origin
  mutable std::map<Location, std::string> queries_;
};

const WebService& theWeb() {
  static const auto* const service = new WebService;  // outlives every thread
  return *service;
}

}  // namespace

const Service& webService() {
  return theWeb();
}

Location setSecretsAside(const Location& location) {
  return theWeb().setSecretsAside(location);
}

}  // namespace rl::remote
