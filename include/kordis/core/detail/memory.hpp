#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include "kordis/core/detail/device.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

inline constexpr double unlimited_bytes = std::numeric_limits<double>::infinity();

/// The number after `entry` in a file such as /proc/meminfo, which may count in KiB.
inline double proc_bytes(char const* file, std::string const& entry, double otherwise) {
  std::ifstream in(file);
  double amount = 0;
  for (std::string line, unit; std::getline(in, line);) {
    if (line.rfind(entry, 0) != 0) continue;
    std::istringstream rest(line.substr(entry.size()));
    if (rest >> amount >> unit) return unit == "kB" ? 1024 * amount : amount;
  }
  return otherwise;
}

/// The least limit of this process' control groups and of those above them, in either version.
inline double control_group_bytes(std::string const& groups_file = "/proc/self/cgroup",
                                  std::string const& mount = "/sys/fs/cgroup") {
  double limit = unlimited_bytes;
  std::ifstream groups(groups_file);
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    for (;; group.resize(std::min(group.rfind('/'), group.size() - 1))) {
      std::ifstream in(controllers.empty() ? mount + group + "/memory.max"
                                           : mount + "/memory" + group + "/memory.limit_in_bytes");
      if (double amount = 0; in >> amount) limit = std::min(limit, amount);
      if (group.empty()) break;
    }
  }
  return limit;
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

/// `ranks` of this machine share the `bytes`. Each has its own `ulimit`. Of the bytes they
/// have already taken `held`.
inline void require_memory(std::string const& what, double bytes, std::string const& advice,
                           int ranks = 1, double held = 0) {
  double const own = bytes / ranks;
  auto const require_below = [&](char const* resource, char const* option, char const* entry) {
    double const limit = proc_bytes("/proc/self/limits", resource, unlimited_bytes);
    double const used = proc_bytes("/proc/self/status", entry, 0);
    if (own - held / ranks + used <= limit) return;
    throw InputError(text(what, " needs ", in_bytes(own), " of memory",
                          ranks > 1 ? " in each rank" : "", ", and this process is limited to ",
                          in_bytes(limit), " by ulimit ", option, ", of which it uses ",
                          in_bytes(used), ". ", advice));
  };
  require_below("Max address space", "-v", "VmSize:");
  require_below("Max data size", "-d", "VmData:");
  double const machine = proc_bytes("/proc/meminfo", "MemTotal:", unlimited_bytes);
  double const group = control_group_bytes();
  require_within(
      std::min(machine, group), "this machine", what, bytes,
      (group < machine ? "That is the limit of the job's control group. " : "") + advice);
}

/// The same for the memory that `exec` works in.
template <class Exec>
void require_memory(Exec const& exec, std::string const& what, double bytes,
                    std::string const& advice, int ranks = 1, double held = 0) {
  DeviceInfo const device = device_info(exec);
  if (device.id.empty()) return require_memory(what, bytes, advice, ranks, held);
  require_within(device.free_bytes, "the device, " + device.name + ",", what, bytes, advice);
}

}  // namespace kordis::detail
