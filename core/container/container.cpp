#include "core/container/container.h"

#include "core/container/tfrecord/tfrecord_container.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

/// The registry. Where none takes a file, the last one says why.
constexpr std::array kContainerKinds{
    openTfRecord,
};

}  // namespace

Result<ContainerPtr> openContainer(const Location& file, const ContainerOptions& options, const Job& job) {
  RL_ASSIGN(const StoredFilePtr opened, openFile(file));
  Result<ContainerPtr> container;
  for (const auto open : kContainerKinds) {
    container = open(opened, options, job);
    if (container || container.error().code != ErrorCode::NotRecords) break;
  }
  if (!container) container.error().subject = displayPath(file);
  return container;
}

}  // namespace rl
