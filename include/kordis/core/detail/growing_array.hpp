#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

/// A device array that doubles its room, so that appending n times costs O(n).
template <class T, class Exec>
class GrowingArray {
 public:
  std::int64_t size() const { return size_; }
  Array<T, Exec> view() const { return slice(room_, 0, size_); }

  /// The new entries are not initialised.
  void extend(Exec const& exec, std::int64_t count) {
    // Copies of this array share its room.
    if (size_ + count > length(room_) || room_.use_count() > 1) {
      auto const larger =
          uninitialized<Array<T, Exec>>(exec, "kordis::core::growing", 2 * size_ + count);
      using Memory = typename Exec::memory_space;
      copy_across<Memory, Memory>(exec, device_pointer<Exec>(room_), device_pointer<Exec>(larger),
                                  size_);
      room_ = larger;
    }
    size_ += count;
  }

  void append(Exec const& exec, std::vector<T> const& values) {
    std::int64_t const first = size_;
    extend(exec, static_cast<std::int64_t>(values.size()));
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(
        exec, values.data(), device_pointer<Exec>(room_) + first, values.size());  // host
  }

 private:
  Array<T, Exec> room_;
  std::int64_t size_ = 0;
};

}  // namespace kordis::detail
