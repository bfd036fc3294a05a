#pragma once

// Forwards a released path.

#include "kordis/ecg/pseudo_ecg.hpp"
