#include "cellml.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "kordis/cases/cellml/loader.hpp"
#include "this_build.hpp"

namespace driver {
namespace {

namespace fs = std::filesystem;

std::string variable(char const* name, std::string const& otherwise = "") {
  char const* const value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : otherwise;
}

/// CMake's SHELL: marks a line of several words.
std::vector<std::string> words_of(char const* lines) {
  std::vector<std::string> words;
  std::istringstream in(lines);
  for (std::string line; std::getline(in, line);) {
    if (line.rfind("SHELL:", 0) == 0) {
      std::istringstream several(line.substr(line.find(':') + 1));
      for (std::string word; several >> word;) words.push_back(word);
    } else if (!line.empty()) {
      words.push_back(line);
    }
  }
  return words;
}

std::string standard_flag() {
#ifdef __STRICT_ANSI__
  return "-std=c++" + std::to_string(__cplusplus / 100 % 100);
#else
  return "-std=gnu++" + std::to_string(__cplusplus / 100 % 100);
#endif
}

fs::path cache_folder() {
  std::string const home = variable("HOME");
  std::string const all = variable("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
  return variable("KORDIS_CACHE_DIR", all.empty() ? "" : all + "/kordis");
}

kordis::cases::CellmlTools tools() {
  kordis::cases::CellmlTools found;
  // An installed copy may have been moved, so it is found from the program.
  std::error_code unknown;
  fs::path const bin = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  bool const is_installed = fs::exists(bin / this_build::installed_generator, unknown);
  found.generator = is_installed ? bin / this_build::installed_generator : this_build::generator;
  found.headers = is_installed ? bin / this_build::installed_headers : this_build::headers;
  found.python = variable("KORDIS_CELLML_PYTHON", found.python);
  found.compiler = words_of(this_build::launcher);
  found.compiler.push_back(variable("KORDIS_CXX", this_build::compiler));
  found.compiler_name = this_build::compiler_name;
  found.flags = words_of(this_build::flags);
  found.flags.push_back(standard_flag());
  found.cache = cache_folder();
  return found;
}

}  // namespace

kordis::ModelCatalog<> models_and_files(kordis::cases::Reporter const& reporter) {
  auto catalog = models();
  kordis::cases::add_cellml_loader(catalog, tools(), reporter);
  return catalog;
}

}  // namespace driver
