#include "core/vision/model/model_files.h"

#include <curl/curl.h>

#include <QCryptographicHash>
#include <QDir>
#include <QLockFile>
#include <QUrl>

#include "core/base/text.h"
#include "core/io/output_file.h"
#include "core/storage/remote/http.h"

namespace rl::vision {
namespace {

constexpr std::string_view kRevision = "ed25f3a31f01632728cabb09d1542f84ab7b0056";

using remote::settingOf;

Location repositoryFolder() {
  const std::string home = settingOf({"HF_HOME"}, settingOf({"XDG_CACHE_HOME"}, "~/.cache") + "/huggingface");
  std::string hub = settingOf({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home + "/hub");
  if (hub.starts_with("~/")) hub.replace(0, 1, QFile::encodeName(QDir::homePath()).toStdString());
  return Location(hub) / "models--facebook--dinov2-small";
}

std::string endpoint() {
  std::string url = settingOf({"HF_ENDPOINT"}, "https://huggingface.co");
  return url.erase(url.find_last_not_of('/') + 1);
}

struct Download {
  const ModelFile& file;
  Job& job;
  std::string bytes;

  static std::size_t receive(const char* data, std::size_t /*one*/, std::size_t size, void* to) {
    Download& download = *static_cast<Download*>(to);
    if (download.bytes.size() + size > download.file.size) return 0;
    download.bytes.append(data, size);
    download.job.advance(size);
    return size;
  }
  static int shouldStop(void* of, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                        curl_off_t /*unused*/) {
    return static_cast<Download*>(of)->job.stopRequested() ? 1 : 0;
  }
};

Result<std::string> download(const ModelFile& file, Job& job) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  const long patience = parseInt(settingOf({"HF_HUB_DOWNLOAD_TIMEOUT"})).value_or(30);
  Download download{file, job};
  download.bytes.reserve(file.size);
  std::array<char, CURL_ERROR_SIZE> why{};
  // libcurl reads the variables for proxies by itself, but not those for certificates.
  const std::string certificates = settingOf({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"});
  const std::string certificateFolder = settingOf({"SSL_CERT_DIR"});
  if (!certificates.empty()) set(CURLOPT_CAINFO, certificates.c_str());
  if (!certificateFolder.empty()) set(CURLOPT_CAPATH, certificateFolder.c_str());
  set(CURLOPT_URL, fmt::format("{}/{}/resolve/{}/{}", endpoint(), kUsualModelName, kRevision, file.name).c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "RecordLens/" RECORDLENS_VERSION);
  for (const CURLoption option :
       {CURLOPT_FOLLOWLOCATION, CURLOPT_FAILONERROR, CURLOPT_NOSIGNAL, CURLOPT_LOW_SPEED_LIMIT})
    set(option, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_CONNECTTIMEOUT, patience);
  set(CURLOPT_LOW_SPEED_TIME, patience);
  set(CURLOPT_ERRORBUFFER, why.data());
  set(CURLOPT_WRITEFUNCTION, &Download::receive);
  set(CURLOPT_WRITEDATA, &download);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, &Download::shouldStop);
  set(CURLOPT_XFERINFODATA, &download);

  const CURLcode outcome = curl_easy_perform(curl.get());
  const std::string subject = fmt::format("{} of {} from {}", file.name, kUsualModelName, usualModelHost());
  if (job.stopRequested()) return cancelled();
  if (outcome != CURLE_OK && outcome != CURLE_WRITE_ERROR)
    return fail({ErrorCode::System, subject}, "cannot download: {}",
                printable(why.front() != 0 ? why.data() : curl_easy_strerror(outcome)));
  if (outcome != CURLE_OK || sha256TextOf(download.bytes) != file.sha256)
    return fail({ErrorCode::Damaged, subject}, "what arrived does not match the model's SHA-256, and was not kept");
  return std::move(download.bytes);
}

Result<> fetch(const ModelFile& file, Job& job) {
  const Location link = usualModelFolder() / file.name;
  const Location blob = repositoryFolder() / "blobs" / file.blob;
  for (const Location& folder : {link.parent(), blob.parent()}) RL_TRY(createFolders(folder, folder));
  RL_ASSIGN(const std::string bytes, download(file, job));
  // Another process may have fetched it meanwhile, and be reading it.
  QLockFile lock(QFile::decodeName((blob.text() + ".recordlens-lock").c_str()));
  lock.lock();
  if (isFile(link)) return {};
  RL_TRY(replaceFile(blob, bytes));
  std::error_code ignored;
  std::filesystem::create_symlink(blob.relativeTo(link.parent()).local(), link.local(), ignored);
  // Some file systems have no links.
  return isFile(link) ? Result<>() : replaceFile(link, bytes);
}

}  // namespace

std::string sha256TextOf(std::string_view bytes) {
  return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

Location usualModelFolder() {
  return repositoryFolder() / "snapshots" / kRevision;
}

bool hasUsualModel() {
  return isFile(usualModelFolder() / kConfigFile.name) && isFile(usualModelFolder() / kWeightsFile.name);
}

std::string usualModelHost() {
  return QUrl::fromUserInput(QString::fromStdString(endpoint())).host().toStdString();
}

Result<> fetchUsualModel(Job& job) {
  if (hasUsualModel()) return {};
  const std::array<std::string_view, 4> yes{"1", "on", "yes", "true"};
  if (std::ranges::count(yes, lowerAscii(settingOf({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}))) > 0) {
    return failAt(usualModelFolder(), ErrorCode::NotFound,
                  "the model {} is not here, and HF_HUB_OFFLINE forbids downloading it", kUsualModelName);
  }
  job.beginStage("Downloading the model", kConfigFile.size + kWeightsFile.size);
  for (const ModelFile& file : {kConfigFile, kWeightsFile}) {
    if (!isFile(usualModelFolder() / file.name)) RL_TRY(fetch(file, job));
  }
  return {};
}

}  // namespace rl::vision
