#include "kordis/fibers/detail/check_helix_definitions.hpp"
#include "kordis/fibers/detail/check_surfaces_definitions.hpp"
#include "kordis/fibers/detail/valves_definitions.hpp"
