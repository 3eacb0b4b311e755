#pragma once

#include <functional>

#include "core/base/job.h"
#include "core/container/tfrecord/scanner.h"
#include "core/dataset/dataset.h"

namespace rl {

/// Finds and maps the files, and takes a first view of the layout from their first records. The index is still empty.
/// Files that cannot be used become notices; it fails only if none is left, or an option is wrong.
Result<DatasetPtr> openFiles(const OpenOptions& options, Job& job);

/// For a remote dataset whose files all have an index beside them, a snapshot with every record, made without a scan.
/// It lacks their checksums, so it is only to be looked at. Null for any other.
DatasetPtr openByIndexFiles(const OpenOptions& options, Job& job);

/// For a remote dataset, something to look at while it is scanned: that snapshot, or else a screenful that takes only
/// the start of a few files. Null if there is none to be had.
DatasetPtr previewDataset(const OpenOptions& options, Job& job);

/// Receives usable snapshots while the index grows, from any thread, one at a time and in order.
using IndexGrowth = std::function<void(DatasetPtr)>;

/// Finds every record, notes all damage, and settles the layout on a sample from the whole dataset. With
/// Payloads::Check, each record that fails its checksum gets a notice too.
Result<DatasetPtr> indexRecords(const Dataset& opened, Payloads payloads, Job& job, const IndexGrowth& onGrowth = {});

/// Both steps.
Result<DatasetPtr> openDataset(const OpenOptions& options, Job& job, Payloads payloads = Payloads::Trust);

}  // namespace rl
