#include "core/storage/remote/credentials.h"

#include <QDateTime>
#include <QDir>
#include <QProcess>

#include "core/base/text.h"

namespace rl::remote {

Result<Credentials> CredentialStore::current() {
  constexpr std::int64_t kMargin = 120;
  const std::scoped_lock lock(mutex_);
  const std::int64_t now = secondsNow();
  const bool runsOut = current_ && current_->expires != 0 && current_->expires - now < kMargin && now > searched_;
  if (!current_ || runsOut) {
    searched_ = now;
    RL_ASSIGN(current_, find_(wasRefused_));
  }
  return *current_;
}

bool CredentialStore::renew(const Credentials& used) {
  constexpr std::int64_t kRestSeconds = 30;  // looking around a bucket meets many refusals that are meant
  const std::scoped_lock lock(mutex_);
  if (current_ != used) return true;
  if (lastResort_ == used && secondsNow() - searched_ < kRestSeconds) return false;
  wasRefused_ = true;
  searched_ = secondsNow();
  const Result<Credentials> found = find_(/*afterRefusal=*/true);
  if (found && *found == used) {
    lastResort_ = used;
    return false;
  }
  current_ = found ? std::optional(*found) : std::nullopt;  // the next call then reports the failure
  return true;
}

Result<std::string> outputOf(const std::vector<std::string>& command, std::string_view purpose) {
  QStringList words;
  for (const std::string& word : command) words << QString::fromStdString(word);
  QProcess process;
  process.setStandardInputFile(QProcess::nullDevice());
  process.start(words.value(0), words.mid(1));
  if (process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0)
    return process.readAllStandardOutput().toStdString();
  return fail("{} {}", purpose, process.error() == QProcess::FailedToStart ? "could not be started" : "has failed");
}

Location homeFolder() {
  return QFile::encodeName(QDir::homePath()).toStdString();
}

std::int64_t secondsNow() {
  return QDateTime::currentSecsSinceEpoch();
}

}  // namespace rl::remote
