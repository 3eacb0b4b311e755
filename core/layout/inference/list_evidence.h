#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "core/layout/layout.h"

/// Telling the lists that have values for each object from those that do not, where the layout leaves that open.
namespace rl {

/// Whether neither a role, the layout's lists nor a trainer's convention says what the list is about.
bool isUnsettledList(std::string_view key, const Layout& layout);

/// Whether `lengthsKey` is named, as "polygon/num" is beside "polygon/x", like the count of each object's values in
/// the list `key`.
bool measuresList(std::string_view lengthsKey, std::string_view key, const Layout& layout);

bool namesPredictions(std::span<const std::string> words);

/// How the length of one list went with the number of objects. Where the lengths cannot tell, its name does.
class ListEvidence {
 public:
  void add(std::size_t values, std::size_t objects);
  std::size_t records() const { return records_; }

  const std::set<std::size_t>& lengths() const { return lengths_; }
  /// How many values it has for each object, if that is the same in nearly every record; else 0.
  std::size_t steadyRatio() const;
  /// For a list under an object prefix: whether it is not per object after all.
  bool refutesPrefix(std::string_view key) const;
  /// For any other list: how many values it has for each object, or 0 if it is about something else.
  std::size_t valuesPerObject(std::string_view key) const;

 private:
  struct Fit {
    std::size_t perObject = 0;
    std::size_t records = 0;
    std::set<std::size_t> lengths;
  };
  Fit bestFit() const;

  std::size_t records_ = 0;
  std::set<std::size_t> lengths_;
  std::set<std::size_t> counts_;
  std::map<std::size_t, Fit> fits_;
};

}  // namespace rl
