#pragma once

#include <map>
#include <memory>
#include <string>

#include "kordis/cases/cellml/detail/loaded_file.hpp"
#include "kordis/cases/cellml/tools.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/cells/catalog.hpp"

namespace kordis::cases {

/// Lets `catalog.find` take the path of a `.cellml` file, which it generates, compiles, caches and
/// loads. The model's name is then the file's own name for it with a checksum of its content.
///
/// \param catalog  of a program that exports its symbols, if its Kokkos is a static library
/// \param tools    are needed only for what the cache lacks
/// \param reporter hears of progress and of the generator's doubts, and must work for as long as
///                 the models make populations: float and other methods are compiled on first use
///
/// Not collective: processes that share the cache take turns, so that only the first compiles.
/// `find` throws an `InputError` for a bad file or a missing tool, and a `RunError` if a tool
/// fails.
inline void add_cellml_loader(ModelCatalog<>& catalog, CellmlTools const& tools,
                              Reporter const& reporter = {}) {
  auto const loaded = std::make_shared<std::map<std::string, NamedModel<>>>();
  catalog.add_loader(".cellml", [tools, reporter, loaded](std::string const& path) {
    auto const file = std::make_shared<detail::LoadedFile>(path, tools, reporter);
    if (loaded->count(file->key()) == 0) loaded->emplace(file->key(), file->model());
    return loaded->at(file->key());
  });
}

}  // namespace kordis::cases
