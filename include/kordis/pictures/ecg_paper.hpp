#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"

namespace kordis::io {

/// Draws twelve leads on ECG paper, at 25 mm/s and 10 mm/mV, in three rows that each begin with a
/// pulse of 1 mV. Each lead shows the same span, of up to 2.5 s from the first sample.
///
/// \param path    of the PNG
/// \param time_ms ascending
/// \param leads   for each time, in mV, as `twelve_leads` gives them
/// \param caption in UTF-8
/// \throws InputError if the lengths differ, or the file cannot be made
/// \throws RunError if the disk fails
///
/// Not collective.
KORDIS_ONCE void write_ecg_paper(std::filesystem::path const& path,
                                 std::vector<double> const& time_ms,
                                 std::vector<std::array<double, 12>> const& leads,
                                 std::string const& caption = "");

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/ecg_paper_definitions.hpp"
#endif
