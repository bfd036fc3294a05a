#pragma once

// Takes tets out of a distributed mesh. Samples are drawn by a hash of the points' global ids, and
// sorted by those ids, so nothing depends on the partition.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "kordis/core/detail/sums.hpp"
#include "kordis/core/random.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/study/detail/tuning/track.hpp"

namespace kordis::detail {

/// A tet as it travels between ranks.
struct LooseTet {
  std::uint64_t hash;
  std::int64_t ids[4];
  Vec3<double> corners[4];
  Vec3<double> fiber;
  Vec3<double> sheet;

  KORDIS_INLINE int count() const { return ids[3] != ids[2] ? 4 : (ids[2] != ids[1] ? 3 : 2); }

  KORDIS_INLINE Vec3<double> centre() const {
    Vec3<double> sum;
    for (int k = 0; k < count(); ++k) sum += corners[k];
    return (1.0 / count()) * sum;
  }

  /// A triangle has that of a tet with its spacing, and a segment none.
  KORDIS_INLINE double volume() const {
    if (count() == 4)
      return LinearTet<double>(corners[0], corners[1], corners[2], corners[3]).volume;
    double const square =
        count() == 3 ? norm(cross(corners[1] - corners[0], corners[2] - corners[0])) : 0;
    return square * math::sqrt(square) / 6;
  }

  double extent_mm(Vec3<double> const& direction) const {
    auto const at = [&](int k) { return dot(direction, corners[k]); };
    auto const [low, high] = std::minmax({at(0), at(1), at(2), at(3)});
    // A bar needs some height to hold a sheet.
    return std::max(high - low, count() == 3 ? std::cbrt(6 * volume()) / 2 : 0);
  }
};

/// Asks for the tets in a bar, or without one for the marked tets that have a fiber. A tet smaller
/// than `volume_each` is taken with a chance in proportion to its volume.
struct TetRequest {
  bool has_bar;
  Bar bar;
  double volume_each;
};

/// What tuning needs of a distributed mesh.
struct TetSource {
  std::function<std::vector<LooseTet>(TetRequest const&)> local_tets;
  double volume;         ///< on all ranks
  double marked_volume;  ///< the same
  bool has_one_frame;    ///< one fiber and one sheet everywhere
};

/// A view has a row for each tet, one for all, or none.
template <class Vectors>
KORDIS_INLINE Vec3<double> direction_in(Vectors const& view, std::int64_t element) {
  if (length(view) == 0) return {};
  return load_row<double>(view, length(view) == 1 ? 0 : element);
}

/// The caller's views, as kernels read them.
template <class Exec, class Points, class Tets, class Vectors, class Marks>
struct MarkedTets {
  Points points;
  Tets tets;
  Array<std::int64_t, Exec> ids;
  Vectors fiber;
  Vectors sheet;
  Marks marks;

  KORDIS_INLINE bool is_marked(std::int64_t e) const {
    return (length(marks) == 0 || marks(e) != 0) && norm(direction_in(fiber, e)) > 0;
  }

  KORDIS_INLINE LooseTet operator()(std::int64_t e) const {
    LooseTet tet{0, {}, {}, direction_in(fiber, e), direction_in(sheet, e)};
    auto const [count, v] = corners_of(tets, e);
    for (int k = 0; k < count; ++k) {
      auto const id = ids(v[k]);
      tet.hash += random_bits({}, static_cast<std::uint64_t>(id)).first;
      int place = 0;
      for (int j = 0; j < count; ++j) place += ids(v[j]) < id ? 1 : 0;
      for (int copy = place; copy < (place == count - 1 ? 4 : place + 1); ++copy) {
        tet.ids[copy] = id;
        tet.corners[copy] = load_row<double>(points, v[k]);
      }
    }
    return tet;
  }

  KORDIS_INLINE bool is_wanted(TetRequest const& request, std::int64_t e) const {
    for (int k = 0; k < 4 && request.has_bar; ++k) {
      if (!request.bar.holds(load_row<double>(points, corners_of(tets, e).point[k]))) return false;
    }
    if (!request.has_bar && !is_marked(e)) return false;
    auto const tet = (*this)(e);
    return static_cast<double>(tet.hash) * 0x1p-64 * request.volume_each < tet.volume();
  }
};

template <class Exec, class Mesh>
std::vector<LooseTet> wanted_tets(Exec const& exec, Mesh const& mesh, TetRequest const& request) {
  auto const wanted = indices_where(
      exec, "kordis::study::wanted_tets", length(mesh.tets),
      KOKKOS_LAMBDA(std::int64_t e) { return mesh.is_wanted(request, e); });
  auto const loose =
      uninitialized<Array<LooseTet, Exec>>(exec, "kordis::study::loose_tets", length(wanted));
  Kokkos::parallel_for(
      "kordis::study::take_tets", range(exec, length(wanted)),
      KOKKOS_LAMBDA(std::int64_t i) { loose(i) = mesh(wanted(i)); });
  return to_host(exec, loose);
}

/// Collective. The whole volume, the marked one, and the length and count of the marked segments.
template <class Exec, class Mesh>
std::vector<double> volumes_of(Exec const& exec, Communicator const& comm, Mesh const& mesh) {
  auto const on_device = uninitialized<Array<double, Exec>>(exec, "kordis::study::volumes", 4);
  sum_into(
      exec, "kordis::study::volumes", length(mesh.tets),
      KOKKOS_LAMBDA(std::int64_t e, double* sums) {
        auto const corners = corners_of(mesh.tets, e);
        double const size = linear_simplex<double>(mesh.points, corners).volume;
        double const volume = corners.count == 4 ? size : mesh(e).volume();
        sums[0] += volume;
        if (!mesh.is_marked(e)) return;
        sums[1] += volume;
        if (corners.count > 2) return;
        sums[2] += size;
        sums[3] += 1;
      },
      on_device);
  auto volumes = to_host(exec, on_device);
  sum_over_ranks(comm, volumes);
  return volumes;
}

/// Collective. The tets of all ranks on one of them.
inline std::vector<LooseTet> collect_tets(Communicator const& comm, TetSource const& source,
                                          TetRequest const& request, int rank) {
  std::vector<std::vector<LooseTet>> lists(comm.size());
  check_collectively(comm, [&] { lists[rank] = source.local_tets(request); });
  std::vector<LooseTet> all;
  for (auto const& list : all_to_all(comm, std::move(lists)))
    all.insert(all.end(), list.begin(), list.end());
  std::sort(all.begin(), all.end(), [](auto const& a, auto const& b) {
    return std::lexicographical_compare(a.ids, a.ids + 4, b.ids, b.ids + 4);
  });
  return all;
}

inline TetMesh joined(std::vector<LooseTet> const& tets) {
  TetMesh mesh;
  std::unordered_map<std::int64_t, std::int32_t> numbers;
  for (auto const& tet : tets) {
    auto& corners = mesh.tets.emplace_back();
    for (int k = 0; k < 4; ++k) {
      auto const [found, is_new] =
          numbers.try_emplace(tet.ids[k], static_cast<std::int32_t>(numbers.size()));
      if (is_new) mesh.points.push_back(point(tet.corners[k]));
      corners[k] = found->second;
    }
  }
  return mesh;
}

}  // namespace kordis::detail
