#pragma once

#include <cstdint>

#include "kordis/cells/detail/evaluation.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

/// Evaluates a pack of cells, whose spare lanes repeat the last cell. The compiler drops the rates.
template <class Model, int Width, class States, class Factors, class Currents>
struct CurrentsKernel {
  Model model;
  States states;
  Factors factors;
  Currents currents;

  KORDIS_INLINE void operator()(std::int64_t pack) const {
    using T = Pack<double, Width>;
    using Terms = DirectTerms<Model, T>;
    constexpr int count = Shape<Model>::currents;
    std::int64_t const first = pack * Width;
    std::int64_t const last = length(states) - 1;
    double staged[Shape<Model>::states + count][Width];
    for (int lane = 0; lane < Width; ++lane) {
      std::int64_t const i = first + lane < last ? first + lane : last;
      for (int k = 0; k < count; ++k) staged[k][lane] = factors(i, k);
      for (int k = 0; k < Shape<Model>::states; ++k) staged[count + k][lane] = states(i, k);
    }
    T y[Shape<Model>::states];
    for (int k = 0; k < Shape<Model>::states; ++k) y[k] = T::load(staged[count + k]);
    CurrentFactors<Model, double> scaling{};
    for (int k = 0; k < count; ++k) {
      scaling.uniform[k] = 1;
      scaling.column[k] = k;
    }
    PackMemory<double> memory{};
    memory.factors = &staged[0][0];
    memory.factor_stride = Width;
    Terms terms(model, y[0]);
    CellEquations<Model, T, Terms> cell(y, 0, terms, scaling, memory);
    // A model need not state each current that it names.
    for (int k = 0; k < count; ++k) cell.currents[k] = 0;
    model.rates(cell);
    KORDIS_UNROLL
    for (int k = 0; k < count; ++k) cell.currents[k].store(staged[k]);
    for (int lane = 0; lane < Width && first + lane <= last; ++lane) {
      for (int k = 0; k < count; ++k)
        currents(first + lane, k) = static_cast<ValueOf<Currents>>(staged[k][lane]);
    }
  }
};

}  // namespace kordis::detail
