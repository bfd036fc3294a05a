#include "kordis/io/mesh_file.hpp"

#include <sys/resource.h>

#include <csignal>
#include <cstring>

#include "kordis/io/detail/encoding.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/io/vertex_list.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/geometry.hpp"

using namespace kordis;

namespace {

// One box, as Gmsh 4, VTK 9 and Kordis write it. One of its ends is in both surfaces. The later
// ones have the arrays "x mm" and "centre", and from VTK also strings, bits and metadata.
std::vector<std::string> const samples_with_arrays{
    "box_41_arrays.msh", "box_42_ascii.vtk",  "box_42_binary.vtk",
    "box_51_ascii.vtk",  "box_51_binary.vtk",
#ifdef KORDIS_HAVE_LZ4
    "box_lz4.vtu",
#endif
#ifdef KORDIS_HAVE_LZMA
    "box_lzma.vtu",
#endif
};

std::vector<std::string> all_samples() {
  auto names = samples_with_arrays;
  names.insert(names.end(),
               {"box_22_ascii.msh", "box_22_binary.msh", "box_41_ascii.msh", "box_41_binary.msh",
                "box_41_partitioned.msh", "box_ascii.vtu", "box_raw_zlib.vtu",
                "box_base64_big_endian.vtu", "box_tags_version_1.vtu"});
  return names;
}

fs::path sample(std::string const& name) { return source_file("tests/io/samples/" + name); }

void check_box(TetMesh const& mesh) {
  CHECK(mesh.points.size() == 14);
  CHECK(mesh.tet_tags == std::vector<std::int32_t>(24, 7));
  CHECK(volume(mesh) == Approx(2));
  CHECK(mesh.volume_names.at(7) == "wall");
  CHECK(mesh.surfaces.size() == 2);
  CHECK(mesh.surfaces.at(10).name == "base");
  CHECK(mesh.surfaces.at(10).triangles.size() == 4);
  CHECK(mesh.surfaces.at(20).triangles.size() == 8);
}

void check_arrays(io::MeshData const& data) {
  auto const& mesh = data.mesh;
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    CHECK(data.point_data.at("x mm").values[v] == Near(mesh.points[v][0], 1e-6));
  }
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    CHECK(norm(row(data.cell_data.at("centre").values, e) -
               detail::centroid(mesh.points, mesh.tets[e])) < 1e-9);
  }
}

/// Any finite number: of any size, or subnormal.
double any_number(std::mt19937_64& random) {
  while (true) {
    std::uint64_t const bits = random();
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    if (std::isfinite(value)) return value;
  }
}

io::MeshData random_mesh(unsigned seed) {
  std::mt19937_64 random(seed);
  auto const side = [&] { return static_cast<double>(1 + random() % 3); };
  io::MeshData data{shaken_box({side(), side(), side()}, 1, seed)};
  auto& mesh = data.mesh;
  std::shuffle(mesh.tets.begin(), mesh.tets.end(), random);
  for (auto& p : mesh.points) p[random() % 3] = any_number(random);
  for (auto& tag : mesh.tet_tags) tag = random() % 2 == 0 ? 0 : static_cast<int>(random() >> 33U);
  mesh.surfaces[2].name = "<epi> & c\xC5\x93ur: ../'outer'";
  auto const array = [&](int components, std::size_t rows) {
    io::DataArray made{components, std::vector<double>(components * rows)};
    for (auto& value : made.values) value = any_number(random);
    return made;
  };
  data.point_data["a <b> & 'c'"] = array(1, mesh.points.size());
  data.cell_data["tensor"] = array(9, mesh.tets.size());
  data.cell_data["pairs"] = {2, std::vector(2 * mesh.tets.size(), -3.0), true};
  std::mt19937 turns(seed);
  auto& fiber = data.cell_data["fiber"] = {3, {}};
  auto& sheet = data.cell_data["sheet"] = {3, {}};
  while (fiber.values.size() < 3 * mesh.tets.size()) {
    auto const frame = random_rotation(turns);
    for (double const x : point(frame.x_axis())) fiber.values.push_back(x);
    for (double const x : point(frame.y_axis())) sheet.values.push_back(x);
  }
  return data;
}

std::ptrdiff_t files_in(Scratch const& folder) {
  return std::distance(fs::directory_iterator(folder / ""), {});
}

/// While it lives, this process can write no file larger than this, as on a disk that fills up.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    rlimit const limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(FileSizeLimit const&) = delete;
  FileSizeLimit& operator=(FileSizeLimit const&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("Every encoding gives the same box", "[io]") {
  for (auto const& name : all_samples()) {
    CAPTURE(name);
    check_box(io::read_mesh(sample(name)).mesh);
  }
}

TEST_CASE("Other tools' arrays stay with their points and tets", "[io]") {
  for (auto const& name : samples_with_arrays) {
    CAPTURE(name);
    auto const data = io::read_mesh(sample(name));
    check_arrays(data);
    CHECK_THAT(detail::join(data.notes), Says("'label', 'flag'") || Says("several steps"));
  }
  auto const joined = io::read_mesh(sample("box_two_pieces.vtu"));
  check_arrays(joined);
  CHECK(joined.mesh.points.size() == 14);
  CHECK(volume(joined.mesh) == Approx(2));
  CHECK(std::count(joined.point_numbers.begin(), joined.point_numbers.end(), -1) == 0);
}

TEST_CASE("A file as Windows saves it reads like a clean one", "[io]") {
  Scratch const folder;
  for (std::string const name : {"box_22_ascii.msh", "box_41_ascii.msh", "box_ascii.vtu"}) {
    auto const crlf = replaced(content_of(sample(name)), "\n", " \r\n\r\n");
    check_box(
        io::read_mesh(folder.write(replaced(name, "msh", "MSH"), "\xEF\xBB\xBF" + crlf)).mesh);
    std::string wide = "\xFF\xFE";
    for (char const c : crlf) wide += {c, '\0'};
    check_box(io::read_mesh(folder.write(name, wide)).mesh);
  }
}

TEST_CASE("Random meshes and arrays survive a round trip in each format", "[io]") {
  auto const data = random_mesh(GENERATE(range(1U, 11U)));
  for (std::string const name : {"mesh.vtu", "mesh.msh", "mesh.pts"}) {
    CAPTURE(name);
    Scratch const folder;
    io::write_mesh(folder / name, data);
    auto const back = io::read_mesh(folder / name);
    bool const is_carp = name == "mesh.pts";
    CHECK(back.notes.empty());
    CHECK(back.mesh.points == data.mesh.points);
    CHECK(back.mesh.tets == data.mesh.tets);
    CHECK(back.mesh.tet_tags == data.mesh.tet_tags);
    CHECK(back.mesh.surfaces.size() == data.mesh.surfaces.size());
    for (auto const& [tag, surface] : data.mesh.surfaces)
      CHECK(back.mesh.surfaces.at(tag).triangles == surface.triangles);
    CHECK(back.mesh.surfaces.at(2).name ==
          (is_carp ? "_epi____c__ur______outer_" : data.mesh.surfaces.at(2).name));

    CHECK(back.cell_data.size() == (is_carp ? 2 : (name == "mesh.msh" ? 0 : 4)));
    for (auto const& [key, array] : back.cell_data) {
      auto const& written = data.cell_data.at(key);
      CHECK(array.is_integer == written.is_integer);
      // Directions from openCARP are scaled to length one.
      CHECK(std::equal(
          array.values.begin(), array.values.end(), written.values.begin(), written.values.end(),
          [&](double a, double b) { return std::abs(a - b) <= (is_carp ? 1e-14 : 0); }));
    }
    if (!is_carp)
      CHECK(back.point_data.at("a <b> & 'c'").values == data.point_data.begin()->second.values);
  }
}

TEST_CASE("Files do not depend on the locale", "[io]") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  Scratch const folder;
  auto const data = random_mesh(1);
  for (auto const* name : {"mesh.vtu", "mesh.msh", "mesh.pts"}) {
    io::write_mesh(folder / name, data);
    auto const classic = content_of(folder / name);
    auto const before = std::locale::global(std::locale(std::locale::classic(), new German));
    io::write_mesh(folder / name, data);
    auto const points = io::read_mesh(folder / name).mesh.points;
    std::locale::global(before);
    CHECK(content_of(folder / name) == classic);
    CHECK(points == data.mesh.points);
  }
}

TEST_CASE("Any bytes in a name give valid XML", "[io]") {
  CHECK(detail::xml_attribute("a", "<\"\xC5\x93\n\xE9>&") ==
        " a=\"&lt;&quot;\xC5\x93 &#233;&gt;&amp;\"");
  CHECK(detail::xml_attribute("a", "\xED\xA0\x80") == R"( a="&#237;&#160;&#128;")");

  Scratch const folder;
  auto const latin = replaced(content_of(sample("box_22_ascii.msh")), "wall", "\xE9pais");
  io::write_mesh(folder / "a.vtu", io::read_mesh(folder.write("a.msh", latin)));
  CHECK(io::read_mesh(folder / "a.vtu").mesh.volume_names.at(7) == "\xC3\xA9pais");
}

TEST_CASE("Text with a byte-order mark is decoded, and other bytes stay", "[io]") {
  using namespace std::string_literals;
  auto const decoded = [](std::string const& bytes) {
    return detail::decoded_text(bytes, "a.txt");
  };
  std::string const heart = "a\xF0\x9F\xAB\x80";
  CHECK(decoded("\xEF\xBB\xBF" + heart) == heart);
  CHECK(decoded("\xFF\xFE\x61\0\x3E\xD8\xC0\xDE"s) == heart);
  CHECK(decoded("\xFE\xFF\0\x61\xD8\x3E\xDE\xC0\n"s) == heart);
  CHECK(decoded("\xFF\xFE\0\0\x61\0\0\0\xC0\xFA\x01\0"s) == heart);
  CHECK(decoded("\xE9\0\xFF"s) == "\xE9\0\xFF"s);
  CHECK(decoded("\xFF\xFE").empty());
  CHECK_THROWS_WITH(decoded("\xDD\x73\x66\x73"), Says("a.txt: cannot decode UTF-EBCDIC"));

  // Pairs of surrogates straddle the pieces that ICU is given.
  std::string wide = "\xFF\xFE";
  std::string narrow;
  for (int k = 0; k < 400000; ++k) {
    wide += "\x61\0\x3E\xD8\xC0\xDE"s;
    narrow += heart;
  }
  CHECK((decoded(wide) == narrow));
}

TEST_CASE("A file cut anywhere is refused by name, and a damaged one never crashes", "[io]") {
  Scratch const folder;
  std::mt19937 random(5);
  for (auto const& name : all_samples()) {
    auto const whole = content_of(sample(name));
    auto const read = [&](std::string const& content) {
      fs::remove(folder / name);  // writing over a file would wait for the disk
      return io::read_mesh(folder.write(name, content));
    };
    // What follows the last array or element holds no data.
    std::size_t const end =
        std::min({whole.rfind("$EndElements"), whole.rfind("</AppendedData>") - 10,
                  whole.rfind("CELL_DATA") - 5, whole.size() - 10});
    for (std::size_t size = 0; size < end; size += 11) {
      CAPTURE(name, size);
      REQUIRE_THROWS_WITH(read(whole.substr(0, size)), Says(name));
    }
    for (int trial = 0; trial < 200; ++trial) {
      auto damaged = whole;
      damaged[random() % damaged.size()] =
          "\xFF\x7F"
          "9-0 "[random() % 6];
      try {
        auto const mesh = read(damaged).mesh;
        REQUIRE(mesh.tet_tags.size() == mesh.tets.size());
      } catch (InputError const& error) {
        REQUIRE_THAT(error.what(), Says(name));
      }
    }
  }
}

TEST_CASE("Gmsh's traps are handled, and its errors are placed", "[io]") {
  Scratch const folder;
  std::string const good =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n30 0 0 0\n7 9 9 9\n10 1 0 0\n20 0 1 0\n5 0 "
      "0 1\n"
      "$EndNodes\n$Elements\n3\n1 4 2 1 1 30 10 20 5\n2 4 2 2 1 10 30 20 5\n3 7 0 30 7 10 20 "
      "5\n$EndElements\n";
  auto const read = [&](std::string const& from, std::string const& to) {
    return io::read_mesh(folder.write("a.msh", replaced(good, from, to)));
  };
  auto const data = read("?", "");
  CHECK(data.mesh.tets == std::vector<Tet>{{0, 1, 2, 3}});
  CHECK_THAT(detail::join(data.notes),
             Says("1 pyramids") && Says("1 tets repeat") && Says("1 points"));
  CHECK_THROWS_WITH(read("10 1 0 0", "10 1,5 0 0"),
                    Says("a.msh:8: expected a coordinate, but found '1,5'"));
  CHECK_THROWS_WITH(read("10 1 0 0", "10 nan 0 0"), Says("a.msh:8: a coordinate is not finite"));
  CHECK_THROWS_WITH(read("1 30 10", "1 31 10"), Says("a.msh:14: an element uses node 31"));
  CHECK_THROWS_WITH(read("Nodes\n5", "Nodes\n999999999999"), Says("promises 999999999999 nodes"));
  CHECK_THROWS_WITH(read("2.2", "4.0"), Says("save it as 2.2 or 4.1"));
}

TEST_CASE("No header can ask for more than its file or the limits allow", "[io]") {
  Scratch const folder;
  auto const read = [&](std::string const& name, std::string const& from, std::string const& to) {
    return io::read_mesh(folder.write(name, replaced(content_of(sample(name)), from, to)));
  };
  std::string const points = "NumberOfPoints=\"14\"";
  CHECK_THROWS_WITH(read("box_raw_zlib.vtu", points, "NumberOfPoints=\"13\""),
                    Says("more data than expected"));
  for (auto const* name : {"box_raw_zlib.vtu", "box_ascii.vtu", "box_tags_version_1.vtu"}) {
    CHECK_THROWS_WITH(read(name, points, "NumberOfPoints=\"2000000000\""),
                      Says(": byte ") && Says("000000000 "));
    CHECK_THROWS_WITH(read(name, points, "NumberOfPoints=\"2000000001\""),
                      Says("the limit of 2e+09"));
  }
  std::string const array =
      "<DataArray type='UInt8' NumberOfComponents='1000' format='appended' offset='0'/>";
  std::string overlapping = replaced(content_of(sample("box_ascii.vtu")), "</VTKFile>", "");
  overlapping = replaced(overlapping, "compressor=", "unused=");
  for (int k = 0; k < 9; ++k) overlapping.insert(overlapping.find("</PointData>"), array);
  overlapping +=
      "<AppendedData encoding='raw'>_\xB0\x36" + std::string(14006, '\0');  // 0x36B0 is 14000
  CHECK_THROWS_WITH(io::read_mesh(folder.write("a.vtu", overlapping)),
                    Says("overlaps other arrays"));
  CHECK_THROWS_WITH(read("box_41_binary.msh", "$Nodes\n", "$Nodes\n\x7F\x7F\x7F\x7F"),
                    Says("promises"));

  CHECK_THROWS_WITH(detail::require_file_fits("big.msh", detail::max_file_bytes + 1),
                    Says("the limit of 512 GiB"));
  fs::create_directory(folder / "folder.msh");
  CHECK_THROWS_WITH(io::read_mesh(folder / "folder.msh"), Says("not a regular file"));
}

TEST_CASE("A failed write leaves the old file, and nothing else", "[io]") {
  Scratch const folder;
  auto const path = folder.write(GENERATE("mesh.vtu", "mesh.msh", "mesh.pts"), "old");
  io::MeshData data{make_slab({4, 4, 4}, 1)};
  // The points fit, and the tets do not. Nothing is checked meanwhile, as the log may be a file.
  auto const on_small_disk = [&](rlim_t bytes, auto const& work) {
    FileSizeLimit const limit(bytes);
    work();
  };
  CHECK_THROWS_AS(on_small_disk(2000, [&] { io::write_mesh(path, data); }), RunError);
  CHECK_THROWS_WITH(on_small_disk(0, [&] { detail::require_writable(path); }),
                    Says("cannot write"));
  CHECK_THROWS_WITH(detail::require_disk_space(path, 1e20), Says("needs at least 1e+14 MB"));

  data.cell_data["short"] = {1, {1}};
  CHECK_THROWS_WITH(io::write_mesh(path, data), Says("array 'short'"));
  data.mesh.tets[0][0] = 125;
  CHECK_THROWS_WITH(io::write_mesh(path, data), Says("uses point 125"));
  CHECK_THROWS_WITH(io::write_mesh(folder / "mesh.vtk", data), Says("meshes are written as"));
  CHECK(content_of(path) == "old");
  CHECK(files_in(folder) == 1);
}

TEST_CASE("Other tools' ventricles are read right", "[data][io]") {
  int checked = 0;
  for (std::string const format : {"gmsh", "vtu", "vtk", "carp", "tetgen"}) {
    for (auto const& entry : fs::directory_iterator(reference_data("formats/" + format))) {
      auto const name = entry.path().filename().string();
      if (name.rfind("lv", 0) != 0 || !detail::format_by_extension(name)) continue;
      CAPTURE(name);
      auto const data = io::read_mesh(entry.path());
      auto const& mesh = data.mesh;
      bool const has_no_tags = name == "lv_22_saveall.msh" || name == "lv_order2_meshio.vtu";
      CHECK(mesh.points.size() == 500);
      CHECK(mesh.tet_tags == std::vector(format == "tetgen" ? 1478 : 1459, has_no_tags ? 0 : 7));
      CHECK(volume(mesh) * (format == "carp" ? 1e-9 : 1) == Near(3221.125, 1e-3));
      if ((format == "gmsh" || format == "tetgen" || name == "lv_gmsh_mixed.vtk") && !has_no_tags) {
        CHECK(detail::count_triangles(mesh) == 996);
        CHECK(mesh.surfaces.at(10).triangles.size() == 76);
        CHECK(mesh.surfaces.at(40).triangles.size() == 577);
      }
      if (data.point_data.count("z") > 0 && name != "lv_mirrored.vtu") {
        for (std::size_t v = 0; v < 500; ++v)
          REQUIRE(data.point_data.at("z").values[v] == Near(mesh.points[v][2], 1e-4));
      }
      ++checked;
    }
  }
  CHECK(checked == 33);

  auto const carp = io::read_mesh(reference_data("formats/carp/lv"));
  auto const gmsh = io::read_mesh(reference_data("formats/gmsh/lv_22_ascii.msh")).mesh;
  auto const vtk = io::read_mesh(reference_data("formats/vtk/lv_51_binary.vtk"));
  CHECK(carp.mesh.tets == gmsh.tets);
  CHECK(detail::count_triangles(carp.mesh) == 996);
  for (std::size_t e = 0; e < gmsh.tets.size(); ++e) {
    REQUIRE(norm(row(carp.cell_data.at("fiber").values, e) -
                 row(vtk.cell_data.at("fiber").values, e)) < 2e-6);
  }
  auto const list = [&](std::string const& name) {
    return io::read_vertex_list(reference_data("formats/carp/" + name), carp);
  };
  CHECK(list("lv.surf.vtx").size() == 500);
  CHECK(list("lv_epi.surf.vtx").size() == 302);
  CHECK(list("lv_epi.surf") == list("lv_epi.surf.vtx"));
}

TEST_CASE("Other projects' meshes are read right", "[data][io]") {
  struct Answer {
    char const* file;
    std::size_t corners;
    std::size_t tets;
    double volume;
    int highest_tag;
    std::size_t triangles;
    std::size_t arrays;
  };
  for (auto const& answer :
       {Answer{"gmsh/chaste_quad_cube.msh", 14, 24, 1, 1, 24, 0},
        {"gmsh/ldrb_lv.msh", 417, 1260, 64800.46, 6, 776, 0},
        {"carp/block.elem", 27, 40, 1e9, 2, 0, 2},
        {"vtk/meshtool_block.vtk", 27, 40, 1e9, 2, 0, 2},
        {"vtu/meshtool_block.vtu", 27, 40, 1e9, 2, 0, 2},
        {"vtu/chaste_heart_decimation.vtu", 172, 610, 6.40447, 0, 0, 4},
        {"vtu/kit_ellipsoid.vtu", 4237, 16592, 3218.496, 31, 0, 0},
        {"tetgen/UCSD_heart_decimated_173nodes.node", 172, 610, 6.40447, 0, 0, 0},
        {"tetgen/box_heart.ele", 50, 139, 28, 0, 92, 0},
        {"tetgen/ellipsoid_15811_elements", 3432, 15811, 0.2797923, 0, 0, 0}}) {
    CAPTURE(answer.file);
    auto const data = io::read_mesh(reference_data("formats") / answer.file);
    auto const& mesh = data.mesh;
    CHECK(mesh.points.size() == answer.corners);
    CHECK(mesh.tets.size() == answer.tets);
    CHECK(volume(mesh) == Approx(answer.volume).epsilon(1e-6));
    CHECK(*std::max_element(mesh.tet_tags.begin(), mesh.tet_tags.end()) == answer.highest_tag);
    CHECK(detail::count_triangles(mesh) == answer.triangles);
    CHECK(data.point_data.size() + data.cell_data.size() == answer.arrays);
  }
  CHECK(io::read_mesh(reference_data("formats/vtk/monoalg3d_purkinje.vtk")).mesh.tets.size() ==
        575);
  CHECK_THROWS_WITH(io::read_mesh(reference_data("formats/vtu/monoalg3d_hex_compressed.vtu")),
                    Says("no tets, and has 500 hexahedra"));
}
