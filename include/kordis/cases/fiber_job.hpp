#pragma once

// Forwards a released path.

#include "kordis/cases/fibers/job.hpp"
