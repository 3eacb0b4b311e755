#pragma once

#include <string>
#include <vector>

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>

/// What protobuf's text parser has to say of a file.
namespace rl {

namespace pb = google::protobuf;

struct LineNote {
  int line = 0;  // from 1; 0 if there is none
  std::string text;
};

class NoteCollector final : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, pb::io::ColumnNumber /*column*/, absl::string_view text) override {
    errors.push_back({line + 1, std::string(text)});
  }
  void RecordWarning(int line, pb::io::ColumnNumber /*column*/, absl::string_view text) override {
    warnings.push_back({line + 1, std::string(text)});
  }
#else
  void AddError(int line, pb::io::ColumnNumber /*column*/, const std::string& text) override {
    errors.push_back({line + 1, text});
  }
  void AddWarning(int line, pb::io::ColumnNumber /*column*/, const std::string& text) override {
    warnings.push_back({line + 1, text});
  }
#endif

  std::vector<LineNote> errors;
  std::vector<LineNote> warnings;
};

}  // namespace rl
