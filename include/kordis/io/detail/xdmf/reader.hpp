#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/hdf5/file.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"

namespace kordis::detail {

/// What an .xdmf file says of one mesh.
class XdmfIndex {
 public:
  struct Item {
    std::string dataset;
    std::vector<std::int64_t> sides;

    std::int64_t rows() const { return sides[0]; }
  };
  struct Attribute {
    std::string name;
    bool at_points;
    Item item;
  };

  XdmfIndex(Path path, std::string const& content) : file(std::move(path)) {
    pugi::xml_document document;
    if (auto const parsed = document.load_buffer(content.data(), content.size()); !parsed) {
      throw InputError(text(file.string(), ": byte ", parsed.offset, ": ",
                            lowercase(parsed.description()), "; it is truncated, or no XML"));
    }
    auto const root = document.child("Xdmf");
    auto const grid = root.child("Domain").child("Grid");
    if (!grid) fail(root, "is no XDMF file with a grid");
    if (word(grid, "GridType", "uniform") != "uniform")
      fail(grid, "is a time series or a collection, and not one mesh");
    if (!grid.next_sibling("Grid").empty())
      notes.push_back(file.string() + ": only its first grid is used");
    if (auto const sum = root.attribute("KordisChecksum")) checksum = sum.as_uint();
    if (word(grid.child("Geometry"), "GeometryType", "xyz") != "xyz")
      fail(grid.child("Geometry"), "the geometry must have the type XYZ");
    points = item_of(grid, grid.child("Geometry"));
    elements = item_of(grid, grid.child("Topology"));
    topology =
        word(grid.child("Topology"), "TopologyType", word(grid.child("Topology"), "Type", ""));
    if (corners() == 0 && (checksum || (topology != "mixed" && topology != "tetrahedron_10")))
      fail(grid.child("Topology"), "the mesh has no tets, triangles or segments, only the type ",
           excerpt(topology));
    for (auto const node : grid.children("Attribute")) {
      std::string const name = node.attribute("Name").as_string();
      auto const centre = word(node, "Center", "node");
      if (centre == "node" || centre == "cell") {
        attributes.push_back({name, centre == "node", item_of(grid, node)});
      } else {
        notes.push_back(text(file.string(), ": left out the array ", excerpt(name),
                             ", which is neither at points nor in cells"));
      }
    }
    // As meshio keeps the names of tags.
    pugi::xml_document names;
    names.load_string(grid.child("Information").child_value());
    for (auto const entry : names.child("main").children("map")) {
      int const dimension = entry.attribute("dim").as_int();
      if (dimension == 2 || dimension == 3)
        (dimension == 2 ? surface_names : volume_names)[entry.text().as_int()] =
            entry.attribute("key").as_string();
    }
  }

  /// Of each element, if they are linear and of one kind.
  int corners() const {
    return topology == "tetrahedron"
               ? 4
               : (topology == "triangle" ? 3 : (topology == "polyline" ? 2 : 0));
  }

  Path file;
  Path data_file;
  std::optional<std::uint32_t> checksum;  ///< of the data, if Kordis wrote it
  std::string topology;                   ///< in lower case
  Item points;
  Item elements;
  std::vector<Attribute> attributes;
  std::map<int, std::string> volume_names;
  std::map<int, std::string> surface_names;
  std::vector<std::string> notes;

 private:
  template <class... Parts>
  [[noreturn]] void fail(pugi::xml_node where, Parts const&... parts) const {
    throw InputError(text(file.string(), ": byte ",
                          std::max<std::ptrdiff_t>(where.offset_debug(), 0), ": ", parts...));
  }

  static std::string word(pugi::xml_node node, char const* key, std::string const& usual) {
    return lowercase(node.attribute(key).as_string(usual.c_str()));
  }

  Item item_of(pugi::xml_node grid, pugi::xml_node parent) {
    auto const node = parent.child("DataItem");
    if (!node)
      fail(parent.empty() ? grid : parent, "a geometry, topology or attribute lacks its DataItem");
    if (word(node, "Format", "xml") != "hdf")
      fail(node, "the numbers must be in HDF5; save with that format");
    std::string place = node.child_value();
    place.erase(0, place.find_first_not_of(" \t\r\n"));
    place.erase(place.find_last_not_of(" \t\r\n") + 1);
    std::size_t const colon = place.rfind(':');
    Item item{place.substr(colon + 1), {}};
    std::istringstream sides(node.attribute("Dimensions").as_string());
    for (std::int64_t side = 0; sides >> side;) item.sides.push_back(side);
    if (colon == std::string::npos || item.sides.empty())
      fail(node, "a DataItem needs its Dimensions, and FILE:/DATASET as its text");
    Path const named = file.parent_path() / place.substr(0, colon);
    if (!data_file.empty() && named != data_file)
      fail(node, "all numbers must be in one HDF5 file");
    data_file = named;
    return item;
  }
};

/// The numbers of an index, which are checked against it. Not collective.
class XdmfData {
 public:
  explicit XdmfData(XdmfIndex const& index) : index_(index), file_(index.data_file) {
    if (index.checksum && file_.checksum() != index.checksum) {
      file_.fail("is not the data of ", index.file.string(),
                 "; one of the two files has been replaced");
    }
    require_shape(index.points, index.points.rows(), 3);
    require_shape(index.elements, index.elements.rows(), index.corners());
    if (index.elements.rows() == 0) file_.fail("the mesh has no tets");
    for (auto const& [name, at_points, item] : index.attributes) {
      bool const is_known = at_points || index.topology != "mixed";
      require_shape(
          item, !is_known ? item.rows() : (at_points ? index.points : index.elements).rows(), 0);
    }
  }

  std::vector<Point> points(std::int64_t first, std::int64_t rows) const {
    auto const xyz = file_.reals(index_.points.dataset, first, rows);
    std::vector<Point> all(rows);
    for (std::size_t i = 0; i < xyz.size(); ++i) {
      if (!std::isfinite(xyz[i])) file_.fail("point ", first + i / 3, " is not finite");
      all[i / 3][i % 3] = xyz[i];
    }
    return all;
  }

  Ids integers(XdmfIndex::Item const& item) const {
    return file_.integers(item.dataset, 0, item.rows());
  }

  Ids corners(XdmfIndex::Item const& item, std::int64_t first, std::int64_t rows) const {
    auto ids = file_.integers(item.dataset, first, rows);
    for (std::size_t k = 0; k < ids.size(); ++k) {
      if (ids[k] >= 0 && ids[k] < index_.points.rows()) continue;
      file_.fail("row ", first + k / (ids.size() / rows), " of ", item.dataset, " uses point ",
                 ids[k], ", but there are ", index_.points.rows());
    }
    return ids;
  }

  io::DataArray array(XdmfIndex::Item const& item, std::int64_t first, std::int64_t rows) const {
    auto const dataset = file_.describe(item.dataset);
    return {static_cast<int>(dataset.columns), file_.reals(item.dataset, first, rows),
            is_integer(dataset.type)};
  }

  /// Of a file that Kordis wrote.
  std::map<int, MeshNumbering::Surface> surfaces() const {
    auto const rows = file_.describe(triangle_tags_dataset).rows;
    XdmfIndex::Item const triangles{triangles_dataset, {rows}};
    XdmfIndex::Item const tags{triangle_tags_dataset, {rows}};
    require_shape(triangles, rows, 3);
    require_shape(tags, rows, 1);
    require_memory(index_.data_file.string() + ", for its surfaces,",
                   56 * static_cast<double>(rows), "");
    auto const ids = corners(triangles, 0, rows);
    auto const* next = ids.data();
    std::map<int, MeshNumbering::Surface> all;
    for (auto const tag : integers(tags)) {
      all[static_cast<int>(tag)].triangles.push_back({next[0], next[1], next[2]});
      next += 3;
    }
    for (auto& [tag, surface] : all) {
      if (index_.surface_names.count(tag) > 0) surface.name = index_.surface_names.at(tag);
    }
    return all;
  }

 private:
  /// Any `columns` will do if that is 0.
  void require_shape(XdmfIndex::Item const& item, std::int64_t rows, std::int64_t columns) const {
    auto const found = file_.describe(item.dataset);
    if (item.dataset == tags_dataset && index_.checksum) {
      columns = 1;
      if (!is_integer(found.type)) file_.fail("the dataset ", item.dataset, " must hold integers");
    }
    if (found.rows == rows && item.rows() == rows && (columns == 0 || found.columns == columns))
      return;
    file_.fail("the dataset ", item.dataset, " has ", found.rows, " rows of ", found.columns,
               ", which does not fit ", index_.file.string());
  }

  XdmfIndex const& index_;
  Hdf5Reader file_;
};

}  // namespace kordis::detail
