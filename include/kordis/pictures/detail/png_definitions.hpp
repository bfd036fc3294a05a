#pragma once

#include <string>
#include <utility>

#include "kordis/io/detail/output_file.hpp"
#include "kordis/pictures/detail/png.hpp"
#include "kordis/pictures/detail/stb_image_write.hpp"

namespace kordis::detail {

KORDIS_ONCE void write_png_file(Path const& path, int width, int height,
                                std::vector<std::uint8_t> const& pixels) {
  std::string png;
  auto const append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<char const*>(bytes), count);
  };
  constexpr int channels = 3;
  if (stb::stbi_write_png_to_func(append, &png, width, height, channels, pixels.data(),
                                  channels * width) == 0) {
    throw RunError(path.string() + ": there is no memory to compress the picture");
  }
  OutputFile out(path);
  out << png;
  out.commit();
}

}  // namespace kordis::detail
