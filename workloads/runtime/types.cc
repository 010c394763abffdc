#include "workloads/runtime/types.h"

#include <map>
#include <mutex>

#include "absl/strings/str_format.h"

namespace gclab::runtime {
namespace {

struct TypeTable {
  std::mutex mutex;
  std::map<TypeId, const Type*> by_id;
};

TypeTable& KnownTypes() {
  static TypeTable table;
  return table;
}

}  // namespace

bool AddType(const Type& type) {
  const std::lock_guard lock(KnownTypes().mutex);
  const Type* owner = KnownTypes().by_id.emplace(type.id, &type).first->second;
  if (owner == &type) return true;
  throw RuntimeError(
      absl::StrFormat("types %s and %s have the same id", owner->pmc.name, type.pmc.name));
}

const Type* TypeWithId(TypeId id) {
  const std::lock_guard lock(KnownTypes().mutex);
  const auto found = KnownTypes().by_id.find(id);
  return found == KnownTypes().by_id.end() ? nullptr : found->second;
}

const char* NameOf(Kind kind) {
  static constexpr std::array kNames = {"value", "scalar variable", "array",   "hash",     "handle",
                                        "code",  "regexp",          "package", "container"};
  return kNames.at(static_cast<size_t>(kind));
}

void ThrowWrongType(Arg any, const char* wanted) {
  throw RuntimeError(
      absl::StrFormat("wrong type: expected %s, but found %s", wanted, TypeOf(any).pmc.name));
}

}  // namespace gclab::runtime
