#pragma once

#include <limits>
#include <span>
#include <vector>

#include "workloads/request_log.h"

namespace gclab {

inline constexpr Nanos kWholeRun = std::numeric_limits<Nanos>::max() / 2;

std::vector<Nanos> SimpleLatencies(std::span<const Request> requests);

// As in DaCapo Chopin: each request is timed from the earlier of its real start and the start that
// it would have had if those in a `window` around it were evenly spread. So a pause also counts
// against the requests that would have queued behind it. `requests` are in order of their starts.
std::vector<Nanos> MeteredLatencies(std::span<const Request> requests, Nanos window);

}  // namespace gclab
