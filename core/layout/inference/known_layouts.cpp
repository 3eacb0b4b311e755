#include "core/layout/inference/known_layouts.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include <QFile>

#include "core/io/output_file.h"

namespace rl {
namespace {

const KnownLayout* findAmong(std::span<const KnownLayout> rows, std::string_view name) {
  const auto found = std::ranges::find_if(rows, [&](const KnownLayout& row) {
    return row.layout.name == name || std::ranges::find(row.aliases, name) != row.aliases.end();
  });
  return found == rows.end() ? nullptr : &*found;
}

Result<std::vector<KnownLayout>> readKnownLayouts() {
  QFile file(":/layouts/known.json");
  if (!file.open(QIODevice::ReadOnly)) return fail("the resource is missing");
  RL_ASSIGN(const Json json, parseJson(file.readAll().toStdString()));
  std::vector<KnownLayout> rows;
  for (const Json& element : json) {
    JsonFields fields(element);
    KnownLayout row{.requiredKeys = fields.strings("requires"),
                    .aliases = fields.strings("aliases"),
                    .orderUnknown = fields.boolean("order_unknown").value_or(false)};
    if (const KnownLayout* earlier = findAmong(rows, fields.bytes("same_as").value_or(""))) {
      row.layout = earlier->layout;
    } else if (const Json* layout = fields.find("layout")) {
      RL_ASSIGN(row.layout, layoutFromJson(*layout));
    }
    RL_TRY(fields.finish());
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::span<const KnownLayout> knownLayouts() {
  static const auto rows = readKnownLayouts();
  if (!rows) qFatal("layouts/known.json: %s", rows.error().message().c_str());
  return *rows;
}

const KnownLayout* findKnownLayout(std::string_view name) {
  return findAmong(knownLayouts(), name);
}

std::vector<std::string> knownLayoutNames() {
  std::vector<std::string> names;
  for (const KnownLayout& row : knownLayouts()) {
    if (std::ranges::find(names, row.layout.name) == names.end()) names.push_back(row.layout.name);
    names.insert(names.end(), row.aliases.begin(), row.aliases.end());
  }
  return names;
}

Result<Layout> readLayoutFile(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  return inFile(path, parseJson(text).and_then(layoutFromJson));
}

Result<> writeLayoutFile(const Location& path, const Layout& layout) {
  return replaceFile(path, dumpJson(layoutToJson(layout), 2) + '\n');
}

}  // namespace rl
