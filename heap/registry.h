#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "heap/unknown_name.h"
#include "shapes/errors.h"

namespace gclab {

// Named things that add themselves while a library or plugin loads. `Info` has a `name`.
template <class Info>
class Registry {
 public:
  explicit Registry(std::string kind) : kind_(std::move(kind)) {}

  // Runs in static initialisers, where nothing can catch, so a clash is kept for CheckNames.
  bool Add(Info info) {
    std::string name = info.name;
    const bool added = !entries_.contains(name);
    if (added) entries_[name] = std::move(info);
    if (!added) clash_ = std::move(name);
    return added;
  }

  void CheckNames() const {
    if (!clash_.empty()) throw UsageError("two " + kind_ + "s are named '" + clash_ + "'");
  }

  // Throws UsageError, with the valid choices.
  const Info& Find(std::string_view name) const {
    CheckNames();
    const auto found = entries_.find(name);
    if (found == entries_.end()) throw UsageError(UnknownNameMessage(kind_, name, Names()));
    return found->second;
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const auto& entry : entries_) names.push_back(entry.first);
    return names;
  }

 private:
  std::string kind_;
  std::string clash_;
  std::map<std::string, Info, std::less<>> entries_;
};

}  // namespace gclab
