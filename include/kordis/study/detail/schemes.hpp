#pragma once

// The diffusion schemes that a case or a tuning can name. To add one, write a struct like those
// below, and put it in `Schemes`.

#include <array>
#include <cstdint>
#include <string_view>

#include "kordis/study/regions.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/finite_volumes.hpp"

namespace kordis::detail {

/// Tissue on tets. As a functor it gives a tet's tensor, from its position in a box, or else from
/// its directions. One type serves all uses, so that assembly is compiled once.
template <class Exec>
struct TissueOnTets {
  Rows<double, 3, Exec> points;
  Rows<std::int32_t, 4, Exec> tets;
  bool in_box;
  HelixDiffusivity by_position;
  FiberDiffusivity<Rows<double, 3, Exec>> by_tet;
  RegionDiffusivities<Array<std::int32_t, Exec>> diffusivities;
  CrossSections sections = {};

  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t e) const {
    return in_box ? by_position(tet_centre(points, tets, e), diffusivities(e))
                  : by_tet(e, diffusivities(e));
  }
};

/// The same on a grid, where a voxel has the number of its lowest node.
template <class Exec>
struct TissueOnGrid {
  GridShape grid;
  HelixDiffusivity directions;
  RegionDiffusivities<Array<std::int32_t, Exec>> diffusivities;

  KORDIS_INLINE SymmetricTensor<double> operator()(Vec3<double> const& centre) const {
    int lowest[3];
    for (int d = 0; d < 3; ++d) lowest[d] = static_cast<int>(centre[d] / grid.spacing[d]);
    return directions(centre, diffusivities(grid.local.number(lowest)));
  }
};

template <class Exec>
struct SchemeOptions {
  LinearSolver<Exec> solver;
  MassMatrix mass;
  FiniteVolumeOptions volumes;

  /// The default, a consistent mass, means the lumped one in an explicit scheme.
  MassMatrix explicit_mass() const {
    return mass == MassMatrix::corrected ? mass : MassMatrix::lumped;
  }
};

struct SchemeTraits {
  enum Flag : unsigned { on_tets = 1, on_grids = 2, cells_are_tets = 4, solves = 8 };

  char const* name;
  unsigned flags;
  char const* in_cable;  ///< the scheme that errs as this one does, in a cable

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }

  /// Whether a box of this size is a grid, and not cut into tets.
  bool uses_grid(Point const& size_mm) const {
    return !has(on_tets) || size_mm[0] * size_mm[1] * size_mm[2] == 0;
  }
};

struct FemExplicitEntry {
  static constexpr SchemeTraits traits{"fem-explicit", SchemeTraits::on_tets, "fd"};

  template <class Real, class Exec>
  static Diffusion<Exec, Real> make(Exec const& exec, Partition const& partition,
                                    TissueOnTets<Exec> const& tissue,
                                    SchemeOptions<Exec> const& options) {
    return fem_explicit<Real>(exec, tissue.points, tissue.tets, partition, tissue,
                              options.explicit_mass(), tissue.sections);
  }
};

struct CrankNicolsonEntry {
  static constexpr SchemeTraits traits{
      "fem-cn", SchemeTraits::on_tets | SchemeTraits::on_grids | SchemeTraits::solves, "fem-cn"};

  template <class Real, class Exec>
  static Diffusion<Exec, Real> make(Exec const& exec, Partition const& partition,
                                    TissueOnTets<Exec> const& tissue,
                                    SchemeOptions<Exec> const& options) {
    return fem_crank_nicolson<Real>(exec, tissue.points, tissue.tets, partition, tissue,
                                    options.solver, options.mass, tissue.sections);
  }

  template <class Real, class Exec>
  static Diffusion<Exec, Real> make(Exec const& exec, GridBlock const& block,
                                    TissueOnGrid<Exec> const& tissue,
                                    SchemeOptions<Exec> const& options) {
    return fem_crank_nicolson<Real>(exec, block, tissue, options.solver, options.mass);
  }
};

struct FiniteVolumesEntry {
  static constexpr SchemeTraits traits{"fv", SchemeTraits::on_tets | SchemeTraits::cells_are_tets,
                                       "fv"};

  template <class Real, class Exec>
  static Diffusion<Exec, Real> make(Exec const& exec, Partition const& partition,
                                    TissueOnTets<Exec> const& tissue,
                                    SchemeOptions<Exec> const& options) {
    return finite_volumes<Real>(exec, tissue.points, tissue.tets, partition, tissue,
                                options.volumes);
  }
};

struct FiniteDifferencesEntry {
  static constexpr SchemeTraits traits{"fd", SchemeTraits::on_grids, "fd"};

  template <class Real, class Exec>
  static Diffusion<Exec, Real> make(Exec const& exec, GridBlock const& block,
                                    TissueOnGrid<Exec> const& tissue,
                                    SchemeOptions<Exec> const& options) {
    return finite_differences<Real>(exec, block, tissue, options.explicit_mass());
  }
};

template <class... Entries>
struct SchemeList {
  static constexpr std::array<char const*, sizeof...(Entries)> names{Entries::traits.name...};
  static constexpr std::array<SchemeTraits, sizeof...(Entries)> traits{Entries::traits...};
};

using Schemes =
    SchemeList<FemExplicitEntry, CrankNicolsonEntry, FiniteVolumesEntry, FiniteDifferencesEntry>;

/// `kind` is what the error calls an unknown name.
inline SchemeTraits scheme_named(std::string_view name, std::string_view kind = "scheme") {
  return Schemes::traits[index_of(kind, name, Schemes::names)];
}

template <class Real, SchemeTraits::Flag Where, class First, class... Rest, class Exec,
          class... Arguments>
Diffusion<Exec, Real> make_listed(SchemeList<First, Rest...> /*list*/, std::string_view name,
                                  Exec const& exec, Arguments const&... arguments) {
  if constexpr ((First::traits.flags & Where) != 0) {
    if (name == First::traits.name) return First::template make<Real>(exec, arguments...);
  }
  if constexpr (sizeof...(Rest) > 0) {
    return make_listed<Real, Where>(SchemeList<Rest...>{}, name, exec, arguments...);
  } else {
    throw InputError(
        text("the scheme ", name, " needs ", Where == SchemeTraits::on_tets ? "a grid" : "tets"));
  }
}

/// Collective.
template <class Real, class Exec>
Diffusion<Exec, Real> make_diffusion(Exec const& exec, SchemeTraits const& scheme,
                                     Partition const& partition, TissueOnTets<Exec> const& tissue,
                                     SchemeOptions<Exec> const& options) {
  return make_listed<Real, SchemeTraits::on_tets>(Schemes{}, scheme.name, exec, partition, tissue,
                                                  options);
}

template <class Real, class Exec>
Diffusion<Exec, Real> make_diffusion(Exec const& exec, SchemeTraits const& scheme,
                                     GridBlock const& block, TissueOnGrid<Exec> const& tissue,
                                     SchemeOptions<Exec> const& options) {
  return make_listed<Real, SchemeTraits::on_grids>(Schemes{}, scheme.name, exec, block, tissue,
                                                   options);
}

}  // namespace kordis::detail
