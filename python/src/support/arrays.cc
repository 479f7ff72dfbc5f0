#include "python/src/support/arrays.h"

#include <nanobind/ndarray.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <memory>

#include "python/src/support/calls.h"

namespace quern::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct TypeInfo {
  quern_type type;
  const char* name;
  Code code;
  size_t size;
};

constexpr TypeInfo kTypes[] = {
    {quern_type_f32, "float32", Code::Float, 4},    {quern_type_u8, "uint8", Code::UInt, 1},
    {quern_type_i8, "int8", Code::Int, 1},          {quern_type_u16, "uint16", Code::UInt, 2},
    {quern_type_i16, "int16", Code::Int, 2},        {quern_type_u32, "uint32", Code::UInt, 4},
    {quern_type_i32, "int32", Code::Int, 4},        {quern_type_f16, "float16", Code::Float, 2},
    {quern_type_bf16, "bfloat16", Code::Bfloat, 2}, {kComplex64, "complex64", Code::Complex, 8},
};

const TypeInfo& InfoOf(quern_type type) {
  return *std::find_if(std::begin(kTypes), std::end(kTypes),
                       [=](const TypeInfo& info) { return info.type == type; });
}

PyArrayObject* Raw(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

// Takes over a new reference, or raises the error that came in its place.
nb::object Own(void* result) {
  if (result == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(static_cast<PyObject*>(result));
}

nb::object ParseDtype(nb::handle spelling) {
  PyArray_Descr* dtype = nullptr;
  PyArray_DescrConverter(spelling.ptr(), &dtype);
  return Own(dtype);
}

PyArray_Descr* RawDtype(nb::handle dtype) { return reinterpret_cast<PyArray_Descr*>(dtype.ptr()); }

// Made on first use, so that only those who use bfloat16 wait for ml_dtypes to load.
nb::handle DtypeOf(quern_type type) {
  static nb::handle dtypes[kComplex64 + 1];
  if (!dtypes[type].is_valid()) {
    if (type == quern_type_bf16) {
      ParkIfExiting([] { nb::module_::import_("ml_dtypes"); });
    }
    dtypes[type] = ParseDtype(nb::str(InfoOf(type).name)).release();
  }
  return dtypes[type];
}

// Byte order aside.
bool IsType(PyArray_Descr* dtype, quern_type type) {
  if (type == quern_type_bf16 && !PyDataType_ISUSERDEF(dtype)) {
    return false;
  }
  return PyArray_EquivTypenums(dtype->type_num, RawDtype(DtypeOf(type))->type_num) != 0;
}

quern_type FindType(PyArray_Descr* dtype, const char* name, Types types) {
  for (const quern_type type : types) {
    if (IsType(dtype, type)) {
      return type;
    }
  }
  std::vector<std::string> names;
  for (const quern_type type : types) {
    names.emplace_back(InfoOf(type).name);
  }
  RefuseType(name, Alternatives(names),
             nb::str(nb::handle(reinterpret_cast<PyObject*>(dtype))).c_str());
}

// A new array, or with `data` a view of memory that `owner` keeps alive.
nb::object MakeArray(nb::handle dtype, const Shape& shape, const npy_intp* byte_strides = nullptr,
                     const void* data = nullptr, int flags = 0, nb::object owner = {}) {
  static_assert(sizeof(npy_intp) == sizeof(size_t));
  nb::object array = Own(
      PyArray_NewFromDescr(&PyArray_Type, RawDtype(dtype.inc_ref()), static_cast<int>(shape.size()),
                           reinterpret_cast<const npy_intp*>(shape.data()), byte_strides,
                           const_cast<void*>(data), flags, nullptr));
  if (owner.is_valid() && PyArray_SetBaseObject(Raw(array), owner.release().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

// NumPy aligns to 16 bytes. Larger arrays start on a cache line, so that no vector spans two.
nb::object Allocate(quern_type type, const Shape& shape) {
  constexpr size_t kLine = 64;
  size_t bytes = InfoOf(type).size;
  for (const size_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > QUERN_MAX_BUFFER_SIZE) {
      Check(quern_status_size_overflow);
    }
  }
  if (bytes < 16384) {
    return MakeArray(DtypeOf(type), shape);
  }
  nb::object memory = MakeArray(DtypeOf(quern_type_u8), {bytes + kLine - 1});
  const char* start = PyArray_BYTES(Raw(memory));
  return MakeArray(DtypeOf(type), shape, nullptr,
                   start + -reinterpret_cast<uintptr_t>(start) % kLine, NPY_ARRAY_WRITEABLE,
                   std::move(memory));
}

void Copy(nb::handle from, nb::handle to) {
  if (ParkIfExiting([&] { return PyArray_CopyInto(Raw(to), Raw(from)); }) != 0) {
    throw nb::python_error();
  }
}

// numpy.from_dlpack has no bfloat16, so nanobind reads the tensor. `Tensor` says if it is writable.
template <typename Tensor>
nb::object ViewOfTensor(nb::handle value) {
  auto tensor = std::make_unique<Tensor>();
  if (!nb::try_cast(value, *tensor, false)) {
    return {};
  }
  const auto* info = std::find_if(std::begin(kTypes), std::end(kTypes), [&](const TypeInfo& known) {
    return tensor->dtype() == nb::dlpack::dtype{static_cast<uint8_t>(known.code),
                                                static_cast<uint8_t>(known.size * 8), 1};
  });
  if (info == std::end(kTypes)) {
    return {};
  }
  Shape shape;
  std::vector<npy_intp> strides;
  for (size_t i = 0; i < tensor->ndim(); i++) {
    shape.push_back(tensor->shape(i));
    strides.push_back(tensor->stride(i) * static_cast<npy_intp>(info->size));
  }
  const void* data = tensor->data();
  nb::capsule owner(tensor.release(),
                    [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  return MakeArray(DtypeOf(info->type), shape, strides.data(), data,
                   Tensor::ReadOnly ? 0 : NPY_ARRAY_WRITEABLE, std::move(owner));
}

bool HasDLPack(nb::handle value) { return nb::hasattr(value, "__dlpack__"); }

nb::object AsNumPy(nb::handle value, const char* name) {
  if (PyArray_Check(value.ptr())) {
    return nb::borrow(value);
  }
  if (!HasDLPack(value)) {
    return Own(PyArray_FROM_O(value.ptr()));
  }
  if (nb::object view = ViewOfTensor<nb::ndarray<nb::device::cpu>>(value)) {
    return view;
  }
  if (nb::object view = ViewOfTensor<nb::ndarray<nb::device::cpu, nb::ro>>(value)) {
    return view;
  }
  // Another dtype, for the caller to name or convert, or a tensor that cannot be exported.
  try {
    return nb::module_::import_("numpy").attr("from_dlpack")(value);
  } catch (nb::python_error& error) {
    nb::raise_from(error, PyExc_TypeError, "%s must be an array in the CPU's memory", name);
  }
}

Shape ShapeOf(nb::handle array) {
  return {PyArray_DIMS(Raw(array)), PyArray_DIMS(Raw(array)) + PyArray_NDIM(Raw(array))};
}

void CheckRank(nb::handle array, const char* name, Rank rank) {
  const auto ndim = static_cast<size_t>(PyArray_NDIM(Raw(array)));
  if (ndim >= rank.min && ndim <= rank.max) {
    return;
  }
  std::string expected = std::to_string(rank.min) + "-D";
  if (rank.max != rank.min) {
    expected += rank.max == SIZE_MAX ? " or more" : " to " + std::to_string(rank.max) + "-D";
  }
  RefuseValue(name, expected, "of shape " + Describe(ShapeOf(array)));
}

// Whether C can address the elements as they are.
bool IsPlain(nb::handle array, quern_type type) {
  PyArrayObject* raw = Raw(array);
  for (int i = 0; i < PyArray_NDIM(raw); i++) {
    if (PyArray_DIM(raw, i) > 1 && PyArray_STRIDE(raw, i) % PyArray_ITEMSIZE(raw) != 0) {
      return false;
    }
  }
  // NumPy calls an empty array aligned wherever it starts.
  const size_t alignment = std::min(InfoOf(type).size, sizeof(float));
  return IsType(PyArray_DESCR(raw), type) && PyArray_ISNOTSWAPPED(raw) &&
         reinterpret_cast<uintptr_t>(PyArray_DATA(raw)) % alignment == 0;
}

}  // namespace

Array::Array(nb::object array, quern_type type)
    : object_(std::move(array)),
      data_(PyArray_DATA(Raw(object_))),
      type_(type),
      item_size_(InfoOf(type).size),
      size_(PyArray_SIZE(Raw(object_))),
      shape_(ShapeOf(object_)),
      strides_(shape_.size()) {
  ptrdiff_t contiguous = 1;
  for (int i = static_cast<int>(ndim()) - 1; i >= 0; i--) {
    strides_[i] = shape_[i] == 1 || size_ == 0
                      ? contiguous
                      : PyArray_STRIDE(Raw(object_), i) / static_cast<ptrdiff_t>(item_size_);
    contiguous *= std::max<ptrdiff_t>(static_cast<ptrdiff_t>(shape_[i]), 1);
  }
}

Array Conform(nb::handle array, quern_type type, Layout layout) {
  if (IsPlain(array, type)) {
    Array as_given(nb::borrow(array), type);
    if (as_given.Has(layout)) {
      return as_given;
    }
  }
  nb::object copy = Allocate(type, ShapeOf(array));
  Copy(array, copy);
  return {std::move(copy), type};
}

Array Input(nb::handle value, const char* name, Types types, Rank rank, Layout layout) {
  nb::object array = AsNumPy(value, name);
  const quern_type type = FindType(PyArray_DESCR(Raw(array)), name, types);
  CheckRank(array, name, rank);
  return Conform(array, type, layout);
}

Array Floats(nb::handle value, const char* name, Rank rank) {
  nb::object array = AsNumPy(value, name);
  if (PyArray_CanCastTypeTo(PyArray_DESCR(Raw(array)), RawDtype(DtypeOf(quern_type_f32)),
                            NPY_SAME_KIND_CASTING) == 0) {
    RefuseType(name, "real numbers", nb::str(array.attr("dtype")).c_str());
  }
  CheckRank(array, name, rank);
  return Conform(array, quern_type_f32, Layout::kContiguous);
}

quern_type TypeArgument(nb::handle dtype, const char* name, Types types) {
  // NumPy knows this name only once ml_dtypes is loaded.
  const bool names_bf16 = nb::isinstance<nb::str>(dtype) && dtype.equal(nb::str("bfloat16"));
  return FindType(RawDtype(ParseDtype(names_bf16 ? DtypeOf(quern_type_bf16) : dtype)), name, types);
}

Output::Output(nb::handle out, quern_type type, const Shape& shape,
               const std::vector<const Array*>& others, Layout layout, InPlace in_place) {
  Array& self = *this;
  if (!out.is_none()) {
    if (!PyArray_Check(out.ptr()) && !HasDLPack(out)) {
      RefuseType("out", "an array", nb::inst_name(out).c_str());
    }
    out_ = nb::borrow(out);
    target_ = AsNumPy(out, "out");
    FindType(PyArray_DESCR(Raw(target_)), "out", {type});
    if (ShapeOf(target_) != shape) {
      RefuseValue("out", "of shape " + Describe(shape), Describe(ShapeOf(target_)));
    }
    if (PyArray_FailUnlessWriteable(Raw(target_), "out") != 0) {
      throw nb::python_error();
    }
    if (IsPlain(target_, type)) {
      self = Array(target_, type);
      const auto clashes = [&](const Array* other) {
        const bool same_elements = data_ == other->data_ && item_size_ == other->item_size_ &&
                                   shape_ == other->shape_ && strides_ == other->strides_;
        return Overlaps(*other) && !(in_place == InPlace::kYes && same_elements);
      };
      if (Has(layout) && !OverlapsItself() && std::none_of(others.begin(), others.end(), clashes)) {
        return;
      }
    }
  }
  self = Array(Allocate(type, shape), type);
}

Result Output::Finish() const {
  if (!out_.is_valid()) {
    return nb::borrow<Result>(object_);
  }
  if (!target_.is(object_)) {
    Copy(object_, target_);
  }
  return nb::borrow<Result>(out_);
}

void ImportNumPy() {
  if (PyArray_ImportNumPyAPI() != 0) {
    throw nb::python_error();
  }
}

}  // namespace quern::python
