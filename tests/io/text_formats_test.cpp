#include <cctype>
#include <cmath>
#include <random>

#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/io/detail/electrode_list.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/io/vertex_list.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace kordis;

namespace {

using Files = std::map<std::string, std::string>;
using Numbers = std::vector<std::int32_t>;
using Values = std::vector<double>;

/// Reads the first of the files, after one change to any of them.
io::MeshData read_changed(Files const& files, std::string const& from = "?",
                          std::string const& to = "") {
  Scratch const folder;
  for (auto const& [name, content] : files) folder.write(name, replaced(content, from, to));
  return io::read_mesh(folder / files.begin()->first);
}

std::string notes_of(io::MeshData const& data) { return detail::join(data.notes); }

// Each holds these two tets, with the tags 7 and 8, and the first's bottom with the tag 3.
std::vector<Tet> const two_tets{{0, 1, 2, 3}, {1, 2, 3, 4}};

Files const carp{{"a.elem", "4\nTt 0 1 2 3 7\nHx 0 1 2 3 4 0 1 2\nTr 0 1 2 3\nTt 1 2 3 4 8\n"},
                 {"a.lon", "2\n0.6 0.8 0 0 0 1\n1 0 0 0 1 0\n1 0 0 0 1 0\n0 2 0 0.5 0 0\n"},
                 {"a.pts", "5\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 1 1.5\n"}};

Files const tetgen{
    {"a.ele", "2 4 1\n1 1 2 3 4 7\n2 2 3 4 5 8\n"},
    {"a.face", "2 1\n1 1 2 3 3\n2 1 2 4 0\n"},
    {"a.node", "5 3 1 1\n1 0 0 0 0.25 1\n2 1 0 0 0 1\n3 0 1 0 0 1\n4 0 0 1 0 1\n5 1 1 1.5 0 -2\n"}};

Files const legacy{
    {"a.vtk",
     "# vtk DataFile Version 2.0\nBinary\nASCII\nDATASET UNSTRUCTURED_GRID\n"
     "POINTS 5 float\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 1 1.5\n"
     "CELLS 4 17\n4 0 1 2 3\n2 0 1\n3 0 1 2\n4 1 2 3 4\nCELL_TYPES 4\n10 3 5 10\n"
     "CELL_DATA 4\nSCALARS MaterialID int\nLOOKUP_TABLE own\n7 0 3 8\n"
     "LOOKUP_TABLE own 1\n0 0 0 1\nCOLOR_SCALARS grey%20level 1\n0.1 0.2 0.3 0.4\n"}};

Files const gmsh{
    {"a.msh",
     "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n"
     "3 0 0 0\n1 1 0 0\n2 0 1 0\n5 0 0 1\n4 1 1 1.5\n$EndNodes\n$Elements\n4\n"
     "9 4 2 7 1 3 1 2 5\n5 2 2 3 1 3 1 2\n6 2 2 3 1 2 1 3\n4 4 2 8 2 1 2 5 4\n$EndElements\n"
     "$ElementData\n1\n\"age\"\n1\n0\n3\n0\n1\n2\n4 44\n5 55\n$EndElementData\n"}};

void check_two_tets(io::MeshData const& data) {
  CHECK(data.mesh.tets == two_tets);
  CHECK(data.mesh.points.back() == Point{1, 1, 1.5});
  CHECK(data.mesh.tet_tags == Numbers{7, 8});
  CHECK(data.mesh.surfaces.at(3).triangles == std::vector<Triangle>{{0, 1, 2}});
}

Numbers vertices_in(std::string const& list) {
  Scratch const folder;
  io::MeshData data;
  data.mesh.points.resize(2000);
  return io::read_vertex_list(folder.write("a.csv", list), data);
}

/// As "A 1 2 3, B 4 5 6".
std::string electrodes_in(std::string const& list) {
  std::vector<std::string> all;
  for (auto const& one : detail::parse_electrode_list({"e.txt", list}))
    all.push_back(one.name + " " + detail::join(one.position, " "));
  return detail::join(all);
}

detail::PopulationTable population_in(std::string const& table) {
  return detail::parse_population({"p.csv", table}, {"INa", "IKr"});
}

}  // namespace

TEST_CASE("Text meshes read the same however they are saved", "[io]") {
  for (auto const& files : {carp, tetgen, legacy, gmsh}) {
    CAPTURE(files.begin()->first);
    check_two_tets(read_changed(files));
    for (auto const* line_end : {"\r\n", "\r", " \t\n\n"})
      check_two_tets(read_changed(files, "\n", line_end));
    check_two_tets(read_changed(files, " 1.5", "\t+0.15D+01"));
    check_two_tets(read_changed(files, " 8", " 8.000e+00"));
    Files shouting;
    for (auto const& [name, content] : files) {
      std::string upper = name;
      upper[2] = static_cast<char>(std::toupper(upper[2]));
      shouting["c\xC5\x93ur 1." + upper] = "\xEF\xBB\xBF" + content.substr(0, content.size() - 1);
    }
    check_two_tets(read_changed(shouting));
    CHECK_THROWS_WITH(read_changed(files, "1.5", "1,5"), Says("but found '1,5'"));
  }
  for (auto const& files : {carp, tetgen}) check_two_tets(read_changed(files, "\n", " # 1 2\n#\n"));
}

TEST_CASE("openCARP's traps are handled, and its errors are placed", "[io]") {
  auto const data = read_changed(carp);
  CHECK_THAT(notes_of(data), Says("left out 1 hexahedra"));
  CHECK(data.cell_data.at("fiber").values == Values{0.6, 0.8, 0, 0, 1, 0});
  CHECK(data.cell_data.at("sheet").values == Values{0, 0, 1, 1, 0, 0});
  CHECK(read_changed(carp, " 8\n", "\n").mesh.tet_tags == Numbers{7, 0});
  check_two_tets(read_changed(carp, "5\n0 0 0", "0 0 0"));
  check_two_tets(read_changed(carp, "Tt", "TT"));
  CHECK(read_changed(carp, "2\n0.6", "0.6").cell_data.size() == 2);

  CHECK_THROWS_WITH(read_changed(carp, "3 4 8", "3 5 8"), Says("a.elem:5: there is no point 5"));
  CHECK_THROWS_WITH(read_changed(carp, "2 3 7", "2"),
                    Says("a.elem:2: the line ends where a point"));
  CHECK_THROWS_WITH(read_changed(carp, "Hx", "Zz"), Says("a.elem:3: expected an element's type"));
  CHECK_THROWS_WITH(read_changed(carp, "4\nTt", "3\nTt"),
                    Says("a.elem:5: there are more than the 3"));
  CHECK_THROWS_WITH(read_changed(carp, "4\nTt", "5\nTt"), Says("5 elements, but there are 4"));
  CHECK_THROWS_WITH(read_changed(carp, "5\n0 0 0", "500\n0 0 0"),
                    Says("a.pts:1: the header promises 500 points, but only"));
  CHECK_THROWS_WITH(read_changed(carp, "5\n0 0 0", "2000000001\n0 0 0"),
                    Says("the limit of 2e+09"));
  CHECK_THROWS_WITH(read_changed(carp, "2\n0.6", "4\n0.6"),
                    Says("a.lon:1: the first line must be"));
  CHECK_THROWS_WITH(read_changed(carp, "2\n0.6", "1\n0.6"),
                    Says("a.lon:2: expected the end of the line"));
  CHECK_THROWS_WITH(read_changed(carp, "0 2 0 0.5 0 0\n", ""), Says("there are 3 rows, but"));
  CHECK_THROWS_WITH(read_changed({*carp.begin()}), Says("a.pts: cannot open"));
}

TEST_CASE("openCARP's surfaces are found by name, and only if they fit", "[io]") {
  Scratch const folder;
  for (auto const& [name, content] : carp) folder.write(name, content);
  folder.write("a.epi.surf", "2\nTr 1 2 4\nQd 0 1 2 3\n");
  folder.write("a.1.base.SURF", "1\nTr 0 1 3\n");
  folder.write("a.old.surf", "1\nTr 0 1 4\n");
  folder.write("a.fine.surf", "1\nTr 0 1 2\n");
  folder.write("a.fine.elem", "");
  folder.write("ab.surf", "1\nTr 0 1 2\n");
  auto const data = io::read_mesh(folder / "a");
  CHECK(data.mesh.surfaces.size() == 3);
  CHECK(data.mesh.surfaces.at(1).name == "base");
  CHECK(data.mesh.surfaces.at(2).name == "epi");
  CHECK(data.mesh.surfaces.at(2).triangles == std::vector<Triangle>{{1, 2, 4}});
  CHECK_THAT(notes_of(data), Says("a.epi.surf: left out 1 quadrangles") &&
                                 Says("a.old.surf: has triangles that are not faces"));
  CHECK(io::read_vertex_list(folder / "a.1.base.SURF", data) == Numbers{0, 1, 3});
}

TEST_CASE("A zero fiber is bath, which an 'intra' list does not count", "[io]") {
  auto files = carp;
  files["a.elem"] = "2\nTt 0 1 2 3\nTt 1 2 3 4\n";
  files["a.lon"] = "1\n0 0 0\n1 0 0\n";
  auto const data = read_changed(files);
  CHECK(detail::bath_tets(data) == std::vector{true, false});
  Scratch const folder;
  CHECK(io::read_vertex_list(folder.write("a.vtx", "2\nintra\n0\n3\n"), data) == Numbers{1, 4});
  CHECK(io::read_vertex_list(folder.write("a.vtx", "2\nEXTRA\n0\n3\n"), data) == Numbers{0, 3});
  CHECK_THROWS_WITH(io::read_vertex_list(folder.write("a.vtx", "1\nintra\n4\n"), data),
                    Says("a.vtx:3: there is no point 4; the tissue has 4"));

  files["a.lon"] = "1\n0 0 0\n0 0 0\n";
  CHECK(read_changed(files).cell_data.empty());
}

TEST_CASE("Vertex lists are read as people save them", "[io]") {
  auto const data = read_changed(carp);
  Scratch const folder;
  auto const read = [&](std::string const& list) {
    return io::read_vertex_list(folder.write("a.vtx", list), data);
  };
  for (auto const* list :
       {"4\n0\n2", "\xEF\xBB\xBF# apex\r\n\r\n3\r\nIntra\r\n4 # first\r\n0\r\n2\r\n",
        "\"Point_ID\"\n4.0\n0.0\n2.000e+00\n", "4, 0;2,\n"}) {
    CHECK(read(list) == Numbers{4, 0, 2});
  }
  CHECK_THROWS_WITH(read("3\n0\n1\n2\n"), Says("a.vtx:1: this 3 may be a point, or the count"));
  CHECK_THROWS_WITH(read("1\n2.5\n"), Says("a.vtx:2: expected a point's number, but found '2.5'"));
  CHECK_THROWS_WITH(read("# none\n"), Says("the list has no points"));
}

TEST_CASE("TetGen's traps are handled, and its errors are placed", "[io]") {
  auto const data = read_changed(tetgen);
  CHECK(data.point_data.at("attribute_1").values == Values{0.25, 0, 0, 0, 0});
  CHECK(data.point_data.at("marker").values == Values{1, 1, 1, 1, -2});
  CHECK_THAT(notes_of(data), Says("1 untagged triangles"));
  check_two_tets(read_changed(tetgen, "5 3 1 1\n", "5\n"));
  check_two_tets(read_changed(tetgen, "2 1\n1 1", "2 0\n1 1"));
  check_two_tets(read_changed(tetgen, "2 3 3\n", "2 3 3 1 -1\n"));

  auto second_order = tetgen;
  second_order["a.ele"] = "2 10 1\n0 0 1 2 3 5 5 5 5 5 5 7\n1 1 2 3 4 5 5 5 5 5 5 8\n";
  second_order["a.face"] = "1 1\n0 0 1 2 5 5 5 3\n";
  second_order["a.node"] = "6 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n4 1 1 1.5\n5 9 9 9\n";
  check_two_tets(read_changed(second_order));
  check_two_tets(read_changed(second_order, "2 5 5 5 3", "2 3"));

  auto const real_regions = read_changed(tetgen, " 8\n", " 8.5\n");
  CHECK(real_regions.mesh.tet_tags == Numbers{0, 0});
  CHECK(real_regions.cell_data.at("attribute_1").values == Values{7, 8.5});

  CHECK_THROWS_WITH(read_changed(tetgen, "4 5 8", "4 0 8"),
                    Says("a.ele:3: an element uses node 0"));
  CHECK_THROWS_WITH(read_changed(tetgen, "4 7\n", "4\n"),
                    Says("a.ele:2: the line ends where an attribute"));
  CHECK_THROWS_WITH(read_changed(tetgen, "3 0 1 0", "2 0 1 0"), Says("node 2 is defined twice"));
  CHECK_THROWS_WITH(read_changed(tetgen, "5 3 1 1", "5 3 0 0 BIN"),
                    Says("a.node:1: Chaste's binary"));
  CHECK_THROWS_WITH(read_changed(tetgen, "5 3 1 1", "5 4 1 1"), Says("4 coordinates"));
}

TEST_CASE("Legacy VTK's traps are handled, and its errors are placed", "[io]") {
  auto const data = read_changed(legacy);
  CHECK(data.cell_data.at("grey level").values == Values{0.1, 0.4});
  CHECK_THAT(notes_of(data), Says("left out 1 lines"));
  check_two_tets(read_changed(legacy, "Binary\nASCII", "\nascii"));
  check_two_tets(read_changed(legacy, "CELL_TYPES", "cell_types"));
  check_two_tets(read_changed(legacy, "LOOKUP_TABLE own\n", ""));

  CHECK_THROWS_WITH(read_changed(legacy, "UNSTRUCTURED_GRID", "STRUCTURED_POINTS"),
                    Says("a.vtk:4: the data set is 'STRUCTURED_POINTS', so it has no tets"));
  CHECK_THROWS_WITH(read_changed(legacy, "4 1 2 3 4", "5 1 2 3 4"),
                    Says("a.vtk:15: the list of cells"));
  CHECK_THROWS_WITH(read_changed(legacy, "4 1 2 3 4", "4 1 2 3 5"), Says("cell 3 uses point 5"));
  CHECK_THROWS_WITH(read_changed(legacy, "10 3 5", "10 10 5"), Says("cell 1 has 2 points"));
  CHECK_THROWS_WITH(read_changed(legacy, "CELL_DATA 4", "CELL_DATA 2"),
                    Says("a.vtk:18: the data is for 2 cells"));
  CHECK_THROWS_WITH(read_changed(legacy, "POINTS 5", "POINTS 50"),
                    Says("promises 150 values") || Says("a.vtk:11: expected a number"));
  CHECK(detail::has_sheets(io::read_mesh(source_file("tests/fuzz/seeds/polydata.vtk")).mesh));
}

TEST_CASE("Gmsh's arrays go by the elements' numbers", "[io]") {
  auto const data = read_changed(gmsh);
  CHECK(std::isnan(data.cell_data.at("age").values[0]));
  CHECK(data.cell_data.at("age").values[1] == 44);
  CHECK_THAT(notes_of(data), Says("1 triangles that repeat"));
  CHECK_THAT(notes_of(read_changed(gmsh, "4 44", "6 66")), Says("array 'age' is left out"));
  CHECK_THAT(notes_of(read_changed(gmsh, "6 2 2 3 1 2 1 3", "6 1 2 3 1 2 1")), Says("1 lines"));
  CHECK_THROWS_WITH(read_changed(gmsh, "0\n1\n2\n", "0\n1001\n2\n"),
                    Says("a.msh:26: an array has 1001 components"));
}

TEST_CASE("A vertex list's other columns are not points", "[io]") {
  for (auto const* list :
       {",id\n0,100\n1,101\n2,102\n", "\"\",\"x\"\n\"1\",100\n\"2\",101\n\"3\",102\n",
        ",0\n0,100\n1,101\n2,102\n", "Unnamed: 0,x\n7,100\n3,101\n9,102\n",
        "id\tnode\n1\t100\n2\t101\n3\t102\n",
        "Apex, by eye\n\nindex;point;why\n1;100;tip\n2;101\n;;\n3;102;see #2\n",
        "vtkOriginalPointIds,Points:0,Points:1\n100,0.5,1\n101,0.5,2\n102,1,2\n",
        "id,\n100,0\n101,1\n102,2\n", "id,node_number\n1,100\n2,101\n3,102\n",
        "Point ID\n100\n101\n102\n"}) {
    CAPTURE(list);
    CHECK(vertices_in(list) == Numbers{100, 101, 102});
  }
  CHECK_THROWS_WITH(vertices_in("0,100\n1,101\n2,102\n"), Says("a.csv:1: column 1 may be"));
  CHECK_THROWS_WITH(vertices_in("a,b\n5,100\n7,101\n"),
                    Says("a.csv:1: it is not clear which column"));
  CHECK_THROWS_WITH(vertices_in("id x y z\n5 1 2 3\n"), Says("a.csv:2: under 'id x y z'"));
  CHECK_THROWS_WITH(vertices_in("id\n\"1,200\"\n"), Says("a.csv:2: expected a point's number"));
  CHECK_THROWS_WITH(vertices_in(",id\n0,\n1,\n"), Says("a.csv:1: it is not clear which column"));
  CHECK_THROWS_WITH(vertices_in("x\n#N/A\n5\n"), Says("a.csv:2: expected a point's number"));
  CHECK_THROWS_WITH(vertices_in("1\n2\nthree\n4\n"), Says("a.csv:3: expected a point's number"));
  CHECK_THROWS_WITH(vertices_in("O\n1\n\"2\n"), Says("a.csv:3: a quotation mark is never closed"));
}

TEST_CASE("Electrodes are read as people list them", "[io]") {
  for (auto const* list :
       {"A -10 -2 -3\nB 5 6 7\n", "name,x (cm),y (cm),z (cm)\nA,-1,-0.2,-0.3\nB,0.5,0.6,0.7\n",
        "name x [m] y [m] z [m]\nA -0.01 -0.002 -0.003\nB 5e-3 6e-3 7e-3\n",
        "name,x,y,z,unit\nA,-1,-0.2,-0.3,cm\nB,5,6,7,mm\n", "A \u221210 \u22122 \u22123\nB 5 6 7\n",
        "name,pos_z,pos_y,pos_x\nA,-3,-2,-10\nB,7,6,5\n",
        "Label\tPosZ\tPosY\tPosX\nA\t\t-3\t-2\t-10\nB\t7\t6\t\t5\n", "A -10mm -2mm -3mm\nB 5 6 7\n",
        ",name,x,y,z\n0,A,-10,-2,-3\n1,B,5,6,7\n",
        "id,x,y,z,label,notes\n1,-10,-2,-3,A,rib #4\n2,5,6,7,B\n", "1,A,-10,-2,-3\n2,B,5,6,7\n",
        "Patient 12\r\rA;-10,0;-2;-3 # left\rB\t5\t6\t7\r",
        "name x y z\nA, -10, -2, -3, moved twice\n#C 1 2 3\nB 5 6 7\n"}) {
    CAPTURE(list);
    CHECK(electrodes_in(list) == "A -10 -2 -3, B 5 6 7");
  }
  CHECK(electrodes_in("name,x,y,z\n\"A\nB\",1,2,3\n") == "A\nB 1 2 3");
  CHECK(electrodes_in("1 2 3 4\n") == "1 2 3 4");
  CHECK_THROWS_WITH(electrodes_in("A ~10 ~2 ~3\nB 5 6 7\n"),
                    Says("e.txt:1: '~10' is not a number"));
  CHECK_THROWS_WITH(electrodes_in("A 1 2\nB 5 6 7\n"), Says("e.txt:1: expected a name and three"));
  CHECK_THROWS_WITH(electrodes_in("name,x,y,z,w\nA,1,,3,4\n"), Says("e.txt:2: expected a name"));
  CHECK_THROWS_WITH(electrodes_in("name,x,y,z\nA,1,5,2,3\n"),
                    Says("e.txt:2: the row has 5 fields"));
  CHECK_THROWS_WITH(electrodes_in("All in cm\nA 1 2 3\n"),
                    Says("e.txt:1: the title mentions 'cm'"));
  CHECK_THROWS_WITH(electrodes_in("z y x\nA 1 2 3\n"), Says("e.txt:1: a header that orders"));
  CHECK_THROWS_WITH(electrodes_in("name,x_px,y_px,z_px\nA,1,2,3\n"),
                    Says("e.txt:2: the coordinates"));
  CHECK_THROWS_WITH(electrodes_in("A;1.200;0,5;3\n"), Says("e.txt:1: '1.200' is ambiguous"));
}

TEST_CASE("A population keeps every row, and guesses no number", "[io]") {
  using Names = std::vector<std::string>;
  auto const hashes =
      population_in("name,IKr\n#1,0.5\n#2,0.6\n# 3,0.7\n#old,0.8\ncell #5,1 # why\n");
  CHECK(hashes.names == Names{"#1", "#2", "cell #5"});
  CHECK(hashes.factors.at("IKr") == Values{0.5, 0.6, 1});

  for (auto const* table :
       {"name,remarks,IKr\na,see #3,0.5\nb,2 runs,2\n", ",name,IKr,drug\n0,a,0.5,E-4031\n1,b,2,\n",
        "IKr dose study, part 2\nsep=;\nIndex;Name;IKr\n1;a;0,500\n2;b;2,000\n",
        "name IKr\na 0,5\nb 2\n", "name,IKr,IKr IC50,dose\na,,3,3\nb,2,3,0\n"}) {
    CAPTURE(table);
    auto const population = population_in(table);
    CHECK(population.names == Names{"a", "b"});
    CHECK(population.factors == std::map<std::string, Values>{{"IKr", {0.5, 2}}});
  }
  CHECK(population_in("IKr\n0,5\n").factors.at("IKr") == Values{0.5});

  CHECK_THROWS_WITH(population_in("name;IKr_ic50;dose\nx;1.200;0,5\n"),
                    Says("p.csv:2: '1.200' is ambiguous"));
  CHECK_THROWS_WITH(population_in("name;IKr_ic50;dose\nx;1,200;0.5\n"),
                    Says("p.csv:2: '1,200' is ambiguous"));
  CHECK_THROWS_WITH(population_in("name,IKr_ic50,dose\ncontrol,,\nx,12,\n"),
                    Says("p.csv:3: IKr has an IC50 but there is no dose"));
  CHECK_THROWS_WITH(population_in("name,IKr,INa\nx,#N/A,1\n"), Says("p.csv:2: '#N/A' under 'IKr'"));
  CHECK_THROWS_WITH(population_in("name,IKr block\nx,50%\n"),
                    Says("p.csv:1: unknown column 'IKr_block'"));
  CHECK_THROWS_WITH(population_in("IKrr\n1\n"),
                    Says("p.csv:1: unknown column 'IKrr'; did you mean"));
  CHECK_THROWS_WITH(population_in("name,IKr\n"),
                    Says("p.csv: needs a header and at least one row"));
}

TEST_CASE("Random tables survive a round trip in every dialect", "[io]") {
  for (unsigned seed = 1; seed <= 300; ++seed) {
    std::mt19937 random(seed);
    auto const any_of = [&](std::vector<std::string> const& choices) {
      return choices[random() % choices.size()];
    };
    std::string const separator = any_of({",", ";", "\t"});
    std::string const line_end = any_of({"\n", "\r\n", "\r"});
    std::string const mark = separator == "," ? "." : any_of({".", ","});
    bool const has_index = random() % 2 == 0;
    bool const has_remarks = random() % 2 == 0;
    auto const any_text = [&] {
      std::string words = "n";
      for (auto k = random() % 6; k > 0; --k)
        words += any_of({"a", "7", " ", ",", ";", "#", "\"", "\xC3\xA9"});
      return words + "n";
    };
    auto const quoted = [&](std::string const& field) {
      bool const must = field.find_first_of(",;\"#") != std::string::npos;
      return must || random() % 4 == 0 ? '"' + replaced(field, "\"", "\"\"") + '"' : field;
    };

    std::vector<std::string> names(1 + random() % 5);
    std::vector<Point> numbers(names.size());
    Numbers vertices;
    for (std::size_t row = 0; row < names.size(); ++row) {
      names[row] = any_text();
      for (double& x : numbers[row]) x = static_cast<double>(random() % 100000) / 100;
      vertices.push_back(static_cast<int>(10 + random() % 1990));
    }
    auto const table = [&](std::vector<std::string> const& titles, auto const& fields_of) {
      std::string content =
          any_of({"", "My study" + line_end, "# saved by a script" + line_end + line_end});
      auto const add = [&](std::string const& index, std::vector<std::string> fields,
                           std::string const& remark) {
        if (has_remarks) fields.push_back(quoted(remark));
        content += (has_index ? index + separator : "") + detail::join(fields, separator) +
                   any_of({"", " ", separator}) + line_end + any_of({"", "", line_end});
      };
      add("", titles, "notes");
      for (std::size_t row = 0; row < names.size(); ++row)
        add(std::to_string(row), fields_of(row), any_text());
      return content;
    };
    auto const named_numbers = [&](std::size_t row) {
      std::vector<std::string> fields{quoted(names[row])};
      for (double const x : numbers[row]) fields.push_back(replaced(detail::text(x), ".", mark));
      return fields;
    };
    auto const cells = table({"name", "IKr", "INa", "dose"}, named_numbers);
    auto const leads = table({"name", "x", "y", "z"}, named_numbers);
    auto const points = table({"vertex"}, [&](std::size_t row) {
      return std::vector{quoted(std::to_string(vertices[row]))};
    });
    CAPTURE(seed, cells, leads, points);
    auto const population = population_in(cells);
    auto const electrodes = detail::parse_electrode_list({"e.txt", leads});
    REQUIRE(population.names == names);
    REQUIRE(electrodes.size() == names.size());
    for (std::size_t row = 0; row < names.size(); ++row) {
      REQUIRE(population.factors.at("INa")[row] == numbers[row][1]);
      REQUIRE((electrodes[row].name == names[row] && electrodes[row].position == numbers[row]));
    }
    REQUIRE(vertices_in(points) == vertices);
  }
}
