#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "tests/support/test_files.h"

namespace rl::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Json jsonIn(const fs::path& path) {
  return Json::parse(bytesOf(path));
}

inline std::vector<std::string> messagesOf(const std::vector<Notice>& notices) {
  std::vector<std::string> messages;
  for (const Notice& notice : notices)
    messages.push_back(std::string(kNoticeNames[notice.kind]) + ": " + notice.message);
  return messages;
}

inline CatalogPtr catalogOf(const std::shared_ptr<const RecordSource>& source, const Catalog* earlier = nullptr) {
  Job job;
  return must(buildCatalog(source, earlier, job));
}

}  // namespace rl::test

#define ASSERT_THROWS_WITH(statement, text) \
  ASSERT_THAT([&] { statement; }, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text)))
