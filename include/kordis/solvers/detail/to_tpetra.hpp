#pragma once

#include <Teuchos_DefaultMpiComm.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <numeric>
#include <vector>

#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/parallel/mpi.hpp"

namespace kordis::detail {

template <class Exec, class From, class To>
void copy_column(Exec const& exec, From const& from, To const& to) {
  copy_rows(exec, from, to);
  // Tpetra works on an execution space instance of its own.
  exec.fence();
}

template <class Columns>
auto first_column(Columns const& view) {
  return Kokkos::subview(view, Kokkos::ALL, 0);
}

inline Teuchos::RCP<Teuchos::Comm<int> const> to_teuchos(Communicator const& comm) {
  // MueLu crashes on a Teuchos::SerialComm.
  int initialized = 0;
  check_mpi("MPI_Initialized", MPI_Initialized(&initialized));
  if (initialized == 0) throw InputError("MueLu needs MPI_Init to be called, even on one rank");
  return Teuchos::rcp(new Teuchos::MpiComm<int>(to_mpi(comm)));
}

/// The result shares the columns and values of `rows`.
template <class Exec>
Teuchos::RCP<Tpetra::CrsMatrix<double>> to_tpetra(
    Exec const& exec, Teuchos::RCP<Teuchos::Comm<int> const> const& comm,
    OwnedRows<Exec> const& rows) {
  using Matrix = Tpetra::CrsMatrix<double>;
  using Map = Matrix::map_type;
  using GlobalRow = Map::global_ordinal_type;
  auto const row_map = Teuchos::rcp(new Map(rows.global_rows, rows.rows(), 0, comm));
  std::vector<GlobalRow> ids(rows.rows());
  std::iota(ids.begin(), ids.end(), static_cast<GlobalRow>(rows.first_global_row));
  ids.insert(ids.end(), rows.ghost_rows.begin(), rows.ghost_rows.end());
  auto const column_map =
      comm->getSize() == 1
          ? row_map
          : Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                 Teuchos::ArrayView<GlobalRow const>(ids), 0, comm));

  using Local = Matrix::local_matrix_device_type;
  auto const offsets = uninitialized<Local::row_map_type::non_const_type>(
      exec, "kordis::solvers::tpetra_offsets", rows.rows() + 1);
  copy_column(exec, rows.matrix.offsets, offsets);
  auto matrix = Teuchos::rcp(new Matrix(row_map, column_map, Local::row_map_type(offsets),
                                        Local::index_type(rows.matrix.columns),
                                        Local::values_type(rows.matrix.values)));
  matrix->expertStaticFillComplete(row_map, row_map);
  return matrix;
}

}  // namespace kordis::detail
