#pragma once

// Forwards a released path.

#include "kordis/cases/calcium/job.hpp"
