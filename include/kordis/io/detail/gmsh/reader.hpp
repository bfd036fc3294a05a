#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/gmsh/arrays.hpp"
#include "kordis/io/detail/limits.hpp"
#include "kordis/io/detail/mesh_scanning.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

struct GmshType {
  enum Kind { triangle, tet, vertex, line, quadrangle, hexahedron, prism, pyramid };
  Kind kind;
  int nodes;  ///< 0 for a type that we do not know
};

inline GmshType gmsh_type(int type) {
  using T = GmshType;
  constexpr T types[] = {
      {T::vertex, 0},      {T::line, 2},        {T::triangle, 3},   {T::quadrangle, 4},
      {T::tet, 4},         {T::hexahedron, 8},  {T::prism, 6},      {T::pyramid, 5},
      {T::line, 3},        {T::triangle, 6},    {T::quadrangle, 9}, {T::tet, 10},
      {T::hexahedron, 27}, {T::prism, 18},      {T::pyramid, 14},   {T::vertex, 1},
      {T::quadrangle, 8},  {T::hexahedron, 20}, {T::prism, 15},     {T::pyramid, 13},
      {T::triangle, 9},    {T::triangle, 10},   {T::triangle, 12},  {T::triangle, 15},
      {T::triangle, 15},   {T::triangle, 21},   {T::line, 4},       {T::line, 5},
      {T::line, 6},        {T::tet, 20},        {T::tet, 35},       {T::tet, 56}};
  return types[type > 0 && type < 32 ? type : 0];
}

/// Versions 2.2 and 4.1, ASCII and binary.
class GmshReader {
 public:
  GmshReader(std::string const& file, std::string_view content) : in_(file, content) {
    read_format();
    bool has_elements = false;
    while (!in_.at_end()) {
      std::string const section(in_.word("a section"));
      if (section[0] != '$' && section[0] != '#')
        in_.fail("expected a section such as $Nodes, but found ", excerpt(section));
      in_.rest_of_line();
      if (section[0] == '#') continue;
      std::string const end = "$End" + section.substr(1);
      if (read_section(section)) {
        in_.expect(end);
      } else {
        in_.skip_past(end);
      }
      has_elements = has_elements || section == "$Elements";
    }
    if (!has_elements)
      in_.fail("the file ends with no $Elements; it is truncated, or holds no mesh");
    take_sheets();
    data_.point_data = point_arrays_.take(data_.mesh.points.size(), file, data_.notes);
    data_.cell_data = tet_arrays_.take(data_.mesh.tets.size(), file, data_.notes);
    tidy(data_, file, unusable_);
  }

  io::MeshData take() { return std::move(data_); }

 private:
  void read_format() {
    auto first = in_.word("$MeshFormat");
    if (first == "$Comments") {
      in_.skip_past("$EndComments");
      first = in_.word("$MeshFormat");
    }
    if (first != "$MeshFormat") in_.fail("not a Gmsh file: it starts with ", excerpt(first));
    auto const version = in_.number<double>("the version");
    version_4_ = version == 4.1;
    if (!version_4_ && !(version >= 2 && version < 3)) {
      in_.fail("Gmsh format ", version, " is not supported; save it as 2.2 or 4.1");
    }
    bool const binary = in_.number<int>("the file type") != 0;
    auto const size = in_.number<int>("the data size");
    if (binary) {
      if (size != 8) in_.fail("a binary data size of ", size, " is not supported, only 8");
      in_.rest_of_line();
      auto const one = in_.raw<std::int32_t>("the byte-order mark");
      if (one != 1 && one != 0x01000000) in_.fail("the byte-order mark is damaged");
      in_.use_binary(one != 1);
    }
    in_.expect("$EndMeshFormat");
  }

  bool read_section(std::string const& section) {
    if (section == "$PhysicalNames") {
      read_names();
    } else if (version_4_ && (section == "$Entities" || section == "$PartitionedEntities")) {
      read_entities(section != "$Entities");
    } else if (section == "$Nodes") {
      read_nodes();
    } else if (section == "$Elements") {
      version_4_ ? read_elements_4() : read_elements_2();
    } else if (section == "$NodeData") {
      point_arrays_.read_section(in_, nodes_);
    } else if (section == "$ElementData") {
      take_sheets();
      tet_arrays_.read_section(in_, tets_);
    } else {
      return false;
    }
    return true;
  }

  int integer(char const* what) { return in_.value<std::int32_t>(what); }
  std::int64_t tag(char const* what) {
    return version_4_ ? in_.value<std::int64_t>(what) : integer(what);
  }
  std::size_t count(char const* what, std::size_t least_bytes_each = 2) {
    return in_.checked_count(in_.value<std::int64_t>(what), least_bytes_each, what);
  }
  std::size_t text_count(char const* what) {
    auto const items = checked_items(in_, in_.number<std::int64_t>(what), 4, what);
    if (in_.is_binary()) in_.rest_of_line();
    return items;
  }

  /// A negative physical tag only flips an orientation.
  int physical_tag() {
    return static_cast<int>(std::llabs(integer("a physical tag")) & 0x7FFFFFFF);
  }

  void read_names() {
    for (std::size_t left = text_count("names"); left > 0; --left) {
      auto const dimension = in_.number<int>("a dimension");
      auto const group = in_.number<int>("a physical tag");
      auto const name = unquoted(in_.rest_of_line());
      if (dimension == 1) line_names_[group] = name;
      if (dimension == 2) data_.mesh.surfaces[group].name = name;
      if (dimension == 3) data_.mesh.volume_names[group] = name;
    }
  }

  void skip_integers(std::size_t items) {
    for (; items > 0; --items) integer("a tag");
  }

  std::vector<int> read_groups() {
    std::size_t left = count("physical tags");
    if (left > max_groups_of_entity) {
      in_.fail("an entity is in ", left, " groups, and the limit is ", max_groups_of_entity);
    }
    std::vector<int> groups;
    for (; left > 0; --left) {
      int const group = physical_tag();
      if (std::count(groups.begin(), groups.end(), group) == 0) groups.push_back(group);
    }
    return groups;
  }

  void read_entities(bool partitioned) {
    if (partitioned) {
      in_.value<std::int64_t>("the number of partitions");
      skip_integers(2 * count("ghost entities"));
    }
    std::size_t entities[4];
    for (auto& of_dimension : entities) of_dimension = count("entities");
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::size_t left = entities[dimension]; left > 0; --left) {
        auto& groups = groups_[{dimension, integer("an entity's tag")}];
        int const parent_dimension = partitioned ? integer("a dimension") : dimension;
        if (partitioned) {
          skip_integers(1);
          skip_integers(count("partitions"));
        }
        for (int k = 0; k < (dimension == 0 ? 3 : 6); ++k) in_.value<double>("a bound");
        groups = read_groups();
        // A face between partitions inherits the tag of the volume around it.
        if (parent_dimension != dimension) groups.clear();
        if (dimension > 0) skip_integers(count("bounding entities"));
      }
    }
  }

  /// A later section may add nodes, or repeat them, as Gmsh does for each view that it appends.
  void read_nodes() {
    std::vector<std::int64_t> names;
    std::vector<Point> points;
    version_4_ ? read_nodes_4(names, points) : read_nodes_2(names, points);
    auto& known = data_.mesh.points;
    std::vector<bool> is_known(points.size(), false);
    for (std::size_t k = 0; k < points.size() && !known.empty(); ++k) {
      auto const v = nodes_.find(names[k]);
      is_known[k] = v >= 0;
      if (v >= 0 && known[v] != points[k])
        in_.fail("an earlier $Nodes has node ", names[k], " in another place");
    }
    limited_items(in_, static_cast<std::int64_t>(known.size() + points.size()), "nodes");
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (is_known[k]) continue;
      nodes_.add(names[k]);
      known.push_back(points[k]);
    }
    nodes_.require_distinct(in_);
  }

  void read_nodes_2(std::vector<std::int64_t>& names, std::vector<Point>& points) {
    std::size_t const nodes = text_count("nodes");
    points.reserve(nodes);
    for (std::size_t v = 0; v < nodes; ++v) {
      names.push_back(tag("a node's tag"));
      points.push_back(read_point(in_));
    }
  }

  struct Blocks {
    std::size_t count;
    std::size_t items_left;
  };

  Blocks read_block_header(char const* what) {
    std::size_t const blocks = count("blocks");
    std::size_t const items = checked_items(in_, in_.value<std::int64_t>(what), 4, what);
    tag("the lowest tag");
    tag("the highest tag");
    return {blocks, items};
  }

  std::size_t block_size(Blocks& blocks, char const* what) {
    std::size_t const items = count(what, 4);
    if (items > blocks.items_left) in_.fail("there are more ", what, " than the header promises");
    blocks.items_left -= items;
    return items;
  }

  void reserve_tets(std::size_t elements) {
    data_.mesh.tets.reserve(elements);
    data_.mesh.tet_tags.reserve(elements);
  }

  void read_nodes_4(std::vector<std::int64_t>& names, std::vector<Point>& points) {
    auto blocks = read_block_header("nodes");
    points.reserve(blocks.items_left);
    for (; blocks.count > 0; --blocks.count) {
      int const dimension = integer("a dimension");
      integer("an entity's tag");
      int const parameters = integer("the parametric flag") != 0 ? dimension : 0;
      std::size_t const nodes = block_size(blocks, "nodes");
      for (std::size_t v = 0; v < nodes; ++v) names.push_back(tag("a node's tag"));
      for (std::size_t v = 0; v < nodes; ++v) {
        if (!in_.is_binary()) in_.next_row("a coordinate");
        points.push_back(read_point(in_));
        for (int k = 0; k < parameters; ++k) in_.value<double>("a parameter");
      }
    }
  }

  GmshType element_type() {
    int const number = integer("an element type");
    GmshType const type = gmsh_type(number);
    if (type.nodes == 0) in_.fail("element type ", number, " is not supported");
    return type;
  }

  /// Elements of higher order keep their corners, which come first.
  void read_element(std::int64_t number, GmshType const& type, std::vector<int> const& groups) {
    Tet corners{};
    for (int k = 0; k < type.nodes; ++k) {
      if (!in_.is_binary() && in_.at_line_end() && in_.remaining() > 0) {
        in_.fail("the element has ", k, " nodes, and its type needs ", type.nodes);
      }
      auto const node = tag("a node of an element");
      if (k < 4) corners[k] = nodes_.point_named(in_, node);
    }
    auto& mesh = data_.mesh;
    if (mesh.tets.empty() && (type.kind == GmshType::triangle || type.kind == GmshType::line)) {
      corners[3] = corners[2];
      if (type.kind == GmshType::line) corners[2] = corners[3] = corners[1];
      sheets_.push_back({number, corners, groups.empty() ? 0 : groups.front()});
    }
    if (type.kind == GmshType::tet) {
      tets_.add(number);
      mesh.tets.push_back(corners);
      mesh.tet_tags.push_back(groups.empty() ? 0 : groups.front());
    } else if (type.kind == GmshType::triangle) {
      Triangle const triangle{corners[0], corners[1], corners[2]};
      if (groups.empty()) add_triangle(mesh, 0, triangle, unusable_);
      for (int const group : groups) add_triangle(mesh, group, triangle, unusable_);
    } else {
      constexpr char const* names[] = {"vertices",  "lines",  "quadrangles",
                                       "hexahedra", "prisms", "pyramids"};
      ++unusable_[names[type.kind - GmshType::vertex]];
    }
  }

  /// If there are no tets, all else moves up by one dimension.
  void take_sheets() {
    auto& mesh = data_.mesh;
    if (!mesh.tets.empty()) return;
    for (auto const& [number, corners, group] : sheets_) {
      tets_.add(number);
      mesh.tets.push_back(corners);
      mesh.tet_tags.push_back(group);
    }
    unusable_.erase("untagged triangles");
    unusable_.erase("lines");
    mesh.volume_names = line_names_;
    for (auto const& [group, surface] : std::exchange(mesh.surfaces, {})) {
      if (!surface.name.empty()) mesh.volume_names[group] = surface.name;
    }
    for (auto const& [group, name] : line_names_) mesh.surfaces[group].name = name;
  }

  void read_elements_2() {
    std::size_t left = text_count("elements");
    reserve_tets(left);
    std::vector<int> groups(1);
    while (left > 0) {
      // Binary files give the type and the number of tags once for a run of elements.
      std::int64_t number = in_.is_binary() ? 0 : tag("an element's number");
      GmshType const type = element_type();
      std::size_t const run =
          in_.is_binary() ? in_.checked_count(integer("a count"), 8, "elements") : 1;
      std::size_t const tags = in_.checked_count(integer("the number of tags"), 2, "tags");
      if (run > left) in_.fail("there are more elements than the header promises");
      for (std::size_t e = 0; e < run; ++e) {
        if (in_.is_binary()) number = tag("an element's number");
        groups[0] = tags > 0 ? physical_tag() : 0;
        skip_integers(tags > 0 ? tags - 1 : 0);
        read_element(number, type, groups);
      }
      left -= run;
    }
  }

  void read_elements_4() {
    auto blocks = read_block_header("elements");
    reserve_tets(blocks.items_left);
    for (; blocks.count > 0; --blocks.count) {
      int const dimension = integer("a dimension");
      auto const& groups = groups_[{dimension, integer("an entity's tag")}];
      GmshType const type = element_type();
      for (std::size_t left = block_size(blocks, "elements"); left > 0; --left) {
        read_element(tag("an element's number"), type, groups);
      }
    }
  }

  struct SheetElement {
    std::int64_t number;
    Tet corners;
    int group;
  };

  Scanner in_;
  std::vector<SheetElement> sheets_;  ///< the triangles and lines before any tet
  std::map<int, std::string> line_names_;
  bool version_4_ = false;
  ItemNames nodes_;
  ItemNames tets_;
  GmshArrays point_arrays_;
  GmshArrays tet_arrays_;
  std::map<std::pair<int, int>, std::vector<int>> groups_;  ///< by dimension and entity
  SkippedElements unusable_;
  io::MeshData data_;
};

}  // namespace kordis::detail
