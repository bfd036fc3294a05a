#pragma once

#include <dlfcn.h>
#include <zlib.h>

#include <cstdint>
#include <iomanip>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cellml/detail/cache_entry.hpp"
#include "kordis/cases/cellml/detail/source.hpp"
#include "kordis/cases/cellml/detail/unit.hpp"
#include "kordis/cases/cellml/tools.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/cells/catalog.hpp"

namespace kordis::detail {

/// Takes a CellML file through the generator and the compiler, and into this process for good.
class LoadedFile : public std::enable_shared_from_this<LoadedFile> {
 public:
  LoadedFile(Path path, cases::CellmlTools tools, cases::Reporter reporter)
      : path_(std::move(path)),
        tools_(std::move(tools)),
        reporter_(std::move(reporter)),
        source_(path_),
        key_(make_key()),
        entry_(std::filesystem::absolute(tools_.cache / "models" / key_)) {}

  /// Of all that the compiled code depends on.
  std::string const& key() const { return key_; }

  NamedModel<> model() const {
    entry_.file(
        "model.hpp", [&](DraftFolder const& draft) { generate(draft); }, waiting());
    for (auto const& line : lines_of(content_if_any(entry_.folder() / "warnings.txt")))
      reporter_.warning(path_.string() + ": " + line);
    auto const self = shared_from_this();
    auto const erased = unit({}).model({[self](KernelSet set) { return self->unit(set); }});
    // A checkpoint holds the states in the generator's order, so that is part of what a name means.
    std::string const all = source_.meaning() + join(erased->info().state_names);
    auto const sum = crc32_z(0, reinterpret_cast<Bytef const*>(all.data()), all.size());
    return NamedModel<>::from_erased(source_.name() + "@" + hexadecimal(sum, 8), erased);
  }

 private:
  static std::string hexadecimal(std::uint64_t value, int digits) {
    return text(std::hex, std::setfill('0'), std::setw(digits), value);
  }

  /// Without the words that the generator starts its messages with.
  static std::vector<std::string> lines_of(std::string const& printed) {
    std::vector<std::string> lines;
    std::istringstream in(printed);
    for (std::string line; std::getline(in, line);) {
      for (std::string const start : {"kordis-cellml: ", "warning: "}) {
        if (line.rfind(start, 0) == 0) line.erase(0, start.size());
      }
      if (!line.empty()) lines.push_back(line);
    }
    return lines;
  }

  static std::string sources_in(Path const& folder) {
    std::error_code error;
    std::set<Path> files;
    for (auto const& item : std::filesystem::recursive_directory_iterator(folder, error)) {
      auto const kind = item.path().extension();
      if (kind == ".py" || kind == ".hpp" || kind == ".cpp") files.insert(item.path());
    }
    if (files.empty()) {
      throw InputError(text("to load a CellML file this program needs ", folder.string(),
                            ", which is missing. Install all of Kordis, with cmake --install"));
    }
    std::string all;
    for (auto const& file : files) all += content_if_any(file);
    return all;
  }

  std::string make_key() const {
    if (tools_.cache.empty())
      throw InputError("there is no home for the cache of compiled models. Set KORDIS_CACHE_DIR");
    if (tools_.compiler.empty()) throw InputError("the tools for CellML name no compiler");
    std::string all = source_.bytes() + join(tools_.flags, "\n") + tools_.compiler_name +
                      std::to_string(KOKKOS_VERSION) + ModelUnit::Exec::name() +
                      sources_in(tools_.generator.parent_path() / "kordis_cellml");
    for (char const* const folder : {"core", "cells", "cases/cellml"})
      all += sources_in(tools_.headers / "kordis" / folder);
    return hexadecimal(std::hash<std::string>()(all), 16);
  }

  /// Two models must not share a name, as the dynamic linker would merge their static members.
  std::string class_name() const { return "Model_" + key_; }

  std::function<void(int)> waiting() const {
    return [this](int seconds) {
      reporter_.note(seconds > 0 ? text("  still at work after ", seconds, " s")
                                 : path_.string() + ": another process is preparing it");
    };
  }

  std::string how_to_get_python() const {
    return text("A CellML file needs Python 3.11 or later with Myokit. Install them:\n",
                "  python3 -m venv venv && venv/bin/pip install -r ",
                (tools_.generator.parent_path() / "requirements.txt").lexically_normal(),
                "\n  export KORDIS_CELLML_PYTHON=$PWD/venv/bin/python");
  }

  [[noreturn]] void explain_generator(ProcessResult const& result) const {
    auto const lines = lines_of(result.errors);
    std::string const message = join(lines, "\n");
    auto const says = [&](char const* words) { return message.find(words) != std::string::npos; };
    std::string const start = path_.string() + ": ";
    if (!result.started) {
      throw InputError(
          text(start, "cannot run ", tools_.python, ": ", message, ". ", how_to_get_python()));
    }
    if (says("pip install") || says("ModuleNotFoundError") || says("ImportError") ||
        says("SyntaxError")) {
      throw InputError(text(start, tools_.python, " cannot run the generator: ",
                            says("pip install") ? "a package is missing" : lines.back(), ". ",
                            how_to_get_python()));
    }
    if (result.status != 2) throw RunError(start + "the generator failed: " + message);
    throw InputError((message.rfind(path_.string(), 0) == 0 ? "" : start) + message +
                     (says(" --") ? "\nThe generator reads its options from the text file " +
                                        source_.options_file().string()
                                  : ""));
  }

  void generate(DraftFolder const& draft) const {
    reporter_.note(path_.string() + ": generating its code, which is done once");
    std::vector<std::string> words{tools_.python, "-B", tools_.generator.string()};
    words.insert(words.end(), source_.options().begin(), source_.options().end());
    Path const header = draft.path() / "model.hpp";
    words.insert(words.end(),
                 {"--name", class_name(), "-o", header.string(), "--", path_.string()});
    // The generator compiles a check of its own result.
    auto const result =
        run_process(words, draft.path(), waiting(), "CXX=" + tools_.compiler.back());
    if (result.status != 0 || !file_exists(header)) explain_generator(result);
    if (CellmlSource(path_).bytes() != source_.bytes())
      throw RunError(path_.string() + ": it changed while its code was generated");
    for (auto const& line : lines_of(result.output)) reporter_.note("  " + line);
    draft.write("warnings.txt", result.errors);
    draft.publish("warnings.txt");
  }

  std::string unit_source(KernelSet set) const {
    return text("#include \"kordis/cases/cellml/detail/unit.hpp\"\n#include \"../model.hpp\"\n",
                "namespace kordis::detail {\nusing Loaded = generated::", class_name(), ";\n",
                "template <> inline constexpr bool compiles_all_methods<Loaded> = ",
                set.all_methods ? "true" : "false", ";\n",
                "extern \"C\" std::size_t kordis_layout() { return ModelUnit::layout; }\n",
                "extern \"C\" void kordis_unit(ModelUnit* unit) { *unit = unit_of<Loaded, ",
                set.is_float ? "float, " : "double, ", set.is_first() ? "true" : "false",
                ">(); }\n}\n");
  }

  void compile(DraftFolder const& draft, KernelSet set, std::string const& library) const {
    reporter_.note(text(path_.string(), ": compiling it", set.is_float ? " for float" : "",
                        set.all_methods ? " with all methods" : "", ", which is done once, into ",
                        entry_.folder().string()));
    auto words = tools_.compiler;
    words.push_back("-I" + tools_.headers.string());
    words.insert(words.end(), tools_.flags.begin(), tools_.flags.end());
    words.insert(words.end(),
                 {"-fPIC", "-shared", draft.write("unit.cpp", unit_source(set)).string(), "-o",
                  (draft.path() / library).string()});
    auto const result = run_process(words, draft.path(), waiting());
    if (result.status == 0) return;
    std::string const needs =
        text("A CellML file needs the C++ compiler that built this program, ", tools_.compiler_name,
             ", and the headers of its Kokkos. Install them; KORDIS_CXX may name the compiler");
    if (!result.started) {
      throw InputError(
          text(path_.string(), ": cannot run ", words.front(), ": ", result.errors, ". ", needs));
    }
    constexpr std::size_t enough = 2000;
    throw RunError(text(path_.string(), ": the compiler failed:\n",
                        join(lines_of(result.errors), "\n").substr(0, enough), "\n", needs));
  }

  ModelUnit unit(KernelSet set) const {
    std::string const name =
        text(set.is_float ? "float" : "double", set.all_methods ? "-all-methods" : "", ".so");
    Path const library = entry_.file(
        name, [&](DraftFolder const& draft) { compile(draft, set, name); }, waiting());
    void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const layout = handle != nullptr ? dlsym(handle, "kordis_layout") : nullptr;
    void* const fill = layout != nullptr ? dlsym(handle, "kordis_unit") : nullptr;
    if (fill == nullptr) {
      throw RunError(text(path_.string(), ": cannot load it: ", dlerror(), ". Delete ",
                          entry_.folder().string(), ", or set KORDIS_CACHE_DIR to another folder"));
    }
    if (reinterpret_cast<std::size_t (*)()>(layout)() != ModelUnit::layout) {
      throw RunError(text("the headers in ", tools_.headers.string(),
                          " have changed since this program was built. Build it again"));
    }
    ModelUnit made;
    reinterpret_cast<void (*)(ModelUnit*)>(fill)(&made);
    return made;
  }

  Path path_;
  cases::CellmlTools tools_;
  cases::Reporter reporter_;
  CellmlSource source_;
  std::string key_;
  CacheEntry entry_;
};

}  // namespace kordis::detail
