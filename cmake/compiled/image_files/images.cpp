#include "kordis/cases/detail/image_input_definitions.hpp"
#include "kordis/io/detail/image_file_definitions.hpp"
#include "kordis/io/detail/vtk/image_definitions.hpp"
