#pragma once

#include <system_error>

#include "kordis/cases/report.hpp"

namespace kordis::cases {

KORDIS_ONCE void check_output(std::filesystem::path const& path,
                              std::filesystem::path const& input) {
  detail::require_writable(path, input);
}

KORDIS_ONCE bool is_same_file(std::filesystem::path const& a, std::filesystem::path const& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a, b, absent) ||
         (!a.empty() && !b.empty() && detail::resolved_path(a) == detail::resolved_path(b));
}

KORDIS_ONCE void write_summary(std::filesystem::path const& path, Summary const& summary) {
  detail::OutputFile out(path);
  out << summary.dump(2, ' ', false, Summary::error_handler_t::replace) << '\n';
  out.commit();
}

}  // namespace kordis::cases
