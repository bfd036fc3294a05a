#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/mesh_share.hpp"
#include "kordis/io/detail/xdmf/reader.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/mesh/refine_fields.hpp"
#include "kordis/parallel/detail/partitioner.hpp"
#include "kordis/parallel/detail/refine_share.hpp"
#include "kordis/parallel/detail/rind.hpp"
#include "kordis/parallel/detail/spread_mesh.hpp"

namespace kordis {
namespace detail {

inline bool is_skipped(io::ShareOptions const& options, std::string const& name) {
  return std::count(options.skipped_arrays.begin(), options.skipped_arrays.end(), name) > 0;
}

/// Collective. Gives the share its points, tets and most of its numbering.
inline void spread(Slabs const& slabs, std::vector<Point> const& points, NumberedTets tets,
                   io::ShareOptions const& options, io::MeshShare& share) {
  auto parts = normalized_shares(options.rank_shares, slabs.comm().size());
  if (options.effort == Partitioning::scattered)
    parts = scattered_parts(static_cast<std::size_t>(slabs.rows()), parts);
  share.local.mesh = MeshSpreader(slabs, points, std::move(tets))
                         .spread(parts, options.balances_tets, share.numbering);
}

/// Collective. Each rank's rows of the arrays that rank 0 has, which gives them up.
inline NamedArrays share_arrays(Slabs const& on_root, NamedArrays& whole, Ids const& ids,
                                io::ShareOptions const& options) {
  auto const& comm = on_root.comm();
  NamedArrays shared;
  for (auto left = all_reduce(comm, whole.size(), Reduction::max); left > 0; --left) {
    std::pair<std::string, io::DataArray> entry;
    if (comm.rank() == 0) entry = {whole.begin()->first, std::move(whole.begin()->second)};
    whole.erase(entry.first);
    auto const name = broadcast(comm, entry.first);
    if (is_skipped(options, name)) continue;
    auto const kind =
        broadcast(comm, std::vector{entry.second.components, entry.second.is_integer ? 1 : 0});
    shared[name] = {kind[0], on_root.fetch(entry.second.values, ids, kind[0]), kind[1] != 0};
  }
  return shared;
}

/// Collective.
inline std::map<int, std::string> broadcast_names(Communicator const& comm,
                                                  std::map<int, std::string> names) {
  std::vector<int> tags;
  tags.reserve(names.size());
  for (auto const& entry : names) tags.push_back(entry.first);
  for (int const tag : broadcast(comm, tags)) names[tag] = broadcast(comm, names[tag]);
  return names;
}

/// Collective. Each rank reads a slab of each array, and passes its rows on.
inline io::MeshShare read_together(Communicator const& comm, XdmfIndex const& index,
                                   io::ShareOptions const& options) {
  std::optional<XdmfData> data;
  check_collectively(comm, [&] { data.emplace(index); });
  auto const points = Slabs::even(comm, index.points.rows());
  auto const tets = Slabs::even(comm, index.elements.rows());
  auto const read_tets = [&](std::size_t first, std::size_t last) {
    std::vector<NumberedTet> rows(last - first);
    check_collectively(comm, [&] {
      std::int64_t id = tets.first() + static_cast<std::int64_t>(first);
      auto const corners =
          data->corners(index.elements, id, static_cast<std::int64_t>(rows.size()));
      for (std::size_t e = 0; e < rows.size(); ++e) {
        rows[e].id = id++;
        for (int k = 0; k < 4; ++k)
          rows[e].corners[k] = corners[index.corners() * e + std::min(k, index.corners() - 1)];
      }
    });
    return rows;
  };
  io::MeshShare share;
  auto& numbering = share.numbering;
  {
    std::vector<Point> slab;
    check_collectively(comm, [&] {
      require_memory(index.file.string() + ", on each rank,", 60 * static_cast<double>(tets.size()),
                     "Use more machines");
      slab = data->points(points.first(), points.size());
    });
    spread(points, slab, {static_cast<std::size_t>(tets.size()), read_tets}, options, share);
  }
  numbering.tets = tets.rows();
  share.local.mesh.volume_names = index.volume_names;
  on_root(comm, [&] { numbering.surfaces = data->surfaces(); });
  for (auto const& attribute : index.attributes) {
    bool const is_tags = attribute.item.dataset == tags_dataset;
    if (!is_tags && is_skipped(options, attribute.name)) continue;
    auto const& slabs = attribute.at_points ? points : tets;
    io::DataArray array;
    check_collectively(comm,
                       [&] { array = data->array(attribute.item, slabs.first(), slabs.size()); });
    array.values =
        slabs.fetch(array.values, attribute.at_points ? numbering.point_ids : numbering.tet_ids,
                    array.components);
    if (is_tags) {
      share.local.mesh.tet_tags.assign(array.values.begin(), array.values.end());
    } else {
      (attribute.at_points ? share.local.point_data : share.local.cell_data)[attribute.name] =
          std::move(array);
    }
  }
  share.local.mesh.tet_tags.resize(share.local.mesh.tets.size());
  return share;
}

/// Collective. Empty unless Kordis wrote it.
inline std::optional<XdmfIndex> index_for_all(Communicator const& comm, Path const& path) {
  if (!is_xdmf(path)) return std::nullopt;
  std::string content;
  on_root(comm, [&] { content = read_named_text(path).content; });
  XdmfIndex index(path, broadcast(comm, content));
  return index.checksum ? std::optional(std::move(index)) : std::nullopt;
}

KORDIS_ONCE bool is_read_together(Communicator const& comm, Path const& path) {
  return index_for_all(comm, path).has_value();
}

KORDIS_ONCE io::MeshShare share_anew(io::MeshShare const& share,
                                     std::vector<std::int32_t> const& kept,
                                     io::ShareOptions const& options) {
  auto const& old = share.numbering;
  auto const slabs = Slabs::even(old.comm, old.points);
  auto const numbered = [&](std::size_t first, std::size_t last) {
    std::vector<NumberedTet> rows(last - first);
    for (std::size_t k = first; k < last; ++k) {
      rows[k - first].id = old.tet_ids[kept[k]];
      for (int c = 0; c < 4; ++c)
        rows[k - first].corners[c] = old.point_ids[share.local.mesh.tets[kept[k]][c]];
    }
    return rows;
  };
  io::MeshShare part;
  spread(slabs, slabs.store(old.point_ids, share.local.mesh.points), {kept.size(), numbered},
         options, part);
  part.numbering.tets = old.tets;
  return part;
}

/// Collective. This rank's slab of the tets, whose corners' ids are cut to 32 bits.
inline std::vector<Tet> tets_in_slab(Slabs const& slabs, io::MeshShare const& share) {
  auto const& numbering = share.numbering;
  return slabs.store<Tet>(
      numbering.tet_ids.size(), 1, [&](std::size_t e) { return numbering.tet_ids[e]; },
      [&](std::size_t e, Tet* tet) {
        for (int c = 0; c < 4; ++c)
          (*tet)[c] = static_cast<std::int32_t>(numbering.point_ids[share.local.mesh.tets[e][c]]);
      });
}

KORDIS_ONCE std::uint32_t checksum_of(io::MeshShare const& share) {
  auto const& numbering = share.numbering;
  auto const& comm = numbering.comm;
  Checksum sum;
  add_slabs(
      comm, sum,
      Slabs::even(comm, numbering.points)
          .store<std::int64_t>(
              numbering.point_ids.size(), 3, [&](std::size_t v) { return numbering.point_ids[v]; },
              [&](std::size_t v, std::int64_t* row) {
                for (double const x : share.local.mesh.points[v])
                  *row++ = static_cast<std::int64_t>(std::floor(1000 * x + 0.382));
              }));
  add_slabs(comm, sum, tets_in_slab(Slabs::even(comm, numbering.tets), share));
  return sum.value();
}

}  // namespace detail

namespace io {

KORDIS_ONCE MeshShare share_mesh(Communicator const& comm, MeshData whole,
                                 ShareOptions const& options) {
  using namespace detail;
  on_root(comm, [&] { require_consistent(whole); });
  auto const on_root_of = [&](std::size_t rows) {
    return Slabs::on_root(comm, all_reduce(comm, static_cast<std::int64_t>(rows), Reduction::max));
  };
  auto const points = on_root_of(whole.mesh.points.size());
  auto const tets = on_root_of(whole.mesh.tets.size());
  MeshShare share;
  auto& numbering = share.numbering;
  auto& mesh = share.local.mesh;
  if (options.balances_tets && comm.size() > 1) {
    auto const numbered = [&](std::size_t first, std::size_t last) {
      std::vector<NumberedTet> rows;
      for (std::size_t e = first; e < last; ++e) {
        auto const& [a, b, c, d] = whole.mesh.tets[e];
        rows.push_back({static_cast<std::int64_t>(e), {a, b, c, d}});
      }
      return rows;
    };
    spread(points, whole.mesh.points, {whole.mesh.tets.size(), numbered}, options, share);
  } else {
    auto piece = cut_mesh(comm, whole.mesh, options.effort, options.rank_shares);
    mesh.points = std::move(piece.points);
    mesh.tets = std::move(piece.tets);
    numbering.comm = comm;
    numbering.points = points.rows();
    numbering.point_ids.assign(piece.global_ids.begin(), piece.global_ids.end());
    numbering.tet_ids.assign(piece.tet_ids.begin(), piece.tet_ids.end());
    numbering.owners = std::move(piece.owners);
    numbering.partitioner = partitioner;
  }
  numbering.tets = tets.rows();
  numbering.surfaces = surfaces_by_id(whole.mesh);
  whole.mesh.tet_tags.resize(whole.mesh.tets.size());
  mesh.tet_tags = tets.fetch(whole.mesh.tet_tags, numbering.tet_ids);
  mesh.volume_names = broadcast_names(comm, whole.mesh.volume_names);
  whole.mesh = {};
  share.local.point_data = share_arrays(points, whole.point_data, numbering.point_ids, options);
  share.local.cell_data = share_arrays(tets, whole.cell_data, numbering.tet_ids, options);
  share.local.notes = std::move(whole.notes);
  return share;
}

KORDIS_ONCE MeshShare read_mesh_share(Communicator const& comm, std::filesystem::path const& path,
                                      ShareOptions const& options) {
  if (auto const index = detail::index_for_all(comm, path))
    return detail::read_together(comm, *index, options);
  MeshData whole;
  detail::on_root(comm, [&] { whole = read_mesh(path); });
  return share_mesh(comm, std::move(whole), options);
}

KORDIS_ONCE void refine(MeshShare& share, int times) {
  for (; times > 0; --times) {
    auto const parents = detail::refine_share(share.local.mesh, share.numbering);
    for (auto& entry : share.local.cell_data)
      FieldRefiner::refine_in_tets(entry.second.values, entry.second.components);
    for (auto& entry : share.local.point_data) {
      auto& array = entry.second;
      std::size_t const width = array.components;
      auto const coarse = std::exchange(array.values, {});
      array.values.reserve(parents.size() * width);
      for (auto const& [a, b] : parents) {
        for (std::size_t c = 0; c < width; ++c) {
          double const low = coarse[a * width + c];
          array.values.push_back(array.is_integer || a == b ? low
                                                            : (low + coarse[b * width + c]) / 2);
        }
      }
    }
  }
}

KORDIS_ONCE MeshData gather_mesh(MeshShare share) {
  using namespace detail;
  auto const& numbering = share.numbering;
  require_mesh_fits(static_cast<double>(std::max(numbering.tets, numbering.points)), "write .xdmf");
  auto const points = Slabs::on_root(numbering.comm, numbering.points);
  auto const tets = Slabs::on_root(numbering.comm, numbering.tets);
  MeshData whole = {{}, std::move(share.local.point_data), std::move(share.local.cell_data)};
  auto& local = share.local.mesh;
  whole.mesh.tets = tets_in_slab(tets, share);
  std::vector<Tet>().swap(local.tets);
  whole.mesh.points = points.store(numbering.point_ids, std::exchange(local.points, {}));
  local.tet_tags.resize(numbering.tet_ids.size());
  whole.mesh.tet_tags = tets.store(numbering.tet_ids, std::exchange(local.tet_tags, {}));
  for (auto& [name, array] : whole.point_data)
    array.values = points.store(numbering.point_ids, array.values, array.components);
  for (auto& [name, array] : whole.cell_data)
    array.values = tets.store(numbering.tet_ids, array.values, array.components);
  if (numbering.comm.rank() != 0) return {};
  whole.mesh.volume_names = std::move(local.volume_names);
  whole.mesh.surfaces =
      surfaces_by_number(numbering, [](std::int64_t id) { return static_cast<std::int32_t>(id); });
  return whole;
}

KORDIS_ONCE void write_mesh_share(std::filesystem::path const& path, MeshShare share) {
  auto const comm = share.numbering.comm;
  detail::check_collectively(comm, [&] { detail::require_consistent(share.local); });
  if (detail::is_xdmf(path)) return detail::write_xdmf(path, share.local, share.numbering);
  auto const whole = gather_mesh(std::move(share));
  detail::on_root(comm, [&] { write_mesh(path, whole); });
}

}  // namespace io
}  // namespace kordis
