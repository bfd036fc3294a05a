#pragma once

// Built-in models that `Kordis::compiled` has in files of their own, which compile side by side.

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/courtemanche_1998.hpp"
#include "kordis/cells/tor_ord_2019.hpp"

namespace kordis::detail {

template <class Exec>
void add_courtemanche(ModelCatalog<Exec>& catalog) {
  catalog.add("crn98", Courtemanche1998());
}

template <class Exec>
void add_tor_ord(ModelCatalog<Exec>& catalog) {
  catalog.add("torord-epi", ToRORd2019(CellType::epi));
  catalog.add("torord-m", ToRORd2019(CellType::m));
  catalog.add("torord-endo", ToRORd2019(CellType::endo));
}

#ifdef KORDIS_COMPILED
extern template void add_courtemanche(ModelCatalog<>&);
extern template void add_tor_ord(ModelCatalog<>&);
#endif

}  // namespace kordis::detail
