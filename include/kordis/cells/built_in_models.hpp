#pragma once

#include <string>
#include <utility>

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/detail/built_in_families.hpp"
#include "kordis/cells/luo_rudy_1991.hpp"
#include "kordis/cells/mitchell_schaeffer_2003.hpp"
#include "kordis/cells/ohara_rudy_2011.hpp"
#include "kordis/cells/ten_tusscher_2006.hpp"

namespace kordis {

/// The pointwise models by the names that the drivers know. This compiles all their kernels, which
/// takes a minute or two, unless `Kordis::compiled` has them. Not collective.
template <class Exec = Kokkos::DefaultExecutionSpace>
ModelCatalog<Exec> built_in_models() {
  std::pair<std::string, CellType> const layers[] = {
      {"epi", CellType::epi}, {"m", CellType::m}, {"endo", CellType::endo}};
  ModelCatalog<Exec> catalog;
  catalog.add("lr91", LuoRudy1991());
  for (auto const& [layer, type] : layers) catalog.add("tp06-" + layer, TenTusscher2006(type));
  for (bool const for_tissue : {false, true}) {
    for (auto const& [layer, type] : layers) {
      OHaraRudy2011 model(type);
      model.ten_tusscher_sodium = for_tissue;
      catalog.add("ord-" + layer + (for_tissue ? "-tissue" : ""), model);
    }
  }
  catalog.add("ms03", MitchellSchaeffer2003());
  detail::add_courtemanche(catalog);
  detail::add_tor_ord(catalog);
  return catalog;
}

#ifdef KORDIS_COMPILED
extern template ModelCatalog<> built_in_models();
#endif

}  // namespace kordis
