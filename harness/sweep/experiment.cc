#include "harness/sweep/experiment.h"

#include "harness/running/provenance.h"
#include "shapes/errors.h"

namespace gclab {

RunOrder Experiment::OrderFor(const Variant& variant, unsigned thread_count) const {
  RunOrder order;
  order.spec = {
      variant.workload, variant.parameters, thread_count, seed, {.gc_threads = gc_threads}};
  order.timeout_seconds = timeout_seconds;
  return order;
}

Json Experiment::ToJson() const {
  Json stored = {{"format", kResultFormat},
                 {"title", title},
                 {"workloads", Json::array()},
                 {"collectors", collectors},
                 {"heaps", Json::array()},
                 {"threads", threads},
                 {"runs", runs},
                 {"seed", seed},
                 {"gc_threads", gc_threads},
                 {"timeout", timeout_seconds},
                 {"minheap", min_heaps},
                 {"shard", {shard, shards}}};
  for (const Variant& variant : variants) {
    stored["workloads"].push_back({{"name", variant.workload}, {"parameters", variant.parameters}});
  }
  for (const HeapSize& heap : heaps) stored["heaps"].push_back(heap.Spell());
  return stored;
}

Experiment Experiment::FromJson(const Json& stored) try {
  Experiment experiment;
  stored.at("title").get_to(experiment.title);
  for (const Json& entry : stored.at("workloads")) {
    Variant& variant = experiment.variants.emplace_back();
    entry.at("name").get_to(variant.workload);
    for (const auto& item : entry.at("parameters").items())
      variant.parameters[item.key()] = item.value();
  }
  stored.at("collectors").get_to(experiment.collectors);
  for (const Json& heap : stored.at("heaps")) experiment.heaps.push_back(HeapSize::Parse(heap));
  stored.at("threads").get_to(experiment.threads);
  stored.at("runs").get_to(experiment.runs);
  stored.at("seed").get_to(experiment.seed);
  stored.at("gc_threads").get_to(experiment.gc_threads);
  stored.at("timeout").get_to(experiment.timeout_seconds);
  stored.at("minheap").get_to(experiment.min_heaps);
  stored.at("shard").at(0).get_to(experiment.shard);
  stored.at("shard").at(1).get_to(experiment.shards);
  return experiment;
} catch (const Json::exception& error) {
  throw UsageError(std::string("the stored experiment is damaged: ") + error.what());
}

}  // namespace gclab
