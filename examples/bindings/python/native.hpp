#pragma once

// The package's Python files check and convert all arguments, so these take only what fits.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "common.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace binding {

namespace nb = nanobind;

template <class T, int Rank>
using Input = nb::ndarray<T const, nb::ndim<Rank>, nb::c_contig, nb::device::cpu>;
template <class T, int Rank>
using InOut = nb::ndarray<T, nb::ndim<Rank>, nb::c_contig, nb::device::cpu>;

/// The same memory. The kernels only read what was const.
template <class Array>
auto vector_of(Array const& array) {
  using T = std::remove_const_t<typename Array::Scalar>;
  return Host<T*>(const_cast<T*>(array.data()), array.size());
}

template <class Array>
auto matrix_of(Array const& array) {
  using T = std::remove_const_t<typename Array::Scalar>;
  return Host<T**>(const_cast<T*>(array.data()), array.shape(0), array.shape(1));
}

template <class Row>
inline constexpr std::size_t width = 1;
template <class T, std::size_t n>
inline constexpr std::size_t width<std::array<T, n>> = n;

/// An array that takes the vector over, and frees it.
template <class T, class Row>
nb::object to_numpy(std::vector<Row> rows, std::size_t columns = width<Row>) {
  static_assert(sizeof(Row) == sizeof(std::array<T, width<Row>>));
  auto* const kept = new std::vector<Row>(std::move(rows));
  nb::capsule const owner(
      kept, [](void* vector) noexcept { delete static_cast<std::vector<Row>*>(vector); });
  std::size_t const shape[] = {kept->size() * width<Row> / columns, columns};
  return nb::ndarray<nb::numpy, T>(kept->data(), columns > 1 ? 2 : 1, shape, owner).cast();
}

/// To and from the members of a `kordis.Mesh`.
nb::dict to_python(kordis::io::MeshData data);
kordis::io::MeshData from_python(nb::dict const& members);

/// Ctrl-C. The library may catch what passes through it, so Python's exception waits here.
class Interruption {
 public:
  bool has_come() {
    if (!pending_ && PyErr_CheckSignals() != 0)
      pending_ = std::make_exception_ptr(nb::python_error());
    return pending_ != nullptr;
  }

  void give_up_if_asked() {
    if (has_come()) throw kordis::RunError("interrupted");
  }

  template <class Work>
  auto during(Work const& work) {
    try {
      auto result = work();
      if (!pending_) return result;
    } catch (std::exception const&) {
      if (!pending_) throw;
    }
    std::rethrow_exception(std::exchange(pending_, nullptr));
  }

 private:
  std::exception_ptr pending_;
};

/// One of the drivers' solvers.
kordis::LinearSolver<Exec> solver_named(std::string const& name,
                                        kordis::SolverOptions const& options = {});

/// The same, which on one rank gives up before a solve if it has been interrupted.
kordis::LinearSolver<Exec> heeding(Interruption& interruption, kordis::Communicator const& comm,
                                   kordis::LinearSolver<Exec> const& solver);

void add_cases(nb::module_& module);
void add_kernels(nb::module_& module);

}  // namespace binding
