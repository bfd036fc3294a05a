#pragma once

#include "kordis/parallel/detail/mesh_piece.hpp"
#ifdef KORDIS_HAVE_METIS
#include "kordis/parallel/detail/metis.hpp"
#endif

namespace kordis::detail {

#ifdef KORDIS_HAVE_METIS
inline constexpr char const* partitioner = "metis";
inline constexpr auto* choose_owners = &metis_owners;
inline constexpr auto* choose_rough_owners = &rough_metis_owners;
#else
inline constexpr char const* partitioner = "curve";
inline constexpr auto* choose_owners = &curve_owners;
inline constexpr auto* choose_rough_owners = &curve_owners;
#endif

}  // namespace kordis::detail
