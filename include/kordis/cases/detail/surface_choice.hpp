#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/surface_names.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string list_surfaces(TetMesh const& mesh);

KORDIS_ONCE std::optional<int> find_surface(TetMesh const& mesh, std::string const& tag_or_name);

/// Settles the base, the epicardium and both endocardia, in that order, from what the user chose by
/// tag, name or vertex list; or else from their usual names; or else from the shape.
class SurfaceChoice {
 public:
  SurfaceChoice(io::MeshData& data, std::array<std::vector<std::string>, 4> const& chosen);

  std::vector<std::uint8_t> flags() const;

  void report(cases::Summary& summary, cases::Reporter const& reporter) const;

 private:
  struct Part {
    std::vector<int> tags;
    std::vector<std::int32_t> points;

    bool empty() const { return tags.empty() && points.empty(); }
  };

  static constexpr std::array names{"base", "epi", "lv", "rv"};
  static std::uint8_t flag(int k) { return static_cast<std::uint8_t>(OnSurface::base << k); }

  void add(int k, std::string const& choice);

  void find_by_shape();

  io::MeshData const& data_;
  TetMesh& mesh_;
  std::array<Part, 4> parts_;
  bool was_found_ = false;
  bool has_spare_tags_ = false;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/surface_choice_definitions.hpp"
#endif
