#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_units.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/mesh_file.hpp"

namespace kordis::detail {

KORDIS_ONCE void require_writable_apart(std::vector<Path> const& outputs,
                                        std::vector<Path> const& inputs);

/// Checks all of a mesh's files, and that the disk has room for its points and tets and for
/// `array_values` more numbers. With no mesh yet, it checks what it can.
KORDIS_ONCE void require_mesh_writable(Path const& output, std::vector<Path> const& inputs,
                                       TetMesh const& mesh = {}, double array_values = 0);

KORDIS_ONCE void warn_of_losses(Path const& file, io::MeshData const& data,
                                cases::Reporter const& reporter);

KORDIS_ONCE void warn_of_new_numbers(Path const& file, cases::Reporter const& reporter);

/// Writes in the format's usual unit.
KORDIS_ONCE void write_from_millimetres(Path const& file, io::MeshData data,
                                        cases::Reporter const& reporter);

KORDIS_ONCE std::string name_with_companions(Path const& file);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/mesh_output_definitions.hpp"
#endif
