#pragma once

#include <memory>
#include <optional>

#include "core/base/job.h"
#include "core/base/result.h"
#include "core/io/byte_source.h"

namespace rl {

/// How much reason there is to take a file for a TFRecord before looking inside.
enum class Expectation {
  Stray,     ///< it merely lies in a folder
  TfRecord,  ///< the user named it, or it is named like one: it may be empty, tiny, or damaged far into the file
};

/// The compression of a TFRecord file, told by content and never by name. For anything else the error says what the
/// file is instead, without naming it. `stated` is a compression that the user insists on.
Result<Compression> identifyTfRecord(const std::shared_ptr<const MappedFile>& file, Expectation expectation,
                                     std::optional<Compression> stated, const Job& job);

}  // namespace rl
