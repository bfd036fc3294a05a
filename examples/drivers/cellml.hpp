#pragma once

#include "kordis/cases/report.hpp"
#include "models.hpp"

namespace driver {

/// `models()`, which also takes the path of a CellML file for a name.
kordis::ModelCatalog<> models_and_files(kordis::cases::Reporter const& reporter);

}  // namespace driver
