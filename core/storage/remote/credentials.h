#pragma once

#include <mutex>

#include "core/storage/remote/http.h"

/// Finds credentials where the vendors' own tools keep them. They stay in memory.
namespace rl::remote {

struct Credentials {
  std::string id;      ///< AWS's access key
  std::string secret;  ///< and its secret
  std::string token;
  std::int64_t expires = 0;  ///< in seconds since 1970; 0 for never

  bool empty() const { return id.empty() && token.empty(); }
  bool operator==(const Credentials&) const = default;
};

/// One vendor's credentials, renewed when they run out or are refused. Thread-safe.
class CredentialStore {
 public:
  /// Gives empty ones if there are none. Only with `afterRefusal` may it ask the machine's metadata service.
  using Find = Result<Credentials> (*)(bool afterRefusal);

  explicit CredentialStore(Find find) : find_(find) {}

  Result<Credentials> current();
  /// The server has refused `used`. Returns whether there are others to try.
  bool renew(const Credentials& used);

 private:
  Find find_;
  std::mutex mutex_;
  std::optional<Credentials> current_;
  std::optional<Credentials> lastResort_;  // that a recent search could not better
  std::int64_t searched_ = 0;
  bool wasRefused_ = false;
};

Result<Credentials> findAwsCredentials(bool afterRefusal);
Result<Credentials> findGoogleCredentials(bool afterRefusal);

/// A setting of the AWS profile in use, such as "region". Empty if it has none.
std::string awsProfileSetting(const std::string& name);

/// What a vendor's tool prints. `purpose` is for the error, which does not quote the tool.
Result<std::string> outputOf(const std::vector<std::string>& command, std::string_view purpose);
Location homeFolder();
std::int64_t secondsNow();

}  // namespace rl::remote
