#include "kordis/cells/detail/built_in_families.hpp"

namespace kordis::detail {

template void add_courtemanche(ModelCatalog<>&);

}  // namespace kordis::detail
