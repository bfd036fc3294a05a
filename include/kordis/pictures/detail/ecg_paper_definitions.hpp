#pragma once

#include <algorithm>
#include <cmath>

#include "kordis/ecg/leads.hpp"
#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/ecg_paper.hpp"

namespace kordis::io {

KORDIS_ONCE void write_ecg_paper(std::filesystem::path const& path,
                                 std::vector<double> const& time_ms,
                                 std::vector<std::array<double, 12>> const& leads,
                                 std::string const& caption) {
  using namespace detail;
  if (leads.size() != time_ms.size() || leads.empty())
    throw InputError(text("there are ", leads.size(), " samples for ", time_ms.size(), " times"));
  constexpr double mm_per_ms = 0.025;
  constexpr double mm_per_mV = 10;
  constexpr int margin = 10;  // for the pulses
  constexpr double lead_in = 7.5;
  auto const in_squares = [](double mm) { return 5 * static_cast<int>(std::ceil(mm / 5)); };
  double const span_ms = std::min(time_ms.back() - time_ms.front(), 2500.0);
  auto const count =
      std::upper_bound(time_ms.begin(), time_ms.end(), time_ms.front() + span_ms) - time_ms.begin();
  int const column = std::max(25, in_squares(lead_in + span_ms * mm_per_ms));
  // Each row has room for its own waves, and for the pulse and the names above them.
  int bases[3];
  int height = 0;
  for (int row = 0; row < 3; ++row) {
    double high_mV = 1;
    double low_mV = -0.3;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      for (int lead = row; lead < 12; lead += 3) {
        high_mV = std::fmax(high_mV, leads[i][lead]);
        low_mV = std::fmin(low_mV, leads[i][lead]);
      }
    }
    bases[row] = height + in_squares(std::min(high_mV, 5.0) * mm_per_mV + 1);
    height = bases[row] + in_squares(std::min(-low_mV, 5.0) * mm_per_mV);
  }
  auto const& last = leads[count - 1];
  bool const ends_at_rest =
      std::all_of(last.begin(), last.end(), [](double mV) { return std::abs(mV) < 0.02; });
  int const width = margin + 4 * column;
  int const pixels = std::max(6, 1400 / width);  // in a millimetre
  constexpr int footer = 64;
  Canvas canvas(width * pixels, height * pixels + footer);
  auto const line = [&](double x0, double y0, double x1, double y1, Colour const& colour,
                        double weight) {
    canvas.line(x0 * pixels, y0 * pixels, x1 * pixels, y1 * pixels, colour, weight);
  };
  for (int mm = 0; mm <= std::max(width, height); ++mm) {
    Colour const colour = mm % 5 == 0 ? Colour{240, 150, 150} : Colour{250, 215, 215};
    if (mm <= width) line(mm, 0, mm, height, colour, mm % 5 == 0 ? 1.5 : 1);
    if (mm <= height) line(0, mm, width, mm, colour, mm % 5 == 0 ? 1.5 : 1);
  }
  for (int lead = 0; lead < 12; ++lead) {
    int const columns_before = lead / 3;
    double const left = margin + columns_before * column;
    double const base = bases[lead % 3];
    double x = left;
    double y = base;
    auto const draw_to = [&](double to_x, double mV) {
      if (std::isfinite(y + mV)) line(x, y, to_x, base - mV * mm_per_mV, ink, 2);
      x = to_x;
      y = base - mV * mm_per_mV;
    };
    if (lead < 3) {
      x = 1;
      constexpr double pulse[5][2] = {{2.5, 0}, {2.5, 1}, {7.5, 1}, {7.5, 0}, {margin, 0}};
      for (auto const& [to_x, mV] : pulse) draw_to(to_x, mV);
    }
    line(left, base - 1.5, left, base + 1.5, ink, 1.5);
    for (std::ptrdiff_t i = 0; i < count; ++i)
      draw_to(left + lead_in + (time_ms[i] - time_ms[0]) * mm_per_ms, leads[i][lead]);
    if (ends_at_rest) draw_to(left + column, last[lead]);
    canvas.label((left + 0.7) * pixels, (base - 7.5) * pixels, twelve_lead_names[lead],
                 Canvas::Align::left, large_text);
  }
  canvas.label(8, height * pixels + 18, Canvas::shortened(caption, width * pixels - 16),
               Canvas::Align::left);
  canvas.label(8, height * pixels + 44, "25 mm/s, 10 mm/mV. Simulated, and for research only.",
               Canvas::Align::left);
  canvas.write_png(path);
}

}  // namespace kordis::io
