#pragma once

#include <QProcess>

#include "tests/core/testing.h"

namespace rl::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
  std::string line(std::size_t number) const { return std::string(split(out, '\n').at(number)); }
  std::vector<Json> lines() const {
    std::vector<Json> parsed;
    for (const std::string_view line : split(out, '\n')) {
      if (!line.empty()) parsed.push_back(Json::parse(line));
    }
    return parsed;
  }
};

/// Runs the program itself, without a display.
inline Outcome rlens(const std::vector<std::string>& arguments) {
  QStringList words;
  for (const std::string& argument : arguments) words << QString::fromStdString(argument);
  QProcess process;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.remove("DISPLAY");
  process.setProcessEnvironment(environment);
  process.start(RECORDLENS_RLENS, words);
  process.waitForFinished(-1);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
}

}  // namespace rl::test
