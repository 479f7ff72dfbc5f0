#include "python/src/support/images.h"

#include <algorithm>

namespace quern::python {
namespace {

// Empty for anything but a Pillow image.
std::string ModeOf(nb::handle image) {
  // Looked up by a C string, a missing attribute would cost an exception.
  static const nb::handle getbands = nb::str("getbands").release();
  return nb::hasattr(image, getbands) ? nb::cast<std::string>(image.attr("mode")) : "";
}

bool HasTransparency(nb::handle image) {
  return nb::getattr(image, "has_transparency_data", nb::none()).ptr() == Py_True;
}

nb::object InMode(nb::handle image, const char* mode) { return image.attr("convert")(mode); }

quern_type TypeOfMode(const std::string& mode) {
  if (mode.rfind("I;16", 0) == 0) {
    return quern_type_u16;
  }
  return mode == "I" ? quern_type_i32 : mode == "F" ? quern_type_f32 : quern_type_u8;
}

}  // namespace

nb::object WithPlainBands(nb::handle image, const char* name) {
  const std::string mode = ModeOf(image);
  if (mode == "LAB") {
    RefuseValue(name, "of unsigned bands",
                std::string("in mode 'LAB': pass ") + name + ".convert('RGB')");
  }
  if (mode == "P" || mode == "PA") {
    return InMode(image, mode == "PA" || HasTransparency(image) ? "RGBA" : "RGB");
  }
  return mode == "1" ? InMode(image, "L") : nb::borrow(image);
}

nb::object WithPlainColours(nb::handle image, bool alpha) {
  const std::string mode = ModeOf(image);
  const bool is_opaque_enough = !alpha || !HasTransparency(image);
  // Pillow would clip a deeper mode to 8 bits, so that is left to be refused.
  if (mode.empty() || mode == "RGBA" || TypeOfMode(mode) != quern_type_u8 ||
      ((mode == "1" || mode == "L" || mode == "RGB") && is_opaque_enough)) {
    return nb::borrow(image);
  }
  // Pillow takes some modes to colours only in two steps.
  const nb::object straight = mode == "La"     ? InMode(image, "LA")
                              : mode == "RGBa" ? InMode(image, "RGBA")
                              : mode == "LAB"  ? InMode(image, "RGB")
                                               : WithPlainBands(image, "image");
  return InMode(straight, alpha ? "RGBA" : "RGB");
}

Array InputImage(nb::handle value, Types types, size_t most_channels) {
  const std::string mode = ModeOf(value);
  if (!mode.empty() && std::find(types.begin(), types.end(), TypeOfMode(mode)) == types.end()) {
    RefuseType("image", "in a mode that this call takes, such as 'L' or 'RGB'",
               "in mode '" + mode + "': pass quern.convert(image, 'uint8', 255 / white), where " +
                   "white is the value of white, such as 65535");
  }
  Array image = Input(mode.empty() ? nb::borrow(value) : WithPlainBands(value, "image"), "image",
                      types, {2, 3}, Layout::kRows);
  if (ChannelsOf(image) < 1 || ChannelsOf(image) > most_channels) {
    RefuseValue(
        "image",
        "of shape (height, width) or (height, width, 1 to " + std::to_string(most_channels) + ")",
        Describe(image.shape()));
  }
  return image;
}

std::vector<float> PerChannel(const Array& numbers, const char* name, size_t channels) {
  const float* first = numbers.data<float>();
  if (numbers.size() != 1 && numbers.size() != channels) {
    RefuseValue(name, "a number or " + std::to_string(channels) + " of them",
                "of shape " + Describe(numbers.shape()));
  }
  return numbers.size() == 1 ? std::vector<float>(channels, *first)
                             : std::vector<float>(first, first + channels);
}

}  // namespace quern::python
