// Cells, activation times, lead fields and shapes, on the caller's arrays.

#include "kordis/activation/eikonal.hpp"
#include "kordis/cells/pace_population.hpp"
#include "kordis/ecg/generic_torso.hpp"
#include "kordis/ecg/torso.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fem/interpolate.hpp"
#include "models.hpp"
#include "native.hpp"

namespace binding {

/// One number for each element, in all directions.
struct Isotropic {
  Device<double*> values;

  KOKKOS_FUNCTION kordis::SymmetricTensor<double> operator()(std::int64_t e) const {
    return {values(e), values(e), values(e), 0, 0, 0};
  }
};

namespace {

using Numbers = std::map<std::string, double>;
using Columns = std::map<std::string, std::vector<double>>;

template <class Array>
auto rows(Array const& array) {
  return on_device(matrix_of(array));
}

struct EikonalSolver {
  Runtime running = runtime();
  kordis::Eikonal<Exec> eikonal;

  EikonalSolver(Input<double, 2> const& points, Input<std::int32_t, 2> const& elements,
                Input<double, 2> const& fiber, kordis::Point const& velocity)
      : eikonal(Exec(), rows(points), rows(elements),
                kordis::Partition(static_cast<std::int64_t>(points.shape(0))),
                kordis::FiberVelocity(velocity, rows(fiber))) {}

  void solve(Input<double, 2> const& starts, InOut<double, 2> const& times) const {
    write_to(matrix_of(times), [&](auto const& out) { eikonal.solve(Exec(), rows(starts), out); });
  }
};

nb::dict pace(std::string const& model, std::int64_t count, Columns const& scale,
              Columns const& parameters, double bcl_ms, int beats, double dt_ms) {
  auto const running = runtime();
  Interruption interruption;
  kordis::PopulationPacing pacing;
  pacing.bcl_ms = bcl_ms;
  pacing.beats = beats;
  pacing.dt_ms = dt_ms;
  pacing.progress = [&](double /*done*/) { interruption.give_up_if_asked(); };
  auto const outcomes = interruption.during([&] {
    return kordis::pace_population(Exec(), driver::models().find(model), {count, scale, parameters},
                                   pacing);
  });
  using Beat = kordis::Biomarkers;
  std::pair<char const*, double Beat::*> const figures[] = {
      {"rest_mV", &Beat::rest_mV},
      {"peak_mV", &Beat::peak_mV},
      {"apd50_ms", &Beat::apd50_ms},
      {"apd90_ms", &Beat::apd90_ms},
      {"max_upstroke_mV_per_ms", &Beat::max_upstroke_mV_per_ms},
      {"rest_cai_mM", &Beat::rest_cai_mM},
      {"peak_cai_mM", &Beat::peak_cai_mM},
      {"catd90_ms", &Beat::catd90_ms}};
  nb::dict columns;
  for (auto const& [name, figure] : figures) {
    std::vector<double> values;
    for (auto const& outcome : outcomes) {
      auto const& [found, diverged_ms] = outcome.history;
      values.push_back(found.empty() || diverged_ms >= 0 ? Beat::none : found.back().*figure);
    }
    columns[name] = to_numpy<double>(std::move(values));
  }
  return columns;
}

void lead_fields(Input<double, 2> const& points, Input<std::int32_t, 2> const& tets,
                 Input<double, 1> const& sigma, std::vector<kordis::Point> const& electrodes,
                 Input<double, 2> const& targets, InOut<double, 2> const& out) {
  auto const running = runtime();
  Interruption interruption;
  Device<double**> const fields("kordis::binding::fields", points.shape(0), electrodes.size());
  interruption.during([&] {
    return kordis::solve_lead_fields(Exec(), rows(points), rows(tets),
                                     kordis::Partition(static_cast<std::int64_t>(points.shape(0))),
                                     Isotropic{on_device(vector_of(sigma))}, electrodes,
                                     heeding(interruption, {}, solver_named("pcg")), fields);
  });
  write_to(matrix_of(out), [&](auto const& values) {
    if (auto const outside = kordis::interpolate_in_tets(Exec(), rows(points), rows(tets), fields,
                                                         rows(targets), values);
        outside > 0)
      throw kordis::InputError(std::to_string(outside) +
                               " points of the heart lie outside the torso");
  });
}

void lead_weights(Input<double, 2> const& points, Input<std::int32_t, 2> const& elements,
                  Input<double, 2> const& fiber, kordis::Point const& root_of_sigma,
                  Input<double, 2> const& fields, InOut<double, 2> const& out) {
  auto const running = runtime();
  auto const stiffness = kordis::assemble_stiffness(
      Exec(), rows(points), rows(elements), kordis::FiberVelocity(root_of_sigma, rows(fiber)));
  auto const given = rows(fields);
  write_to(matrix_of(out), [&](auto const& weights) {
    for (std::size_t k = 0; k < given.extent(1); ++k)
      kordis::lead_weights(Exec(), stiffness, Kokkos::subview(given, Kokkos::ALL, k),
                           Kokkos::subview(weights, Kokkos::ALL, k));
  });
}

template <class T, class... Level>
nb::tuple measure_image(Input<T, 3> const& image, std::array<kordis::Point, 3> const& steps,
                        Level... level) {
  auto const running = runtime();
  auto const found = measure(
      Host<T***>(const_cast<T*>(image.data()), image.shape(0), image.shape(1), image.shape(2)),
      level..., {{}, steps});
  return nb::make_tuple(found.solid.size, found.shell.size, found.solid.centroid,
                        found.solid.inertia, found.touches_edge());
}

}  // namespace

void add_kernels(nb::module_& module) {
  module.def("models", [] { return driver::models().names(); });
  nb::class_<Cells>(module, "Cells")
      .def("__init__",
           [](Cells* self, std::string const& name, Numbers const& scale, Numbers const& parameters,
              double dt_ms, InOut<double, 1> const& voltage) {
             auto model = driver::models().find(name);
             for (auto const& [parameter, value] : parameters)
               model.set_parameter(parameter, value);
             kordis::CellOptions options;
             options.current_factors = scale;
             new (self) Cells(model, options, dt_ms, vector_of(voltage));
           })
      .def("advance",
           [](Cells& self, InOut<double, 1> const& voltage, Input<double, 1> const& stimulus,
              std::int64_t steps) { self.advance(vector_of(voltage), vector_of(stimulus), steps); })
      .def("read", [](Cells const& self, std::string const& variable, InOut<double, 1> const& out) {
        self.read(variable, vector_of(out));
      });
  module.def("pace", &pace);
  nb::class_<EikonalSolver>(module, "Eikonal")
      .def(nb::init<Input<double, 2> const&, Input<std::int32_t, 2> const&, Input<double, 2> const&,
                    kordis::Point const&>())
      .def("solve", &EikonalSolver::solve);
  module.def("generic_torso", [](kordis::Point const& apex, kordis::Point const& base,
                                 kordis::Point const& to_right, double edge_mm) {
    auto torso = kordis::make_generic_torso({apex, base, to_right}, edge_mm);
    nb::dict electrodes;
    for (std::size_t k = 0; k < torso.electrodes.size(); ++k)
      electrodes[kordis::torso_electrode_names[k]] = torso.electrodes[k];
    return nb::make_tuple(to_python({std::move(torso.mesh)}), electrodes);
  });
  module.def("lead_fields", &lead_fields);
  module.def("lead_weights", &lead_weights);
  module.def("measure_mask", &measure_image<std::uint8_t>);
  module.def("measure_level_set", &measure_image<double, double>);
}

}  // namespace binding
