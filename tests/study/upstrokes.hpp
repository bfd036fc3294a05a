#pragma once

#include "kordis/study/verdict.hpp"
#include "support/views.hpp"

/// The record of cells that fired at these times. It keeps the first few of each.
template <std::size_t Kept = 2, class Kind>
auto record_of(Kind& views, std::vector<std::vector<double>> const& times) {
  std::vector<double> count, latest, previous;
  std::vector<std::array<double, Kept>> first;
  for (auto const& cell : times) {
    auto const at = [&](std::size_t k) { return k < cell.size() ? cell[k] : std::nan(""); };
    count.push_back(static_cast<double>(cell.size()));
    latest.push_back(at(cell.size() - 1));
    previous.push_back(at(cell.size() - 2));
    first.emplace_back();
    for (std::size_t k = 0; k < Kept; ++k) first.back()[k] = at(k);
  }
  return kordis::UpstrokeRecord{views.upload(count), views.upload(latest), views.upload(previous),
                                views.upload(first)};
}
