#pragma once

// Forwards a released path.

#include "kordis/cases/monodomain/job.hpp"
