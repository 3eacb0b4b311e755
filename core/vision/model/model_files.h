#pragma once

#include "core/base/job.h"

/// The usual vision model, kept where Hugging Face's own clients keep it.
namespace rl::vision {

inline constexpr std::string_view kUsualModelName = "facebook/dinov2-small";

struct ModelFile {
  std::string_view name;
  std::uint64_t size;
  std::string_view sha256;
  std::string_view blob;  ///< its name in the cache
};

inline constexpr ModelFile kConfigFile{"config.json", 547,
                                       "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
                                       "5664b325e6258d3960fad8c4c1cff958f3cc2272"};
inline constexpr ModelFile kWeightsFile{"model.safetensors", 88'249'960,
                                        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
                                        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"};

/// Where its files are, or will be.
Location usualModelFolder();
bool hasUsualModel();
/// The server that it comes from, without any password.
std::string usualModelHost();

/// Downloads the files that are not there yet. One that does not match its hash is not kept.
Result<> fetchUsualModel(Job& job);

/// In hexadecimal.
std::string sha256TextOf(std::string_view bytes);

}  // namespace rl::vision
