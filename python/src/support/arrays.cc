#include "python/src/support/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "python/src/support/calls.h"
#include "python/src/support/tensors.h"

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
  const int wanted = RawDtype(DtypeOf(type))->type_num;
  return dtype->type_num == wanted || PyArray_EquivTypenums(dtype->type_num, wanted) != 0;
}

std::optional<quern_type> MatchType(PyArray_Descr* dtype, Types types) {
  for (const quern_type type : types) {
    if (IsType(dtype, type)) {
      return type;
    }
  }
  return std::nullopt;
}

bool IsReal(PyArray_Descr* dtype) {
  return PyArray_CanCastTypeTo(dtype, RawDtype(DtypeOf(quern_type_f32)), NPY_SAME_KIND_CASTING) !=
         0;
}

std::string NameOfDtype(PyArray_Descr* dtype) {
  return nb::str(nb::handle(reinterpret_cast<PyObject*>(dtype))).c_str();
}

[[noreturn]] void RefuseDtype(PyArray_Descr* dtype, const char* name, Types types,
                              const std::string& advice = "") {
  std::vector<std::string> names;
  for (const quern_type type : types) {
    names.emplace_back(NameOf(type));
  }
  RefuseType(name, Alternatives(names), NameOfDtype(dtype) + advice);
}

quern_type FindType(PyArray_Descr* dtype, const char* name, Types types) {
  const auto type = MatchType(dtype, types);
  if (!type) {
    RefuseDtype(dtype, name, types);
  }
  return *type;
}

// The call that turns a `value` of `dtype` into one of `types`, for the end of a message.
std::string Cure(nb::handle value, PyArray_Descr* dtype, const std::string& name, Types types) {
  const bool takes_f32 = std::find(types.begin(), types.end(), quern_type_f32) != types.end();
  const quern_type type = takes_f32 ? quern_type_f32 : *types.begin();
  if (!IsReal(dtype) && !(type == kComplex64 && PyDataType_ISCOMPLEX(dtype))) {
    return "";
  }
  const bool is_builtin = PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()) ||
                          PyFloat_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr());
  const std::string start =
      is_builtin ? std::string(", as NumPy reads this ") + Py_TYPE(value.ptr())->tp_name : "";
  const std::string arguments = "(" + name + ", '" + NameOf(type) + "'";
  const bool is_whole = PyDataType_ISINTEGER(dtype) || PyDataType_ISBOOL(dtype);
  if (!is_whole && type == quern_type_i8) {
    return start + ": pass quern.quantize(" + name + ", scale, zero_point)";
  }
  if (!is_whole && (type == quern_type_i16 || type == quern_type_u8)) {
    return start + ": pass quern.convert" + arguments +
           (type == quern_type_i16 ? ", 32768) if it runs from -1 to 1"
                                   : ", 255) if it runs from 0 to 1");
  }
  // convert() has no complex types, and rounds large integers.
  if (is_builtin || type == kComplex64 || type == quern_type_u32) {
    return start + ": pass numpy.asarray" + arguments + ")";
  }
  return ": pass quern.convert" + arguments + ")" +
         (is_whole ? ", with a scale= if its range must change" : "");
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
nb::object ViewOfTensor(nb::handle capsule) {
  auto tensor = std::make_unique<Tensor>();
  if (!nb::try_cast(capsule, *tensor, false)) {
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

nb::object AsNumPy(nb::handle value, const char* name, Access access = Access::kRead) {
  if (PyArray_Check(value.ptr())) {
    return nb::borrow(value);
  }
  if (!HasDLPack(value)) {
    return Own(PyArray_FROM_O(value.ptr()));
  }
  const nb::object tensor = PlainTensor(value, name, access);
  try {
    const nb::object capsule = ExportTensor(tensor);
    if (nb::object view = ViewOfTensor<nb::ndarray<nb::device::cpu>>(capsule)) {
      return view;
    }
    if (nb::object view = ViewOfTensor<nb::ndarray<nb::device::cpu, nb::ro>>(capsule)) {
      return view;
    }
    // Another dtype, for the caller to name or convert, or another device.
    return nb::module_::import_("numpy").attr("from_dlpack")(tensor);
  } catch (nb::python_error& error) {
    const nb::str reason(error.value());
    nb::raise_from(error, PyExc_TypeError,
                   "%s must be an array in the CPU's memory that DLPack can export: %s", name,
                   reason.c_str());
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

Array CheckVector(Array vector, const char* name) {
  const Shape& shape = vector.shape();
  if (std::count_if(shape.begin(), shape.end(), [](size_t extent) { return extent != 1; }) > 1) {
    RefuseValue(name, "1-D", "of shape " + Describe(shape));
  }
  return vector;
}

template <typename T>
void MoveItem(std::vector<T>& items, size_t from, size_t to) {
  const T item = items[from];
  items.erase(items.begin() + from);
  items.insert(items.begin() + to, item);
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

Array Array::As(Layout layout) && {
  return Has(layout) ? std::move(*this) : Conform(MoveAxis(0, 0).object_, type_, layout);
}

Array Array::MoveAxis(int from, int to) const {
  Shape shape = shape_;
  std::vector<npy_intp> strides(strides_.begin(), strides_.end());
  for (npy_intp& stride : strides) {
    stride *= static_cast<npy_intp>(item_size_);
  }
  MoveItem(shape, Index(from), Index(to));
  MoveItem(strides, Index(from), Index(to));
  return {MakeArray(DtypeOf(type_), shape, strides.data(), data_,
                    PyArray_FLAGS(Raw(object_)) & NPY_ARRAY_WRITEABLE, object_),
          type_};
}

Array Array::Stretch(size_t length) const {
  std::vector<npy_intp> strides(ndim());
  for (size_t i = 0; i + 1 < ndim(); i++) {
    strides[i] = strides_[i] * static_cast<npy_intp>(item_size_);
  }
  return {MakeArray(DtypeOf(type_), WithTail(1, {length}), strides.data(), data_, 0, object_),
          type_};
}

Array Input(nb::handle value, const char* name, Types types, Rank rank, Layout layout) {
  nb::object array = AsNumPy(value, name);
  PyArray_Descr* dtype = PyArray_DESCR(Raw(array));
  const auto type = MatchType(dtype, types);
  if (!type) {
    RefuseDtype(dtype, name, types, Cure(value, dtype, name, types));
  }
  CheckRank(array, name, rank);
  return Conform(array, *type, layout);
}

Array InputOrFloats(nb::handle value, const char* name, Types types) {
  const nb::object array = AsNumPy(value, name);
  const auto type = MatchType(PyArray_DESCR(Raw(array)), types);
  return type ? Conform(array, *type, Layout::kStrided) : Floats(array, name);
}

Array BooleansOrFloats(nb::handle value, const char* name, Rank rank) {
  const nb::object array = AsNumPy(value, name);
  PyArray_Descr* dtype = PyArray_DESCR(Raw(array));
  if (!IsReal(dtype) || PyDataType_ISINTEGER(dtype)) {
    RefuseType(name, "booleans or floats", NameOfDtype(dtype));
  }
  CheckRank(array, name, rank);
  return PyDataType_ISBOOL(dtype)
             ? Conform(array.attr("view")(DtypeOf(quern_type_u8)), quern_type_u8, Layout::kStrided)
             : Conform(array, quern_type_f32, Layout::kStrided);
}

Array Floats(nb::handle value, const char* name, Rank rank) {
  // NumPy's cast of one number would take as long as a small call.
  if (PyFloat_CheckExact(value.ptr()) && rank.min == 0 &&
      std::abs(PyFloat_AS_DOUBLE(value.ptr())) <= FLT_MAX) {
    Array number = Conform(Allocate(quern_type_f32, {}), quern_type_f32, Layout::kContiguous);
    *number.data<float>() = static_cast<float>(PyFloat_AS_DOUBLE(value.ptr()));
    return number;
  }
  nb::object array = AsNumPy(value, name);
  if (!IsReal(PyArray_DESCR(Raw(array)))) {
    RefuseType(name, "real numbers", NameOfDtype(PyArray_DESCR(Raw(array))));
  }
  CheckRank(array, name, rank);
  return Conform(array, quern_type_f32, Layout::kContiguous);
}

Array FloatVector(nb::handle value, const char* name, Rank rank) {
  return CheckVector(Floats(value, name, rank), name);
}

Array IntegerVector(nb::handle value, const char* name) {
  const nb::object array = AsNumPy(value, name);
  if (!PyArray_ISINTEGER(Raw(array))) {
    RefuseType(name, "integers", NameOfDtype(PyArray_DESCR(Raw(array))));
  }
  CheckRank(array, name, AtLeast(1));
  if (PyArray_SIZE(Raw(array)) != 0) {
    WholeNumber(array.attr("min")(), name, INT32_MIN, INT32_MAX);
    WholeNumber(array.attr("max")(), name, INT32_MIN, INT32_MAX);
  }
  return CheckVector(Conform(array, quern_type_i32, Layout::kContiguous), name);
}

const char* NameOf(quern_type type) { return InfoOf(type).name; }

quern_type TypeArgument(nb::handle dtype, const char* name, Types types) {
  // NumPy knows this name only once ml_dtypes is loaded.
  const bool names_bf16 = nb::isinstance<nb::str>(dtype) && dtype.equal(nb::str("bfloat16"));
  return FindType(RawDtype(ParseDtype(names_bf16 ? DtypeOf(quern_type_bf16) : dtype)), name, types);
}

Output::Output(nb::handle out, quern_type type, const Shape& shape, Others others, Layout layout,
               InPlace in_place) {
  Array& self = *this;
  if (!out.is_none()) {
    if (!PyArray_Check(out.ptr()) && !HasDLPack(out)) {
      RefuseType("out", "an array", nb::inst_name(out).c_str());
    }
    out_ = nb::borrow(out);
    target_ = AsNumPy(out, "out", Access::kWrite);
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
        return Overlaps(*other) && !(in_place == InPlace::kYes && same_elements) &&
               !(layout == Layout::kPixels && InterleavesWith(*other));
      };
      if (Has(layout) && !OverlapsItself() && std::none_of(others.begin(), others.end(), clashes)) {
        return;
      }
    }
  }
  self = Array(Allocate(type, shape), type);
}

Output Output::Along(int axis, nb::handle out, quern_type type, const Shape& shape, Others others) {
  if (axis == -1) {
    return {out, type, shape, others};
  }
  Shape seen = shape;
  MoveItem(seen, shape.size() - 1, shape.size() + axis);
  Output y(out, type, seen, {}, Layout::kStrided);
  if (!y.out_.is_valid()) {
    y.out_ = y.target_ = y.object_;
  }
  Array& written = y;
  written = Array(Allocate(type, shape), type);
  // Finish() copies from a view that has the caller's order of axes.
  y.object_ = written.MoveAxis(-1, axis).object_;
  return y;
}

void Output::Load() const {
  if (!target_.is(object_)) {
    Copy(target_, object_);
  }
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
