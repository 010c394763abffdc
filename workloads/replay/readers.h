#pragma once

#include "workloads/replay/byte_source.h"
#include "workloads/replay/recording.h"

namespace gclab::replay {

// Tells the format from the content. Throws UsageError, with the place and the cause.
Recording Read(ByteSource& source);

Recording ReadV8(ByteSource& source);
Recording ReadHprof(ByteSource& source);
Recording ReadGarcosim(ByteSource& source);
Recording ReadHeaptrack(ByteSource& source);

}  // namespace gclab::replay
