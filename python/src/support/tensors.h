// Other frameworks' tensors, up to the capsule that DLPack gives.
#ifndef QUERN_PYTHON_SUPPORT_TENSORS_H
#define QUERN_PYTHON_SUPPORT_TENSORS_H

#include <nanobind/ndarray.h>

#include "python/src/support/arguments.h"

namespace quern::python {

enum class Access { kRead, kWrite };

// A tensor whose memory holds its values, and that autograd does not follow. One that is to be
// written must be so already.
nb::object PlainTensor(nb::handle tensor, const char* name, Access access);

// Its capsule, or the error with which it refuses. Hand nanobind only this: given the tensor, it
// would go round a refusal through the framework's to_dlpack().
nb::object ExportTensor(nb::handle tensor);

}  // namespace quern::python

#endif
