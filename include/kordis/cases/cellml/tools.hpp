#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kordis::cases {

/// What turns a CellML file into code for the running program. No word passes through a shell.
struct CellmlTools {
  std::string python = "python3";     ///< one that has the generator's packages
  std::filesystem::path generator;    ///< the script `kordis-cellml`, beside its package
  std::filesystem::path headers;      ///< the folder that holds this program's `kordis/`
  std::vector<std::string> compiler;  ///< this program's, after any launcher
  std::string compiler_name;          ///< with its version, for messages and the cache
  std::vector<std::string> flags;     ///< this program's, with those that find Kokkos' headers
  std::filesystem::path cache;        ///< a folder, which is made if need be
};

}  // namespace kordis::cases
