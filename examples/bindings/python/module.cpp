#include <cstring>

#include "kordis/core/version.hpp"
#include "native.hpp"
#include "solvers.hpp"

#ifdef KORDIS_HAVE_TRILINOS
#include "kordis/parallel/mpi.hpp"
#endif

namespace binding {
namespace {

template <class Row, class T>
std::vector<Row> rows_of(nb::handle object) {
  auto const array = nb::cast<nb::ndarray<T const, nb::c_contig, nb::device::cpu>>(object);
  std::vector<Row> rows(array.nbytes() / sizeof(Row));
  if (!rows.empty()) std::memcpy(rows.data(), array.data(), rows.size() * sizeof(Row));
  return rows;
}

struct HeedingSolve final : kordis::PreparedSolver<Exec> {
  std::function<void()> heed;
  std::unique_ptr<kordis::PreparedSolver<Exec>> inner;

  kordis::SolveReport solve(Exec const& exec, Vector const& rhs, Vector const& solution,
                            kordis::InitialGuess guess) override {
    heed();
    return inner->solve(exec, rhs, solution, guess);
  }
};

struct HeedingMethod final : kordis::SolverMethod<Exec> {
  std::function<void()> heed;
  kordis::LinearSolver<Exec> inner;

  HeedingMethod(std::function<void()> check, kordis::LinearSolver<Exec> solver)
      : heed(std::move(check)), inner(std::move(solver)) {}
  std::string name() const override { return inner.name(); }
  std::unique_ptr<kordis::PreparedSolver<Exec>> prepare(
      Exec const& exec, kordis::DistributedMatrix<Exec> const& matrix,
      kordis::NullSpace<Exec> const& null_space) const override {
    auto prepared = std::make_unique<HeedingSolve>();
    prepared->heed = heed;
    prepared->inner = inner.prepare(exec, matrix, null_space);
    return prepared;
  }
};

}  // namespace

nb::dict to_python(kordis::io::MeshData data) {
  nb::dict members;
  members["points"] = to_numpy<double>(std::move(data.mesh.points));
  members["elements"] = to_numpy<std::int32_t>(std::move(data.mesh.tets));
  members["tags"] = to_numpy<std::int32_t>(std::move(data.mesh.tet_tags));
  members["volume_names"] = data.mesh.volume_names;
  nb::dict surfaces;
  nb::dict names;
  for (auto& [tag, surface] : data.mesh.surfaces) {
    surfaces[nb::int_(tag)] = to_numpy<std::int32_t>(std::move(surface.triangles));
    names[nb::int_(tag)] = surface.name;
  }
  members["surfaces"] = surfaces;
  members["surface_names"] = names;
  for (auto const& [key, from] :
       {std::pair("point_data", &data.point_data), std::pair("cell_data", &data.cell_data)}) {
    nb::dict arrays;
    for (auto& [name, array] : *from) {
      auto const values = to_numpy<double>(std::move(array.values), array.components);
      arrays[name.c_str()] = array.is_integer ? values.attr("astype")("int64") : values;
    }
    members[key] = arrays;
  }
  return members;
}

kordis::io::MeshData from_python(nb::dict const& members) {
  kordis::io::MeshData data;
  auto& mesh = data.mesh;
  mesh.points = rows_of<kordis::Point, double>(members["points"]);
  mesh.tets = rows_of<kordis::Tet, std::int32_t>(members["elements"]);
  mesh.tet_tags = rows_of<std::int32_t, std::int32_t>(members["tags"]);
  mesh.volume_names = nb::cast<std::map<int, std::string>>(members["volume_names"]);
  auto names = nb::cast<std::map<int, std::string>>(members["surface_names"]);
  for (auto const [key, triangles] : nb::cast<nb::dict>(members["surfaces"]))
    mesh.surfaces[nb::cast<int>(key)] = {names[nb::cast<int>(key)],
                                         rows_of<kordis::Triangle, std::int32_t>(triangles)};
  for (auto const& [key, to] :
       {std::pair("point_data", &data.point_data), std::pair("cell_data", &data.cell_data)}) {
    for (auto const [name, entry] : nb::cast<nb::dict>(members[key]))
      (*to)[nb::cast<std::string>(name)] = {
          nb::cast<int>(entry[0]), rows_of<double, double>(entry[1]), nb::cast<bool>(entry[2])};
  }
  return data;
}

kordis::LinearSolver<Exec> solver_named(std::string const& name,
                                        kordis::SolverOptions const& options) {
#ifdef KORDIS_HAVE_TRILINOS
  int is_up = 0;
  MPI_Initialized(&is_up);
  if (name == "muelu" && is_up == 0)
    throw kordis::InputError("muelu needs MPI; import mpi4py.MPI first");
#endif
  return driver::make_solver(name, options);
}

kordis::LinearSolver<Exec> heeding(Interruption& interruption, kordis::Communicator const& comm,
                                   kordis::LinearSolver<Exec> const& solver) {
  // One rank must not leave the others waiting.
  if (comm.size() > 1) return solver;
  return kordis::LinearSolver<Exec>(std::make_shared<HeedingMethod>(
      [&interruption] { interruption.give_up_if_asked(); }, solver));
}

}  // namespace binding

NB_MODULE(_core, module) {  // NOLINT
  namespace nb = nanobind;
  nb::set_leak_warnings(false);
  nb::exception<kordis::RunError>(module, "RunError", PyExc_RuntimeError);    // NOLINT(bugprone-*)
  nb::exception<kordis::InputError>(module, "InputError", PyExc_ValueError);  // NOLINT(bugprone-*)
  module.def("version", &kordis::version);
  module.def("release_runtime", &binding::release_runtime);
  binding::add_cases(module);
  binding::add_kernels(module);
}
