#include "kordis/calcium/population.hpp"

void add_dyads(kordis::ModelCatalog<>& catalog) { kordis::add_calcium_models(catalog); }
