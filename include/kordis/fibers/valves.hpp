#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/fibers/check_surfaces.hpp"

namespace kordis {

/// Flags that say which valve's ring a point lies on.
struct OnValve {
  /// Combine them with `|`.
  enum : std::uint8_t {
    mitral = 1,     ///< the left ventricle's inflow
    aortic = 2,     ///< its outflow
    tricuspid = 4,  ///< the right ventricle's inflow
    pulmonary = 8,  ///< its outflow
  };
};

/// Finds the valves' rings from the two openings of each endocardium. The inflow is the wider one;
/// but with two ventricles, the aortic valve is the left one that is nearer to the right ones.
///
/// \param points   of a whole mesh
/// \param wall     from `check_surfaces`
/// \param surfaces the `OnSurface` flags of each point
/// \return the `OnValve` flag of each point. Those of the base have that of the nearest opening.
/// \throws InputError if a cavity has just one opening, or `surfaces` has another length
///
/// Runs on the host. Not collective.
KORDIS_ONCE std::vector<std::uint8_t> find_valves(std::vector<Point> const& points,
                                                  WallGeometry const& wall,
                                                  std::vector<std::uint8_t> const& surfaces);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/fibers/detail/valves_definitions.hpp"
#endif
