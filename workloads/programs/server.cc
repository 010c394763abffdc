#include "workloads/trees.h"

namespace gclab {
namespace {

// Requests are due at fixed times, whether or not the last has finished, and are dealt to the
// threads in turn. Each adds a record to a shared session, which starts afresh when it is full.
class Server final : public Workload {
 public:
  explicit Server(const WorkloadInput& input)
      : requests_(CountOf(input, "requests")),
        sessions_(CountOf(input, "sessions")),
        rate_(input.parameters.Number("rate")),
        threads_(input.threads),
        seed_(input.seed) {}

  size_t RequestsPerThread() const override { return requests_ / threads_ + 1; }
  bool OpenLoop() const override { return true; }

  void Prepare(Mutator& m) override {
    const auto table = m.NewVarray<Field<Pmc>>(sessions_);
    for (size_t index = 0; index < sessions_; ++index) {
      const auto history = m.NewVarray<Field<Records::Node>>(InitialRecords(index), kSessionLength);
      for (size_t at = 0; at < history->size(); ++at) {
        m.Store(history, at, Records::BottomUp(m, kRecordDepth));
      }
      m.Store(table, index, m.NewPmc(kSessionType, history));
    }
    m.Share(table.get());
    table_ = Root(m, table);
    opened_ = Now() + kMillisecond;
  }

  uint64_t Run(Mutator& m, Worker& worker) override {
    uint64_t sum = 0;
    for (size_t request = worker.index(); request < requests_; request += threads_) {
      const auto due = opened_ + static_cast<Nanos>(static_cast<double>(request) / rate_ * kSecond);
      worker.ServeAt(m, due, [&] { sum += Handle(m, request); });
    }
    return sum;
  }

  uint64_t Finish(Mutator& m) override {
    uint64_t sum = 0;
    for (const Field<Pmc>& session : table_->elements()) {
      const Held held(m, session);
      sum += Weigh(*held->body<History>());
    }
    table_ = {};
    return sum;
  }

  uint64_t Answer() const {
    uint64_t records = requests_;
    for (size_t index = 0; index < sessions_; ++index) records += InitialRecords(index);
    return records * NodesInTree(kRecordDepth) + requests_ * NodesInTree(kScratchDepth);
  }

  void AddFacts(Heap& /*heap*/, Facts& facts) override { facts["planned_rate"] = rate_; }

 private:
  using Records = Trees<NumberedNode>;
  using History = Varray<Field<Records::Node>>;
  static constexpr size_t kSessionLength = 8;
  static constexpr int kRecordDepth = 4;
  static constexpr int kScratchDepth = 8;
  static constexpr PmcVtable kSessionType = {"Session"};

  // Sessions start at every stage of their lives, as in a server that has long been running.
  static size_t InitialRecords(size_t session) { return 1 + session % kSessionLength; }

  static uint64_t Weigh(History& history) {
    uint64_t nodes = 0;
    for (const auto& record : history.elements()) nodes += Records::Count(record.get());
    return nodes;
  }

  uint64_t Handle(Mutator& m, size_t request) const {
    uint64_t sum =
        WithStyle(m, [](auto& hot) { return Records::CountTemporary(hot, kScratchDepth); });
    const auto record = Records::BottomUp(m, kRecordDepth);
    const Held session(m, (*table_.get())[Random(seed_ << 32 ^ request).Below(sessions_)]);
    if (session->body<History>()->size() == kSessionLength) {
      sum += Weigh(*session->body<History>());
      m.Become(session.get(), kSessionType,
               m.NewVarray<Field<Records::Node>>(0, kSessionLength).get());
    }
    auto* history = session->body<History>();
    m.Resize(history, history->size() + 1);
    m.Store(history, history->size() - 1, record);
    return sum;
  }

  size_t requests_;
  size_t sessions_;
  double rate_;
  size_t threads_;
  uint64_t seed_;
  Nanos opened_ = 0;
  Root<Varray<Field<Pmc>>> table_;
};

const bool kServerRegistered = RegisterWorkload<Server>({
    .name = "server",
    .summary = "Open loop: requests arrive at a fixed rate, on shared sessions of middling life",
    .parameters = {OptionSpec::Number("rate", 50000, 1, 1e9, "Requests a second, over all threads"),
                   OptionSpec::Integer("requests", 100000, 1, 2000000000, "Over all threads"),
                   OptionSpec::Integer("sessions", 8000, 1, 100000000, "Open at a time")},
    .scaling = Scaling::kSharedData,
    .quick = {{"requests", "15000"}, {"sessions", "2000"}},
    .tiny = {{"requests", "40"}, {"sessions", "4"}},
    .caveat = "Its time is set by its rate, so it is compared on latency and not on throughput.",
});

}  // namespace
}  // namespace gclab
