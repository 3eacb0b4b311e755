#include "core/container/container.h"

#include <array>

#include "core/storage/storage.h"

namespace rl {

/// Every kind of container. CONTAINER(name) needs a definition of that function in this folder, which fails with
/// NotRecords on a file of another kind. Where none takes a file, the last one says why.
#define RL_CONTAINERS(CONTAINER) CONTAINER(openArrayRecord) CONTAINER(openTfRecord)

#define RL_DECLARE(name) Result<ContainerPtr> name(const StoredFilePtr&, const ContainerOptions&, const Job&);
RL_CONTAINERS(RL_DECLARE)
#undef RL_DECLARE

#define RL_ENTRY(name) name,
constexpr std::array kContainerKinds{RL_CONTAINERS(RL_ENTRY)};
#undef RL_ENTRY

void Container::release(const RecordList& list) const {
  const auto [offset, size] = extentOf(list, 0, list.keys.size());
  file().release(offset, size);
}

Result<ContainerPtr> Container::unpackTo(const Location& /*copy*/, Job& /*job*/) const {
  return failAt(file().location(), "it has no plainer form");
}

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
