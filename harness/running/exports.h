#pragma once

#include <string>

#include "workloads/run.h"

// One run's events, for the tools that people already use.
namespace gclab {

// Chrome's trace JSON, for Perfetto: a track for each thread, one for the collector, and a counter.
std::string ChromeTrace(const RunResult& result, const std::string& title);

// HotSpot's unified GC log, as GCViewer reads it: a line for each pause and minor collection.
std::string JvmLog(const RunResult& result);

}  // namespace gclab
