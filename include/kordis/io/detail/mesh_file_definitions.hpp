#pragma once

#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/mesh_file.hpp"

namespace kordis::io {

KORDIS_ONCE MeshData read_mesh(std::filesystem::path const& path) {
  return detail::mesh_format(path).read(detail::with_mesh_extension(path));
}

KORDIS_ONCE void write_mesh(std::filesystem::path const& path, MeshData const& data) {
  auto const* const format = &detail::output_mesh_format(path);
  detail::require_consistent(data);
  format->write(path, data);
}

}  // namespace kordis::io
