#pragma once

#include <array>

#include "kordis/fem/assembly.hpp"
#include "kordis/fibers/surfaces.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/mesh/views.hpp"
#include "kordis/parallel/detail/mesh_piece.hpp"
#include "measure.hpp"

struct HeartSize {
  char const* name;
  double edge_mm;
};

/// On a CPU one fits in cache, and the other is several times beyond it. A GPU needs the larger of
/// those to outlast a launch, and far more to pass its cache.
inline constexpr auto heart_sizes =
    kordis::detail::runs_on_host<Exec>
        ? std::array<HeartSize, 2>{{{"/50k-tets", 3}, {"/2.4M-tets", 0.8}}}
        : std::array<HeartSize, 2>{{{"/2.4M-tets", 0.8}, {"/19M-tets", 0.4}}};

/// An unstructured biventricle, ordered as the drivers order it.
struct Heart {
  kordis::MeshViews<Exec> views;
  Kokkos::View<std::uint8_t*> surfaces;
  kordis::CsrMatrix<Exec> laplacian;
  std::size_t points;
  std::size_t tets;

  explicit Heart(double edge_mm) {
    auto const whole = kordis::make_biventricle(edge_mm);
    points = whole.points.size();
    tets = whole.tets.size();
    auto piece = kordis::detail::scatter_mesh({}, whole, std::vector<int>(points, 0));
    surfaces = kordis::detail::to_device(Exec(), "surfaces",
                                         piece.point_plan.scatter(surface_flags(whole)));
    views =
        kordis::copy_to_views(Exec(), {std::move(piece.points), std::move(piece.tets), {}, {}, {}});
    laplacian = kordis::assemble_stiffness(Exec(), views.points, views.tets);
  }

  double points_per_tet() const { return static_cast<double>(points) / static_cast<double>(tets); }
  double entries_per_row() const {
    return static_cast<double>(laplacian.values.size()) / static_cast<double>(points);
  }
};
