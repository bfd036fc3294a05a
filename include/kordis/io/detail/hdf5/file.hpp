#pragma once

// Tables of numbers in HDF5 files. Without HDF5 in the build, every call says so.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/parallel/detail/slabs.hpp"

namespace kordis::detail {

/// The root's attribute "kordis_version": docs/large-meshes.md.
inline constexpr int hdf5_layout_version = 1;

enum class Stored { int32, int64, float32, float64 };

inline int bytes_of(Stored type) {
  return type == Stored::int32 || type == Stored::float32 ? 4 : 8;
}
inline bool is_integer(Stored type) { return type == Stored::int32 || type == Stored::int64; }

struct Dataset {
  std::string name;  ///< its path in the file
  Stored type = Stored::float64;
  std::int64_t rows = 0;
  std::int64_t columns = 1;

  double bytes() const { return static_cast<double>(rows * columns * bytes_of(type)); }
};

/// A dataset, and the rows of it that this rank has.
struct SpreadRows {
  Dataset dataset;
  std::size_t count = 0;
  std::function<std::int64_t(std::size_t)> id = {};
  std::function<void(std::size_t, double*)> get = {};
};

/// Throws, with the name of what needs it, unless the build has HDF5.
KORDIS_ONCE void require_hdf5(std::string const& user);

/// Collective. Rank 0 lays the file out and reserves its room, and then each rank writes a slab of
/// each dataset. The file gets its name only when it is whole. Returns the CRC-32 of the rows,
/// which is also the dataset "/checksum".
KORDIS_ONCE std::uint32_t write_hdf5(Communicator const& comm, Path const& path,
                                     std::vector<SpreadRows> const& tables);

/// Not collective, so a rank that fails leaves no other waiting.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(Path path);
  Hdf5Reader(Hdf5Reader const&) = delete;
  Hdf5Reader& operator=(Hdf5Reader const&) = delete;
  ~Hdf5Reader();

  /// Empty unless Kordis wrote the file. Throws if a newer one did.
  std::optional<std::uint32_t> checksum() const;
  /// Its columns are all dimensions after the first.
  Dataset describe(std::string const& name) const;
  std::vector<double> reals(std::string const& name, std::int64_t first, std::int64_t rows) const;
  Ids integers(std::string const& name, std::int64_t first, std::int64_t rows) const;

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    throw InputError(text(path_.string(), ": ", parts...));
  }

 private:
  void read(std::string const& name, std::int64_t first, std::int64_t rows, Stored as,
            void* to) const;

  Path path_;
  std::int64_t file_ = -1;
};

/// Collective. Adds the ranks' slabs in their order.
template <class T>
void add_slabs(Communicator const& comm, Checksum& sum, std::vector<T> const& slab) {
  Checksum mine;
  mine.add(slab.data(), slab.size() * sizeof(T));
  using Part = std::array<std::size_t, 2>;
  for (auto const& [crc, bytes] : all_gather(comm, Part{mine.value(), slab.size() * sizeof(T)}))
    sum.append(static_cast<std::uint32_t>(crc), bytes);
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/hdf5/file_definitions.hpp"
#endif
