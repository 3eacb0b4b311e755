#include <nlohmann/json.hpp>

#include <QProcess>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/storage/remote/credentials.h"
#include "core/storage/storage.h"

namespace rl::remote {
namespace {

using Profile = std::map<std::string, std::string>;

std::string profileName() {
  return settingOf({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
}

/// QSettings would take the commas and backslashes in a value for its own.
std::optional<Profile> readSection(const Location& file, const std::vector<std::string>& titles) {
  std::optional<Profile> profile;
  const std::string text = readTextFile(file).value_or("");
  bool isInside = false;
  for (const std::string_view whole : split(text, '\n')) {
    const std::string_view line = trimmed(whole);
    if (line.starts_with('[')) {
      isInside = std::ranges::count(titles, trimmed(line.substr(1, line.find(']') - 1))) > 0;
      if (isInside && !profile) profile.emplace();
    } else if (const std::size_t equals = line.find('='); isInside && equals != std::string_view::npos) {
      (*profile)[lowerAscii(trimmed(line.substr(0, equals)))] = trimmed(line.substr(equals + 1));
    }
  }
  return profile;
}

std::optional<Profile> readProfile() {
  const std::string name = profileName();
  auto secrets = readSection(settingOf({"AWS_SHARED_CREDENTIALS_FILE"}, homeFolder() / ".aws/credentials"), {name});
  auto settings = readSection(settingOf({"AWS_CONFIG_FILE"}, homeFolder() / ".aws/config"), {"profile " + name, name});
  if (secrets && settings) secrets->merge(*settings);
  return secrets ? secrets : settings;
}

/// As a credential process and the metadata services give them.
Result<Credentials> awsCredentialsIn(const std::string& text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  JsonFields fields(json);
  const auto field = [&](const char* name) { return fields.bytes(name).value_or(""); };
  const Credentials found{field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken") + field("Token"),
                          secondsOf(field("Expiration"))};
  if (found.id.empty()) return fail("the source of the AWS credentials has given none");
  return found;
}

/// Single sign-on and roles are left to AWS's own tool.
Result<Credentials> fromAwsTool() {
  return outputOf({"aws", "configure", "export-credentials", "--format", "process"},
                  "`aws configure export-credentials`, which these AWS credentials need,")
      .and_then(awsCredentialsIn);
}

std::string bodyOfNearby(Request request) {
  request.isNearby = true;
  const Result<Reply> reply = exchange(request);
  return reply && reply->isGood() ? reply->body : "";
}

Credentials fromAwsMetadata() {
  const std::string relative = settingOf({"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"});
  const std::string container =
      relative.empty() ? settingOf({"AWS_CONTAINER_CREDENTIALS_FULL_URI"}) : "http://169.254.170.2" + relative;
  if (!container.empty()) {
    const std::string token = readTextFile(settingOf({"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"}))
                                  .value_or(settingOf({"AWS_CONTAINER_AUTHORIZATION_TOKEN"}));
    return awsCredentialsIn(
               bodyOfNearby({.url = container, .proof = {{fmt::format("Authorization: {}", trimmed(token))}}}))
        .value_or(Credentials());
  }
  if (lowerAscii(settingOf({"AWS_EC2_METADATA_DISABLED"})) == "true") return {};
  std::string base =
      settingOf({"AWS_EC2_METADATA_SERVICE_ENDPOINT"}, awsProfileSetting("ec2_metadata_service_endpoint"));
  base = base.empty() ? "http://169.254.169.254" : base.substr(0, base.find_last_not_of('/') + 1);
  const std::string token = bodyOfNearby(
      {.method = "PUT", .url = base + "/latest/api/token", .headers = {"X-aws-ec2-metadata-token-ttl-seconds: 60"}});
  if (token.empty()) return {};
  Request request{.url = base + "/latest/meta-data/iam/security-credentials/",
                  .proof = {{fmt::format("X-aws-ec2-metadata-token: {}", trimmed(token))}}};
  const std::string roles = bodyOfNearby(request);
  request.url += trimmed(roles.substr(0, roles.find('\n')));
  return roles.empty() ? Credentials() : awsCredentialsIn(bodyOfNearby(request)).value_or(Credentials());
}

}  // namespace

std::string awsProfileSetting(const std::string& name) {
  return readProfile().value_or(Profile())[name];
}

Result<Credentials> findAwsCredentials(bool afterRefusal) {
  if (const std::string id = settingOf({"AWS_ACCESS_KEY_ID"}); !id.empty())
    return Credentials{id, settingOf({"AWS_SECRET_ACCESS_KEY"}), settingOf({"AWS_SESSION_TOKEN"})};
  const std::optional<Profile> listed = readProfile();
  if (!listed && profileName() != "default") return fail("there is no AWS profile \"{}\"", printable(profileName()));
  Profile profile = listed.value_or(Profile());
  if (!settingOf({"AWS_WEB_IDENTITY_TOKEN_FILE"}).empty() || profile.contains("role_arn") ||
      profile.contains("sso_session") || profile.contains("sso_start_url"))
    return fromAwsTool();
  if (profile.contains("aws_access_key_id"))
    return Credentials{profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]};
  if (profile.contains("credential_process")) {
    const QStringList words = QProcess::splitCommand(QString::fromStdString(profile["credential_process"]));
    return outputOf(listOf(words, &QString::toStdString), "the AWS profile's credential_process")
        .and_then(awsCredentialsIn);
  }
  return afterRefusal ? fromAwsMetadata() : Credentials();
}

}  // namespace rl::remote
