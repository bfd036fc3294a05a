#include "kordis/cells/built_in_models.hpp"

namespace kordis {

template ModelCatalog<> built_in_models();

}  // namespace kordis
