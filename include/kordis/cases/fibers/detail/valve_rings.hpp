#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/cases/fibers/detail/surfaces.hpp"
#include "kordis/fibers/valves.hpp"

namespace kordis::detail {

inline constexpr std::array valve_names{"mv", "av", "tv", "pv"};
inline constexpr std::array valve_words{"mitral", "aortic", "tricuspid", "pulmonary"};

using ValveChoices = std::array<std::vector<std::string>, 4>;

/// The `OnValve` flags of the rings that are chosen, or else have usual names, or else are found.
inline std::vector<std::uint8_t> settle_valves(io::MeshData const& data,
                                               FiberSurfaces const& surfaces,
                                               ValveChoices const& chosen) {
  auto const& mesh = data.mesh;
  std::vector<std::uint8_t> flags(mesh.points.size(), 0);
  std::vector<std::string> missing;
  std::size_t const needed = surfaces[FiberSurfaces::rv].empty() ? 2 : 4;
  for (std::size_t k = 0; k < needed; ++k) {
    std::string const option = text("--", valve_names[k]);
    SurfacePart ring;
    for (auto const& choice : chosen[k]) ring.add(data, option, choice);
    for (auto const& [tag, surface] : mesh.surfaces) {
      if (chosen[k].empty() && has_word(surface.name, {valve_names[k], valve_words[k]}) &&
          !has_word(surface.name, {"vein", "veins", "artery"}))
        ring.tags.push_back(tag);
    }
    if (ring.empty()) missing.push_back(option);
    for (auto const v : ring.all_points(mesh)) flags[v] |= 1U << k;
  }
  if (missing.empty()) return flags;
  bool const has_choice =
      std::any_of(chosen.begin(), chosen.end(), [](auto const& one) { return !one.empty(); });
  if (has_choice)
    throw InputError(text("the rule also needs ", join(missing), ". ", list_surfaces(mesh)));
  try {
    return find_valves(mesh.points, surfaces.check().wall, surfaces.flags());
  } catch (InputError const& error) {
    throw InputError(
        text(error.what(), ". Give the rings with ", join(missing), ", or use another rule"));
  }
}

}  // namespace kordis::detail
