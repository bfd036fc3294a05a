#pragma once

// Forwards a released path.

#include "kordis/cases/potential/job.hpp"
