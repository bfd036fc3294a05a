#pragma once

#include <zlib.h>

#include <iomanip>
#include <utility>

#include "kordis/cases/file_log.hpp"

namespace kordis::cases {

KORDIS_ONCE FileLog::FileLog()
    : listener_{[this](auto const& path, std::string_view content) { add_input(path, content); },
                [this](auto const& path) { written_.insert(detail::resolved_path(path)); }},
      outer_(std::exchange(detail::file_listener, &listener_)) {}

KORDIS_ONCE FileLog::~FileLog() { detail::file_listener = outer_; }

KORDIS_ONCE void FileLog::add_input(std::filesystem::path const& path, std::string_view content) {
  auto const [whole, is_new] = read_.insert(detail::resolved_path(path));
  if (!is_new) return;
  auto const sum = crc32_z(0, reinterpret_cast<Bytef const*>(content.data()), content.size());
  inputs_.push_back({{"path", whole->string()},
                     {"bytes", content.size()},
                     {"crc32", detail::text(std::hex, std::setfill('0'), std::setw(8), sum)}});
}

}  // namespace kordis::cases
