#pragma once

// Counts what a piece of work asks of Kokkos, through the profiling hooks.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

/// Older versions do not report a host space's fences.
inline constexpr bool reports_fences = KOKKOS_VERSION >= 30500;

struct Activity {
  std::vector<std::string> events;  ///< the labels of launches, and "wait", in order
  std::set<std::uint32_t> instances;
  std::uint64_t largest_allocation = 0;
  int allocations = 0;
  int copies = 0;

  int count(std::string const& label) const {
    return static_cast<int>(std::count(events.begin(), events.end(), label));
  }
  int waits() const { return count("wait"); }
  int launches() const { return static_cast<int>(events.size()) - waits(); }

  template <class Work>
  static Activity of(Work const& work) {
    listen(true);
    work();
    listen(false);
    return std::exchange(seen(), {});
  }

 private:
  static Activity& seen() {
    static Activity activity;
    return activity;
  }

  static void on_launch(char const* label, std::uint32_t instance, std::uint64_t* /*handle*/) {
    seen().events.emplace_back(label);
    seen().instances.insert(instance);
  }
  static void on_fence(char const* label, std::uint32_t /*instance*/, std::uint64_t* /*handle*/) {
    // Kokkos fences around each launch that a tool watches. Its SYCL back end, except on Intel's
    // GPUs, also waits for a place in a ring of functors, which does not empty the queue.
    for (char const* const its_own : {"Kokkos::Tools", "USMObject"}) {
      if (std::string(label).find(its_own) != std::string::npos) return;
    }
    seen().events.emplace_back("wait");
  }
  static void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, char const* /*label*/,
                            void const* /*memory*/, std::uint64_t bytes) {
    ++seen().allocations;
    seen().largest_allocation = std::max(seen().largest_allocation, bytes);
  }
  static void on_copy(Kokkos::Tools::SpaceHandle /*to*/, char const* /*label*/,
                      void const* /*memory*/, Kokkos::Tools::SpaceHandle /*from*/,
                      char const* /*label*/, void const* /*memory*/, std::uint64_t /*bytes*/) {
    ++seen().copies;
  }

  static void listen(bool on) {
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_begin_parallel_for_callback(on ? on_launch : nullptr);
    tools::set_begin_parallel_reduce_callback(on ? on_launch : nullptr);
    tools::set_begin_parallel_scan_callback(on ? on_launch : nullptr);
    tools::set_begin_fence_callback(on ? on_fence : nullptr);
    tools::set_allocate_data_callback(on ? on_allocation : nullptr);
    tools::set_begin_deep_copy_callback(on ? on_copy : nullptr);
  }
};
