#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>

#include "kordis/core/detail/device.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

/// The host's memory, or less if a scheduler or container limits it. Infinite where it is unknown.
inline double memory_limit_bytes() {
  double limit = std::numeric_limits<double>::infinity();
  double amount = 0;
  std::string word;
  if (std::ifstream("/proc/meminfo") >> word >> amount) limit = 1024 * amount;
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, word);) {
    if (word.rfind("0::", 0) == 0) group = word.substr(3);
  }
  for (;; group.resize(std::min(group.rfind('/'), group.size() - 1))) {
    if (std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> amount)
      limit = std::min(limit, amount);
    if (group.empty()) return limit;
  }
}

inline std::string in_bytes(double bytes) {
  int unit = 0;
  for (; bytes >= 999.5 && unit < 5; ++unit) bytes /= 1000;
  double const scale = bytes < 100 ? 10 : 1;
  return text(std::round(bytes * scale) / scale, " ",
              unit == 0 ? "" : std::string(1, "kMGTP"[unit - 1]), "B");
}

inline void require_within(double limit, std::string const& holder, std::string const& what,
                           double bytes, std::string const& advice) {
  if (bytes <= limit) return;
  throw InputError(text(what, " needs ", in_bytes(bytes), " of memory, and ", holder, " has ",
                        in_bytes(limit), ". ", advice));
}

inline void require_memory(std::string const& what, double bytes, std::string const& advice) {
  require_within(memory_limit_bytes(), "this machine", what, bytes, advice);
}

/// The same for the memory that `exec` works in.
template <class Exec>
void require_memory(Exec const& exec, std::string const& what, double bytes,
                    std::string const& advice) {
  DeviceInfo const device = device_info(exec);
  if (device.id.empty()) return require_memory(what, bytes, advice);
  require_within(device.free_bytes, "the device, " + device.name + ",", what, bytes, advice);
}

}  // namespace kordis::detail
