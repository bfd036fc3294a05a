#include "kordis/fibers/detail/find_surfaces_definitions.hpp"
#include "kordis/mesh/detail/generate_definitions.hpp"
#include "kordis/mesh/detail/refine_definitions.hpp"
#include "kordis/mesh/detail/topology_definitions.hpp"
