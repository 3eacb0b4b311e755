#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/storage/remote/credentials.h"
#include "core/storage/remote/service.h"

namespace rl::remote {
namespace {

Result<Reply> goodGcsReply(Result<Reply> reply) {
  if (reply && !reply->isGood()) return failureOf(*reply);
  return reply;
}

Object gcsObjectIn(JsonFields& fields) {
  return {static_cast<std::uint64_t>(fields.integer("size").value_or(0)),
          secondsOf(fields.bytes("updated").value_or("")), std::to_string(fields.integer("generation").value_or(0))};
}

/// Google's JSON API, which is also what its emulators serve.
class GcsService final : public Service {
 public:
  GcsService() {
    if (base_.find("://") == std::string::npos) base_.insert(0, "http://");
    base_ = Location(base_).origin();
  }

  Result<Entry> describe(const Location& location) const override {
    RL_ASSIGN(const Json json, jsonAt(urlOf(location)));
    JsonFields fields(json);
    return Entry{.object = gcsObjectIn(fields)};
  }

  Result<Page> list(const Location& folder, const std::string& token) const override {
    const std::string prefix = prefixOf(folder);
    RL_ASSIGN(const Json json, jsonAt(fmt::format("{}/storage/v1/b/{}/o?delimiter=%2F&prefix={}&fields={}{}{}", base_,
                                                  escaped(bucketOf(folder)), escaped(prefix),
                                                  escaped("nextPageToken,prefixes,items(name,size,updated,generation)"),
                                                  token.empty() ? "" : "&pageToken=", escaped(token))));
    JsonFields fields(json);
    Page page{.next = fields.bytes("nextPageToken").value_or("")};
    const auto nameOf = [&](const std::string& key) { return key.substr(std::min(prefix.size(), key.size())); };
    for (const Json* item : fields.elements("items")) {
      JsonFields object(*item);
      page.entries[nameOf(object.requiredBytes("name"))] = {.object = gcsObjectIn(object)};
    }
    for (const std::string& below : fields.strings("prefixes"))
      page.entries.try_emplace(nameOf(below.substr(0, below.size() - 1)), Entry{.isFolder = true});
    if (fields.failed()) return fail("the server's listing makes no sense");
    return page;
  }

  Result<Reply> get(const Location& file, const Object& object, Request range) const override {
    range.url = fmt::format("{}?alt=media&ifGenerationMatch={}", urlOf(file), object.version);
    range.headers.emplace_back("Accept-Encoding: gzip");  // or an object that is marked so would be sent inflated
    return send(range);
  }

  std::string versionIn(const Reply& reply) const override { return std::string(reply.header("x-goog-generation")); }

  Result<> put(const Location& file, std::string_view bytes) const override {
    RL_TRY(goodGcsReply(
        send({.method = "POST", .url = uploadUrlOf(file, "media"), .headers = {kAsBytes}, .body = bytes})));
    return {};
  }

  Result<std::unique_ptr<Upload>> beginUpload(const Location& file) const override;

  /// A large object takes several requests, each of which says where to go on.
  Result<> copy(const Location& original, const Location& file) const override {
    const std::string url =
        fmt::format("{}/rewriteTo/b/{}/o/{}", urlOf(original), escaped(bucketOf(file)), escaped(keyOf(file)));
    for (std::string query;;) {
      const Request request{
          .method = "POST", .url = url + query, .headers = {"Content-Type: application/json"}, .body = "{}"};
      RL_ASSIGN(const Reply reply, goodGcsReply(send(request, /*expectsJson=*/true)));
      RL_ASSIGN(const Json json, parseJson(reply.body));
      const std::optional<std::string> token = JsonFields(json).bytes("rewriteToken");
      if (!token) return {};
      query = "?rewriteToken=" + escaped(*token);
    }
  }

  Result<> remove(const Location& file) const override {
    const Result<Reply> reply = goodGcsReply(send({.method = "DELETE", .url = urlOf(file)}));
    return reply || reply.error().code == ErrorCode::NotFound ? Result<>() : Failure(reply.error());
  }

  static constexpr const char* kAsBytes = "Content-Type: application/octet-stream";

 private:
  std::string urlOf(const Location& file) const {
    return fmt::format("{}/storage/v1/b/{}/o/{}", base_, escaped(bucketOf(file)), escaped(keyOf(file)));
  }

  std::string uploadUrlOf(const Location& file, std::string_view kind) const {
    return fmt::format("{}/upload/storage/v1/b/{}/o?uploadType={}&name={}", base_, escaped(bucketOf(file)), kind,
                       escaped(keyOf(file)));
  }

  Result<Json> jsonAt(std::string url) const {
    RL_ASSIGN(const Reply reply, goodGcsReply(send({.url = std::move(url)}, /*expectsJson=*/true)));
    return parseJson(reply.body);
  }

  Result<Reply> send(Request request, bool expectsJson = false) const {
    Credentials used;
    const auto prepare = [&]() -> Result<Request> {
      RL_ASSIGN(used, credentials_.current());
      request.proof = used.empty() ? Proof() : Proof{{"Authorization: Bearer " + used.token}};
      return request;
    };
    return persist(prepare, [&](const Reply& reply) {
      if (reply.isGood()) return !expectsJson || Json::accept(reply.body) ? Verdict::Final : Verdict::TryLater;
      const bool isUnknown = reply.status == 401 || (reply.status == 403 && used.empty());
      return isUnknown && credentials_.renew(used) ? Verdict::TryNow : Verdict::Final;
    });
  }

  std::string base_ = settingOf({"STORAGE_EMULATOR_HOST"}, "https://storage.googleapis.com");
  mutable CredentialStore credentials_{findGoogleCredentials};
};

/// A resumable upload. Its address is all the authority that it needs, so no token is sent there.
class GcsUpload final : public Upload {
 public:
  explicit GcsUpload(std::string url) : url_(std::move(url)) {}
  GcsUpload(const GcsUpload&) = delete;
  GcsUpload& operator=(const GcsUpload&) = delete;
  ~GcsUpload() override {
    if (!isFinished_) std::ignore = exchange({.method = "DELETE", .url = url_});  // else it lapses in a week
  }

  Result<> addPart(std::string_view bytes) override { return send(bytes, "*"); }
  Result<> finish(std::string_view bytes) override { return send(bytes, std::to_string(stored_ + bytes.size())); }

 private:
  /// After a failure the server is asked how much it has, and the rest is sent from there.
  Result<> send(std::string_view bytes, const std::string& total) {
    constexpr long kGoOn = 308;
    const std::uint64_t first = stored_;
    const std::uint64_t end = first + bytes.size();
    bool isInDoubt = false;
    const auto prepare = [&] {
      const bool asks = std::exchange(isInDoubt, true);
      const std::string range = asks ? "*" : fmt::format("{}-{}", stored_, end - 1);
      return Request{.method = "PUT",
                     .url = url_,
                     .headers = {GcsService::kAsBytes, fmt::format("Content-Range: bytes {}/{}", range, total)},
                     .body = asks ? "" : bytes.substr(stored_ - first)};
    };
    const auto judge = [&](const Reply& reply) {
      if (reply.status != kGoOn) return Verdict::Final;
      const std::string_view range = reply.header("range");
      stored_ = static_cast<std::uint64_t>(parseInt(range.substr(range.find('-') + 1)).value_or(-1) + 1);
      isInDoubt = stored_ == end;
      return stored_ < first || stored_ > end || (stored_ == end && total == "*") ? Verdict::Final : Verdict::TryLater;
    };
    RL_ASSIGN(const Reply reply, persist(prepare, judge));
    isFinished_ = reply.isGood();
    if (total == "*" ? reply.status == kGoOn && stored_ == end : isFinished_) return {};
    return failureOf(reply);
  }

  std::string url_;
  std::uint64_t stored_ = 0;
  bool isFinished_ = false;
};

Result<std::unique_ptr<Upload>> GcsService::beginUpload(const Location& file) const {
  const std::string object = dumpJson({{"name", keyOf(file)}});
  RL_ASSIGN(const Reply reply, goodGcsReply(send({.method = "POST",
                                                  .url = uploadUrlOf(file, "resumable"),
                                                  .headers = {"Content-Type: application/json"},
                                                  .body = object})));
  // Emulators name the address that they listen on, which need not be the one that reaches them.
  const Location session = reply.header("location");
  return std::make_unique<GcsUpload>(base_ + session.text().substr(session.origin().size()));
}

}  // namespace

const Service& gcsService() {
  static const auto* const service = new GcsService;  // outlives every thread
  return *service;
}

}  // namespace rl::remote
