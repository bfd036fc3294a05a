#include "kordis/core/detail/linkage.hpp"
