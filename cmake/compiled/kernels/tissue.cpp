#include "kordis/cells/pacing.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/tissue/detail/regional_population.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/probe_sampler.hpp"

namespace kordis {

template class Monodomain<detail::DefaultExec, double>;
template class Monodomain<detail::DefaultExec, float>;
template class ProbeSampler<detail::DefaultExec, double>;
template class ProbeSampler<detail::DefaultExec, float>;
template class EcgSampler<detail::DefaultExec, double>;
template class EcgSampler<detail::DefaultExec, float>;
template class PacedCells<detail::DefaultExec, double>;
template class PacedCells<detail::DefaultExec, float>;

}  // namespace kordis

namespace kordis::detail {

template std::unique_ptr<Population<DefaultExec, double>> combine_regions(
    DefaultExec const&, CellLayout<DefaultExec> const&, Array<int, DefaultExec> const&,
    std::vector<std::unique_ptr<Population<DefaultExec, double>>>);
template std::unique_ptr<Population<DefaultExec, float>> combine_regions(
    DefaultExec const&, CellLayout<DefaultExec> const&, Array<int, DefaultExec> const&,
    std::vector<std::unique_ptr<Population<DefaultExec, float>>>);

}  // namespace kordis::detail
