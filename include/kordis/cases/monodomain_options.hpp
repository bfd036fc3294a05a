#pragma once

// Forwards a released path.

#include "kordis/cases/monodomain/options.hpp"
