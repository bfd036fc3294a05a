#pragma once

// Forwards a released path.

#include "kordis/pictures/mesh_picture.hpp"
