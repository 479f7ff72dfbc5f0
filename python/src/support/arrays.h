// Arrays in and out. One that the C library can take as it is goes in without a copy; any other is
// copied, so that a binding sees only the layout that it asked for, aligned and in native order.
#ifndef QUERN_PYTHON_SUPPORT_ARRAYS_H
#define QUERN_PYTHON_SUPPORT_ARRAYS_H

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "python/src/support/arguments.h"
#include "quern/base.h"

namespace quern::python {

QUERN_HINTED_OBJECT(ArrayLike, "quern.typing.ArrayLike");
QUERN_HINTED_OBJECT(DTypeLike, "numpy.typing.DTypeLike");
QUERN_HINTED_OBJECT(Result, "quern.typing.Array");
// The `out=` argument, which may be None.
QUERN_HINTED_OBJECT(Out, "quern.typing.Array");

// Pairs of f32, which the C API has no type for.
inline constexpr auto kComplex64 = static_cast<quern_type>(15);

using Types = std::initializer_list<quern_type>;
using Shape = std::vector<size_t>;

// How many dimensions an argument may have: 2, {1, 3}, AtLeast(1), or {} for any number.
struct Rank {
  Rank() = default;
  Rank(size_t exactly) : min(exactly), max(exactly) {}
  Rank(size_t least, size_t most) : min(least), max(most) {}
  size_t min = 0;
  size_t max = SIZE_MAX;
};
inline Rank AtLeast(size_t rank) { return {rank, SIZE_MAX}; }

enum class Layout {
  kContiguous,
  // Contiguous within the first axis, whose stride is at least a row.
  kRows,
  // The last axis is contiguous, and its runs are evenly spaced: some channels of a wider image.
  kPixels,
  // Any strides, negative ones too. An input's may be 0; an output's elements are distinct.
  kStrided,
};

// A reference to a NumPy array, with a copy of its geometry: another thread may reshape the array.
// Its accessors need no GIL, but copying and destroying it do.
class Array {
 public:
  Array() = default;
  // False for an optional argument that was None. Then data() is null.
  explicit operator bool() const { return object_.is_valid(); }

  template <typename T = void>
  T* data() const {
    return static_cast<T*>(data_);
  }
  // The address `offset` elements from data().
  void* At(ptrdiff_t offset) const {
    return data<char>() + offset * static_cast<ptrdiff_t>(item_size_);
  }
  quern_type type() const { return type_; }
  size_t size() const { return size_; }
  size_t ndim() const { return shape_.size(); }
  const Shape& shape() const { return shape_; }
  // Negative axes count from the end.
  size_t shape(int axis) const { return shape_[Index(axis)]; }
  // In elements. An axis of one element, or of an empty array, has its contiguous stride.
  ptrdiff_t stride(int axis) const { return strides_[Index(axis)]; }

  // For Layout::kPixels: from one run of the last axis to the next, or 0 if there are no gaps.
  size_t PixelStride() const;

  size_t bytes() const { return size_ * item_size_; }
  bool Has(Layout layout) const;
  // This array if it has `layout`, and otherwise a copy.
  Array As(Layout layout) &&;
  // A view, as numpy.moveaxis gives.
  Array MoveAxis(int from, int to) const;
  // A view whose last axis, of one element, is repeated `length` times.
  Array Stretch(size_t length) const;

  // For leading axes that are a batch: the product of all but the last `trailing` dimensions, and
  // the shape with those replaced by `tail`.
  size_t Batch(size_t trailing) const;
  Shape WithTail(size_t trailing, std::initializer_list<size_t> tail) const;

 private:
  friend class Output;
  friend Array Conform(nb::handle array, quern_type type, Layout layout);

  Array(nb::object array, quern_type type);
  size_t Index(int axis) const { return axis < 0 ? ndim() + axis : axis; }
  bool OverlapsItself() const;
  bool Overlaps(const Array& other) const;
  // For one whose PixelStride() is not 0.
  bool HasPixels() const;
  // Whether the two are different channels of the same pixels.
  bool InterleavesWith(const Array& other) const;

  nb::object object_;
  void* data_ = nullptr;
  quern_type type_ = quern_type_f32;
  size_t item_size_ = 0;
  size_t size_ = 0;
  Shape shape_;
  std::vector<ptrdiff_t> strides_;
};

// An argument that must have one of `types`. Never write to it.
Array Input(nb::handle value, const char* name, Types types, Rank rank = {},
            Layout layout = Layout::kContiguous);

// Coefficients, such as a mask, a window or scales: any real numbers, as contiguous f32.
Array Floats(nb::handle value, const char* name, Rank rank = {});

// Coefficients along one axis, beside any number of axes of 1.
Array FloatVector(nb::handle value, const char* name, Rank rank = AtLeast(1));
// The same for integers of any type whose values fit, as i32.
Array IntegerVector(nb::handle value, const char* name);

// A strided argument of one of `types`, or any other real numbers as f32.
Array InputOrFloats(nb::handle value, const char* name, Types types);

// A strided mask: booleans as u8, or floats of any type as f32. Integers could mean either.
Array BooleansOrFloats(nb::handle value, const char* name, Rank rank);

// NumPy's name for it.
const char* NameOf(quern_type type);

// The type that a `dtype=` argument names, which must be one of `types`.
quern_type TypeArgument(nb::handle dtype, const char* name, Types types);

size_t Product(const Shape& shape);

// "(2, 3)", for messages.
std::string Describe(const Shape& shape);

// Whether the C call allows its output to be exactly an input.
enum class InPlace { kNo, kYes };

using Others = std::initializer_list<const Array*>;

// Where a result goes: a new array if `out` is None, `out` itself if it has `layout` and overlaps
// none of `others`, and otherwise a temporary that Finish() copies to `out`. So the result is as if
// every input were read first, and `out` is untouched if the call fails.
class Output : public Array {
 public:
  Output(nb::handle out, quern_type type, const Shape& shape, Others others,
         Layout layout = Layout::kContiguous, InPlace in_place = InPlace::kNo);

  // For a call that writes a contiguous `shape`, whose last axis the caller sees at `axis`.
  static Output Along(int axis, nb::handle out, quern_type type, const Shape& shape, Others others);

  // Brings in what `out` holds, for a call that adds to it.
  void Load() const;

  // What to return to Python, once the elements are written.
  Result Finish() const;

 private:
  nb::object out_;
  nb::object target_;
};

// Loads NumPy's C API, as the module is imported.
void ImportNumPy();

}  // namespace quern::python

#endif
