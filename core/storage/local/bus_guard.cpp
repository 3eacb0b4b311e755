#include "core/storage/local/bus_guard.h"

#include <csignal>
#include <mutex>
#include <vector>

#include <sys/mman.h>

namespace rl {
namespace {

// The handler may walk this list at any moment and can take no lock, so its nodes are reused but never freed.
std::atomic<GuardedRange*> allRanges = nullptr;
struct sigaction previousAction;

void onBusError(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  for (GuardedRange* range = allRanges; range != nullptr; range = range->next) {
    const std::uintptr_t begin = range->begin;
    const std::size_t size = range->size;
    if (begin == 0 || address - begin >= size || range->begin != begin) continue;
    range->faulted = true;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
    if (::mmap(reinterpret_cast<void*>(begin), size, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
  }
  ::sigaction(SIGBUS, &previousAction, nullptr);
  ::raise(SIGBUS);
}

struct SpareRanges {
  SpareRanges() {
    struct sigaction action{};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, &previousAction);
  }

  std::mutex mutex;
  std::vector<GuardedRange*> ranges;
};

SpareRanges& spareRanges() {
  static auto* const spare = new SpareRanges;  // outlives every static that might still hold a mapping
  return *spare;
}

}  // namespace

GuardedRange* guardRange(std::string_view mapping) {
  SpareRanges& spare = spareRanges();
  const std::scoped_lock lock(spare.mutex);
  if (spare.ranges.empty()) {
    allRanges = new GuardedRange{.next = allRanges};
    spare.ranges.push_back(allRanges);
  }
  GuardedRange* range = spare.ranges.back();
  spare.ranges.pop_back();
  range->faulted = false;
  range->size = mapping.size();
  range->begin = reinterpret_cast<std::uintptr_t>(mapping.data());
  return range;
}

void releaseRange(GuardedRange* range) {
  SpareRanges& spare = spareRanges();
  const std::scoped_lock lock(spare.mutex);
  range->begin = 0;
  spare.ranges.push_back(range);
}

}  // namespace rl
