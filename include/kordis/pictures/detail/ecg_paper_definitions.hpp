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
  constexpr double lead_in = 2.5;
  auto const in_squares = [](double mm) { return 5 * static_cast<int>(std::ceil(mm / 5)); };
  double const span_ms = std::min(time_ms.back() - time_ms.front(), 2500.0);
  auto const count =
      std::upper_bound(time_ms.begin(), time_ms.end(), time_ms.front() + span_ms) - time_ms.begin();
  int const column = std::max(25, in_squares(lead_in + span_ms * mm_per_ms));
  double tallest_mV = 1;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (double const value : leads[i]) tallest_mV = std::fmax(tallest_mV, std::abs(value));
  }
  int const half_row = in_squares(std::min(tallest_mV, 5.0) * mm_per_mV);
  int const width = margin + 4 * column;
  int const height = 6 * half_row;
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
    double const base = (2 * (lead % 3) + 1) * half_row;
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
    canvas.label((left + column - 1.0) * pixels, (base - 7.5) * pixels, twelve_lead_names[lead],
                 Canvas::Align::right, large_text);
  }
  canvas.label(8, height * pixels + 18, Canvas::shortened(caption, width * pixels - 16),
               Canvas::Align::left);
  canvas.label(8, height * pixels + 44, "25 mm/s, 10 mm/mV. Simulated, and for research only.",
               Canvas::Align::left);
  canvas.write_png(path);
}

}  // namespace kordis::io
