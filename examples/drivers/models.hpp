#pragma once

#include "kordis/cells/catalog.hpp"

namespace driver {

/// The built-in models, and those of KORDIS_EXTRA_MODELS.
kordis::ModelCatalog<> const& models();

}  // namespace driver
