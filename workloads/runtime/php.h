#pragma once

// PHP 5.3's variables. A name leads to a container, which other names may share until one of them
// writes. Containers count those holders themselves, so this works under any collector. As in PHP,
// they belong to one thread.
//
//   php::Scope scope(rt);
//   scope["a"][1].Set(5);         // $a[1] = 5;
//   scope["b"].Assign(scope["a"]);  // $b = $a;
//   scope["c"].Bind(scope["a"][1]); // $c = &$a[1];

#include "absl/container/inlined_vector.h"
#include "workloads/runtime/table.h"
#include "workloads/runtime/values.h"

namespace gclab::runtime::php {

enum class Holds : uint8_t {
  kNull,
  kBoolean,
  kInteger,
  kDouble,
  kString,
  kArray,
  kObject,
  kResource
};

class Scope;

// A name and any subscripts. It is looked up afresh by each operation, and what is missing is made
// by a write. A subscript of an object is a property.
class Place {
 public:
  Place operator[](int64_t index) const { return With(Key::Integer(index)); }
  // A decimal integer in a string is that integer.
  Place operator[](std::string_view key) const;
  // `$a[]`: one past the largest integer key so far.
  Place Next() const;

  void SetNull() const;
  void SetBoolean(bool value) const;
  void Set(int64_t value) const;
  void SetDouble(double value) const;
  void Set(std::string_view bytes) const;
  void SetArray() const;
  void SetObject() const;
  // A handle or a foreign proxy.
  void SetResource(Arg resource) const;
  // `$this = $source`, in constant time.
  void Assign(const Place& source) const;
  // `$this = &$source`.
  void Bind(const Place& source) const;
  void Unset() const;

  Holds holds() const;
  // A boolean, a number, a string or a resource as a value; otherwise undef.
  Value Get() const;
  // Of an array or an object.
  size_t Count() const;
  void ForEach(absl::FunctionRef<void(const Key&, const Place&)> visit) const;
  // What debug_zval_dump shows in PHP 5.
  size_t holders() const;
  bool is_reference() const;

 private:
  friend class Scope;
  Place(const Scope& scope, Key name) : scope_(&scope), path_{std::move(name)} {}

  Place With(Key key) const;
  Pmc* Read() const;
  // The table of the last subscript, separated all the way down.
  Local<Table> ForWriting() const;
  void Put(Pmc* container) const;
  template <class Contents>
  void SetTo(Holds type, const Contents& contents) const;

  const Scope* scope_;
  absl::InlinedVector<Key, 3> path_;
};

// The names of one function call. It lives on the stack.
class Scope {
 public:
  explicit Scope(Runtime& rt) : rt_(rt), names_(rt.m.New<Table>()) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  Place operator[](const Key& name) const { return {*this, name}; }

 private:
  friend class Place;

  Runtime& rt_;
  Local<Table> names_;
};

// gc_collect_cycles: collects, and returns how many containers that freed. Under a counting
// collector those are the ones in cycles, or that cycles held.
size_t CollectCycles(Runtime& rt);

}  // namespace gclab::runtime::php
