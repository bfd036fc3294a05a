#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/xdmf/series.hpp"

namespace kordis::detail {

KORDIS_ONCE XdmfSeries::XdmfSeries(Path index, SeriesMesh mesh)
    : index_(std::move(index)), mesh_(std::move(mesh)) {
  std::vector<std::int32_t> place(mesh_.points.size(), -1);
  for (auto const v : mesh_.connectivity) place[v] = 0;
  for (std::size_t v = 0; v < place.size(); ++v) {
    if (place[v] < 0) continue;
    place[v] = static_cast<std::int32_t>(used_.size());
    used_.push_back(static_cast<std::int32_t>(v));
  }
  for (auto& v : mesh_.connectivity) v = place[v];
  elements_ = mesh_.connectivity.size() / mesh_.points_each;
}

KORDIS_ONCE double XdmfSeries::bytes_for(double frames) const {
  constexpr double in_index = 700;
  auto const points = static_cast<double>(used_.size());
  return 24 * points + 4.0 * static_cast<double>(elements_) * mesh_.points_each +
         frames * (4 * points + in_index);
}

KORDIS_ONCE void XdmfSeries::write_mesh() {
  make_folder(folder());
  OutputFile out(folder() / "mesh.bin");
  for (auto const v : used_) out << raw(mesh_.points[v].data(), 3);
  out << raw(mesh_.connectivity.data(), mesh_.connectivity.size());
  out.commit();
  mesh_.points = {};
  mesh_.connectivity = {};
}

KORDIS_ONCE std::uint32_t XdmfSeries::write_frame(std::size_t frame,
                                                  std::vector<double> const& values) const {
  std::vector<float> narrow;
  narrow.reserve(used_.size());
  for (auto const v : used_) narrow.push_back(static_cast<float>(values[v]));
  OutputFile out(folder() / frame_name(frame));
  out << raw(narrow.data(), narrow.size());
  out.commit();
  return checksum_of(raw(narrow.data(), narrow.size()));
}

KORDIS_ONCE void XdmfSeries::write_index(std::vector<double> const& times_ms,
                                         std::set<std::size_t> const& left_out) const {
  constexpr char const* shapes[] = {"", "", "Polyline", "Triangle",  "Quadrilateral",
                                    "", "", "",         "Hexahedron"};
  OutputFile out(index_);
  auto const item = [&](char const* type, std::size_t rows, int columns, std::size_t seek,
                        std::string const& file) {
    out << "<DataItem Format=\"Binary\" " << type << " Endian=\""
        << (host_is_big_endian() ? "Big" : "Little") << "\" Dimensions=\"" << rows
        << (columns > 1 ? text(" ", columns) : "") << "\" Seek=\"" << seek << "\">series/" << file
        << "</DataItem>";
  };
  out << "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n"
      << "<Grid Name=\"tissue\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
  for (std::size_t frame = 0; frame < times_ms.size(); ++frame) {
    if (left_out.count(frame) > 0) continue;
    out << R"(<Grid GridType="Uniform"><Time Value=")" << times_ms[frame]
        << "\"/>\n<Topology TopologyType=\""
        << (mesh_.of_tets ? "Tetrahedron" : shapes[mesh_.points_each]) << "\" NumberOfElements=\""
        << elements_ << "\" NodesPerElement=\"" << mesh_.points_each << "\">";
    item(R"(NumberType="Int" Precision="4")", elements_, mesh_.points_each, 24 * used_.size(),
         "mesh.bin");
    out << "</Topology>\n<Geometry GeometryType=\"XYZ\">";
    item(R"(NumberType="Float" Precision="8")", used_.size(), 3, 0, "mesh.bin");
    out << "</Geometry>\n<Attribute Name=\"V_mV\" AttributeType=\"Scalar\" Center=\"Node\">";
    item(R"(NumberType="Float" Precision="4")", used_.size(), 1, 0, frame_name(frame));
    out << "</Attribute></Grid>\n";
  }
  out << "</Grid>\n</Domain></Xdmf>\n";
  out.commit();
}

}  // namespace kordis::detail
