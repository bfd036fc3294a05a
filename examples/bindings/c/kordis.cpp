#include "kordis.h"

#include <algorithm>
#include <string>
#include <vector>

#include "common.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/frames.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/sheet_directions.hpp"
#include "models.hpp"

using binding::Device;
using binding::Exec;
using binding::Host;
using binding::on_device;
using kordis::InputError;

struct kordis_mesh {
  binding::Runtime runtime;
  Device<double* [3]> points;
  Device<std::int32_t**> elements;
  kordis::Partition partition;
};

struct kordis_cells {
  binding::Cells cells;
};

struct kordis_tissue {
  binding::Runtime runtime;
  kordis::Monodomain<Exec> tissue;
};

namespace {

thread_local std::string last_message;

template <class Work>
int status_of(Work const& work) noexcept {
  try {
    auto const running = binding::runtime();
    work();
    return KORDIS_OK;
  } catch (InputError const& error) {
    last_message = error.what();
    return KORDIS_BAD_INPUT;
  } catch (std::exception const& error) {
    last_message = error.what();
    return KORDIS_RUN_FAILED;
  }
}

template <class T>
T* given(char const* name, T* pointer) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is null");
  return pointer;
}

/// The kernels only read those that were const.
template <class T>
Host<T*> array(char const* name, T const* values, std::int64_t count) {
  if (count < 0) throw InputError(std::string(name) + " has a negative count");
  return Host<T*>(const_cast<T*>(count > 0 ? given(name, values) : values), count);
}

Host<double* [3]> vectors(char const* name, double const* values, std::int64_t count) {
  if (count % 3 != 0)
    throw InputError(std::string(name) + " has " + std::to_string(count) +
                     " numbers, which are no rows of three");
  return Host<double* [3]>(array(name, values, count).data(), count / 3);
}

template <class T, class Measure>
int measure_into(T const* values, std::int64_t const* sizes, double const* spacings,
                 kordis_shape* shape, Measure const& measure) {
  return status_of([&] {
    auto const [least, most] = std::minmax_element(given("sizes", sizes), sizes + 3);
    if (*least < 1 || *most > 1000000) throw InputError("each size must be from 1 to 1e6");
    binding::require_finite("spacings", given("spacings", spacings), 3);
    kordis::VoxelGrid const grid{{},
                                 {{{0, 0, spacings[2]}, {0, spacings[1], 0}, {spacings[0], 0, 0}}}};
    auto const found = measure(
        Host<T***>(const_cast<T*>(given("the image", values)), sizes[2], sizes[1], sizes[0]), grid);
    auto const& centre = found.solid.centroid;
    *given("shape", shape) = {
        found.solid.size, found.shell.size, {centre[0], centre[1], centre[2]}};
  });
}

}  // namespace

char const* kordis_message() { return last_message.c_str(); }

void kordis_finalize() { binding::release_runtime(); }

int kordis_mesh_create(double const* points, int64_t point_count, int32_t const* elements,
                       int64_t element_count, int corners, int first_index, kordis_mesh** mesh) {
  return status_of([&] {
    *given("mesh", mesh) = nullptr;
    auto const places = vectors("points", points, point_count);
    binding::require_finite("points", points, point_count);
    auto const numbers = array("elements", elements, element_count);
    if (corners < 2 || corners > 4 || element_count % corners != 0)
      throw InputError("elements must be whole rows of 2, 3 or 4 corners");
    Host<std::int32_t**> const from_zero("kordis::binding::elements", element_count / corners,
                                         corners);
    for (std::int64_t k = 0; k < element_count; ++k) {
      std::int64_t const v = std::int64_t{numbers(k)} - first_index;
      if (v < 0 || v >= point_count / 3)
        throw InputError("element " + std::to_string(k / corners + first_index) + " uses point " +
                         std::to_string(numbers(k)) + ", but there are " +
                         std::to_string(point_count / 3) + ", which count from " +
                         std::to_string(first_index));
      from_zero(k / corners, k % corners) = static_cast<std::int32_t>(v);
    }
    Device<double* [3]> const copy("kordis::binding::points", places.extent(0));
    Kokkos::deep_copy(copy, places);
    *mesh = new kordis_mesh{binding::runtime(), copy, on_device(from_zero),
                            kordis::Partition(point_count / 3)};
  });
}

int kordis_mesh_distribute(kordis_mesh* mesh, int comm, int64_t const* global_ids,
                           int32_t const* owners, int64_t count) {
  return status_of([&] {
    given("mesh", mesh)->partition = kordis::Partition(
        Exec(), binding::communicator(comm), on_device(array("global_ids", global_ids, count)),
        on_device(array("owners", owners, count)));
  });
}

void kordis_mesh_destroy(kordis_mesh* mesh) { delete mesh; }

int kordis_fibers(kordis_mesh const* mesh, uint8_t const* surfaces, int64_t surface_count,
                  double alpha_endo, double alpha_epi, double* fiber, double* sheet,
                  int64_t count) {
  return status_of([&] {
    auto const& points = given("mesh", mesh)->points;
    Device<double**> const fields("kordis::binding::fields", points.extent(0),
                                  kordis::FiberField::count);
    kordis::solve_fiber_fields(Exec(), points, mesh->elements, mesh->partition,
                               on_device(array("surfaces", surfaces, surface_count)),
                               kordis::pcg_solver(), fields);
    kordis::WallAngles const angles{alpha_endo, alpha_epi};
    binding::write_to(vectors("fiber", fiber, count), [&](auto const& fibers) {
      binding::write_to(
          vectors("sheet", sheet, sheet != nullptr ? count : 0), [&](auto const& sheets) {
            kordis::tet_frames(Exec(), points, mesh->elements, mesh->partition, fields,
                               kordis::FrameViews{fibers, sheets}, {angles, angles});
          });
    });
  });
}

int kordis_cells_create(char const* model, double dt, double* voltage, int64_t count,
                        kordis_cells** cells) {
  return status_of([&] {
    *given("cells", cells) = nullptr;
    *cells = new kordis_cells{
        {driver::models().find(given("model", model)), {}, dt, array("voltage", voltage, count)}};
  });
}

int kordis_cells_advance(kordis_cells* cells, int64_t steps, double* voltage,
                         double const* stimulus, int64_t count) {
  return status_of([&] {
    given("cells", cells)
        ->cells.advance(array("voltage", voltage, count),
                        array("stimulus", stimulus, stimulus != nullptr ? count : 0), steps);
  });
}

int kordis_cells_read(kordis_cells const* cells, char const* variable, double* out, int64_t count) {
  return status_of([&] {
    given("cells", cells)->cells.read(given("variable", variable), array("out", out, count));
  });
}

void kordis_cells_destroy(kordis_cells* cells) { delete cells; }

int kordis_tissue_create(kordis_mesh const* mesh, char const* model, double dt, double sigma_along,
                         double sigma_across, double const* fiber, int64_t count,
                         kordis_tissue** tissue) {
  return status_of([&] {
    *given("tissue", tissue) = nullptr;
    std::size_t const elements = given("mesh", mesh)->elements.extent(0);
    auto const rows = vectors("fiber", fiber, count);
    binding::require_finite("fiber", fiber, count);
    if (rows.extent(0) != 1 && rows.extent(0) != elements)
      throw InputError("fiber has " + std::to_string(rows.extent(0)) + " rows for " +
                       std::to_string(elements) + " elements");
    Host<double* [3]> const all("kordis::binding::fiber", elements);
    for (std::size_t k = 0; k < all.size(); ++k) all(k / 3, k % 3) = fiber[k % rows.size()];
    auto const fibers = on_device(all);
    if (mesh->elements.extent(1) < 4)
      kordis::lay_fibers_in_sheets(Exec(), mesh->points, mesh->elements, fibers,
                                   decltype(fibers)("kordis::binding::sheet", elements));
    kordis::TissueProperties properties;
    properties.sigma_S_per_m = {sigma_along, sigma_across, sigma_across};
    kordis::MonodomainOptions options;
    options.dt_ms = dt;
    *tissue = new kordis_tissue{
        binding::runtime(),
        {Exec(),
         kordis::fem_explicit(Exec(), mesh->points, mesh->elements, mesh->partition,
                              kordis::FiberDiffusivity(properties, fibers)),
         driver::models().find(given("model", model)).population(), options}};
  });
}

int kordis_tissue_stimulate(kordis_tissue* tissue, uint8_t const* marks, int64_t count,
                            double start, double duration, double amplitude) {
  return status_of([&] {
    given("tissue", tissue)
        ->tissue.add_stimulus_at(Exec(), on_device(array("marks", marks, count)),
                                 {start, duration, amplitude});
  });
}

int kordis_tissue_advance(kordis_tissue* tissue, int64_t steps) {
  return status_of([&] {
    if (steps < 0) throw InputError("the number of steps is negative");
    given("tissue", tissue)->tissue.advance(Exec(), steps);
  });
}

int kordis_tissue_read(kordis_tissue const* tissue, char const* variable, double* out,
                       int64_t count) {
  return status_of([&] {
    std::string const name = given("variable", variable);
    auto const& running = given("tissue", tissue)->tissue;
    binding::write_to(array("out", out, count), [&](auto const& view) {
      if (name == "activation_ms") return running.read_activation_ms(Exec(), view);
      if (name == "repolarisation_ms") return running.read_repolarisation_ms(Exec(), view);
      running.read(Exec(), name, view);
    });
  });
}

void kordis_tissue_destroy(kordis_tissue* tissue) { delete tissue; }

int kordis_measure_mask(uint8_t const* mask, int64_t const* sizes, double const* spacings,
                        kordis_shape* shape) {
  return measure_into(mask, sizes, spacings, shape, [](auto const& image, auto const& grid) {
    return binding::measure(image, grid);
  });
}

int kordis_measure_level_set(double const* samples, int64_t const* sizes, double const* spacings,
                             double level, kordis_shape* shape) {
  return measure_into(samples, sizes, spacings, shape, [&](auto const& image, auto const& grid) {
    return binding::measure(image, level, grid);
  });
}
