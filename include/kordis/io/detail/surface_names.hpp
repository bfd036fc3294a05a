#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/fibers/surfaces.hpp"

namespace kordis::detail {

/// Whether a run of letters in `name` is one of these, which are in lower case.
KORDIS_ONCE bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted);

/// Which `OnSurface` a name means, or 0: "EPI", "endo_lv", "right ventricle endocardium" and so on.
KORDIS_ONCE unsigned usual_surface(std::string_view name);

KORDIS_ONCE std::vector<int> tags_named_as(TetMesh const& mesh, unsigned surface);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/surface_names_definitions.hpp"
#endif
