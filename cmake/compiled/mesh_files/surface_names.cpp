#include "kordis/io/detail/surface_names_definitions.hpp"
