#include "core/example/example.h"

#include <algorithm>

#include "core/base/text.h"

namespace rl {
namespace {

template <typename Entries>
auto findEntry(Entries& entries, std::string_view key) -> decltype(entries.data()) {
  for (auto* entry = entries.data() + entries.size(); entry != entries.data();) {
    if (--entry; isSameName(entry->key, key) && !entry->removed) return entry;
  }
  return nullptr;
}

template <typename Value, typename Entries>
std::vector<Example::Named<Value>> listEntries(const Entries& entries) {
  std::vector<Example::Named<Value>> named;
  named.reserve(entries.size());
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (!entry->removed) named.push_back({entry->key, entry->value});
  }
  std::ranges::stable_sort(named, {}, &Example::Named<Value>::key);
  named.erase(std::ranges::unique(named, {}, &Example::Named<Value>::key).begin(), named.end());
  return named;
}

/// Removes the entries of that key, but for `kept`. Earlier duplicates must go too, or they would show through.
template <typename Entry>
void removeEntries(std::vector<Entry>& entries, std::string_view key, const Entry* kept = nullptr) {
  for (Entry& entry : entries) entry.removed = entry.removed || (isSameName(entry.key, key) && &entry != kept);
}

template <typename Entry>
void renameEntry(std::vector<Entry>& entries, std::string_view key, std::string_view to) {
  Entry* entry = findEntry(entries, key);
  if (!entry) return;
  removeEntries(entries, key, entry);
  entry->key = to;
  entry->rewritten = true;
}

}  // namespace

const FeatureView* Example::find(std::string_view key) const {
  const auto* entry = findEntry(features_, key);
  return entry ? &entry->value : nullptr;
}

std::optional<Example::Steps> Example::findList(std::string_view key) const {
  const auto* entry = findEntry(lists_, key);
  return entry ? std::optional(Steps(entry->value)) : std::nullopt;
}

std::vector<Example::Named<FeatureView>> Example::features() const {
  return listEntries<FeatureView>(features_);
}

std::vector<Example::Named<Example::Steps>> Example::lists() const {
  return listEntries<Steps>(lists_);
}

void Example::set(std::string_view key, const FeatureValues& values) {
  const FeatureView feature = FeatureView::encode(values, newStorage());
  FeatureEntry* entry = findEntry(features_, key);
  if (entry && entry->value.sameValues(feature)) return;
  touched_ = true;
  if (!entry) {
    features_.push_back({.key = keep(key), .value = feature, .rewritten = true});
    return;
  }
  if (!entry->rewritten) originals_.push_back(*entry);
  const FeatureEntry* original = findEntry(originals_, key);
  if (original && original->source.data() == entry->source.data() && original->value.sameValues(feature)) {
    *entry = *original;
    return;
  }
  removeEntries(features_, key, entry);
  entry->value = feature;
  entry->rewritten = true;
}

void Example::setStep(std::string_view key, std::size_t step, const FeatureValues& values) {
  const FeatureView feature = FeatureView::encode(values, newStorage());
  ListEntry* entry = findEntry(lists_, key);
  if (entry && step < entry->value.size() && entry->value[step].sameValues(feature)) return;
  if (!entry) entry = &lists_.emplace_back(ListEntry{.key = keep(key)});
  removeEntries(lists_, key, entry);
  if (entry->value.size() <= step) {
    entry->value.resize(step + 1, FeatureView::encode(emptyValues(feature.kind()), newStorage()));
  }
  entry->value[step] = feature;
  entry->rewritten = touched_ = true;
  kind_ = PayloadKind::SequenceExample;
}

void Example::remove(std::string_view key) {
  removeEntries(features_, key);
  removeEntries(lists_, key);
  touched_ = true;
}

void Example::rename(std::string_view key, std::string_view to) {
  if (key == to) return;
  const std::string_view kept = keep(to);
  renameEntry(features_, key, kept);
  renameEntry(lists_, key, kept);
  touched_ = true;
}

void Example::replacePayload(std::string_view payload) {
  payload_ = payload == parsed_ ? parsed_ : keep(payload);
  blocks_.clear();
  features_.clear();
  lists_.clear();
}

bool Example::changed() const {
  if (payload_.data() != parsed_.data()) return true;
  const auto differs = [](const auto& entry) { return entry.removed ? !entry.source.empty() : entry.rewritten; };
  return touched_ && (std::ranges::any_of(features_, differs) || std::ranges::any_of(lists_, differs));
}

std::string& Example::newStorage() {
  if (storageUsed_ == storage_.size()) storage_.emplace_back();
  return storage_[storageUsed_++];
}

}  // namespace rl
