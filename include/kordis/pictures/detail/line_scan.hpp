#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// Calcium along a line against time, as a confocal microscope shows it: the fluorescence F of a
/// fast dye, over its mean F0 in the first line. A pixel keeps the brightest of its samples.
class LineScan {
 public:
  LineScan(int places, std::int64_t lines)
      : places_(places),
        lines_(lines),
        rows_(std::min(places, height)),
        columns_(static_cast<int>(std::min<std::int64_t>(lines, width))),
        brightest_(static_cast<std::size_t>(rows_) * columns_, 0) {}

  void add(double const* calcium_mM) {
    constexpr double dye_half_mM = 0.001;
    double* const column = &brightest_[added_ * columns_ / lines_ * rows_];
    for (std::int64_t place = 0; place < places_; ++place) {
      double const bound = calcium_mM[place] / (calcium_mM[place] + dye_half_mM);
      double& pixel = column[place * rows_ / places_];
      pixel = std::max(pixel, bound);
      if (added_ == 0) resting_ += bound / places_;
    }
    ++added_;
  }

  void write_png(Path const& path, double duration_ms) const;

 private:
  static constexpr int width = 1200;
  static constexpr int height = 400;

  int places_;
  std::int64_t lines_;
  int rows_;
  int columns_;
  std::vector<double> brightest_;
  std::int64_t added_ = 0;
  double resting_ = 0;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/line_scan_definitions.hpp"
#endif
