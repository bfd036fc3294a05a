#include "kordis/cases/detail/folder_lock_definitions.hpp"
#include "kordis/cases/detail/results_folder_definitions.hpp"
