#include "kordis/activation/detail/purkinje_definitions.hpp"
#include "kordis/ecg/detail/generic_torso_definitions.hpp"
