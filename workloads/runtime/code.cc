#include "workloads/runtime/code.h"

#include <map>
#include <mutex>

#include "absl/cleanup/cleanup.h"
#include "workloads/runtime/serialisation.h"

namespace gclab::runtime {
namespace {

// The body of code, whose flags hold its Function. It never changes.
using Captures = Varray<Field<Pmc>>;

// Adds the function if it is given. Returns the one of that name, or null.
const Function* NamedFunction(std::string_view name, const Function* added) {
  static std::mutex mutex;
  static std::map<std::string_view, const Function*> functions;
  const std::lock_guard lock(mutex);
  if (added != nullptr) functions.emplace(name, added);
  return functions.contains(name) ? functions[name] : nullptr;
}

Pmc* PlainCode(Arg code) {
  if (!HasType(code, kCodeType)) ThrowWrongType(code, "code");
  return code.get();
}

void WriteCode(Runtime& /*rt*/, Pmc* self, Writer& out) {
  out.Bytes(FunctionOf(self).name);
  out.Word(CapturedCount(self));
  for (size_t index = 0; index < CapturedCount(self); ++index) out.Ref(CapturedBy(self, index));
}

void ReadCode(Runtime& rt, Pmc* blank, Reader& in) {
  const std::string_view name = in.Bytes();
  const Function* function = NamedFunction(name, nullptr);
  if (function == nullptr) in.Fail("the function '" + std::string(name) + "' is unknown here");
  const auto captures = rt.m.NewVarray<Field<Pmc>>(in.Count());
  for (size_t index = 0; index < captures->size(); ++index) rt.m.Store(captures, index, in.Ref());
  rt.m.Become(blank, kCodeType.type.pmc, captures.get());
  blank->flags() = AddressOf(function);
}

const Function kWrapper("wrapper", [](Call& call) {
  Runtime& rt = call.rt;
  rt.PushMark();
  rt.Push(call.Captured(0));
  for (size_t index = 0; index < call.size(); ++index) rt.Push(call[index]);
  Invoke(rt, call.Captured(1), call.context);
});

}  // namespace

constinit const CodeType kCodeType = {
    .type = {{"CODE"}, IdFor(Kind::kCode, 0), WriteCode, ReadCode},
    .call = [](Call& call) { FunctionOf(call.code).body(call); },
};

const bool kCodeTypeAdded = AddType(kCodeType.type);

Function::Function(const char* unique_name, void (*its_body)(Call&))
    : name(unique_name), body(its_body) {
  if (NamedFunction(name, this) != this)
    throw RuntimeError(std::string("two functions are named ") + name);
}

size_t Call::Run(Runtime& rt, Context context, absl::FunctionRef<void(Call&)> body) {
  // Each takes some of the C++ stack.
  constexpr size_t kMaxDepth = 2000;
  if (rt.marks_.empty()) throw RuntimeError("a call needs a mark on the argument stack");
  const size_t first = rt.marks_.back();
  const size_t marks = rt.marks_.size() - 1;
  Call call(rt, context, first);
  // The callee may pop what it pushes, but not its arguments.
  rt.marks_.back() = rt.stack_.size();
  size_t kept = 0;
  ++rt.call_depth_;
  const absl::Cleanup unwind = [&] {
    --rt.call_depth_;
    rt.marks_.resize(marks);
    rt.stack_.Truncate(rt.m, first + kept);
  };
  if (rt.call_depth_ > kMaxDepth) throw RuntimeError("calls are nested past the limit of 2000");
  body(call);
  const size_t results = first + call.count_;
  if (context == Context::kScalar && rt.stack_.size() == results) rt.Push(nullptr);
  const size_t end = rt.stack_.size();
  const size_t count = context == Context::kList     ? end - results
                       : context == Context::kScalar ? 1
                                                     : 0;
  for (size_t index = 0; index < count; ++index) {
    rt.Mortalise(rt.stack_[end - count + index]);
    rt.stack_.Set(rt.m, first + index, rt.stack_[end - count + index]);
  }
  return kept = count;
}

Arg Call::Captured(size_t index) const { return CapturedBy(code, index); }

void Call::Forward(Arg other) {
  const Arg outer = std::exchange(code, other);
  As<CodeType>(other).call(*this);
  code = outer;
}

Value NewCode(Runtime& rt, const Function& function, std::initializer_list<Arg> captured) {
  const auto captures = rt.m.NewVarray<Field<Pmc>>(captured.size());
  for (size_t index = 0; index < captured.size(); ++index)
    rt.m.Store(captures, index, captured.begin()[index]);
  Value code = rt.m.NewPmc(kCodeType.type.pmc, captures);
  code->flags() = AddressOf(&function);
  return code;
}

Value Wrap(Runtime& rt, Arg inner, Arg handler) {
  for (const Arg code : {inner, handler}) As<CodeType>(code);
  return NewCode(rt, kWrapper, {inner, handler});
}

const Function& FunctionOf(Arg code) { return *At<const Function>(PlainCode(code)->flags()); }

size_t CapturedCount(Arg code) { return PlainCode(code)->body<Captures>()->size(); }

Arg CapturedBy(Arg code, size_t index) {
  if (index >= CapturedCount(code))
    throw RuntimeError("index out of range: the code has no such captured variable");
  return (*code->body<Captures>())[index];
}

size_t Invoke(Runtime& rt, Arg code, Context context) {
  return Call::Run(rt, context, [&](Call& call) { call.Forward(code); });
}

Value detail::CallScalarWith(Runtime& rt, Arg first, std::initializer_list<Arg> rest,
                             absl::FunctionRef<void(Call&)> body) {
  const FlushScope scope(rt);
  rt.PushMark();
  if (first) rt.Push(first);
  for (const Arg argument : rest) rt.Push(argument);
  Call::Run(rt, Context::kScalar, body);
  return rt.Pop();
}

Value CallScalar(Runtime& rt, Arg code, std::initializer_list<Arg> arguments) {
  return detail::CallScalarWith(rt, nullptr, arguments, [&](Call& call) { call.Forward(code); });
}

}  // namespace gclab::runtime
