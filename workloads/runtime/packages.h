#pragma once

// Packages, and the objects that are blessed into them.
//
// A package overloads an operator with a method named "(" and its symbol, which gets the object,
// the other operand and whether they are swapped. `(""`, `(0+` and `(bool` are its views, and
// `(${}`, `(@{}`, `(%{}`, `(*{}`, `(&{}` and `(qr` its dereferences. DESTROY is its destructor.

#include "workloads/runtime/code.h"
#include "workloads/runtime/table.h"

namespace gclab::runtime {

Value NewPackage(Runtime& rt, std::string_view name);
std::string PackageName(Runtime& rt, Arg package);
// Gives a name to a variable, or to code as a method.
void Define(Runtime& rt, Arg package, const Key& name, Arg any);
// In the package itself. Null if there is none.
Value Lookup(Runtime& rt, Arg package, const Key& name);
// An array of references to the packages that it inherits from, which may be changed.
Value ParentsOf(Runtime& rt, Arg package);
// Replaces the depth-first search of the parents. `scheme` is code that gets a reference to the
// package and a method's name, and returns a reference to code, or undef.
void SetInheritance(Runtime& rt, Arg package, Arg scheme);
Value FindMethod(Runtime& rt, Arg package, const Key& name);

// An object: a reference to the target that has a package, and an identity of its own. If the
// package has a DESTROY by now, that runs as its finaliser.
Value Bless(Runtime& rt, Arg target, Arg package);

// Calls with what was pushed since the last mark, the object first. See Call::Run.
size_t InvokeMethod(Runtime& rt, std::string_view method, Context context);
Value CallMethod(Runtime& rt, Arg object, std::string_view method,
                 std::initializer_list<Arg> arguments = {});

}  // namespace gclab::runtime
