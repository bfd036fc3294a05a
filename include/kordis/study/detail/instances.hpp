#pragma once

// The kernels as a case calls them, which Kordis::compiled holds. Its file defines
// KORDIS_STUDY_INSTANCE, and so turns this list of declarations into their definitions.

#include <cstdint>
#include <vector>

#include "kordis/study/detail/schemes.hpp"
#include "kordis/study/regions.hpp"
#include "kordis/study/velocity_tuning.hpp"

#ifdef KORDIS_COMPILED

#ifndef KORDIS_STUDY_INSTANCE
#define KORDIS_STUDY_INSTANCE extern template
#endif

namespace kordis::detail::usual {

using Exec = DefaultExec const&;
using Points = Rows<double, 3, DefaultExec> const&;
using Tets = Rows<std::int32_t, 4, DefaultExec> const&;
using Field = Array<double, DefaultExec> const&;
using Angles = Rows<double, 2, DefaultExec> const&;
using Marks = Array<std::uint8_t, DefaultExec> const&;
using Labels = Array<std::int32_t, DefaultExec> const&;
using Wanted = std::vector<int> const&;
using Selected = Selection<DefaultExec> const&;
using OnTets = TissueOnTets<DefaultExec> const&;
using OnGrid = TissueOnGrid<DefaultExec> const&;
using Options = SchemeOptions<DefaultExec> const&;

}  // namespace kordis::detail::usual

namespace kordis {

// clang-format off
KORDIS_STUDY_INSTANCE Selection<detail::DefaultExec> select_all(
    detail::usual::Exec, detail::usual::Points, detail::usual::Tets);
KORDIS_STUDY_INSTANCE Selection<detail::DefaultExec> select_all(
    detail::usual::Exec, GridBlock const&);
KORDIS_STUDY_INSTANCE void keep_inside(
    detail::usual::Exec, detail::usual::Points, detail::usual::Tets, Box const&,
    detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_inside(
    detail::usual::Exec, detail::usual::Points, detail::usual::Tets, Sphere const&,
    detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_inside(
    detail::usual::Exec, GridBlock const&, Box const&, detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_inside(
    detail::usual::Exec, GridBlock const&, Sphere const&, detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_tagged(
    detail::usual::Exec, detail::usual::Tets, Partition const&, detail::usual::Labels,
    detail::usual::Wanted, detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_marked(
    detail::usual::Exec, detail::usual::Tets, detail::usual::Marks, detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_in_range(
    detail::usual::Exec, detail::usual::Tets, detail::usual::Field, double, double,
    detail::usual::Selected, double);
KORDIS_STUDY_INSTANCE void keep_in_sector(
    detail::usual::Exec, detail::usual::Tets, detail::usual::Angles, double, double,
    detail::usual::Selected);
KORDIS_STUDY_INSTANCE void keep_labelled(
    detail::usual::Exec, detail::usual::Tets, detail::usual::Field, detail::usual::Wanted,
    detail::usual::Selected);
KORDIS_STUDY_INSTANCE bool has_elements(
    detail::usual::Exec, Communicator const&, detail::usual::Selected);

KORDIS_STUDY_INSTANCE void set_region(
    detail::usual::Exec, detail::usual::Marks, int, detail::usual::Labels);
KORDIS_STUDY_INSTANCE void add_fibrosis(
    detail::usual::Exec, detail::usual::Points, detail::usual::Tets, detail::usual::Labels,
    detail::usual::Marks, Fibrosis const&, detail::usual::Labels);
KORDIS_STUDY_INSTANCE void add_fibrosis(
    detail::usual::Exec, GridBlock const&, detail::usual::Marks, Fibrosis const&,
    detail::usual::Labels);
KORDIS_STUDY_INSTANCE void remove_cells_in_scar(
    detail::usual::Exec, detail::usual::Tets, Partition const&, detail::usual::Labels,
    detail::usual::Labels);
KORDIS_STUDY_INSTANCE void remove_cells_in_scar(
    detail::usual::Exec, GridBlock const&, detail::usual::Labels, detail::usual::Labels);

namespace detail {

KORDIS_STUDY_INSTANCE Diffusion<DefaultExec, double> make_diffusion<double>(
    usual::Exec, SchemeTraits const&, Partition const&, usual::OnTets, usual::Options);
KORDIS_STUDY_INSTANCE Diffusion<DefaultExec, float> make_diffusion<float>(
    usual::Exec, SchemeTraits const&, Partition const&, usual::OnTets, usual::Options);
KORDIS_STUDY_INSTANCE Diffusion<DefaultExec, double> make_diffusion<double>(
    usual::Exec, SchemeTraits const&, GridBlock const&, usual::OnGrid, usual::Options);
KORDIS_STUDY_INSTANCE Diffusion<DefaultExec, float> make_diffusion<float>(
    usual::Exec, SchemeTraits const&, GridBlock const&, usual::OnGrid, usual::Options);
KORDIS_STUDY_INSTANCE PlaceInTet nearest_place(
    usual::Exec, usual::Points, usual::Tets, Vec3<double> const&);
// clang-format on

}  // namespace detail
}  // namespace kordis

#endif
