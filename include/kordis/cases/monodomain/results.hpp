#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::cases {

/// Named columns of samples over time.
struct Traces {
  std::vector<double> time_ms;               ///< of the samples
  std::vector<std::string> names;            ///< of the columns
  std::vector<std::vector<double>> columns;  ///< a value for each time; NaN where there is none

  /// The column of this name.
  /// \throws InputError if there is none
  std::vector<double> const& operator[](std::string_view name) const {
    return columns[detail::index_of("trace", name, names)];
  }
};

/// What a run of tissue gives, which is also what it writes to a folder; see docs/runs.md.
struct MonodomainResults {
  Summary summary;  ///< as summary.json; complete on rank 0
  /// As activation.vtu: the mesh in its own order, with "activation_ms", "apd_ms" and the rest at
  /// its points. A grid has points, with x fastest, and no tets. It is on rank 0, and only if the
  /// run finished.
  io::MeshData maps;
  Traces probes;  ///< as probes.csv: "NAME" in mV, and "NAME.VARIABLE"; on every rank
  Traces ecg;     ///< as ecg.csv: any twelve leads, and "phi_NAME", in mV; on every rank
};

}  // namespace kordis::cases
