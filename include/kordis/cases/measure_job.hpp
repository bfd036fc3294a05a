#pragma once

// Forwards a released path.

#include "kordis/cases/measure/job.hpp"
