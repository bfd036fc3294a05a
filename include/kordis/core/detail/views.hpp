#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

template <class T, class Exec>
using Array = Kokkos::View<T*, typename Exec::memory_space>;

/// Rows of N values that are read together, such as a point's coordinates.
template <class T, std::size_t N, class Exec>
using Rows = Kokkos::View<T* [N], Kokkos::LayoutRight, typename Exec::memory_space>;

/// Host memory that kernels can reach too.
template <class T, class Exec>
using PinnedArray = Kokkos::View<T*, PinnedSpace<Exec>>;

template <class View>
using ValueOf = typename View::non_const_value_type;

template <class Exec, int Rank, class... Views>
inline constexpr bool usable_views =
    ((Kokkos::SpaceAccessibility<Exec, typename Views::memory_space>::accessible &&
      static_cast<int>(Views::rank) == Rank) &&
     ...);

template <class View>
KORDIS_INLINE std::int64_t length(View const& view) {
  return static_cast<std::int64_t>(view.extent(0));
}

/// The only way for a raw pointer to reach a kernel. A device that shares the host's addresses
/// would not notice one from the wrong side, so the view's space is checked here.
template <class Exec, class View>
KORDIS_INLINE auto* device_pointer(View const& view) {
  static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible,
                "a kernel cannot follow a pointer into this view's memory space");
  return view.data();
}

/// Treats a rank-1 view as one column.
template <class View>
KORDIS_INLINE typename View::reference_type entry(View const& view, std::int64_t i,
                                                  [[maybe_unused]] std::int64_t column) {
  if constexpr (View::rank == 1) {
    return view(i);
  } else {
    return view(i, column);
  }
}

[[noreturn, gnu::noinline]] inline void throw_extent(char const* name, int axis,
                                                     std::int64_t actual, std::int64_t expected) {
  throw InputError(
      text("argument '", name, "': extent(", axis, ") is ", actual, ", expected ", expected));
}

template <class View>
void require_extent(char const* name, View const& view, int axis, std::int64_t expected) {
  auto const actual = static_cast<std::int64_t>(view.extent(axis));
  if (actual != expected) throw_extent(name, axis, actual, expected);
}

template <class View>
void require_shape(char const* name, View const& view, std::int64_t rows, std::int64_t columns) {
  require_extent(name, view, 0, rows);
  require_extent(name, view, 1, columns);
}

template <class Exec, class Points, class Tets>
void require_mesh(Points const& points, Tets const& tets) {
  static_assert(usable_views<Exec, 2, Points, Tets>,
                "points and tets must be rank-2 views that the execution space can reach");
  static_assert(std::is_integral_v<ValueOf<Tets>>, "tets must hold integers");
  require_extent("points", points, 1, 3);
  require_extent("tets", tets, 1, 4);
}

/// Has a GPU take the functor as a kernel's argument. Past 512 B Kokkos would otherwise stage it in
/// constant memory, and each launch would wait for the one before.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

template <class... Traits, class Exec>
Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, LightWeight, Traits...> range(
    Exec const& exec, std::int64_t count) {
  return {exec, 0, count};
}

template <class View, bool Zeroed, class Exec, class... Sizes>
[[gnu::noinline]] View allocate(Exec const& exec, std::string_view label, Sizes... sizes) {
  if constexpr (Zeroed) {
    return View(Kokkos::view_alloc(exec, std::string(label)), sizes...);
  } else {
    return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                sizes...);
  }
}

template <class View, class Exec, class... Extents>
View uninitialized(Exec const& exec, std::string_view label, Extents... extents) {
  return allocate<View, false>(exec, label, static_cast<std::size_t>(extents)...);
}

template <class View, class Exec, class... Extents>
View zeros(Exec const& exec, std::string_view label, Extents... extents) {
  return allocate<View, true>(exec, label, static_cast<std::size_t>(extents)...);
}

template <class T, class Exec>
PinnedArray<T, Exec> pinned(std::string_view label, std::size_t count) {
  return PinnedArray<T, Exec>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)),
                              count);
}

/// Entries `first` up to `last` of a rank-1 view.
template <class View>
View slice(View const& view, std::int64_t first, std::int64_t last) {
  return Kokkos::subview(view, std::pair(first, last));
}

// Kokkos' `deep_copy` is slow to compile for each type of view, so it is given only bytes.
template <class FromSpace, class ToSpace, class Exec>
[[gnu::noinline]] void copy_bytes(Exec const& exec, void const* from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  Kokkos::deep_copy(
      exec, Kokkos::View<char*, ToSpace, Unmanaged>(static_cast<char*>(to), bytes),
      Kokkos::View<char const*, FromSpace, Unmanaged>(static_cast<char const*>(from), bytes));
  exec.fence();
}

/// Copies between contiguous arrays in any two memory spaces, and waits.
template <class FromSpace, class ToSpace, class Exec, class T>
void copy_across(Exec const& exec, T const* from, T* to, std::size_t count) {
  copy_bytes<FromSpace, ToSpace>(exec, from, to, count * sizeof(T));
}

/// Sets all of a rank-1 view.
template <class Exec, class View>
void fill(Exec const& exec, View const& view, ValueOf<View> value) {
  Kokkos::parallel_for(
      "kordis::core::fill", range(exec, length(view)),
      KOKKOS_LAMBDA(std::int64_t i) { view(i) = value; });
}

template <class Exec, class T>
Array<T, Exec> to_device(Exec const& exec, std::string_view label, std::vector<T> const& host) {
  auto device = uninitialized<Array<T, Exec>>(exec, label, host.size());
  copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec, host.data(), device.data(),
                                                              host.size());
  return device;
}

template <class Exec, class T, std::size_t N>
Rows<T, N, Exec> rows_to_device(Exec const& exec, std::string_view label,
                                std::vector<std::array<T, N>> const& host) {
  auto device = uninitialized<Rows<T, N, Exec>>(exec, label, host.size());
  copy_across<Kokkos::HostSpace, typename Exec::memory_space>(
      exec, reinterpret_cast<T const*>(host.data()), device.data(), host.size() * N);
  return device;
}

/// The values of a contiguous view, in memory order.
template <class Exec, class View>
std::vector<ValueOf<View>> to_host(Exec const& exec, View const& device) {
  std::vector<ValueOf<View>> host(device.size());
  copy_across<typename View::memory_space, Kokkos::HostSpace>(exec, device.data(), host.data(),
                                                              host.size());
  return host;
}

/// Entry `i` of a contiguous view, for an error message or a small result.
template <class Exec, class View>
ValueOf<View> read_one(Exec const& exec, View const& device, std::int64_t i) {
  ValueOf<View> value{};
  copy_across<typename View::memory_space, Kokkos::HostSpace>(exec, device.data() + i, &value, 1);
  return value;
}

/// Copies all of `from` to the start of `to`, whatever their layouts and types.
template <class Exec, class From, class To>
void copy_rows(Exec const& exec, From const& from, To const& to) {
  Kokkos::parallel_for(
      "kordis::core::copy_rows", range(exec, length(from)), KOKKOS_LAMBDA(std::int64_t i) {
        for (int c = 0; c < from.extent_int(1); ++c) {
          entry(to, i, c) = static_cast<ValueOf<To>>(entry(from, i, c));
        }
      });
}

/// to(i) = from(rows(i)) in all columns of `to`, for i from `first` up to `last`.
template <class Exec, class Indices, class From, class To>
void gather_rows(Exec const& exec, Indices const& rows, From const& from, To const& to,
                 std::int64_t first, std::int64_t last) {
  Kokkos::parallel_for(
      "kordis::core::gather_rows", range(exec, last - first), KOKKOS_LAMBDA(std::int64_t k) {
        for (int c = 0; c < to.extent_int(1); ++c)
          entry(to, first + k, c) = entry(from, rows(first + k), c);
      });
}

/// to(rows(i)) = from(i) in all columns of `from`, for i from `first` up to `last`.
template <class Exec, class Indices, class From, class To>
void scatter_rows(Exec const& exec, Indices const& rows, From const& from, To const& to,
                  std::int64_t first, std::int64_t last) {
  Kokkos::parallel_for(
      "kordis::core::scatter_rows", range(exec, last - first), KOKKOS_LAMBDA(std::int64_t k) {
        for (int c = 0; c < from.extent_int(1); ++c)
          entry(to, rows(first + k), c) = entry(from, first + k, c);
      });
}

/// A contiguous copy, as T, of a rank-1 view of any layout and type.
template <class T, class Exec, class View>
Array<T, Exec> converted(Exec const& exec, std::string_view label, View const& view) {
  auto const copy = uninitialized<Array<T, Exec>>(exec, label, view.extent(0));
  copy_rows(exec, view, copy);
  return copy;
}

/// The view itself if it has the usual type for such rows, and otherwise a copy that has. This lets
/// set-up that is slow to compile exist once for all callers.
template <class T, std::size_t N, class Exec, class View>
Rows<T const, N, Exec> as_rows(Exec const& exec, std::string_view label, View const& view) {
  if constexpr (std::is_same_v<ValueOf<View>, T> &&
                std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>) {
    return view;
  } else {
    auto const copy = uninitialized<Rows<T, N, Exec>>(exec, label, view.extent(0));
    copy_rows(exec, view, copy);
    return copy;
  }
}

/// Turns counts in `offsets(0..n-1)` into starts, and returns the total, also left in `offsets(n)`.
template <class Exec>
std::int64_t counts_to_offsets(Exec const& exec, Array<std::int64_t, Exec> const& offsets) {
  std::int64_t const n = length(offsets) - 1;
  Kokkos::parallel_scan(
      "kordis::core::counts_to_offsets", range(exec, n + 1),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum, bool is_final) {
        std::int64_t const count = i < n ? offsets(i) : 0;
        if (is_final) offsets(i) = sum;
        sum += count;
      });
  return read_one(exec, offsets, n);
}

/// The indices below `count` for which `wanted(i)` holds, in order.
template <class Exec, class Predicate>
Array<std::int32_t, Exec> indices_where(Exec const& exec, std::string_view label,
                                        std::int64_t count, Predicate const& wanted) {
  auto const slot = uninitialized<Array<std::int64_t, Exec>>(exec, label, count + 1);
  Kokkos::parallel_for(
      "kordis::core::mark", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i) { slot(i) = wanted(i) ? 1 : 0; });
  auto const indices =
      uninitialized<Array<std::int32_t, Exec>>(exec, label, counts_to_offsets(exec, slot));
  Kokkos::parallel_for(
      "kordis::core::compact", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        if (slot(i + 1) > slot(i)) indices(slot(i)) = static_cast<std::int32_t>(i);
      });
  return indices;
}

/// The lowest index below `count` for which `wanted(i)` holds, or -1.
template <class Exec, class Predicate>
std::int64_t first_where(Exec const& exec, std::int64_t count, Predicate const& wanted) {
  std::int64_t first = count;
  Kokkos::parallel_reduce(
      "kordis::core::first_where", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & least) {
        if (i < least && wanted(i)) least = i;
      },
      Kokkos::Min<std::int64_t>(first));
  return first < count ? first : -1;
}

struct Best {
  std::int64_t index = -1;
  double score = 0;
};

/// The first index with the highest `score(i)`. Scores of `floor` or less do not count.
template <class Exec, class Score>
Best best_of(Exec const& exec, std::int64_t count, double floor, Score const& score) {
  auto const scores = uninitialized<Array<double, Exec>>(exec, "kordis::core::scores", count);
  double highest = floor;
  Kokkos::parallel_reduce(
      "kordis::core::best_of", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, double& most) {
        scores(i) = score(i);
        if (scores(i) > most) most = scores(i);
      },
      Kokkos::Max<double>(highest));
  if (!(highest > floor)) return {-1, floor};
  return {first_where(
              exec, count, KOKKOS_LAMBDA(std::int64_t i) { return scores(i) == highest; }),
          highest};
}

}  // namespace kordis::detail
