#pragma once

#include <initializer_list>

#include "absl/functional/function_ref.h"
#include "workloads/runtime/values.h"

namespace gclab::runtime {

enum class Context : uint8_t { kVoid, kScalar, kList };

// What code runs. Serialised code holds the name, so each has its own, and lasts as long as the
// process: `const Function kAdd("add", [](Call& call) { ... });`
struct Function {
  Function(const char* unique_name, void (*its_body)(Call&));
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  const char* name;
  void (*body)(Call&);
};

// One running call. Its arguments are the caller's own variables, or read-only values.
class Call {
 public:
  // Takes the arguments since the last mark, runs `body`, and leaves the results on the stack as
  // mortals. Returns how many: one in scalar context, and none in void.
  static size_t Run(Runtime& rt, Context context, absl::FunctionRef<void(Call&)> body);

  size_t size() const { return count_; }
  // Undef past the last.
  Arg operator[](size_t index) const {
    return index < count_ ? rt.stack_[first_ + index] : nullptr;
  }
  Arg Captured(size_t index) const;
  // Adds a copy to the results.
  void Return(Arg scalar) { rt.Push(Fetch(rt, scalar)); }
  // Runs other code with the same arguments and context, and takes its results.
  void Forward(Arg other);

  Runtime& rt;
  const Context context;
  Arg code;

 private:
  Call(Runtime& runtime, Context wanted, size_t first)
      : rt(runtime), context(wanted), first_(first), count_(runtime.stack_.size() - first) {}

  size_t first_;
  size_t count_;
};

extern const CodeType kCodeType;

// A closure: it keeps the variables themselves, not their values.
Value NewCode(Runtime& rt, const Function& function, std::initializer_list<Arg> captured = {});
// Code that calls `handler` with the inner code and then the arguments.
Value Wrap(Runtime& rt, Arg inner, Arg handler);

const Function& FunctionOf(Arg code);
size_t CapturedCount(Arg code);
// A wrapper's are the inner code and the handler.
Arg CapturedBy(Arg code, size_t index);

// Calls with what was pushed since the last mark. See Call::Run.
size_t Invoke(Runtime& rt, Arg code, Context context);
// In scalar context, with no mortal left behind.
Value CallScalar(Runtime& rt, Arg code, std::initializer_list<Arg> arguments = {});

namespace detail {
Value CallScalarWith(Runtime& rt, Arg first, std::initializer_list<Arg> rest,
                     absl::FunctionRef<void(Call&)> body);
}

}  // namespace gclab::runtime
