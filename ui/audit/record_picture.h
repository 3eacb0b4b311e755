#pragma once

#include "core/dataset/record_source.h"

namespace rl::ui {

/// A record as a dialog shows it beside another.
struct RecordPicture {
  RecordId id;
  Picture picture;
  std::string filename;
  std::string split;
  bool dropped = false;
};

/// Reads and decodes, so not for the GUI thread.
inline RecordPicture loadRecordPicture(const RecordSource& source, RecordId id) {
  constexpr int kLongestSide = 1200;
  const auto reader = source.reader();
  const Record& record = reader->read(id, Payloads::Check);
  const RecordContext context = source.contextOf(record);
  AnnotationReader annotations;
  const Annotations& found = annotations.read(record.example, context.layout, context.labelMaps);
  return {id, loadPicture(context, found, {kLongestSide}), std::string(found.filename),
          source.dataset().shards[record.place.shard].split, record.dropped};
}

}  // namespace rl::ui
