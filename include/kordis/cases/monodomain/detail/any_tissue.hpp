#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kordis/ecg/lead_field.hpp"
#include "kordis/study/verdict.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/probe_sampler.hpp"

namespace kordis::detail {

/// A `Monodomain` of either precision, so that the time loop and the outputs are compiled once.
template <class Exec>
class AnyTissue {
  using Vector = Array<double, Exec>;

 public:
  /// Writes this rank's share of a sample. It refers to the tissue, which must not move.
  using Sampler = std::function<void(Vector const& out)>;

  template <class Real>
  explicit AnyTissue(Monodomain<Exec, Real> tissue) : tissue_(std::move(tissue)) {}

  template <class Work>
  decltype(auto) visit(Work const& work) {
    return std::visit(work, tissue_);
  }
  template <class Work>
  decltype(auto) visit(Work const& work) const {
    return std::visit(work, tissue_);
  }

  CellLayout<Exec> const& layout() const {
    return *visit([](auto const& one) { return &TissueAccess::layout(one); });
  }
  /// From local points, or tets with finite volumes, to this rank's own cells.
  template <class T>
  std::vector<T> in_cells(Exec const& exec, std::vector<T> const& at_items) const {
    std::vector<T> values;
    for (auto const item : to_host(exec, layout().item_of_cell)) values.push_back(at_items[item]);
    return values;
  }
  std::int64_t steps() const {
    return visit([](auto const& one) { return one.steps(); });
  }
  double time_ms() const {
    return visit([](auto const& one) { return one.time_ms(); });
  }
  int most_upstrokes(Exec const& exec) const {
    return visit([&](auto const& one) { return one.most_upstrokes(exec); });
  }
  bool is_quiet(Exec const& exec) const {
    return visit([&](auto const& one) { return one.is_quiet(exec); });
  }
  TissueUpstrokes<Exec> upstrokes() const {
    return visit([](auto const& one) { return upstroke_record(one); });
  }
  void read(Exec const& exec, std::string const& variable, Vector const& out) const {
    visit([&](auto const& one) { one.read(exec, variable, out); });
  }
  void read_record(Exec const& exec, int column, Vector const& out) const {
    visit([&](auto const& one) { TissueAccess::read_record(exec, one, column, out); });
  }

  Sampler probe_sampler(Exec const& exec, Probes<Exec> const& probes,
                        std::vector<std::string> const& variables) const {
    return visit([&](auto const& one) {
      return bound(exec, one, ProbeSampler(exec, one, probes, variables));
    });
  }
  Sampler ecg_sampler(Exec const& exec, std::int64_t electrodes,
                      typename LeadFieldSampler<Exec>::Fields const& fields) const {
    return visit([&](auto const& one) {
      return bound(exec, one, LeadFieldSampler<Exec>(exec, one, electrodes, fields));
    });
  }

 private:
  template <class Tissue, class Kind>
  static Sampler bound(Exec const& exec, Tissue const& tissue, Kind const& sampler) {
    return [exec, &tissue, sampler](Vector const& out) { sampler.sample(exec, tissue, out); };
  }

  std::variant<Monodomain<Exec, double>, Monodomain<Exec, float>> tissue_;
};

}  // namespace kordis::detail
