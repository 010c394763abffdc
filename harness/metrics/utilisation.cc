#include "harness/metrics/utilisation.h"

#include <algorithm>

namespace gclab {

LostTime::LostTime(std::vector<Interval> lost, Interval run) : run_(run) {
  std::ranges::sort(lost, {}, &Interval::start);
  for (const Interval& given : lost) {
    const Interval inside = {std::max(given.start, run.start), std::min(given.end, run.end)};
    if (inside.start >= inside.end) continue;
    if (!lost_.empty() && inside.start <= lost_.back().end) {
      lost_.back().end = std::max(lost_.back().end, inside.end);
    } else {
      lost_.push_back(inside);
    }
  }
  for (const Interval& one : lost_) before_.push_back(before_.back() + one.end - one.start);
}

double LostTime::MinimumUtilisation(Nanos window) const {
  window = std::min(window, run_.end - run_.start);
  if (window <= 0) return 1;
  // Some worst window starts with an interval. If it then runs past the end of the run, moving it
  // back loses nothing, and only the last possible window needs a look of its own.
  const auto lost_until = [this](Nanos time, size_t& next) {
    while (next < lost_.size() && lost_[next].end <= time) ++next;
    return before_[next] + (next < lost_.size() ? std::max<Nanos>(time - lost_[next].start, 0) : 0);
  };
  Nanos worst = 0;
  size_t at_start = 0;
  size_t at_end = 0;
  for (const Interval& one : lost_) {
    const Nanos start = std::min(one.start, run_.end - window);
    worst = std::max(worst, lost_until(start + window, at_end) - lost_until(start, at_start));
  }
  return 1 - static_cast<double>(worst) / static_cast<double>(window);
}

double LostTime::BoundedUtilisation(Nanos window) const {
  // A worst window is either exactly this long, or runs from one interval's start to another's end.
  // Dinkelbach's method finds the second kind: look for the window that most exceeds the share lost
  // so far, take its share, and repeat until none exceeds it.
  double share = 1 - MinimumUtilisation(window);
  while (true) {
    const auto excess = [&](Nanos lost, Nanos time) {
      return static_cast<double>(lost) - share * static_cast<double>(time - run_.start);
    };
    double best_excess = 0;
    double best_share = share;
    size_t candidates = 0;
    size_t first = 0;
    for (size_t last = 0; last < lost_.size(); ++last) {
      for (; candidates <= last && lost_[last].end - lost_[candidates].start >= window;
           ++candidates) {
        if (excess(before_[candidates], lost_[candidates].start) <
            excess(before_[first], lost_[first].start)) {
          first = candidates;
        }
      }
      if (candidates == 0) continue;
      const double found =
          excess(before_[last + 1], lost_[last].end) - excess(before_[first], lost_[first].start);
      if (found <= best_excess) continue;
      best_excess = found;
      best_share = static_cast<double>(before_[last + 1] - before_[first]) /
                   static_cast<double>(lost_[last].end - lost_[first].start);
    }
    if (best_share <= share) return 1 - share;
    share = best_share;
  }
}

}  // namespace gclab
