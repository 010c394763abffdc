#include <cstring>

#include "workloads/layouts.h"

namespace gclab {
namespace {

class MessageWindow final : public LaidOutWorkload<MessageWindow> {
 public:
  explicit MessageWindow(const WorkloadInput& input)
      : LaidOutWorkload(input),
        messages_(CountOf(input, "messages")),
        window_(CountOf(input, "window")) {}

  size_t RequestsPerThread() const override { return messages_; }

  template <class Layout, class M>
  uint64_t Work(M& m, Worker& worker) {
    using Bytes = Varray<uint8_t>;
    const auto ring = m.template NewVarray<Field<typename Layout::template Handle<Bytes>>>(window_);
    uint64_t sum = 0;
    for (size_t index = 0, place = 0; index < messages_; ++index) {
      worker.Serve([&] {
        auto bytes = m.template NewUnfilledVarray<uint8_t>(kMessageBytes);
        std::memset(bytes->data(), static_cast<uint8_t>(index), kMessageBytes);
        const auto message = Layout::Wrap(m, std::move(bytes));
        if (auto* oldest = (*ring)[place].get()) {
          sum += Layout::template Open<Bytes>(oldest)->data()[index % kMessageBytes];
        }
        m.Store(ring, place, message);
      });
      if (++place == window_) place = 0;
    }
    return sum;
  }

  uint64_t Answer() const {
    uint64_t sum = 0;
    for (size_t index = window_; index < messages_; ++index) {
      sum += static_cast<uint8_t>(index - window_);
    }
    return sum;
  }

 private:
  static constexpr size_t kMessageBytes = 1024;

  size_t messages_;
  size_t window_;
};

const bool kMessageWindowRegistered = RegisterWorkload<MessageWindow>({
    .name = "message-window",
    .summary = "The newest messages of 1 KiB stay live; each push is a request",
    .parameters = {OptionSpec::Integer("messages", 1000000, 1, 2000000000, "Pushed in all"),
                   OptionSpec::Integer("window", 200000, 1, 1000000000, "Kept at a time"),
                   LayoutParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"messages", "200000"}, {"window", "20000"}},
    .tiny = {{"messages", "3000"}, {"window", "200"}},
});

}  // namespace
}  // namespace gclab
