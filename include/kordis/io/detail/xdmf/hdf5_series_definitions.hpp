#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/xdmf/series.hpp"

namespace kordis::detail {

class Hdf5Series final : public SeriesFiles {
 public:
  Hdf5Series(Communicator comm, Path index, std::vector<std::string> variables, XdmfGrid grid,
             Ids const& ids)
      : comm_(std::move(comm)),
        index_(std::move(index)),
        variables_(std::move(variables)),
        grid_{grid.topology, std::move(grid.points), std::move(grid.elements)},
        ids_(ids) {}

  Hdf5Series(Communicator comm, Path index, std::vector<std::string> variables, SeriesMesh mesh)
      : comm_(std::move(comm)),
        index_(std::move(index)),
        variables_(std::move(variables)),
        on_root_(std::move(mesh)),
        own_places_(on_root_.points.size()),
        ids_(own_places_) {
    std::iota(own_places_.begin(), own_places_.end(), 0);
    std::size_t const each = on_root_.points_each;
    auto const rows_on_root = [&](char const* name, Stored type, std::size_t count,
                                  std::size_t columns) {
      return SpreadRows{
          {name, type, all_reduce(comm_, static_cast<std::int64_t>(count), Reduction::max),
           static_cast<std::int64_t>(columns)},
          count,
          [](std::size_t k) { return static_cast<std::int64_t>(k); }};
    };
    grid_.topology = xdmf_topology(each, on_root_.of_tets);
    grid_.points = rows_on_root("/points", Stored::float64, on_root_.points.size(), 3);
    grid_.points.get = [this](std::size_t v, double* row) {
      std::copy_n(on_root_.points[v].begin(), 3, row);
    };
    grid_.elements =
        rows_on_root("/elements", Stored::int32, on_root_.connectivity.size() / each, each);
    grid_.elements.get = [this, each](std::size_t e, double* row) {
      std::copy_n(&on_root_.connectivity[e * each], each, row);
    };
  }

  void write_mesh() override {
    on_root(comm_, [&] { make_folder(file("series")); });
    write_hdf5(comm_, file(mesh_name()), {grid_.points, grid_.elements});
  }

  std::uint32_t write_frame(std::size_t frame,
                            std::vector<std::vector<double>> variables) const override {
    for (auto& values : variables) {
      if (on_root_.gather) values = on_root_.gather(values);
    }
    std::vector<SpreadRows> tables;
    for (auto const& attribute : with(variables).attributes) tables.push_back(attribute.rows);
    return write_hdf5(comm_, file(frame_name(frame)), tables);
  }

  double bytes_for(double frames) const override {
    constexpr double in_headers = 3000;
    auto const values = static_cast<double>(grid_.points.dataset.rows * variables_.size());
    return grid_.points.dataset.bytes() + grid_.elements.dataset.bytes() +
           frames * (4 * values + in_headers);
  }

  std::string mesh_name() const override { return "series/mesh.h5"; }
  std::string frame_name(std::size_t frame) const override {
    return text("series/frame_", frame, ".h5");
  }

  bool has_frame(std::size_t frame, std::uint32_t checksum) const override {
    try {
      auto const stored = Hdf5Reader(file(frame_name(frame))).checksum();
      return stored && (checksum == 0 || *stored == checksum);
    } catch (InputError const&) {
      return false;
    }
  }

  void write_index(std::vector<double> const& times_ms,
                   std::set<std::size_t> const& left_out) const override {
    std::vector<std::vector<double>> const no_values(variables_.size());
    auto const grid = with(no_values);
    auto const mesh = grid.mesh_xml(mesh_name());
    OutputFile out(index_);
    out << "<?xml version=\"1.0\"?>\n<Xdmf Version=\"3.0\"><Domain>\n"
        << "<Grid Name=\"tissue\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
    for (std::size_t frame = 0; frame < times_ms.size(); ++frame) {
      if (left_out.count(frame) > 0) continue;
      out << R"(<Grid GridType="Uniform"><Time Value=")" << times_ms[frame] << "\"/>\n"
          << mesh << grid.attributes_xml(frame_name(frame)) << "</Grid>\n";
    }
    out << "</Grid>\n</Domain></Xdmf>\n";
    out.commit();
  }

 private:
  Path file(std::string const& name) const { return index_.parent_path() / name; }

  XdmfGrid with(std::vector<std::vector<double>> const& values) const {
    auto grid = grid_;
    for (std::size_t k = 0; k < values.size(); ++k)
      grid.add(variables_[k], /*at_points=*/true, Stored::float32, 1, values[k], ids_);
    return grid;
  }

  Communicator comm_;
  Path index_;
  std::vector<std::string> variables_;
  SeriesMesh on_root_{};  ///< if the mesh was given so
  Ids own_places_;
  XdmfGrid grid_;
  Ids const& ids_;
};

KORDIS_ONCE std::unique_ptr<SeriesFiles> hdf5_series(Communicator const& comm, Path const& index,
                                                     std::vector<std::string> const& variables,
                                                     XdmfGrid grid, Ids const& ids) {
  return std::make_unique<Hdf5Series>(comm, index, variables, std::move(grid), ids);
}

KORDIS_ONCE std::unique_ptr<SeriesFiles> hdf5_series(Communicator const& comm, Path const& index,
                                                     std::vector<std::string> const& variables,
                                                     SeriesMesh mesh) {
  return std::make_unique<Hdf5Series>(comm, index, variables, std::move(mesh));
}

}  // namespace kordis::detail
