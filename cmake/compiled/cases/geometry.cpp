#include "kordis/cases/detail/refine_data_definitions.hpp"
#include "kordis/cases/detail/shared_input_definitions.hpp"
#include "kordis/cases/mesh/detail/geometry_definitions.hpp"
