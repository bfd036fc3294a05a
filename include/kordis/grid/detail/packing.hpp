#pragma once

// One streaming pass turns a grid into a bit for each voxel.

#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

#include "kordis/grid/detail/bits.hpp"

namespace kordis::detail {

/// The values of T that lie in a range of doubles.
template <class T>
struct ValueRange {
  T low = 1;
  T high = 0;

  ValueRange(double from, double to) {
    using Limits = std::numeric_limits<T>;
    auto const least = static_cast<double>(Limits::lowest());
    auto const most = static_cast<double>(Limits::max());
    if (std::isnan(from) || std::isnan(to)) throw InputError("the iso-value is not a number");
    if (from > most || to < least) return;
    if constexpr (std::is_integral_v<T>) {
      from = std::ceil(from);
      to = std::floor(to);
    }
    auto const narrowed = [&](double x) {
      return x <= least ? Limits::lowest() : (x >= most ? Limits::max() : static_cast<T>(x));
    };
    low = narrowed(from);
    high = narrowed(to);
    if constexpr (std::is_floating_point_v<T>) {
      if (low < from) low = std::nextafter(low, Limits::max());
      if (high > to) high = std::nextafter(high, Limits::lowest());
    }
  }

  KORDIS_INLINE bool holds(T value) const { return (value >= low) & (value <= high); }
};

/// What the streaming pass learns. Each entry is a maximum, and 0 if nothing was seen.
struct Survey {
  int reach[6] = {};  ///< how far the body comes from the low end of each axis, and the high end
  std::int64_t bad_row = 0;  ///< counted back from the last: one with a sample that is not finite

  template <class Self, class Other>
  KORDIS_INLINE static void merge(Self& self, Other const& other) {
    for (int n = 0; n < 6; ++n) {
      if (other.reach[n] > self.reach[n]) self.reach[n] = other.reach[n];
    }
    if (other.bad_row > self.bad_row) self.bad_row = other.bad_row;
  }
  KORDIS_INLINE void operator+=(Survey const& other) { merge(*this, other); }
  KORDIS_INLINE void operator+=(Survey const volatile& other) volatile { merge(*this, other); }
};

template <class T>
KORDIS_INLINE bool is_finite(T value) {
  return value - value == 0;  // NOLINT(misc-redundant-expression)
}

/// Whether a row's samples are inside, outside or not finite. Compilers vectorise the loop.
template <class T>
struct RowKind {
  using Flag = std::conditional_t<
      sizeof(T) == 1, std::uint8_t,
      std::conditional_t<sizeof(T) == 2, std::uint16_t,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;
  static constexpr Flag inside = 1;
  static constexpr Flag outside = 2;
  static constexpr Flag bad = 4;

  KORDIS_INLINE static Flag of(T const* values, std::int64_t stride, std::int64_t count,
                               ValueRange<T> const range) {
    Flag seen = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      T const value = values[i * stride];
      seen |=
          static_cast<Flag>((range.holds(value) ? inside : outside) | (is_finite(value) ? 0 : bad));
    }
    return seen;
  }
};

/// The bits of 64 flags that are each 0 or 1.
KORDIS_INLINE Bits pack_flags(std::uint8_t const* flags) {
  // The product gathers the lowest bits of eight bytes in its top byte, in either byte order.
  std::uint8_t const places[8] = {128, 64, 32, 16, 8, 4, 2, 1};
  Bits gather = 0;
  memcpy(&gather, places, sizeof gather);
  Bits word = 0;
  for (int b = 0; b < 64; b += 8) {
    Bits eight = 0;
    memcpy(&eight, flags + b, sizeof eight);
    word |= (eight * gather >> 56U) << b;
  }
  return word;
}

/// The bits of 64 neighbours in memory.
template <class T>
KORDIS_INLINE Bits pack_word(T const* values, ValueRange<T> const range) {
  std::uint8_t flags[64];
  for (int b = 0; b < 64; ++b) flags[b] = range.holds(values[b]) ? 1 : 0;
  return pack_flags(flags);
}

/// What word `w` of a row has after its first `done` bits, with the margins, one by one.
template <class T>
KORDIS_INLINE Bits pack_rest(Lattice const& lattice, T const* row, std::int64_t stride,
                             std::int64_t w, int done, ValueRange<T> const range) {
  int const end = lattice.size[0] + lattice.radius[0];
  auto const first = static_cast<int>(64 * w);
  int const last = first + 64 < end ? first + 64 : end;
  Bits word = 0;
  for (int i = w < 0 ? -lattice.radius[0] : first + done; i < last; ++i)
    word |= Bits{range.holds(row[lattice.folded(0, i) * stride])} << (i - first);
  return word;
}

/// How many voxels of word `w` are in the grid.
KORDIS_INLINE int voxels_in_word(Lattice const& lattice, std::int64_t w) {
  std::int64_t const left = lattice.size[0] - 64 * w;
  return w < 0 || left < 0 ? 0 : static_cast<int>(left < 64 ? left : 64);
}

/// Word `w` of a row, with the margins.
template <class T>
KORDIS_INLINE Bits pack_row_word(Lattice const& lattice, T const* row, std::int64_t stride,
                                 std::int64_t w, ValueRange<T> const range) {
  int const count = stride == 1 && lattice.size[0] >= 64 ? voxels_in_word(lattice, w) : 0;
  Bits const word = count > 0 ? pack_word(row + (64 * w + count - 64), range) >> (64 - count) : 0;
  return word | pack_rest(lattice, row, stride, w, count, range);
}

/// Of a row whose part of the body starts in word `low` and ends in word `high`.
KORDIS_INLINE Survey row_survey(Lattice const& lattice, int j, int k, int low, Bits low_word,
                                int high, Bits high_word) {
  return {{64 * high + highest_bit(high_word) + 1, j + 1, k + 1,
           lattice.size[0] - 64 * low - lowest_bit(low_word), lattice.size[1] - j,
           lattice.size[2] - k}};
}

/// Of a row with a sample that is not finite.
KORDIS_INLINE Survey bad_row_survey(Lattice const& lattice, int j, int k) {
  return {{}, std::int64_t{lattice.size[1]} * (lattice.size[2] - k) - j};
}

/// What a sweep allocates, unless an earlier one left it enough.
template <class Exec>
struct SweepMemory {
  Array<Bits, Exec> bits;
  Array<std::int64_t, Exec> bad_row;
  Array<float, Exec> smoothed[2];
};

template <class Exec>
struct PackedBody {
  Array<Bits, Exec> storage;
  BitGrid bits{};
  VoxelBox bounds{};
};

template <class Exec, class T>
void refuse_row(Exec const& exec, Lattice const& lattice, Samples<T> const& samples,
                Survey const& survey) {
  std::int64_t const number = std::int64_t{lattice.size[1]} * lattice.size[2] - survey.bad_row;
  VoxelIndex row{
      {0, static_cast<int>(number % lattice.size[1]), static_cast<int>(number / lattice.size[1])}};
  row.at[0] = static_cast<int>(first_where(
      exec, lattice.size[0], KOKKOS_LAMBDA(std::int64_t i) {
        return !is_finite(*samples.address(row.moved(0, static_cast<int>(i))));
      }));
  std::vector<int> index(lattice.dimensions);
  for (int d = 0; d < lattice.dimensions; ++d) index[lattice.view_axis[d]] = row.at[d];
  throw InputError(text("the sample at (", join(index), ") is NaN or infinite"));
}

/// Asks early for a row that is soon to be read, so that memory stays busy between rows.
template <class T>
KORDIS_INLINE void fetch_ahead(T const* values, int count) {
  for (int i = 0; i < count && i < 1024; i += 64 / sizeof(T)) prefetch(values + i);
}

/// The words of a grid with their margins. The first axis counts words.
inline VoxelBox word_box(Lattice const& lattice) {
  auto const& size = lattice.size;
  auto const& margin = lattice.radius;
  return {{-1, -margin[1], -margin[2]},
          {(size[0] + margin[0] + 63) / 64, size[1] + margin[1], size[2] + margin[2]}};
}

/// For a CPU: fills the words in `box`, with a thread for each row.
template <class Exec, class T>
Survey pack_rows(Exec const& exec, Lattice const& lattice, Samples<T> const& samples,
                 ValueRange<T> const& inside, BitGrid const& bits, VoxelBox const& box) {
  RowWork<Kokkos::DefaultHostExecutionSpace> const work{box};
  Survey survey;
  Kokkos::parallel_reduce(
      "kordis::grid::pack", range(exec, work.count()),
      KOKKOS_LAMBDA(std::int64_t item, Survey & seen) {
        using Kind = RowKind<T>;
        Stretch const stretch = work[item];
        int const width = lattice.size[0];
        int const j = lattice.folded(1, stretch.j);
        int const k = lattice.folded(2, stretch.k);
        T const* const row = samples.address({{0, j, k}});
        Bits* const out = bits.word({{0, stretch.j, stretch.k}});
        std::int64_t const stride = samples.stride[0];
        if (stride == 1 && j + 2 < lattice.size[1]) fetch_ahead(row + 2 * samples.stride[1], width);
        int const kind =
            stride == 1 ? Kind::of(row, 1, width, inside) : Kind::of(row, stride, width, inside);
        if (kind & Kind::bad) seen += bad_row_survey(lattice, j, k);
        // Most rows are all on one side, and then so are their margins.
        if (kind == Kind::inside || kind == Kind::outside) {
          for (auto w = stretch.first; w < stretch.last; ++w)
            out[w] = kind == Kind::inside ? ~Bits{0} : 0;
        } else {
          for (auto w = stretch.first; w < stretch.last; ++w)
            out[w] = pack_row_word(lattice, row, stride, w, inside);
        }
        if (!(kind & Kind::inside)) return;
        auto const real = [&](std::int64_t w) { return out[w] & bits_below(width - 64 * w); };
        int low = 0;
        int high = (width - 1) / 64;
        while (real(low) == 0) ++low;
        while (real(high) == 0) --high;
        seen += row_survey(lattice, j, k, low, real(low), high, real(high));
      },
      survey);
  return survey;
}

/// A team's words, in its scratch memory.
struct PackingTile {
  static constexpr int words = 128;
  /// The spare bytes put the rows of neighbouring threads in different banks.
  alignas(8) std::uint8_t flags[words][72];
  std::int64_t start[words];  ///< of each word's samples
  int count[words];           ///< of those in the grid
  VoxelIndex place[words];    ///< in the box of words
};

/// Of the words in `box`, which are filled.
template <class Exec>
Survey survey_words(Exec const& exec, Lattice const& lattice, BitGrid const& bits,
                    VoxelBox const& box, Array<std::int64_t, Exec> const& bad_row) {
  RowWork<Exec> const work{box};
  Survey survey;
  Kokkos::parallel_reduce(
      "kordis::grid::survey", range(exec, work.count()),
      KOKKOS_LAMBDA(std::int64_t item, Survey & seen) {
        if (item == 0) seen += Survey{{}, bad_row(0)};
        Stretch const s = work[item];
        for (auto w = static_cast<int>(s.first); w < s.last; ++w) {
          Bits const word =
              *bits.word({{64 * w, s.j, s.k}}) & bits_below(voxels_in_word(lattice, w));
          if (word != 0)
            seen += row_survey(lattice, lattice.folded(1, s.j), lattice.folded(2, s.k), w, word, w,
                               word);
        }
      },
      survey);
  return survey;
}

/// For a GPU: fills the words in `box`, with a team for each tile. Neighbouring threads read
/// neighbouring samples, once, and leave a flag for each; then a thread packs each word's flags.
template <class Exec, class T>
Survey pack_tiles(Exec const& exec, Lattice const& lattice, Samples<T> const& samples,
                  ValueRange<T> const& inside, BitGrid const& bits, VoxelBox const& box,
                  Array<std::int64_t, Exec> const& bad_row) {
  using Policy = Kokkos::TeamPolicy<Exec, LightWeight>;
  Policy policy(exec, static_cast<int>((box.count() + PackingTile::words - 1) / PackingTile::words),
                Kokkos::AUTO);
  policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(PackingTile) + alignof(PackingTile)));
  fill(exec, bad_row, std::int64_t{0});
  Kokkos::parallel_for(
      "kordis::grid::pack", policy, KOKKOS_LAMBDA(typename Policy::member_type const& team) {
        auto& tile = *static_cast<PackingTile*>(
            team.team_shmem().get_shmem_aligned(sizeof(PackingTile), alignof(PackingTile)));
        std::int64_t const first = std::int64_t{PackingTile::words} * team.league_rank();
        std::int64_t const left = box.count() - first;
        int const words = left < PackingTile::words ? static_cast<int>(left) : PackingTile::words;
        auto const row_of = [&](int n) {
          return VoxelIndex{
              {0, lattice.folded(1, tile.place[n].at[1]), lattice.folded(2, tile.place[n].at[2])}};
        };
        for (int n = team.team_rank(); n < words; n += team.team_size()) {
          std::int64_t const row = (first + n) / box.size(0);
          int const w = box.first[0] + static_cast<int>((first + n) % box.size(0));
          tile.place[n] = {{w, box.first[1] + static_cast<int>(row % box.size(1)),
                            box.first[2] + static_cast<int>(row / box.size(1))}};
          tile.start[n] = samples.offset(row_of(n).moved(0, 64 * w));
          tile.count[n] = voxels_in_word(lattice, w);
        }
        team.team_barrier();
        Survey seen;
        for (int at = team.team_rank(); at < 64 * words; at += team.team_size()) {
          int const n = at >> 6;
          int const b = at & 63;
          bool holds = false;
          if (b < tile.count[n]) {
            T const value = samples.data[tile.start[n] + b * samples.stride[0]];
            holds = inside.holds(value);
            if (!is_finite(value))
              seen += bad_row_survey(lattice, row_of(n).at[1], row_of(n).at[2]);
          }
          tile.flags[n][b] = holds ? 1 : 0;
        }
        if (seen.bad_row > 0) Kokkos::atomic_fetch_max(&bad_row(0), seen.bad_row);
        team.team_barrier();
        for (int n = team.team_rank(); n < words; n += team.team_size()) {
          auto const& place = tile.place[n].at;
          *bits.word({{64 * place[0], place[1], place[2]}}) =
              pack_flags(tile.flags[n]) | pack_rest(lattice, samples.address(row_of(n)),
                                                    samples.stride[0], place[0], tile.count[n],
                                                    inside);
        }
      });
  return survey_words(exec, lattice, bits, box, bad_row);
}

/// Hears of a box whose bits are ready. Between them the boxes hold all voxels near the body, once.
using PackedPart = std::function<void(BitGrid const&, VoxelBox const&)>;

template <class Exec, class T>
PackedBody<Exec> pack_samples(Exec const& exec, Lattice const& lattice, Samples<T> const& samples,
                              ValueRange<T> const& inside, PackedPart const& ready,
                              SweepMemory<Exec>& memory) {
  auto const& size = lattice.size;
  auto const& margin = lattice.radius;
  PackedBody<Exec> packed;
  if (size[0] == 0 || size[1] == 0 || size[2] == 0) return packed;
  VoxelBox box = word_box(lattice);
  // The word after the last is read, and its bits are dropped.
  if (length(memory.bits) < box.count() + 1) {
    memory.bits = uninitialized<Array<Bits, Exec>>(exec, "kordis::grid::bits", box.count() + 1);
    memory.bad_row = uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::grid::bad_row", 1);
  }
  packed.storage = memory.bits;
  packed.bits = {device_pointer<Exec>(packed.storage) + 1 +
                     box.size(0) * (margin[1] + box.size(1) * margin[2]),
                 {1, box.size(0), box.size(0) * box.size(1)}};

  // A CPU takes a few planes at a time, so that their samples are still in cache for `ready`.
  int const end = box.last[2];
  std::int64_t const fit =
      (std::int64_t{exec.concurrency()} << 19U) / size[0] / size[1] / sizeof(T);
  auto const planes = static_cast<int>(
      ready && runs_on_host<Exec> ? std::clamp<std::int64_t>(fit, 1, size[2]) : box.size(2));
  Survey survey;
  for (; box.first[2] < end; box.first[2] = box.last[2]) {
    box.last[2] = box.first[2] + std::min(planes, end - box.first[2]);
    if constexpr (runs_on_host<Exec>) {
      survey += pack_rows(exec, lattice, samples, inside, packed.bits, box);
    } else {
      survey += pack_tiles(exec, lattice, samples, inside, packed.bits, box, memory.bad_row);
    }
    if (survey.bad_row > 0) refuse_row(exec, lattice, samples, survey);
    for (int d = 0; d < 3; ++d) {
      packed.bounds.first[d] = size[d] - survey.reach[3 + d];
      packed.bounds.last[d] = std::min(size[d], survey.reach[d]);
    }
    VoxelBox const done{{0, 0, box.first[2] - margin[2]},
                        {size[0], size[1], box.last[2] - margin[2]}};
    if (ready) ready(packed.bits, done.within(lattice.grown(packed.bounds, 1)));
  }
  return packed;
}

}  // namespace kordis::detail
