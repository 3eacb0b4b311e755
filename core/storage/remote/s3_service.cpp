#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <QXmlStreamReader>

#include "core/base/text.h"
#include "core/storage/remote/credentials.h"
#include "core/storage/remote/service.h"

namespace rl::remote {
namespace {

/// The texts of an XML document in their order, each with the path of its element below the root.
struct XmlTexts {
  explicit XmlTexts(const std::string& document) {
    QXmlStreamReader xml(QByteArray::fromStdString(std::string(trimmed(document))));
    std::vector<std::string> open;
    std::string text;
    while (!xml.atEnd()) {
      xml.readNext();
      if (xml.isCharacters()) text += xml.text().toString().toStdString();
      if (xml.isStartElement()) open.push_back(xml.name().toString().toStdString());
      if (xml.isStartElement() && root.empty()) root = open.front();
      if (xml.isEndElement()) texts.emplace_back(join(std::span(open).subspan(1), "/"), text);
      if (xml.isEndElement()) open.pop_back();
      if (!xml.isCharacters()) text.clear();
    }
    if (xml.hasError()) root.clear();
  }

  std::string operator[](std::string_view path) const {
    const auto found = std::ranges::find(texts, path, &std::pair<std::string, std::string>::first);
    return found == texts.end() ? "" : found->second;
  }

  std::string root;  ///< empty unless the document is whole
  std::vector<std::pair<std::string, std::string>> texts;
};

std::string payloadHashOf(std::string_view body) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string bareTag(std::string_view etag) {
  std::string tag(etag);
  std::erase(tag, '"');
  return tag;
}

Result<Reply> goodS3Reply(Result<Reply> reply) {
  if (reply && !reply->isGood()) return failureOf(*reply, XmlTexts(reply->body)["Code"]);
  return reply;
}

class S3Service final : public Service {
 public:
  Result<Entry> describe(const Location& location) const override {
    RL_ASSIGN(const Reply reply, goodS3Reply(send(location, "", {.method = "HEAD"})));
    return Entry{.object = Object{static_cast<std::uint64_t>(parseInt(reply.header("content-length")).value_or(0)),
                                  secondsOf(reply.header("last-modified")), versionIn(reply)}};
  }

  Result<Page> list(const Location& folder, const std::string& token) const override {
    const std::string prefix = prefixOf(folder);
    const std::string query =
        fmt::format("{}delimiter=%2F&list-type=2&prefix={}",
                    token.empty() ? "" : "continuation-token=" + escaped(token) + '&', escaped(prefix));
    RL_ASSIGN(const Reply reply, goodS3Reply(send(folder.origin(), query, {}, "ListBucketResult")));
    const XmlTexts xml(reply.body);
    Page page{.next = xml["IsTruncated"] == "true" ? xml["NextContinuationToken"] : ""};
    if (xml["IsTruncated"] == "true" && page.next.empty()) return fail("the server cannot list all of it");
    std::string name;
    Object object;
    for (const auto& [path, text] : xml.texts) {
      if (path == "Contents/Key" || path == "CommonPrefixes/Prefix")
        name = text.substr(std::min(prefix.size(), text.size()));
      if (path == "Contents/Size") object.size = static_cast<std::uint64_t>(parseInt(text).value_or(0));
      if (path == "Contents/LastModified") object.modified = secondsOf(text);
      if (path == "Contents/ETag") object.version = bareTag(text);
      if (path == "Contents") page.entries[name] = {.object = std::exchange(object, {})};
      if (path == "CommonPrefixes") page.entries.try_emplace(name.substr(0, name.size() - 1), Entry{.isFolder = true});
    }
    return page;
  }

  Result<Reply> get(const Location& file, const Object& object, Request range) const override {
    if (!object.version.empty()) range.headers.push_back(fmt::format("If-Match: \"{}\"", object.version));
    return send(file, "", range);
  }

  std::string versionIn(const Reply& reply) const override { return bareTag(reply.header("etag")); }

  Result<> put(const Location& file, std::string_view bytes) const override {
    RL_TRY(goodS3Reply(send(file, "", {.method = "PUT", .body = bytes})));
    return {};
  }

  Result<std::unique_ptr<Upload>> beginUpload(const Location& file) const override;

  Result<> copy(const Location& original, const Location& file) const override {
    const std::string source =
        fmt::format("x-amz-copy-source: /{}/{}", bucketOf(original), escaped(keyOf(original), "/"));
    RL_TRY(goodS3Reply(send(file, "", {.method = "PUT", .headers = {source}}, "CopyObjectResult")));
    return {};
  }

  Result<> remove(const Location& file) const override {
    const Result<Reply> reply = goodS3Reply(send(file, "", {.method = "DELETE"}));
    return reply || reply.error().code == ErrorCode::NotFound ? Result<>() : Failure(reply.error());
  }

  /// libcurl signs the URL as it is given, so `query` must be sorted, with an equals sign after each name. A good reply
  /// that is not a whole document with `root` is asked for again.
  Result<Reply> send(const Location& location, const std::string& query, Request request,
                     std::string_view root = {}) const {
    const std::string bucket = bucketOf(location);
    const std::string hash = payloadHashOf(request.body);
    if (request.method == "PUT" || request.method == "POST")
      request.headers.emplace_back("Content-Type: application/octet-stream");
    Credentials used;
    std::string region;
    const auto prepare = [&]() -> Result<Request> {
      RL_ASSIGN(used, credentials_.current());
      region = regionOf(bucket);
      request.url = fmt::format("{}/{}{}{}", urlOf(bucket, region), escaped(keyOf(location), "/"),
                                query.empty() ? "" : "?", query);
      request.proof = {};
      if (used.empty()) return request;
      request.proof = {
          {"x-amz-content-sha256: " + hash}, used.id + ':' + used.secret, fmt::format("aws:amz:{}:s3", region)};
      if (!used.token.empty()) request.proof.headers.push_back("x-amz-security-token: " + used.token);
      return request;
    };
    return persist(prepare, [&](const Reply& reply) {
      if (reply.isGood()) return root.empty() || XmlTexts(reply.body).root == root ? Verdict::Final : Verdict::TryLater;
      const XmlTexts error(reply.body);
      const std::string stated =
          error["Region"].empty() ? std::string(reply.header("x-amz-bucket-region")) : error["Region"];
      if (!stated.empty() && stated != region && learnRegion(bucket, stated)) return Verdict::TryNow;
      if (error["Code"] == "RequestTimeout") return Verdict::TryLater;
      // A reply to HEAD has no body to say that the token has run out.
      const bool isStale =
          reply.status == 400 && (error["Code"].find("Token") != std::string::npos || request.method == "HEAD");
      return (reply.isRefusal() || isStale) && credentials_.renew(used) ? Verdict::TryNow : Verdict::Final;
    });
  }

 private:
  std::string urlOf(const std::string& bucket, const std::string& region) const {
    if (!endpoint_.empty()) return endpoint_.substr(0, endpoint_.find_last_not_of('/') + 1) + '/' + escaped(bucket);
    const std::string host = fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
    // The certificate does not cover a name with dots.
    return isHostLabel(bucket) ? fmt::format("https://{}.{}", bucket, host)
                               : fmt::format("https://{}/{}", host, escaped(bucket));
  }

  static bool isHostLabel(const std::string& name) {
    return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  }

  std::string regionOf(const std::string& bucket) const {
    const std::scoped_lock lock(mutex_);
    return regions_.try_emplace(bucket, usualRegion_.empty() ? "us-east-1" : usualRegion_).first->second;
  }

  bool learnRegion(const std::string& bucket, const std::string& region) const {
    const std::scoped_lock lock(mutex_);
    if (isHostLabel(region)) regions_[bucket] = region;
    return isHostLabel(region);
  }

  std::string endpoint_ = settingOf({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, awsProfileSetting("endpoint_url"));
  std::string usualRegion_ = settingOf({"AWS_REGION", "AWS_DEFAULT_REGION"}, awsProfileSetting("region"));
  mutable CredentialStore credentials_{findAwsCredentials};
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> regions_;
};

class S3Upload final : public Upload {
 public:
  S3Upload(const S3Service& service, Location file, const std::string& id)
      : service_(service), file_(std::move(file)), query_("uploadId=" + escaped(id)) {}
  S3Upload(const S3Upload&) = delete;
  S3Upload& operator=(const S3Upload&) = delete;
  ~S3Upload() override {
    if (!isFinished_) std::ignore = service_.send(file_, query_, {.method = "DELETE"});
  }

  Result<> addPart(std::string_view bytes) override {
    const std::string query = fmt::format("partNumber={}&{}", ++count_, query_);
    RL_ASSIGN(const Reply reply, goodS3Reply(service_.send(file_, query, {.method = "PUT", .body = bytes})));
    parts_ +=
        fmt::format("<Part><PartNumber>{}</PartNumber><ETag>\"{}\"</ETag></Part>", count_, service_.versionIn(reply));
    size_ += bytes.size();
    return {};
  }

  Result<> finish(std::string_view bytes) override {
    RL_TRY(addPart(bytes));
    const std::string list = fmt::format("<CompleteMultipartUpload>{}</CompleteMultipartUpload>", parts_);
    const std::string before = service_.describe(file_).value_or(Entry()).object.value_or(Object()).version;
    const Result<Reply> reply =
        goodS3Reply(service_.send(file_, query_, {.method = "POST", .body = list}, "CompleteMultipartUploadResult"));
    // The upload is also unknown if an attempt has worked, and only its reply was lost.
    const bool isUnknown = !reply && reply.error().code == ErrorCode::NotFound;
    const Object now = isUnknown ? service_.describe(file_).value_or(Entry()).object.value_or(Object()) : Object();
    isFinished_ = reply || (now.size == size_ && now.version != before);
    return isFinished_ ? Result<>() : Failure(reply.error());
  }

 private:
  const S3Service& service_;
  Location file_;
  std::string query_;
  std::string parts_;
  int count_ = 0;
  std::uint64_t size_ = 0;
  bool isFinished_ = false;
};

Result<std::unique_ptr<Upload>> S3Service::beginUpload(const Location& file) const {
  RL_ASSIGN(const Reply reply,
            goodS3Reply(send(file, "uploads=", {.method = "POST"}, "InitiateMultipartUploadResult")));
  return std::make_unique<S3Upload>(*this, file, XmlTexts(reply.body)["UploadId"]);
}

}  // namespace

const Service& s3Service() {
  static const auto* const service = new S3Service;  // outlives every thread
  return *service;
}

}  // namespace rl::remote
