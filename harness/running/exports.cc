#include "harness/running/exports.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "harness/json.h"

namespace gclab {
namespace {

class ChromeTraceWriter {
 public:
  explicit ChromeTraceWriter(Nanos origin) : origin_(origin) {}

  void Name(const char* what, uint32_t track, const std::string& name) {
    Add({{"name", what}, {"ph", "M"}, {"tid", Track(track)}, {"args", {{"name", name}}}});
  }

  void Slice(const char* category, uint32_t track, Span span, Json details = Json::object()) {
    Add({{"name", span.name},
         {"cat", category},
         {"ph", "X"},
         {"tid", Track(track)},
         {"ts", Microseconds(span.start - origin_)},
         {"dur", Microseconds(span.end - span.start)},
         {"args", std::move(details)}});
  }

  void Instant(const char* name, uint32_t track, Nanos time) {
    Add({{"name", name},
         {"cat", "safepoint"},
         {"ph", "i"},
         {"s", "t"},
         {"tid", Track(track)},
         {"ts", Microseconds(time - origin_)}});
  }

  void Counter(const HeapSample& sample) {
    Add({{"name", "heap bytes"},
         {"ph", "C"},
         {"tid", Track(0)},
         {"ts", Microseconds(sample.time - origin_)},
         {"args", {{"used", sample.used_bytes}, {"limit", sample.limit_bytes}}}});
  }

  std::string Finish() {
    return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[" + events_ + "\n]}\n";
  }

 private:
  // The collector's own thread is 0 in the log, which viewers take for the idle task.
  static uint32_t Track(uint32_t thread) { return thread + 1; }
  static double Microseconds(Nanos time) { return static_cast<double>(time) / kMicrosecond; }

  void Add(Json event) {
    event["pid"] = 1;
    events_ += (events_.empty() ? "\n" : ",\n") + Dump(event);
  }

  Nanos origin_;
  std::string events_;
};

// GCViewer knows only HotSpot's names for pauses.
const char* JvmNameOf(const Pause& pause) {
  static const std::map<std::string_view, const char*> names = {
      {"minor", "Pause Young"},
      {"initial mark", "Pause Initial Mark"},
      {"final mark", "Pause Remark"},
      {"flip", "Pause Cleanup"}};
  const auto found = names.find(pause.name);
  return found == names.end() ? "Pause Full" : found->second;
}

}  // namespace

std::string ChromeTrace(const RunResult& result, const std::string& title) {
  const EventLog& events = result.events;
  ChromeTraceWriter trace(result.start);
  trace.Name("process_name", 0, title);
  trace.Name("thread_name", 0, "collector");
  for (const Span& phase : events.concurrent_phases) trace.Slice("concurrent", 0, phase);
  for (const ThreadLog& thread : events.threads) {
    trace.Name("thread_name", thread.id, thread.name);
    trace.Slice("mutator", thread.id,
                {"attached", std::max(thread.attached, result.start), thread.detached});
    for (const Span& stall : thread.stalls) trace.Slice("stall", thread.id, stall);
  }
  for (const Pause& pause : events.pauses) {
    const std::string name = std::string("pause: ") + pause.name;
    trace.Slice("pause", pause.requester, {name.c_str(), pause.requested, pause.released},
                {{"cause", pause.cause},
                 {"used_before", pause.used_before},
                 {"used_after", pause.used_after}});
    trace.Slice("safepoint", pause.requester,
                {"time to safepoint", pause.requested, pause.stopped});
    for (const Span& phase : pause.phases) trace.Slice("phase", pause.requester, phase);
    for (const Arrival& arrival : pause.arrivals) {
      trace.Instant("stop requested", arrival.thread, pause.requested);
      trace.Instant("arrived", arrival.thread, arrival.time);
      trace.Slice("safepoint", arrival.thread, {"stopped", arrival.time, pause.released});
    }
  }
  for (const HeapSample& sample : events.samples) trace.Counter(sample);
  return trace.Finish();
}

std::string JvmLog(const RunResult& result) {
  std::string log = "[0.000s][info][gc] Using gclab\n";
  std::vector<Pause> all(result.events.pauses.begin(), result.events.pauses.end());
  for (const ThreadLog& thread : result.events.threads) {
    for (const LocalCollection& local : thread.local_collections) {
      all.push_back({.name = "minor",
                     .requested = local.span.start,
                     .released = local.span.end,
                     .used_before = local.used_before,
                     .used_after = local.used_after,
                     .limit = local.limit,
                     .arrivals = {},
                     .phases = {}});
    }
  }
  std::ranges::stable_sort(all, {}, &Pause::released);
  size_t number = 0;
  for (const Pause& pause : all) {
    const std::string_view cause = pause.cause;
    absl::StrAppendFormat(&log, "[%.3fs][info][gc] GC(%d) %s (%s) %dK->%dK(%dK) %.3fms\n",
                          static_cast<double>(pause.released - result.start) / kSecond, number++,
                          JvmNameOf(pause),
                          cause == "request" ? "System.gc()" : "Allocation Failure",
                          pause.used_before / kKiB, pause.used_after / kKiB, pause.limit / kKiB,
                          static_cast<double>(pause.released - pause.requested) / kMillisecond);
  }
  return log;
}

}  // namespace gclab
