#include "core/base/location.h"

#include "core/base/text.h"

namespace rl {

std::string_view Location::origin() const {
  const std::string_view all = text();
  if (all.starts_with('/')) return {};
  for (const std::string_view scheme : {"gs://", "s3://", "http://", "https://"}) {
    if (all.starts_with(scheme)) return all.substr(0, all.find('/', scheme.size()));
  }
  return {};
}

Location Location::relativeTo(const Location& folder) const {
  return origin() == folder.origin() ? path_.lexically_relative(folder.path_) : path_;
}

Location operator/(const Location& folder, const Location& name) {
  if (folder.isRemote() && name.path_.is_absolute()) return std::string(folder.origin()) + name.text();
  return folder.empty() && name.isRemote() ? "." / name.path_ : folder.path_ / name.path_;
}

Location Location::normalized() const {
  return std::string(origin()) + Path(text().substr(origin().size())).lexically_normal().native();
}

Location withoutSecrets(const Location& location) {
  if (!location.origin().starts_with("http")) return location;
  std::string text = location.text();
  const std::size_t host = text.find("//") + 2;
  if (const std::size_t at = location.origin().rfind('@'); at != std::string::npos) text.erase(host, at + 1 - host);
  return text.substr(0, text.find_first_of("?#"));
}

std::string displayPath(const Location& location) {
  return printable(withoutSecrets(location).text(), 1000);
}

}  // namespace rl
