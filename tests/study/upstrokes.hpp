#pragma once

#include "kordis/study/verdict.hpp"
#include "support/views.hpp"

/// The record of cells that fired at these times. It keeps the first two of each.
template <class Kind>
auto record_of(Kind& views, std::vector<std::vector<double>> const& times) {
  std::vector<double> count, latest, previous;
  std::vector<std::array<double, 2>> first;
  for (auto const& cell : times) {
    auto const at = [&](std::size_t k) { return k < cell.size() ? cell[k] : std::nan(""); };
    count.push_back(static_cast<double>(cell.size()));
    latest.push_back(at(cell.size() - 1));
    previous.push_back(at(cell.size() - 2));
    first.push_back({at(0), at(1)});
  }
  return kordis::UpstrokeRecord{views.upload(count), views.upload(latest), views.upload(previous),
                                views.upload(first)};
}
