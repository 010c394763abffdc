#pragma once

#include "absl/container/flat_hash_map.h"
#include "workloads/runtime/runtime.h"

namespace gclab::runtime {

// Everything that the PMC reaches, with its sharing and cycles. Throws for a type that cannot be
// written, such as a handle.
std::string Serialise(Runtime& rt, Arg any);
// Throws for damaged bytes, or a type or function that this process lacks.
Value Deserialise(Runtime& rt, std::string_view bytes);

class Writer {
 public:
  void Word(uint64_t word);
  void Bytes(std::string_view bytes);
  // It is written in its turn, once. This may allocate.
  void Ref(Arg any);

 private:
  friend std::string Serialise(Runtime& rt, Arg any);
  explicit Writer(Runtime& rt) : rt_(rt) {}

  Runtime& rt_;
  std::string bytes_;
  PmcStack pmcs_;
  absl::flat_hash_map<Pmc*, size_t> numbers_;
};

// Each of these throws if the bytes do not hold what it asks for. None allocates in the heap.
class Reader {
 public:
  uint64_t Word();
  // Of things that take a byte or more each, so it is safe to allocate for.
  size_t Count();
  std::string_view Bytes();
  Pmc* Ref();
  Pmc* Ref(Kind kind);
  Pmc* OptionalRef(Kind kind);
  // Anything but a value.
  Pmc* Referent();
  [[noreturn]] void Fail(const std::string& cause) const;

 private:
  friend Value Deserialise(Runtime& rt, std::string_view bytes);
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  std::pair<Pmc*, Kind> Next();

  std::string_view bytes_;
  size_t at_ = 0;
  PmcStack pmcs_;
  std::vector<const Type*> types_;
};

}  // namespace gclab::runtime
