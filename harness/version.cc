#include "harness/version.h"

namespace gclab {

const char* const kCommit = GCLAB_COMMIT;

}  // namespace gclab
