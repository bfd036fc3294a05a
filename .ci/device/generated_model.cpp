#include "generated.hpp"
#include "kordis/cells/make_population.hpp"

auto generated_cells() { return kordis::make_population(kordis::generated::Model_generated()); }
