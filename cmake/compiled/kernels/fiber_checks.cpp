#include "kordis/fibers/detail/check_helix_definitions.hpp"
#include "kordis/fibers/detail/check_surfaces_definitions.hpp"
#include "kordis/fibers/detail/right_atrium_definitions.hpp"
#include "kordis/fibers/detail/valves_definitions.hpp"
