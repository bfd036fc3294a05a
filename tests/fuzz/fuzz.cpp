// libFuzzer's targets, one for each of our parsers; KORDIS_FUZZ_TARGET chooses. A parser may refuse
// its input with an InputError that names the file. Anything else that it throws is a finding.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"
#include "kordis/io/detail/electrode_list.hpp"
#include "kordis/io/detail/encoding.hpp"
#include "kordis/io/detail/gmsh/reader.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/opencarp/reader.hpp"
#include "kordis/io/detail/opencarp/results.hpp"
#include "kordis/io/detail/opencarp/surface_points.hpp"
#include "kordis/io/detail/table/table.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/detail/tetgen/reader.hpp"
#include "kordis/io/detail/vtk/legacy_reader.hpp"
#include "kordis/io/detail/vtk/polydata.hpp"
#include "kordis/io/detail/vtk/vtu_reader.hpp"
#include "kordis/io/image_file.hpp"

namespace {

using namespace kordis;
using namespace kordis::detail;

constexpr char const* file_name = "fuzzed";

void require(bool holds, char const* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Parse>
void may_refuse(Parse const& parse) {
  try {
    parse();
  } catch (InputError const& error) {
    require(std::string(error.what()).rfind(file_name, 0) == 0, "an error names its file");
  }
}

NamedText as_file(std::string bytes) {
  return {file_name, decoded_text(std::move(bytes), file_name)};
}

/// A format of several files has "====" between them.
std::vector<NamedText> as_files(std::string const& bytes) {
  std::vector<NamedText> files;
  for (std::size_t at = 0, end = 0; end != std::string::npos && files.size() < 5; at = end + 4) {
    end = bytes.find("====", at);
    files.push_back(as_file(bytes.substr(at, end - at)));
  }
  return files;
}

/// For a parser that opens its file itself. The file is in the current folder.
Path on_disk(std::string const& bytes) {
  std::filesystem::remove(file_name);
  std::ofstream(file_name, std::ios::binary) << bytes;
  return file_name;
}

void check(io::MeshData const& data) {
  try {
    require_consistent(data);
  } catch (InputError const& error) {
    require(false, error.what());
  }
  auto const& mesh = data.mesh;
  require(!mesh.tets.empty() && mesh.tet_tags.size() == mesh.tets.size(), "each tet has a tag");
  for (auto const& p : mesh.points) {
    for (double const x : p) require(std::isfinite(x), "points are finite");
  }
  for (auto const v : data.point_numbers) {
    require(v >= -1 && v < static_cast<std::int64_t>(mesh.points.size()), "new numbers are points");
  }
  for (std::size_t const v : data.tissue_points)
    require(v < std::max(data.point_numbers.size(), mesh.points.size()), "the tissue has points");
  auto const repeated = repeated_tets(mesh);
  require(std::count(repeated.begin(), repeated.end(), true) == 0, "no tet is there twice");
}

void fuzz_gmsh(std::string const& bytes) {
  check(GmshReader(file_name, as_file(bytes).content).take());
}

void fuzz_vtu(std::string const& bytes) { check(parse_vtu(as_file(bytes))); }

void fuzz_vtk(std::string const& bytes) { check(parse_legacy_vtk(as_file(bytes))); }

void fuzz_opencarp(std::string const& bytes) {
  auto const files = as_files(bytes);
  CarpReader reader;
  reader.read_points(files[0]);
  if (files.size() < 2) return;
  reader.read_elements(files[1]);
  if (files.size() > 2) reader.read_fibers(files[2]);
  for (std::size_t k = 3; k < files.size(); ++k) reader.read_surface(files[k], 2, "epi");
  check(reader.take());
}

void fuzz_binary_opencarp(std::string const& bytes) {
  auto files = as_files(bytes);
  if (files.size() < 2) return;
  // The first line of each stands for its long header.
  for (auto& file : files) {
    auto const end = std::min(file.content.find('\n'), file.content.size());
    if (end < 1024) file.content.replace(end, 1, 1024 - end, '\0');
  }
  CarpReader reader;
  reader.read_points(files[0], /*is_binary=*/true);
  reader.read_elements(files[1], /*is_binary=*/true);
  if (files.size() > 2) reader.read_fibers(files[2], /*is_binary=*/true);
  check(reader.take());
}

void fuzz_vtp(std::string const& bytes) {
  auto const data = parse_polydata(as_file(bytes));
  for (auto const& segment : data.segments) {
    for (std::size_t const v : segment) require(v < data.points.size(), "segments join points");
  }
}

void fuzz_tetgen(std::string const& bytes) {
  auto const files = as_files(bytes);
  TetgenReader reader;
  reader.read_nodes(files[0]);
  if (files.size() < 2) return;
  reader.read_elements(files[1]);
  if (files.size() > 2) reader.read_faces(files[2]);
  if (files.size() > 3) reader.read_directions(files[3], 3);
  if (files.size() > 4) parse_triangle_corners(files[4], 8);
  check(reader.take());
}

/// The one reader of tables, as each of its users calls it.
void fuzz_table(std::string const& bytes) {
  auto const file = as_file(bytes);
  may_refuse([&] { parse_carp_times(file); });
  may_refuse([&] {
    bool const is_surface = bytes.find("Tr") != std::string::npos;
    for (auto const v :
         is_surface ? parse_surface_points(file, 8) : parse_vertex_numbers(file, 8, {0, 2, 4, 7})) {
      require(v >= 0 && v < 8, "a list has the mesh's points");
    }
  });
  may_refuse([&] {
    for (auto const& electrode : parse_electrode_list(file)) {
      require(!electrode.name.empty(), "electrodes have names");
      for (double const x : electrode.position) require(std::isfinite(x), "positions are finite");
    }
  });
  may_refuse([&] {
    auto const population = parse_population(file, {"IKr", "INa"});
    for (auto const& entry : population.factors) {
      require(entry.second.size() == population.names.size(), "each cell has a factor");
      for (double const x : entry.second) require(x >= 0 && std::isfinite(x), "factors are finite");
    }
  });
}

/// NIfTI or NRRD, as the first bytes say.
void fuzz_image(std::string const& bytes) {
  // A header that names a data file must not lead out of the fuzzer's folder.
  if (bytes.find("NRRD") < 4 && lowercase(bytes).find("file") != std::string::npos) return;
  auto const image = io::read_image(on_disk(bytes));
  auto const count = std::visit([](auto const& all) { return all.size(); }, image.voxels);
  require(static_cast<std::int64_t>(count) == image.voxel_count() * image.frames * image.layers,
          "every voxel is there");
  require(std::isfinite(norm(vec(image.grid.origin)) + norm(vec(image.grid.steps[2]))),
          "the grid is finite");
}

/// Half of the inputs get the right checksum, as no other would get past it.
void fuzz_checkpoint(std::string const& bytes) {
  Checksum sum;
  sum.add(bytes.data(), bytes.size());
  std::uint32_t const value = sum.value();
  std::string const end(reinterpret_cast<char const*>(&value), bytes.size() % 2 * sizeof value);
  CheckpointReader reader(on_disk(bytes + end));
  reader.read(reader.values_left());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(char const* bytes, std::size_t size) {
  static std::map<std::string, void (*)(std::string const&)> const targets{
      {"gmsh", fuzz_gmsh},
      {"vtu", fuzz_vtu},
      {"vtk", fuzz_vtk},
      {"opencarp", fuzz_opencarp},
      {"tetgen", fuzz_tetgen},
      {"table", fuzz_table},
      {"belem", fuzz_binary_opencarp},
      {"vtp", fuzz_vtp},
      {"nifti", fuzz_image},
      {"nrrd", fuzz_image},
      {"checkpoint", fuzz_checkpoint}};
  static char const* const name = std::getenv("KORDIS_FUZZ_TARGET");
  static auto* const target = targets.at(name != nullptr ? name : "");
  may_refuse([&] { target({bytes, size}); });
  return 0;
}
