#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"

namespace kordis::detail {

KORDIS_ONCE void require_writable_apart(std::vector<Path> const& outputs,
                                        std::vector<Path> const& inputs) {
  for (auto const& output : outputs) {
    for (auto const& input : inputs) require_not_the_input(output, input);
    require_writable(output);
  }
}

KORDIS_ONCE void require_mesh_writable(Path const& output, std::vector<Path> const& inputs,
                                       TetMesh const& mesh, double array_values) {
  auto const& format = output_mesh_format(output);
  if (is_xdmf(output)) require_hdf5(output.string());
  require_writable_apart(mesh_files_to_write(output, mesh), inputs);
  auto const points = static_cast<double>(mesh.points.size());
  auto const tets = static_cast<double>(mesh.tets.size());
  require_disk_space(output, format.bytes_per_point * points + format.bytes_per_tet * tets +
                                 format.bytes_per_array_value * array_values);
}

KORDIS_ONCE void warn_of_losses(Path const& file, io::MeshData const& data,
                                cases::Reporter const& reporter) {
  auto const& format = output_mesh_format(file);
  std::vector<std::string> lost;
  for (bool const at_points : {true, false}) {
    for (auto const& entry : at_points ? data.point_data : data.cell_data) {
      if (format.holds != nullptr && !format.holds(data, entry.first, at_points))
        lost.push_back(excerpt(entry.first));
    }
  }
  if (!lost.empty()) {
    reporter.warning(file.string() + ": the format cannot hold the arrays " + join(lost) +
                     "; use .vtu for those");
  }
  std::string const change = format.warning != nullptr ? format.warning(file, data) : "";
  if (!change.empty()) reporter.warning(file.string() + ": " + change);
}

KORDIS_ONCE void warn_of_new_numbers(Path const& file, cases::Reporter const& reporter) {
  reporter.warning(file.string() +
                   ": welding has renumbered the points, so the input's vertex lists do not fit "
                   "this file");
}

KORDIS_ONCE void write_from_millimetres(Path const& file, io::MeshData data,
                                        cases::Reporter const& reporter) {
  warn_of_losses(file, data, reporter);
  double const factor = 1 / millimetres_per(unit_of_mesh(file));
  for (auto& p : data.mesh.points) p = point(factor * vec(p));
  io::write_mesh(file, data);
}

KORDIS_ONCE std::string name_with_companions(Path const& file) {
  std::vector<std::string> names;
  for (auto const& path : main_mesh_files(file)) names.push_back(path.string());
  if (is_xdmf(file)) names.push_back(hdf5_file_of(file).string());
  return join(names);
}

}  // namespace kordis::detail
