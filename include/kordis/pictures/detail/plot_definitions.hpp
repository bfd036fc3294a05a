#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/pictures/detail/keys.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

/// A unit that plots know, and the least span of a scale in it.
struct PlotUnit {
  std::string_view in_column;
  std::string_view in_title;
  double least_span;
};

/// That of mV is so small for the far field of a thin cable.
inline constexpr PlotUnit plot_units[] = {
    {"_mM_per_ms", " (mM/ms)", 1e-9}, {"_mM", " (mM)", 1e-7}, {"_A_per_F", " (A/F)", 1e-6},
    {"_mV", " (mV)", 1e-5},           {"_ms", " (ms)", 1},    {"_deg", " (degrees)", 10}};

/// A panel's title as it is shown, and its scale of y.
struct PanelScale {
  std::string title;
  PlotUnit const* unit = nullptr;
  Span span;
  std::vector<Tick> ticks;

  explicit PanelScale(Panel const& panel) : title(panel.title) {
    auto const ends_with = [&](std::string_view end) {
      return title.size() >= end.size() &&
             title.compare(title.size() - end.size(), end.size(), end) == 0;
    };
    if (title == "V_mV") span.add({lowest_shown_mV, highest_shown_mV});
    for (auto const& known : plot_units) {
      if (title.find(' ') == std::string::npos && ends_with(known.in_column))
        title.replace(title.size() - known.in_column.size(), std::string::npos, known.in_title);
      if (ends_with(known.in_title)) unit = &known;
    }
    span.add(panel.y);
    span.add(panel.cover);
    for (auto const& corner : panel.guide) span.add({corner[1]});
  }

  /// Adds a margin, and the ticks.
  void settle() {
    span = span.widened(unit == nullptr ? 1e-12 : unit->least_span);
    span = {span.low - 0.04 * span.length(), span.high + 0.04 * span.length()};
    bool const in_micromolar = unit != nullptr && unit->in_column == "_mM" && span.high < 0.01;
    if (in_micromolar) title.replace(title.rfind("mM"), 1, "\xC2\xB5");
    double const factor = in_micromolar ? 1000 : 1;
    ticks =
        ticks_every(round_step(factor * span.length(), 7), {factor * span.low, factor * span.high});
    for (auto& tick : ticks) tick.value /= factor;
  }
};

inline std::vector<PanelScale> panel_scales(std::vector<Panel> const& panels, bool are_shared) {
  std::vector<PanelScale> scales(panels.begin(), panels.end());
  for (auto& scale : scales) {
    for (auto const& other : scales) {
      if (are_shared && scale.unit != nullptr && scale.unit == other.unit)
        scale.span.add({other.span.low, other.span.high});
    }
  }
  for (auto& scale : scales) scale.settle();
  return scales;
}

/// Curves fill the width, and points keep clear of its ends.
inline Span span_of_x(std::vector<Panel> const& panels) {
  Span span;
  bool has_points = false;
  for (auto const& panel : panels) {
    span.add(panel.x);
    for (auto const& corner : panel.guide) span.add({corner[0]});
    has_points = has_points || !panel.joined;
  }
  span = span.widened(span.length() == 0 ? 2 : 0);
  if (has_points) return {span.low - 0.02 * span.length(), span.high + 0.02 * span.length()};
  // A trace that starts one step after a round time still gets that tick.
  double const grain = round_step(span.length(), 500);
  return {grain * std::floor(span.low / grain + 1e-6), grain * std::ceil(span.high / grain - 1e-6)};
}

/// Such as the rows of a table, between which no tick belongs.
inline bool has_whole_x(Panel const& panel) {
  return !panel.joined && panel.guide.empty() &&
         std::all_of(panel.x.begin(), panel.x.end(), [](double x) { return x == std::round(x); });
}

/// Draws one panel between these edges of its axes.
struct PanelPainter {
  Canvas& canvas;
  double left, top, right, bottom;
  Span x_span, y_span;

  double x(double value) const {
    return left + (right - left) * (value - x_span.low) / x_span.length();
  }
  double y(double value) const {
    return bottom + (top - bottom) * (value - y_span.low) / y_span.length();
  }

  void axes(std::vector<Tick> const& x_ticks, std::vector<Tick> const& y_ticks) const {
    constexpr Colour grid{228, 229, 234};
    for (auto const& tick : x_ticks) {
      double const at = std::round(x(tick.value));
      canvas.rectangle(at - 1, top, at, bottom, grid);
      canvas.rectangle(at - 1, bottom, at, bottom + 6, ink);
      double const half = Canvas::width_of(tick.label) / 2;
      canvas.label(std::min(at, 1.0 * canvas.columns() / Canvas::oversampling - half - 2),
                   bottom + 19, tick.label, Canvas::Align::centre);
    }
    for (auto const& tick : y_ticks) {
      double const at = std::round(y(tick.value));
      canvas.rectangle(left, at, right, at + 1, grid);
      canvas.rectangle(left - 6, at, left, at + 1, ink);
      canvas.label(left - 9, at, tick.label, Canvas::Align::right);
    }
    canvas.rectangle(left - 1, top, left, bottom + 1, ink);
    canvas.rectangle(left, bottom, right, bottom + 1, ink);
  }

  /// Fills them, and returns their legend.
  std::vector<Swatch> stretches(std::vector<Panel::Stretch> const& all) const {
    std::vector<Swatch> legend;
    for (auto const& stretch : all) {
      double const from = x(stretch.from);
      canvas.rectangle(from, top, std::max(from + 1, x(stretch.to)), bottom, stretch.swatch.colour);
      auto const is_same = [&](Swatch const& one) { return one.meaning == stretch.swatch.meaning; };
      if (std::none_of(legend.begin(), legend.end(), is_same)) legend.push_back(stretch.swatch);
    }
    return legend;
  }

  void dashes(std::vector<std::array<double, 2>> const& corners) const {
    constexpr double period = 14, dash = 8;
    double before = 0;
    for (std::size_t k = 1; k < corners.size(); ++k) {
      Vec3<double> const from{x(corners[k - 1][0]), y(corners[k - 1][1]), 0};
      auto const along = Vec3<double>{x(corners[k][0]), y(corners[k][1]), 0} - from;
      double const length = norm(along);
      if (!can_be_drawn(length) || length == 0) continue;
      for (int n = static_cast<int>(before / period); n * period < before + length; ++n) {
        double const start = std::max(n * period - before, 0.0) / length;
        double const end = std::min(n * period + dash - before, length) / length;
        auto const a = from + start * along;
        auto const b = from + end * along;
        if (start < end) canvas.line(a.x, a.y, b.x, b.y, ink);
      }
      before += length;
    }
  }

  /// False if there was nothing to draw.
  bool values(Panel const& panel) const {
    constexpr Colour curve{190, 40, 60};
    std::size_t const count = std::min(panel.x.size(), panel.y.size());
    auto const shown = [&](std::size_t i) {
      return i < count && can_be_drawn(panel.x[i]) && can_be_drawn(panel.y[i]);
    };
    double const dot_size = count > 300 ? 4 : 8;
    bool has_drawn = false;
    Vec3<double> pen;
    for (std::size_t i = 0; i < count; ++i) {
      if (!shown(i)) continue;
      has_drawn = true;
      Vec3<double> const p{x(panel.x[i]), y(panel.y[i]), 0};
      if (!panel.joined || i == 0 || !shown(i - 1)) {
        if (!panel.joined || !shown(i + 1)) canvas.line(p.x, p.y, p.x, p.y, curve, dot_size);
        pen = p;
      } else if (norm(p - pen) > 1 || !shown(i + 1)) {
        canvas.line(pen.x, pen.y, p.x, p.y, curve, /*width=*/2.2);
        pen = p;
      }
    }
    return has_drawn;
  }
};

KORDIS_ONCE void write_plot(Path const& path, std::vector<Panel> const& panels,
                            std::string const& x_title, std::size_t columns) {
  int const width = columns == 1 ? 1000 : 430;
  constexpr int height = 260;
  std::size_t const rows = (panels.size() + columns - 1) / columns;
  Canvas canvas(width * static_cast<int>(columns), height * static_cast<int>(rows) + 35);
  auto const scales = panel_scales(panels, columns > 1);
  double indent = columns == 1 ? 80 : 50;
  for (auto const& scale : scales)
    indent = std::max(indent, std::ceil(widest_label(scale.ticks)) + 22);
  double const inner = width - indent - (columns == 1 ? 35 : 20);
  auto const x_span = span_of_x(panels);
  auto const x_ticks =
      ticks_across(x_span, inner, std::all_of(panels.begin(), panels.end(), has_whole_x) ? 1 : 0);
  for (std::size_t place = 0; place < panels.size(); ++place) {
    auto const& panel = panels[place];
    auto const& scale = scales[place];
    std::size_t const column = place / rows;
    double const left = width * static_cast<double>(column) + indent;
    double const top = height * static_cast<double>(place % rows);
    PanelPainter const paint{canvas, left,      top + 44, left + inner, top + height - 34,
                             x_span, scale.span};
    paint.axes(x_ticks, scale.ticks);
    auto const legend = paint.stretches(panel.stretches);
    double const legend_width = width_in_a_row(legend);
    draw_in_a_row(canvas, paint.right - legend_width, top + 26, legend);
    double const size = columns == 1 && legend.empty() ? large_text : small_text;
    canvas.label(left, top + 26, Canvas::shortened(scale.title, inner - legend_width - 10, size),
                 Canvas::Align::left, size);
    if (!paint.values(panel) && legend.empty())
      canvas.label(left + inner / 2, top + 120, panel.if_empty, Canvas::Align::centre);
    paint.dashes(panel.guide);
  }
  double const whole = width * static_cast<double>(columns - 1) + inner;
  canvas.label(indent + whole / 2, height * static_cast<double>(rows) + 14,
               Canvas::shortened(x_title, whole), Canvas::Align::centre);
  canvas.write_png(path);
}

}  // namespace kordis::detail
