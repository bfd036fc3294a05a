#include "kordis/meshing/detail/from_image_definitions.hpp"
