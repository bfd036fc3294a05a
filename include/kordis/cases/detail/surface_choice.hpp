#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/surface_names.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::detail {

/// The tag, and the name if it has one.
KORDIS_ONCE std::string name_of_surface(TetMesh const& mesh, int tag);

KORDIS_ONCE std::string list_surfaces(TetMesh const& mesh);

KORDIS_ONCE std::optional<int> find_surface(TetMesh const& mesh, std::string const& tag_or_name);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/surface_choice_definitions.hpp"
#endif
