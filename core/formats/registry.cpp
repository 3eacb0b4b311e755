#include <algorithm>

#include "core/dataset/label_source.h"
#include "core/formats/reading/intake.h"

namespace rl {
namespace {

#define RL_ENTRY(Name) &k##Name,
constexpr std::array kFormats{RL_FORMATS(RL_ENTRY)};
#undef RL_ENTRY

FormatList formatsThat(bool (*can)(const Format*)) {
  FormatList formats;
  std::ranges::copy_if(kFormats, std::back_inserter(formats), can);
  return formats;
}

}  // namespace

const FormatList& exportFormats() {
  static const FormatList formats = formatsThat([](const Format* each) { return each->exporter.makeSink != nullptr; });
  return formats;
}

const FormatList& importFormats() {
  static const FormatList formats = formatsThat([](const Format* each) { return each->importer.read != nullptr; });
  return formats;
}

const Format& formatOf(const Dataset& dataset) {
  if (dataset.labels)
    return dataset.labels->intake().format.exporter.makeSink ? dataset.labels->intake().format : kTfRecord;
  return dataset.shards.front().container->kind() == ContainerKind::ArrayRecord ? kArrayRecord : kTfRecord;
}

const Format* findFormat(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  return found == kFormats.end() ? nullptr : *found;
}

std::string anyOf(const FormatList& formats) {
  const std::vector<std::string> titles = listOf(formats, &Format::title);
  return join(std::span(titles).first(titles.size() - 1), ", ") + " or " + titles.back();
}

bool InRegistryOrder::operator()(const Format* a, const Format* b) const {
  return std::ranges::find(kFormats, a) < std::ranges::find(kFormats, b);
}

}  // namespace rl
