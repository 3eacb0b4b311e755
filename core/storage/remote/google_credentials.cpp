#include <nlohmann/json.hpp>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <QByteArray>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/storage/remote/credentials.h"
#include "core/storage/storage.h"

namespace rl::remote {
namespace {

std::string base64Url(std::string_view bytes) {
  return QByteArray(bytes.data(), std::ssize(bytes))
      .toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
      .toStdString();
}

Result<std::string> signedWithRsa(const std::string& text, const std::string& pem) {
  const std::unique_ptr<BIO, int (*)(BIO*)> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  std::string noPassword;
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, nullptr, noPassword.data()), EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> signer(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::size_t size = key ? static_cast<std::size_t>(EVP_PKEY_get_size(key.get())) : 0;
  std::string signature(size, '\0');
  if (!key || EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1)
    return fail("its private key cannot be used");
  return text + '.' + base64Url(signature.substr(0, size));
}

Result<Credentials> googleTokenIn(const Reply& reply) {
  if (!reply.isGood()) return fail("Google has not accepted these credentials (HTTP {}); log in again", reply.status);
  const Json json = Json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  JsonFields fields(json);
  return Credentials{.token = fields.bytes("access_token").value_or(""),
                     .expires = secondsNow() + fields.integer("expires_in").value_or(3600)};
}

Result<Credentials> fromGoogleFile(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);  // an error would quote the text
  JsonFields fields(json);
  const auto field = [&](const char* name) { return fields.bytes(name).value_or(""); };
  const std::string url = fields.bytes("token_uri").value_or("https://oauth2.googleapis.com/token");
  std::string form;
  if (field("type") == "authorized_user") {
    form = fmt::format("grant_type=refresh_token&client_id={}&client_secret={}&refresh_token={}",
                       escaped(field("client_id")), escaped(field("client_secret")), escaped(field("refresh_token")));
  } else if (field("type") == "service_account") {
    const Json header = {{"alg", "RS256"}, {"typ", "JWT"}, {"kid", field("private_key_id")}};
    const Json claims = {{"iss", field("client_email")},
                         {"scope", "https://www.googleapis.com/auth/devstorage.read_write"},
                         {"aud", url},
                         {"iat", secondsNow()},
                         {"exp", secondsNow() + 3600}};
    RL_ASSIGN(const std::string assertion,
              inFile(path, signedWithRsa(base64Url(dumpJson(header)) + '.' + base64Url(dumpJson(claims)),
                                         field("private_key"))));
    form = "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion=" + assertion;
  } else if (field("type").empty()) {
    return failAt(path, "this is no file of Google credentials");
  } else {
    // Federation and impersonation are left to Google's own tool.
    RL_ASSIGN(const std::string token, outputOf({"gcloud", "auth", "application-default", "print-access-token"},
                                                "`gcloud`, which these Google credentials need,"));
    return Credentials{.token = std::string(trimmed(token)), .expires = secondsNow() + 600};
  }
  return inFile(path, persist({.method = "POST", .url = url, .body = form}).and_then(googleTokenIn));
}

Credentials fromGoogleMetadata() {
  if (lowerAscii(settingOf({"NO_GCE_CHECK"})) == "true") return {};
  const std::string host = settingOf({"GCE_METADATA_HOST", "GCE_METADATA_ROOT", "GCE_METADATA_IP"}, "169.254.169.254");
  return exchange({.url = fmt::format("http://{}/computeMetadata/v1/instance/service-accounts/default/token", host),
                   .headers = {"Metadata-Flavor: Google"},
                   .isNearby = true})
      .and_then(googleTokenIn)
      .value_or(Credentials());
}

}  // namespace

Result<Credentials> findGoogleCredentials(bool afterRefusal) {
  // As in Google's clients, an emulator is not sent real tokens unasked.
  if (!afterRefusal && !settingOf({"STORAGE_EMULATOR_HOST"}).empty()) return {};
  if (const std::string named = settingOf({"GOOGLE_APPLICATION_CREDENTIALS"}); !named.empty())
    return fromGoogleFile(named);
  const Location usual = Location(settingOf({"CLOUDSDK_CONFIG"}, homeFolder() / ".config/gcloud")) /
                         "application_default_credentials.json";
  if (isFile(usual)) return fromGoogleFile(usual);
  return afterRefusal ? fromGoogleMetadata() : Credentials();
}

}  // namespace rl::remote
