#include "tests/core/io/system_faults.h"

#include <cerrno>
#include <mutex>

#include <sys/mman.h>
#include <sys/types.h>

#include "core/storage/storage.h"

namespace rl::test {
namespace {

std::mutex faultMutex;
SystemFaults::Decide faultDecider;
int faultCalls = 0;

int errorFor(std::string_view call) {
  const std::scoped_lock lock(faultMutex);
  return faultDecider ? faultDecider(call, faultCalls++) : 0;
}

template <typename Call>
int unlessFailed(std::string_view name, Call call) {
  const int error = errorFor(name);
  if (error == 0) return call();
  errno = error;
  return -1;
}

}  // namespace

SystemFaults::SystemFaults(Decide decide) {
  faultDecider = std::move(decide);
  faultCalls = 0;
}

SystemFaults::~SystemFaults() {
  faultDecider = nullptr;
}

int SystemFaults::calls() const {
  return faultCalls;
}

ssize_t realWrite(int file, const void* bytes, size_t size) asm("__real_write");
ssize_t faultyWrite(int file, const void* bytes, size_t size) asm("__wrap_write");
ssize_t faultyWrite(int file, const void* bytes, size_t size) {
  const int error = errorFor("write");
  if (error == 0) return realWrite(file, bytes, size);
  realWrite(file, bytes, size / 2);
  errno = error;
  return -1;
}

int realSync(int file) asm("__real_fsync");
int faultySync(int file) asm("__wrap_fsync");
int faultySync(int file) {
  return unlessFailed("sync", [&] { return realSync(file); });
}

int realDataSync(int file) asm("__real_fdatasync");
int faultyDataSync(int file) asm("__wrap_fdatasync");
int faultyDataSync(int file) {
  return unlessFailed("sync", [&] { return realDataSync(file); });
}

int realMkdir(const char* path, mode_t mode) asm("__real_mkdir");
int faultyMkdir(const char* path, mode_t mode) asm("__wrap_mkdir");
int faultyMkdir(const char* path, mode_t mode) {
  return unlessFailed("mkdir", [&] { return realMkdir(path, mode); });
}

int realRename(const char* from, const char* to) asm("__real_rename");
int faultyRename(const char* from, const char* to) asm("__wrap_rename");
int faultyRename(const char* from, const char* to) {
  return unlessFailed(isFolder(from) ? "rename folder" : "rename", [&] { return realRename(from, to); });
}

void* realMap(void* address, size_t size, int access, int flags, int file, off_t offset) asm("__real_mmap");
void* faultyMap(void* address, size_t size, int access, int flags, int file, off_t offset) asm("__wrap_mmap");
void* faultyMap(void* address, size_t size, int access, int flags, int file, off_t offset) {
  const int error = file >= 0 && (flags & MAP_SHARED) != 0 ? errorFor("shared mapping") : 0;
  if (error == 0) return realMap(address, size, access, flags, file, offset);
  errno = error;
  return MAP_FAILED;
}

}  // namespace rl::test
