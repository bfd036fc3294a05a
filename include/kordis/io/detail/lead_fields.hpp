#pragma once

// Electrodes' fields around a heart, as a VTU file: docs/ecg.md.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/mesh_file.hpp"

namespace kordis::detail {

inline constexpr char const* lead_fields_stamp = "kordis lead fields 1";

struct BodyFields {
  TetMesh mesh;
  std::vector<std::string> names;
  std::vector<double> values;  ///< (points, names)
};

inline void write_lead_fields(Path const& vtu, BodyFields const& fields) {
  io::MeshData data;
  data.mesh.points = fields.mesh.points;
  data.mesh.tets = fields.mesh.tets;
  data.mesh.volume_names[0] = lead_fields_stamp;
  std::size_t const count = fields.names.size();
  for (std::size_t k = 0; k < count; ++k) {
    data.mesh.volume_names[static_cast<int>(k) + 1] = fields.names[k];
    auto& values = data.point_data["Z_" + fields.names[k]].values;
    for (std::size_t at = k; at < fields.values.size(); at += count)
      values.push_back(fields.values[at]);
  }
  io::write_mesh(vtu, data);
}

inline BodyFields read_lead_fields(Path const& vtu) {
  auto data = io::read_mesh(vtu);
  auto names = std::move(data.mesh.volume_names);
  if (names[0] != lead_fields_stamp || names.size() < 2)
    throw InputError(vtu.string() +
                     ": is no lead_fields.vtu of a run, or is that of a newer Kordis");
  names.erase(0);
  BodyFields fields{std::move(data.mesh), {}, {}};
  fields.values.resize(fields.mesh.points.size() * names.size());
  for (auto const& [tag, name] : names) {
    auto const& values = data.point_data["Z_" + name].values;
    if (values.size() != fields.mesh.points.size() ||
        !std::all_of(values.begin(), values.end(), [](double z) { return std::isfinite(z); }))
      throw InputError(
          text(vtu.string(), ": the field of ", excerpt(name), " is missing or damaged"));
    for (std::size_t v = 0; v < values.size(); ++v)
      fields.values[v * names.size() + fields.names.size()] = values[v];
    fields.names.push_back(name);
  }
  return fields;
}

}  // namespace kordis::detail
