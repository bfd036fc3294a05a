#pragma once

#include <cstdint>

#include "kordis/cells/detail/generalised.hpp"
#include "kordis/cells/detail/integrators.hpp"
#include "kordis/cells/detail/pacer.hpp"
#include "kordis/cells/detail/substeps.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

/// A view of any layout, without its type: one compiled kernel then serves every caller.
template <class Real>
struct Strided {
  Real* data = nullptr;
  std::int64_t cell_stride = 1;
  std::int64_t column_stride = 0;

  KORDIS_INLINE Real* at(std::int64_t cell, std::int64_t column = 0) const {
    return data == nullptr ? nullptr : data + cell * cell_stride + column * column_stride;
  }
};

template <class Exec, class Real, class View>
Strided<Real> strided(View const& view) {
  if (view.size() == 0) return {};
  Strided<Real> memory{device_pointer<Exec>(view), static_cast<std::int64_t>(view.stride(0)), 0};
  if constexpr (View::rank == 2) memory.column_stride = static_cast<std::int64_t>(view.stride(1));
  return memory;
}

template <class Real>
struct CellMemory {
  Strided<Real> voltage;
  Strided<Real> states;
  Strided<Real const> stimulus;
  Strided<Real const> factors;
  int factor_columns = 0;
  std::int64_t first = 0;  ///< the cells to advance
  std::int64_t last = 0;
  std::int32_t const* places = nullptr;  ///< of the cells' voltages and stimuli, or null
  /// For each pack from cell 0 on, whether a long step has taken it past this step; or null.
  std::uint8_t* ahead = nullptr;
  HotBlocks hot = {};  ///< if given, the other blocks' cells try a long step and set `ahead`

  KORDIS_INLINE std::int64_t place(std::int64_t cell) const {
    return places != nullptr ? places[cell] : cell;
  }
};

/// Advances packs of cells. `Step::run<T, Terms>` is the method.
template <class Step, class Model, class Real, int Width>
class CellKernel {
  using T = Pack<Real, Width>;
  static constexpr int columns = Storage<Model, Real>::columns;
  static constexpr bool has_substeps = longest_step_of<Model> > 0;

 public:
  CellKernel(StepConstants<Model, Real> const& constants, CellMemory<Real> const& memory)
      : constants_(constants),
        memory_(memory),
        in_order_(memory.voltage.cell_stride == 1 && memory.stimulus.cell_stride == 1 &&
                  memory.places == nullptr) {}

  KORDIS_INLINE void operator()(std::int64_t pack) const {
    bool const is_long = memory_.hot.marks != nullptr;
    bool const waits =
        memory_.ahead != nullptr && (is_long ? is_hot(pack) : memory_.ahead[pack] != 0);
    bool const has_stepped = !waits && advance(pack, is_long);
    if (is_long) memory_.ahead[pack] = has_stepped ? 1 : 0;
  }

  /// Only a long step can fail, and then it changes nothing.
  KORDIS_INLINE bool advance(std::int64_t pack, bool is_long) const {
    std::int64_t const first = memory_.first + pack * Width;
    if constexpr (has_substeps) {
      bool has_stepped = true;
      KORDIS_KEEP_ROLLED
      for (int left = is_long ? 1 : constants_.substeps; left > 0; --left)
        has_stepped = substep(first, is_long);
      return has_stepped;
    } else {
      return substep(first, is_long);
    }
  }

  KORDIS_INLINE CellMemory<Real> const& memory() const { return memory_; }

 private:
  KORDIS_INLINE bool is_hot(std::int64_t pack) const {
    static_assert(HotBlocks::size % Width == 0);
    if (memory_.places == nullptr) return memory_.hot.has_cell(pack * Width);
    bool found = false;
    for (auto cell = pack * Width; cell < (pack + 1) * Width && cell < memory_.last; ++cell)
      found = found || memory_.hot.has_cell(memory_.places[cell]);
    return found;
  }

  KORDIS_INLINE bool substep(std::int64_t first, bool is_long) const {
    if constexpr (Width == 1) {
      std::int64_t const place = memory_.place(first);
      return Step::template run<T, RowTerms<Model, T>>(
          constants_,
          in_place(first, memory_.voltage.at(place), memory_.stimulus.at(place), is_long));
    } else {
      auto const count = static_cast<int>(std::min<std::int64_t>(Width, memory_.last - first));
      bool const is_whole = count == Width && memory_.states.cell_stride == 1;
      if (is_whole ? step_whole(first, is_long) : step_staged(first, count, is_long)) return true;
      if (is_long) return false;
      // Going on cell by cell keeps each cell's result independent of its neighbours in memory.
      for (int lane = 0; lane < count; ++lane) step_staged(first + lane, 1, false);
      return true;
    }
  }

  KORDIS_INLINE PackMemory<Real> in_place(std::int64_t first, Real* voltage, Real const* stimulus,
                                          bool is_long) const {
    return {voltage,  memory_.states.at(first),  memory_.states.column_stride,
            stimulus, memory_.factors.at(first), memory_.factors.column_stride,
            is_long};
  }

  /// Fails if a voltage is outside the table, unless a `single` cell takes a short step.
  KORDIS_INLINE bool step(PackMemory<Real> const& memory, bool single) const {
    if (constants_.table != nullptr) {
      if (Step::template run<T, TabulatedTerms<Model, T>>(constants_, memory)) return true;
      if (!single || memory.is_long) return false;
    }
    return Step::template run<T, DirectTerms<Model, T>>(constants_, memory);
  }

  /// Steps a full pack whose states are contiguous.
  KORDIS_INLINE bool step_whole(std::int64_t first, bool is_long) const {
    if (in_order_) {
      return step(in_place(first, memory_.voltage.at(first), memory_.stimulus.at(first), is_long),
                  false);
    }
    Real voltage[Width];
    Real stimulus[Width];
    auto const gather = [&](auto const& from, Real* to) {
      T::generate([&](int lane) { return *from.at(memory_.place(first + lane)); }).store(to);
      return to;
    };
    if (!step(in_place(
                  first, gather(memory_.voltage, voltage),
                  memory_.stimulus.data != nullptr ? gather(memory_.stimulus, stimulus) : nullptr,
                  is_long),
              false)) {
      return false;
    }
    for (int lane = 0; lane < Width; ++lane)
      *memory_.voltage.at(memory_.place(first + lane)) = voltage[lane];
    return true;
  }

  /// Steps a partial or strided pack in a contiguous copy, whose spare lanes repeat the last cell.
  KORDIS_OUTLINED bool step_staged(std::int64_t first, int count, bool is_long) const {
    Real voltage[Width];
    Real stimulus[Width];
    Real states[at_least_one(columns)][Width];
    Real factors[at_least_one(Shape<Model>::currents)][Width];
    bool const has_stimulus = memory_.stimulus.data != nullptr;
    for (int lane = 0; lane < Width; ++lane) {
      std::int64_t const cell = first + (lane < count ? lane : count - 1);
      voltage[lane] = *memory_.voltage.at(memory_.place(cell));
      stimulus[lane] = has_stimulus ? *memory_.stimulus.at(memory_.place(cell)) : 0;
      for (int c = 0; c < columns; ++c) states[c][lane] = *memory_.states.at(cell, c);
      for (int c = 0; c < memory_.factor_columns; ++c)
        factors[c][lane] = *memory_.factors.at(cell, c);
    }
    if (!step({voltage, &states[0][0], Width, has_stimulus ? stimulus : nullptr, &factors[0][0],
               Width, is_long},
              count == 1)) {
      return false;
    }
    for (int lane = 0; lane < count; ++lane) {
      *memory_.voltage.at(memory_.place(first + lane)) = voltage[lane];
      for (int c = 0; c < columns; ++c) *memory_.states.at(first + lane, c) = states[c][lane];
    }
    return true;
  }

  StepConstants<Model, Real> constants_;
  CellMemory<Real> memory_;
  bool in_order_;  ///< whether a pack's voltages and stimuli are contiguous
};

struct OneStage {
  template <class T, class Terms, class Model, class Real>
  KORDIS_INLINE static bool run(StepConstants<Model, Real> const& constants,
                                PackMemory<Real> const& memory) {
    return one_stage_step<T, Terms>(constants, memory);
  }
};

struct Generalised {
  template <class T, class Terms, class Model, class Real>
  KORDIS_INLINE static bool run(StepConstants<Model, Real> const& constants,
                                PackMemory<Real> const& memory) {
    return generalised_step<T, Terms>(constants, memory);
  }
};

/// Without a bound, AMD's compiler allows 128 registers, and most models spill. For a small model
/// the second number leaves 128 on NVIDIA's GPUs, which count blocks, and 256 on AMD's, which count
/// wavefronts and need that many.
template <bool IsSmall>
using CellBounds = Kokkos::LaunchBounds<256, IsSmall ? 2 : 1>;

template <class Step, class Exec, class Model, class Real>
void launch_method(Exec const& exec, StepConstants<Model, Real> const& constants,
                   CellMemory<Real> const& memory, PacedSteps<Real> const* paced) {
  constexpr int width = pack_width<Exec, Real>;
  using Kernel = CellKernel<Step, Model, Real, width>;
  static std::string const label = "kordis::cells::advance";
  std::int64_t const packs = (memory.last - memory.first + width - 1) / width;
  Kernel const kernel(constants, memory);
  if (paced != nullptr) {
    return launch_paced<CellBounds<false>>(exec, packs,
                                           PacingKernel<Kernel, Real, width>{kernel, *paced});
  }
  constexpr bool is_small = std::is_same_v<Step, OneStage> && Shape<Model>::states <= 20;
  Kokkos::parallel_for(label, range<CellBounds<is_small>>(exec, packs), kernel);
}

/// A model that is compiled while the user waits leaves out the other methods until they are asked
/// for.
template <class Model>
inline constexpr bool compiles_all_methods = true;

/// One step, or with `paced` all its steps.
template <class Exec, class Model, class Real>
void launch_cells(Exec const& exec, StepConstants<Model, Real> const& constants,
                  CellMemory<Real> const& memory, PacedSteps<Real> const* paced) {
  if (!is_generalised(constants.method))
    return launch_method<OneStage>(exec, constants, memory, paced);
  if constexpr (compiles_all_methods<Model>) {
    launch_method<Generalised>(exec, constants, memory, paced);
  } else {
    throw Error("this cell model was compiled without the generalised Rush-Larsen methods");
  }
}

}  // namespace kordis::detail
