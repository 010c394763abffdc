#pragma once

#include <type_traits>
#include <utility>

#include "workloads/workload.h"

// The two ways in which a reference workload lays out its data. A layout wraps a body in whatever
// the program refers to, and opens it again.
namespace gclab {

struct ShapedLayout {
  template <class Body>
  using Handle = Body;

  template <class M, class L>
  [[gnu::always_inline]] static L Wrap(M& /*m*/, L body) {
    return body;
  }
  template <class Body>
  static Body* Open(Body* body) {
    return body;
  }
};

// Every value is a PMC, whose body is reached through its vtable.
struct PmcLayout {
  template <class Body>
  using Handle = Pmc;

  struct Vtable : PmcVtable {
    Object* (*open)(const Pmc&);
  };
  static constexpr Vtable kVtable = {{"Boxed"}, [](const Pmc& pmc) { return pmc.body(); }};

  template <class M, class L>
  [[gnu::always_inline]] static LocalIn<M, Pmc> Wrap(M& m, L body) {
    return m.NewPmc(kVtable, std::move(body));
  }
  template <class Body>
  static Body* Open(Pmc* pmc) {
    return static_cast<Body*>(pmc->vtable<Vtable>().open(*pmc));
  }
};

inline OptionSpec LayoutParameter() {
  return OptionSpec::Choice("layout", {"shaped", "pmc"},
                            "Plain objects, or a PMC and a body for each");
}

// A workload whose `template <class Layout, class M> uint64_t Work(M&, Worker&)` is compiled for
// both layouts and each root style.
template <class Derived>
class LaidOutWorkload : public Workload {
 public:
  uint64_t Run(Mutator& mutator, Worker& worker) final {
    auto& derived = *static_cast<Derived*>(this);
    return WithStyle(mutator, [&](auto& m) {
      return pmcs_ ? derived.template Work<PmcLayout>(m, worker)
                   : derived.template Work<ShapedLayout>(m, worker);
    });
  }

 private:
  friend Derived;
  explicit LaidOutWorkload(const WorkloadInput& input)
      : pmcs_(input.parameters.Text("layout") == "pmc") {}

  bool pmcs_;
};

}  // namespace gclab
