// Comes before a family's getters, and leaves its scalar variant out of them. Whatever can load the
// module has SIMD, so that variant would never run.
#include "src/simd/gen/targets.h"

#undef QUERN_BUILDS_SCALAR
#define QUERN_BUILDS_SCALAR 0
