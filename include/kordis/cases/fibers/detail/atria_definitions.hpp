#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/cases/fibers/atria.hpp"
#include "kordis/cases/fibers/detail/pictures.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/mesh/views.hpp"

namespace kordis {
namespace detail {

/// Gives a whole mesh the fibers of its atria.
class AtrialFibers {
  using Parts = cases::AtrialFiberJob::Parts;

 public:
  AtrialFibers(io::MeshData& data, cases::AtrialFiberJob const& job,
               cases::Reporter const& reporter)
      : job_(job), reporter_(reporter), data_(data) {
    require_not_negative("the number of refinements", job.refine);
    with_context(job.input.string(), [&] {
      mark(Atrium::left, job.left,
           {{{"mv", "mitral"}, {"lpv", "lspv", "lipv"}, {"rpv", "rspv", "ripv"}, {"laa"}}});
      mark(Atrium::right, job.right, {{{"tv", "tricuspid"}, {"svc"}, {"ivc"}, {"raa"}}});
      if (sides_.empty())
        throw InputError("no ring of an atrium is known; give --mv or --tv. " +
                         list_surfaces(data_.mesh));
      refine_with_data(data_, job.refine);
    });
    std::size_t const count = data_.mesh.tets.size();
    for (char const* name : {"fiber", "sheet", "normal"}) {
      data_.point_data.erase(name);
      // Other volumes keep the directions that they have.
      if (find_vectors(data_.cell_data, name) == nullptr)
        data_.cell_data[name] = {3, std::vector<double>(3 * count, 0)};
    }
    data_.cell_data["bundle"] = {1, std::vector<double>(count, 0), /*is_integer=*/true};
  }

  template <class Exec>
  cases::Summary run(Exec const& exec, LinearSolver<Exec> const& solver) {
    summary_ = describe(data_.mesh);
    for (auto const side : sides_)
      with_context(text(job_.input.string(), ": the ", name_of(side), " atrium"),
                   [&] { add(exec, side, solver); });
    for (auto const side : sides_) {
      for (int part = 0; part < 4; ++part) data_.point_data.erase(marks_name(side, part));
    }
    auto const& bundles = data_.cell_data.at("bundle").values;
    if (auto const idle = std::count(bundles.begin(), bundles.end(), 0.0); idle > 0)
      reporter_.warning(text(idle, " elements are in no atrium, and get no fibers"));
    if (!job_.picture.empty()) write_bundle_picture(job_.picture, data_);
    return summary_;
  }

 private:
  static char const* name_of(Atrium side) { return side == Atrium::left ? "left" : "right"; }
  static std::string marks_name(Atrium side, int part) {
    return text("on the ", name_of(side), " part ", part);
  }

  /// As arrays at points, which refining carries along.
  void mark(Atrium side, Parts const& parts, std::array<std::vector<std::string>, 4> const& usual) {
    constexpr char const* options[2][4] = {{"--mv", "--lpv", "--rpv", "--laa"},
                                           {"--tv", "--svc", "--ivc", "--raa"}};
    std::array const given{parts.ring, parts.first_veins, parts.second_veins, parts.appendage};
    for (int part = 0; part < 4; ++part) {
      char const* const option = options[static_cast<int>(side)][part];
      SurfacePart chosen;
      for (auto const& choice : given[part]) chosen.add(data_, option, choice);
      for (auto const& [tag, surface] : data_.mesh.surfaces) {
        if (given[part].empty() &&
            std::count(usual[part].begin(), usual[part].end(), lowercase(surface.name)) > 0)
          chosen.tags.push_back(tag);
      }
      if (chosen.empty() && given == decltype(given){} && part == 0) return;
      if (chosen.empty() && part < 3)
        throw InputError(
            text("the ", name_of(side), " atrium needs ", option, ". ", list_surfaces(data_.mesh)));
      if (chosen.empty())
        reporter_.warning(text("without ", option,
                               side == Atrium::left
                                   ? ", the left atrium has no appendage"
                                   : ", the right appendage is guessed from the shape"));
      auto& marks = data_.point_data[marks_name(side, part)].values;
      marks.assign(data_.mesh.points.size(), 0);
      for (auto const v : chosen.all_points(data_.mesh)) marks[v] = 1;
    }
    sides_.push_back(side);
  }

  std::vector<std::int32_t> elements_of(Atrium side) const {
    auto const& mesh = data_.mesh;
    auto names = (side == Atrium::left ? job_.left : job_.right).volumes;
    if (names.empty()) {
      for (auto const& [tag, name] : mesh.volume_names) {
        auto const words = lowercase(name);
        std::string const letters = side == Atrium::left ? "la" : "ra";
        if (words == letters || words == letters + "_wall" ||
            words == text(name_of(side), " atrium"))
          names.push_back(name);
      }
    }
    if (names.empty() && sides_.size() > 1)
      throw InputError("with both atria, name the volumes of each with --la and --ra");
    auto const tags =
        find_volumes(mesh.volume_names, {mesh.tet_tags.begin(), mesh.tet_tags.end()}, names);
    std::vector<bool> is_other;
    for (auto const tag : mesh.tet_tags)
      is_other.push_back(!names.empty() && std::count(tags.begin(), tags.end(), tag) == 0);
    return unmarked_rows(is_other);
  }

  template <class Exec>
  void add(Exec const& exec, Atrium side, LinearSolver<Exec> const& solver) {
    auto const elements = elements_of(side);
    TetMesh part{data_.mesh.points, data_.mesh.tets, {}, {}, {}};
    keep_rows(part.tets, elements);
    auto const points = drop_unused_points(part);
    std::vector<std::uint8_t> flags(points.size(), 0);
    for (unsigned bit = 0; bit < 4; ++bit) {
      auto const& marks = data_.point_data.at(marks_name(side, static_cast<int>(bit))).values;
      for (std::size_t v = 0; v < points.size(); ++v)
        flags[v] |= marks[points[v]] == 1 ? 1U << bit : 0;
    }
    auto faces = boundary_faces(part);
    faces.erase(std::remove_if(faces.begin(), faces.end(),
                               [&](Triangle const& t) {
                                 return (flags[t[0]] & flags[t[1]] & flags[t[2]]) != 0;
                               }),
                faces.end());
    if (side == Atrium::right) mark_right_atrium(part, flags);

    auto const mesh = copy_to_views(exec, part);
    Partition const whole(length(mesh.points));
    auto const fields = uninitialized<Rows<double, AtrialField::count, Exec>>(
        exec, "kordis::cases::fields", points.size());
    auto& summary = summary_[name_of(side)];
    for (auto const& solve :
         solve_atrial_fields(exec, mesh.points, mesh.tets, whole, side,
                             to_device(exec, "kordis::cases::flags", flags), solver, fields))
      summary["iterations"][solve.field] = solve.report.iterations;
    auto const vectors = [&] {
      return uninitialized<Rows<double, 3, Exec>>(exec, "kordis::cases::frames", elements.size());
    };
    auto const normals = vectors();
    if (!has_sheets(part))
      wall_normals(exec, mesh.points, mesh.tets, whole,
                   rows_to_device(exec, "kordis::cases::faces", faces), solver, normals);
    FrameViews const frames{
        vectors(), vectors(), vectors(),
        uninitialized<Array<std::uint8_t, Exec>>(exec, "kordis::cases::bundles", elements.size())};
    atrial_frames(exec, mesh.points, mesh.tets, side, fields, normals, frames, job_.thresholds);

    auto const put = [](io::DataArray& whole_array, std::vector<std::int32_t> const& rows,
                        auto const& values) {
      std::size_t const width = whole_array.components;
      for (std::size_t k = 0; k < values.size(); ++k)
        whole_array.values[rows[k / width] * width + k % width] = values[k];
    };
    put(data_.cell_data.at("fiber"), elements, to_host(exec, frames.fiber));
    put(data_.cell_data.at("sheet"), elements, to_host(exec, frames.sheet));
    put(data_.cell_data.at("normal"), elements, to_host(exec, frames.normal));
    auto const bundles = to_host(exec, frames.region);
    put(data_.cell_data.at("bundle"), elements, bundles);
    for (int const bundle : std::set(bundles.begin(), bundles.end()))
      summary["bundles"][text(bundle)] = std::count(bundles.begin(), bundles.end(), bundle);
    constexpr char const* names[] = {"ab", "v", "r", "w"};
    for (int k = 0; k < (side == Atrium::left ? 3 : 4); ++k) {
      auto& array = data_.point_data[text(name_of(side), "_", names[k])] = {
          1, std::vector(data_.mesh.points.size(), std::nan(""))};
      put(array, points,
          to_host(exec, converted<double>(exec, "kordis::cases::column",
                                          Kokkos::subview(fields, Kokkos::ALL, k))));
    }
    reporter_.note(text("the ", name_of(side), " atrium has ", elements.size(), " elements in ",
                        summary["bundles"].size(), " bundles"));
  }

  cases::AtrialFiberJob const& job_;
  cases::Reporter const& reporter_;
  io::MeshData& data_;
  std::vector<Atrium> sides_;
  cases::Summary summary_;
};

}  // namespace detail

template <class Exec>
cases::Summary cases::run_atrial_fibers(Exec const& exec, Communicator const& comm,
                                        AtrialFiberJob const& job, LinearSolver<Exec> const& solver,
                                        Reporter const& reporter) {
  using namespace detail;
  Summary summary;
  on_root(comm, [&] {
    require_mesh_writable(job.output, mesh_files_to_read(job.input));
    if (!job.picture.empty()) require_writable_apart({job.picture}, mesh_files_to_read(job.input));
    auto data = read_in_millimetres(job.input, job.units, reporter, job.weld, {job.tag_array});
    summary = AtrialFibers(data, job, reporter).run(exec, solver);
    write_from_millimetres(job.output, std::move(data), reporter);
    reporter.note("wrote " + name_with_companions(job.output));
  });
  return summary;
}

template <class Exec>
cases::Summary cases::add_atrial_fibers(Exec const& exec, io::MeshData& mesh,
                                        AtrialFiberJob const& job, LinearSolver<Exec> const& solver,
                                        Reporter const& reporter) {
  mesh = detail::adopt_mesh(std::move(mesh), job.input.string(), job.weld, reporter);
  return detail::AtrialFibers(mesh, job, reporter).run(exec, solver);
}

}  // namespace kordis
