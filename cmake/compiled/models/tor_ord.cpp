#include "kordis/cells/detail/built_in_families.hpp"

namespace kordis::detail {

template void add_tor_ord(ModelCatalog<>&);

}  // namespace kordis::detail
