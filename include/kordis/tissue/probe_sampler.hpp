#pragma once

#include <string>
#include <vector>

#include "kordis/tissue/detail/probe_weights.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/probes.hpp"

namespace kordis {

/// Samples a running tissue at probes, straight from the cells around them.
template <class Exec, class Real = double>
class ProbeSampler {
 public:
  /// Collective.
  ///
  /// \param exec      where the tissue runs
  /// \param tissue    the one that will be sampled
  /// \param probes    on the tissue's partition
  /// \param variables "V", or variables of the cells
  /// \throws InputError for an unknown variable
  ProbeSampler(Exec const& exec, Monodomain<Exec, Real> const& tissue, Probes<Exec> const& probes,
               std::vector<std::string> const& variables = {"V"});

  /// The values in one sample: all probes for the first variable, then for the next.
  std::int64_t size() const {
    return weights_.rows() * static_cast<std::int64_t>(variables_.size());
  }

  /// Writes this rank's share of a sample, such as to a row of a `SampleBuffer`. The shares add up
  /// to the values. Not collective. Allocates nothing and does not wait for the device.
  /// \throws InputError unless `out` has `size()` entries
  void sample(Exec const& exec, Monodomain<Exec, Real> const& tissue,
              Kokkos::View<double*, typename Exec::memory_space> const& out) const;

 private:
  CsrMatrix<Exec> weights_;
  std::vector<std::string> variables_;
  detail::Array<double, Exec> in_cells_;
};

template <class Exec, class Real>
ProbeSampler<Exec, Real>::ProbeSampler(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                                       Probes<Exec> const& probes,
                                       std::vector<std::string> const& variables)
    : weights_(detail::probe_weights(exec, *detail::TissueAccess::layout(tissue).map,
                                     detail::to_host(exec, probes.stencils()))) {
  auto const& cells = detail::TissueAccess::cells(tissue);
  for (auto const& variable : variables) {
    variables_.push_back(detail::variable_named(cells, variable));
    if (variables_.back().empty()) continue;
    // A first read lets the population make what it needs.
    in_cells_ = detail::uninitialized<detail::Array<double, Exec>>(exec, "kordis::tissue::values",
                                                                   tissue.cell_ids().extent(0));
    cells.read(exec, variables_.back(), in_cells_);
  }
}

template <class Exec, class Real>
void ProbeSampler<Exec, Real>::sample(
    Exec const& exec, Monodomain<Exec, Real> const& tissue,
    Kokkos::View<double*, typename Exec::memory_space> const& out) const {
  detail::require_extent("out", out, 0, size());
  for (std::int64_t first = 0; first < size(); first += weights_.rows()) {
    auto const values = detail::slice(out, first, first + weights_.rows());
    if (auto const& name = variables_[first / weights_.rows()]; name.empty()) {
      multiply(exec, weights_, detail::TissueAccess::voltage(tissue), values);
    } else {
      detail::TissueAccess::cells(tissue).read(exec, name, in_cells_);
      multiply(exec, weights_, in_cells_, values);
    }
  }
}

#ifdef KORDIS_COMPILED
extern template class ProbeSampler<Kokkos::DefaultExecutionSpace, double>;
extern template class ProbeSampler<Kokkos::DefaultExecutionSpace, float>;
#endif

}  // namespace kordis
