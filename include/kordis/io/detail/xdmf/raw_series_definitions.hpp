#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/xdmf/series.hpp"

namespace kordis::detail {

class RawSeries final : public SeriesFiles {
 public:
  /// Keeps only the points that the elements use.
  RawSeries(Communicator comm, Path index, SeriesMesh mesh)
      : comm_(std::move(comm)),
        index_(std::move(index)),
        mesh_(std::move(mesh)),
        elements_(mesh_.connectivity.size() / mesh_.points_each) {
    std::vector<std::int32_t> place(mesh_.points.size(), -1);
    for (auto const v : mesh_.connectivity) place[v] = 0;
    for (std::size_t v = 0; v < place.size(); ++v) {
      if (place[v] < 0) continue;
      place[v] = static_cast<std::int32_t>(used_.size());
      used_.push_back(static_cast<std::int32_t>(v));
    }
    for (auto& v : mesh_.connectivity) v = place[v];
  }

  void write_mesh() override {
    on_root(comm_, [&] {
      make_folder(file("series"));
      OutputFile out(file(mesh_name()));
      for (auto const v : used_) out << raw(mesh_.points[v].data(), 3);
      out << raw(mesh_.connectivity.data(), mesh_.connectivity.size());
      out.commit();
    });
    std::vector<Point>().swap(mesh_.points);
    std::vector<std::int32_t>().swap(mesh_.connectivity);
  }

  std::uint32_t write_frame(std::size_t frame,
                            std::vector<std::vector<double>> variables) const override {
    auto const values = mesh_.gather(variables.front());
    std::vector<float> narrow;
    on_root(comm_, [&] {
      narrow.reserve(used_.size());
      for (auto const v : used_) narrow.push_back(static_cast<float>(values[v]));
      OutputFile out(file(frame_name(frame)));
      out << raw(narrow.data(), narrow.size());
      out.commit();
    });
    return checksum_of(raw(narrow.data(), narrow.size()));
  }

  double bytes_for(double frames) const override {
    constexpr double in_index = 700;
    auto const points = static_cast<double>(used_.size());
    return 24 * points + 4.0 * static_cast<double>(elements_) * mesh_.points_each +
           frames * (4 * points + in_index);
  }

  std::string mesh_name() const override { return "series/mesh.bin"; }
  std::string frame_name(std::size_t frame) const override {
    return text("series/V_", frame, ".bin");
  }

  bool has_frame(std::size_t frame, std::uint32_t checksum) const override {
    std::error_code absent;
    Path const path = file(frame_name(frame));
    return std::filesystem::file_size(path, absent) == used_.size() * sizeof(float) &&
           (checksum == 0 || checksum_of_file(path) == checksum);
  }

  void write_index(std::vector<double> const& times_ms,
                   std::set<std::size_t> const& left_out) const override {
    OutputFile out(index_);
    auto const item = [&](char const* type, std::size_t rows, int columns, std::size_t seek,
                          std::string const& name) {
      out << "<DataItem Format=\"Binary\" " << type << " Endian=\""
          << (host_is_big_endian() ? "Big" : "Little") << "\" Dimensions=\"" << rows
          << (columns > 1 ? text(" ", columns) : "") << "\" Seek=\"" << seek << "\">" << name
          << "</DataItem>";
    };
    out << "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n"
        << "<Grid Name=\"tissue\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
    for (std::size_t frame = 0; frame < times_ms.size(); ++frame) {
      if (left_out.count(frame) > 0) continue;
      out << R"(<Grid GridType="Uniform"><Time Value=")" << times_ms[frame]
          << "\"/>\n<Topology TopologyType=\"" << xdmf_topology(mesh_.points_each, mesh_.of_tets)
          << "\" NumberOfElements=\"" << elements_ << "\" NodesPerElement=\"" << mesh_.points_each
          << "\">";
      item(R"(NumberType="Int" Precision="4")", elements_, mesh_.points_each, 24 * used_.size(),
           mesh_name());
      out << "</Topology>\n<Geometry GeometryType=\"XYZ\">";
      item(R"(NumberType="Float" Precision="8")", used_.size(), 3, 0, mesh_name());
      out << "</Geometry>\n<Attribute Name=\"V_mV\" AttributeType=\"Scalar\" Center=\"Node\">";
      item(R"(NumberType="Float" Precision="4")", used_.size(), 1, 0, frame_name(frame));
      out << "</Attribute></Grid>\n";
    }
    out << "</Grid>\n</Domain></Xdmf>\n";
    out.commit();
  }

 private:
  template <class T>
  static std::string_view raw(T const* values, std::size_t count) {
    return {reinterpret_cast<char const*>(values), count * sizeof(T)};
  }

  Path file(std::string const& name) const { return index_.parent_path() / name; }

  Communicator comm_;
  Path index_;
  SeriesMesh mesh_;
  std::size_t elements_;
  std::vector<std::int32_t> used_;
};

KORDIS_ONCE std::unique_ptr<SeriesFiles> raw_series(Communicator const& comm, Path const& index,
                                                    SeriesMesh mesh) {
  return std::make_unique<RawSeries>(comm, index, std::move(mesh));
}

}  // namespace kordis::detail
