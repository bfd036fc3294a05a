#pragma once

namespace kordis {

/// Where one rank's time went in some steps of a tissue.
struct StepSeconds {
  double cells = 0;      ///< their equations, and the stimuli
  double diffusion = 0;  ///< with the packing of halos, and the record of upstrokes
  double halo_wait = 0;  ///< in messages and sums between the ranks, but for those of Trilinos

  /// Of all three.
  double total() const { return cells + diffusion + halo_wait; }

  /// Adds each part, times a factor.
  void add(StepSeconds const& more, double factor = 1) {
    cells += factor * more.cells;
    diffusion += factor * more.diffusion;
    halo_wait += factor * more.halo_wait;
  }
};

}  // namespace kordis
