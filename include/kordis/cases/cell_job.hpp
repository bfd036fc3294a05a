#pragma once

// Forwards a released path.

#include "kordis/cases/cell/job.hpp"
