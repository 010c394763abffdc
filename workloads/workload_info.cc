#include "workloads/workload_info.h"

namespace gclab {

Registry<WorkloadInfo>& Workloads() {
  static Registry<WorkloadInfo> registry("workload");
  return registry;
}

}  // namespace gclab
