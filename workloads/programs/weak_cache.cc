#include <atomic>
#include <vector>

#include "workloads/workload.h"

namespace gclab {
namespace {

// Each entry is a chain of keys in a weak table: a key's value holds the next key, and points back
// to its own. Only the first key is held strongly, so the rest live by ephemeron rules alone.
class WeakCache final : public Workload {
 public:
  explicit WeakCache(const WorkloadInput& input)
      : entries_(CountOf(input, "entries")),
        requests_(CountOf(input, "requests")),
        chain_(CountOf(input, "chain")),
        seed_(input.seed) {}

  size_t RequestsPerThread() const override { return requests_; }

  uint64_t Run(Mutator& m, Worker& worker) override {
    const auto table = m.New<WeakTable>();
    const auto heads = m.NewVarray<Field<Token>>(entries_);
    const auto watchers = m.NewVarray<Field<Ephemeron>>(entries_);
    const auto replace = [&](size_t index, uint64_t serial) {
      const auto head = MakeChain(m, table, serial);
      m.Store(heads, index, head);
      m.Store(watchers, index, m.NewWeak(head));
    };
    for (size_t index = 0; index < entries_; ++index) replace(index, index);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] {
        const size_t index = random.Below(entries_);
        sum += SumChain(m, table.get(), m.KeyOf<Token>((*watchers)[index]));
        replace(index, request);
      });
    }
    return sum;
  }

  uint64_t Answer() const {
    std::vector<uint64_t> serials(entries_);
    for (size_t index = 0; index < entries_; ++index) serials[index] = index;
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      sum += (chain_ + 1) * (1 + std::exchange(serials[random.Below(entries_)], request));
    }
    return sum;
  }

  void AddFacts(Heap& /*heap*/, Facts& facts) override {
    facts["finalised"] = static_cast<double>(finalised_);
  }

 private:
  static constexpr uint64_t kChainsToAFinaliser = 8;

  struct Token : Object {
    uint64_t serial;
  };

  struct FinalisedToken : Token {
    FinalisedToken(Birth birth, uint64_t number, std::atomic<uint64_t>* counter)
        : Token{Object(birth), number}, count(counter) {}
    void Finalise(Mutator& /*m*/) const { ++*count; }
    std::atomic<uint64_t>* count;
  };

  struct Value : Object {
    Field<Token> own_key, next_key;
    std::array<uint64_t, 12> payload;
    static constexpr auto kShape = Fields(&Value::own_key, &Value::next_key);
  };

  // From the tail, which is the hard order for a collector that makes passes over its ephemerons.
  Local<Token> MakeChain(Mutator& m, const Local<WeakTable>& table, uint64_t serial) {
    Local<Token> next;
    if (serial % kChainsToAFinaliser == 0) {
      next = m.New<FinalisedToken>(serial, &finalised_);
    } else {
      next = m.New<Token>(serial);
    }
    for (size_t link = 0; link < chain_; ++link) {
      auto key = m.New<Token>(serial);
      WeakTable::Put(m, table, key, m.New<Value>(key, next));
      next = std::move(key);
    }
    return next;
  }

  static uint64_t SumChain(Mutator& m, WeakTable* table, Local<Token> key) {
    uint64_t sum = 0;
    while (key) {
      sum += 1 + key->serial;
      const Local<Object> value = WeakTable::Get(m, table, key.get());
      key = value ? m.Hold(static_cast<Value*>(value.get())->next_key) : nullptr;
    }
    return sum;
  }

  size_t entries_;
  size_t requests_;
  size_t chain_;
  uint64_t seed_;
  std::atomic<uint64_t> finalised_ = 0;
};

const bool kWeakCacheRegistered = RegisterWorkload<WeakCache>({
    .name = "weak-cache",
    .summary = "Weak references, ephemeron chains and finalisers under churn",
    .parameters = {OptionSpec::Integer("entries", 20000, 1, 100000000, "Chains kept at a time"),
                   OptionSpec::Integer("requests", 200000, 1, 2000000000, "For each thread"),
                   OptionSpec::Integer("chain", 4, 1, 100000000, "Ephemerons in each chain")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"entries", "5000"}, {"requests", "50000"}},
    .tiny = {{"entries", "20"}, {"requests", "300"}},
});

}  // namespace
}  // namespace gclab
