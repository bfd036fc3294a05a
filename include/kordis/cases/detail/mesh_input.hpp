#pragma once

#include <map>
#include <string>
#include <utility>

#include "kordis/cases/detail/mesh_units.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

/// Gives directions the names "fiber" and "sheet", where other tools have "Fibres" and the like.
KORDIS_ONCE void use_our_direction_names(io::MeshData& data, Path const& file);

/// All tets, with any bath. An empty unit is the format's usual one.
KORDIS_ONCE io::MeshData read_whole_in_millimetres(Path const& file, std::string const& unit,
                                                   cases::Reporter const& reporter,
                                                   io::ArrayNames const& arrays = {});

KORDIS_ONCE void leave_out_bath(io::MeshData& data, Path const& file,
                                cases::Reporter const& reporter);

/// Welds doubled points, with their arrays and the numbers by which lists know them. Returns how
/// many points that removed.
KORDIS_ONCE std::size_t weld_mesh(io::MeshData& data, Path const& file,
                                  cases::Reporter const& reporter);

/// Warns of several pieces and of doubled points, and returns "pieces" and "doubled_points".
KORDIS_ONCE cases::Summary report_pieces(TetMesh const& mesh, Path const& file,
                                         cases::Reporter const& reporter);

/// The same from the boundary alone, where every piece has an outside and every seam lies.
KORDIS_ONCE cases::Summary report_pieces(Rind const& rind, Path const& file,
                                         cases::Reporter const& reporter);

/// The tissue's tets, welded if asked, and with a warning if they do not hang together.
KORDIS_ONCE io::MeshData read_in_millimetres(Path const& file, std::string const& unit,
                                             cases::Reporter const& reporter, bool weld = false,
                                             io::ArrayNames const& arrays = {});

/// For a mesh that no reader has checked. It also gives each element a tag.
KORDIS_ONCE void require_sound_mesh(io::MeshData& data, std::string const& name);

/// Checks and treats the caller's mesh as a reader would a file's.
KORDIS_ONCE io::MeshData adopt_mesh(io::MeshData data, std::string const& name, bool weld,
                                    cases::Reporter const& reporter);

KORDIS_ONCE cases::Summary describe(TetMesh const& mesh);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/mesh_input_definitions.hpp"
#endif
