#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test_files.h"

namespace rl::test {

Finished runProgram(const std::vector<std::string>& words) {
  const TempFolder folder;
  const std::string noJournals = "XDG_DATA_HOME=" + folder.path().native();
  std::vector<const char*> arguments{"env", "-u", "DISPLAY", noJournals.c_str()};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  ::posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, (folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  ::posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, (folder / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, "env", &streams, nullptr, const_cast<char**>(arguments.data()), environ);
  ::posix_spawn_file_actions_destroy(&streams);
  int status = 0;
  if (error != 0 || ::waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + words.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, bytesOf(folder / "out"), bytesOf(folder / "err")};
}

}  // namespace rl::test
