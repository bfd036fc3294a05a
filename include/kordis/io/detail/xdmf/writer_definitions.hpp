#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"

namespace kordis::detail {

inline std::string xdmf_item(std::string const& file, Dataset const& dataset) {
  auto const quoted = xml_attribute("a", file + ":" + dataset.name);
  auto const start = quoted.find('"') + 1;
  return text("<DataItem Format=\"HDF\" DataType=\"", is_integer(dataset.type) ? "Int" : "Float",
              "\" Precision=\"", bytes_of(dataset.type), "\" Dimensions=\"", dataset.rows,
              dataset.columns > 1 ? text(" ", dataset.columns) : "", "\">",
              quoted.substr(start, quoted.size() - start - 1), "</DataItem>");
}

KORDIS_ONCE void XdmfGrid::add(std::string const& name, bool at_points, Stored type,
                               std::int64_t columns, std::vector<double> const& values,
                               Ids const& ids) {
  // Any other name could mean something to HDF5 or to XDMF.
  bool const is_plain = !name.empty() && std::all_of(name.begin(), name.end(), [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
  Dataset const dataset{
      text(at_points ? "/point_" : "/cell_", is_plain ? name : text("-", attributes.size())), type,
      (at_points ? points : elements).dataset.rows, columns};
  attributes.push_back({name,
                        at_points,
                        {dataset, ids.size(), [&ids](std::size_t i) { return ids[i]; },
                         [&values, columns](std::size_t i, double* row) {
                           for (std::int64_t c = 0; c < columns; ++c)
                             row[c] = values[i * columns + c];
                         }}});
}

KORDIS_ONCE void XdmfGrid::add(Communicator const& comm, NamedArrays const& arrays, bool at_points,
                               Ids const& ids) {
  for (auto const& [name, array] : arrays) {
    Stored type = Stored::float64;
    if (array.components == 3 && (name == "fiber" || name == "sheet" || name == "normal"))
      type = Stored::float32;
    if (array.is_integer && all_reduce(comm, all_whole(array.values), Reduction::min))
      type = Stored::int32;
    add(name, at_points, type, array.components, array.values, ids);
  }
}

KORDIS_ONCE std::string XdmfGrid::mesh_xml(std::string const& file) const {
  return text("<Topology TopologyType=\"", topology, "\" NumberOfElements=\"",
              elements.dataset.rows, "\" NodesPerElement=\"", elements.dataset.columns, "\">",
              xdmf_item(file, elements.dataset), "</Topology>\n<Geometry GeometryType=\"XYZ\">",
              xdmf_item(file, points.dataset), "</Geometry>\n");
}

KORDIS_ONCE std::string XdmfGrid::attributes_xml(std::string const& file) const {
  std::string xml;
  for (auto const& [name, at_points, rows] : attributes) {
    auto const columns = rows.dataset.columns;
    xml +=
        text("<Attribute", xml_attribute("Name", name), " AttributeType=\"",
             columns == 1 ? "Scalar" : (columns == 3 ? "Vector" : "Matrix"), "\" Center=\"",
             at_points ? "Node" : "Cell", "\">", xdmf_item(file, rows.dataset), "</Attribute>\n");
  }
  return xml;
}

KORDIS_ONCE XdmfGrid xdmf_grid(TetMesh const& local, MeshNumbering const& numbering) {
  auto const& ids = numbering.point_ids;
  auto const tet_id = [&numbering](std::size_t e) { return numbering.tet_ids[e]; };
  Stored const id_type = type_of_ids(numbering.points);
  // A segment among triangles repeats its last corner.
  bool const has_tets =
      all_reduce(numbering.comm,
                 std::any_of(local.tets.begin(), local.tets.end(),
                             [](Tet const& one) { return corner_count(one) == 4; }),
                 Reduction::max);
  int const corners = has_tets ? 4 : 3;
  XdmfGrid grid{
      has_tets ? "Tetrahedron" : "Triangle",
      {{"/points", Stored::float64, numbering.points, 3},
       ids.size(),
       [&ids](std::size_t v) { return ids[v]; },
       [&local](std::size_t v, double* row) { std::copy_n(local.points[v].begin(), 3, row); }},
      {{"/elements", id_type, numbering.tets, corners},
       local.tets.size(),
       tet_id,
       [&local, &ids, corners](std::size_t e, double* row) {
         for (int k = 0; k < corners; ++k) row[k] = static_cast<double>(ids[local.tets[e][k]]);
       }}};
  grid.attributes.push_back({"tag",
                             /*at_points=*/false,
                             {{tags_dataset, Stored::int32, numbering.tets},
                              local.tet_tags.size(),
                              tet_id,
                              [&local](std::size_t e, double* row) { *row = local.tet_tags[e]; }}});

  // The tags, by the row at which their triangles end.
  auto const ends = std::make_shared<std::map<std::size_t, int>>();
  std::size_t count = 0;
  auto const name = [&](int tag, int dimension, std::string const& words) {
    if (!words.empty())
      grid.names +=
          text("<map", xml_attribute("key", words), " dim=\"", dimension, "\">", tag, "</map>");
  };
  for (auto const& [tag, words] : local.volume_names) name(tag, 3, words);
  for (auto const& [tag, surface] : numbering.surfaces) {
    if (surface.triangles.empty()) continue;
    (*ends)[count += surface.triangles.size()] = tag;
    name(tag, 2, surface.name);
  }
  auto const rows = all_reduce(numbering.comm, static_cast<std::int64_t>(count), Reduction::max);
  auto const own_place = [](std::size_t k) { return static_cast<std::int64_t>(k); };
  grid.hidden.push_back({{triangles_dataset, id_type, rows, 3},
                         count,
                         own_place,
                         [ends, &numbering](std::size_t k, double* row) {
                           auto const [end, tag] = *ends->upper_bound(k);
                           auto const& triangles = numbering.surfaces.at(tag).triangles;
                           for (auto const id : triangles[triangles.size() - (end - k)])
                             *row++ = static_cast<double>(id);
                         }});
  grid.hidden.push_back(
      {{triangle_tags_dataset, Stored::int32, rows},
       count,
       own_place,
       [ends](std::size_t k, double* row) { *row = ends->upper_bound(k)->second; }});
  return grid;
}

KORDIS_ONCE void write_xdmf(Communicator const& comm, Path const& path, XdmfGrid const& grid) {
  std::string const file = hdf5_file_of(path).filename().string();
  if (file.find(':') != std::string::npos)
    throw InputError(path.string() + ": XDMF cannot refer to a file with a colon in its name");
  std::vector<SpreadRows> tables{grid.points, grid.elements};
  for (auto const& attribute : grid.attributes) tables.push_back(attribute.rows);
  tables.insert(tables.end(), grid.hidden.begin(), grid.hidden.end());
  std::optional<OutputFile> out;
  on_root(comm, [&] { out.emplace(path); });
  std::uint32_t const checksum = write_hdf5(comm, hdf5_file_of(path), tables);
  on_root(comm, [&] {
    *out << "<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\" KordisChecksum=\"" << checksum
         << "\"><Domain><Grid Name=\"mesh\" GridType=\"Uniform\">\n"
         << grid.mesh_xml(file) << grid.attributes_xml(file);
    if (!grid.names.empty()) {
      *out << R"(<Information Name="Information" Value="names"><![CDATA[<main>)" << grid.names
           << "</main>]]></Information>\n";
    }
    *out << "</Grid></Domain></Xdmf>\n";
    out->commit();
  });
}

KORDIS_ONCE void write_xdmf(Path const& path, io::MeshData const& local,
                            MeshNumbering const& numbering) {
  auto grid = xdmf_grid(local.mesh, numbering);
  if (local.cell_data.count("tag") > 0) grid.attributes.clear();
  grid.add(numbering.comm, local.point_data, /*at_points=*/true, numbering.point_ids);
  grid.add(numbering.comm, local.cell_data, /*at_points=*/false, numbering.tet_ids);
  write_xdmf(numbering.comm, path, grid);
}

}  // namespace kordis::detail
