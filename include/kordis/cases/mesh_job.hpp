#pragma once

// Forwards a released path.

#include "kordis/cases/mesh/job.hpp"
