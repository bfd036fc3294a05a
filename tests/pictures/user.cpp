// A program that draws, and has its own copies of stb before and after Kordis' headers.

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include "kordis/io/picture.hpp"
#include "kordis/mesh/generate.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

int main() {
  auto const mesh = kordis::make_biventricle(4);
  std::vector<double> voltage_mV;
  for (auto const& point : mesh.points) voltage_mV.push_back(point[2] < -30 ? 20 : -85);
  kordis::io::write_surface_picture("released.png", mesh, voltage_mV, "As released");

  kordis::io::PictureOptions options;
  options.is_voltage = true;
  options.length_unit = "mm";
  kordis::io::write_surface_picture("voltage.png", mesh, voltage_mV, "Voltage (mV)", options);
}
