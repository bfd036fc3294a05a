#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kordis/io/detail/hdf5/handles.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/parallel/mpi.hpp"

namespace kordis::detail {

/// All calls are collective. Neither HDF5 nor MPI recovers from a write that fails, so the disk's
/// room is taken before either writes.
class Hdf5Writer {
 public:
  Hdf5Writer(Communicator comm, Path path) : comm_(std::move(comm)), path_(std::move(path)) {}

  /// Once only.
  std::uint32_t write(std::vector<SpreadRows> const& tables) {
    SpreadRows const stamp{{"/checksum", Stored::int64, 1},
                           comm_.rank() == 0 ? 1U : 0U,
                           [](std::size_t) { return 0; },
                           [&](std::size_t, double* row) { *row = sum_.value(); }};
    std::vector<Dataset> datasets{stamp.dataset};
    for (auto const& table : tables) datasets.push_back(table.dataset);
    on_root(comm_, [&] { lay_out(datasets); });
    Path const temporary = broadcast(comm_, out_ ? out_->temporary().string() : "");
    check_collectively(comm_, [&] {
      if (file_exists(temporary)) return;
      throw InputError(text(path_.string(), ": rank ", comm_.rank(),
                            " cannot see this folder, which all ranks must share"));
    });

    Hdf5Id const access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
    if (comm_.size() > 1) H5Pset_fapl_mpio(access, to_mpi(comm_), MPI_INFO_NULL);
    Hdf5Id file(H5Fopen(temporary.c_str(), H5F_ACC_RDWR, access));
    require_on_all(file >= 0);
    for (auto const& table : tables) put(file, table);
    std::uint32_t const checksum = sum_.value();
    put(file, stamp);
    require_on_all(H5Fflush(file, H5F_SCOPE_GLOBAL) >= 0);
    require_on_all(file.close());
    on_root(comm_, [&] { out_->commit(); });
    return checksum;
  }

 private:
  void require(bool went_well) const {
    if (!went_well) throw RunError(path_.string() + ": cannot write: HDF5 reports a failure");
  }
  void require_on_all(bool went_well) const {
    require(all_reduce(comm_, went_well, Reduction::min));
  }

  void lay_out(std::vector<Dataset> const& datasets) {
    auto& out = out_.emplace(path_);
    if (out.temporary().empty()) throw InputError(path_.string() + ": HDF5 needs a regular file");
    constexpr double header_bytes = 4096;
    double bytes = header_bytes;
    for (auto const& dataset : datasets) bytes += dataset.bytes() + header_bytes;
    out.reserve(static_cast<std::int64_t>(bytes));

    Hdf5Id const access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
    // Without times, the same results give the same bytes.
    Hdf5Id const root(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_obj_track_times(root, /*track_times=*/false);
    Hdf5Id const layout(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_obj_track_times(layout, /*track_times=*/false);
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
    Hdf5Id file(H5Fcreate(out.temporary().c_str(), H5F_ACC_TRUNC, root, access));
    require(H5Awrite(Hdf5Id(H5Acreate2(file, "kordis_version", H5T_NATIVE_INT,
                                       Hdf5Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)),
                     H5T_NATIVE_INT, &hdf5_layout_version) >= 0);
    for (auto const& dataset : datasets) {
      hsize_t const sides[] = {static_cast<hsize_t>(dataset.rows),
                               static_cast<hsize_t>(dataset.columns)};
      Hdf5Id const space(H5Screate_simple(dataset.columns > 1 ? 2 : 1, sides, nullptr));
      require(Hdf5Id(H5Dcreate2(file, dataset.name.c_str(), native_type(dataset.type), space,
                                H5P_DEFAULT, layout, H5P_DEFAULT))
                  .close());
    }
    require(file.close());
    // Creating the file gave the room back.
    out.reserve(static_cast<std::int64_t>(std::filesystem::file_size(out.temporary())));
  }

  void put(hid_t file, SpreadRows const& table) {
    switch (table.dataset.type) {
      case Stored::int32:
        return put_as<std::int32_t>(file, table);
      case Stored::int64:
        return put_as<std::int64_t>(file, table);
      case Stored::float32:
        return put_as<float>(file, table);
      case Stored::float64:
        return put_as<double>(file, table);
    }
  }

  template <class T>
  void put_as(hid_t file, SpreadRows const& table) {
    auto const slabs = Slabs::even(comm_, table.dataset.rows);
    std::vector<double> row(table.dataset.columns);
    auto const slab = slabs.store<T>(table.count, row.size(), table.id, [&](std::size_t i, T* to) {
      table.get(i, row.data());
      for (double const value : row) *to++ = static_cast<T>(value);
    });
    add_slabs(comm_, sum_, slab);
    Hdf5Id const dataset(H5Dopen2(file, table.dataset.name.c_str(), H5P_DEFAULT));
    // MPI counts a write's bytes in an int.
    auto const at_once = static_cast<std::int64_t>((1U << 28U) / (sizeof(T) * row.size()));
    bool went_well = true;
    for (std::int64_t at = 0; went_well && at < slabs.size(); at += at_once) {
      went_well = transfer_rows(dataset, slabs.first() + at, std::min(at_once, slabs.size() - at),
                                [&](hid_t memory, hid_t selection) {
                                  return H5Dwrite(dataset, native_type(table.dataset.type), memory,
                                                  selection, H5P_DEFAULT, &slab[at * row.size()]);
                                });
    }
    require_on_all(went_well);
  }

  Communicator comm_;
  Path path_;
  QuietHdf5 quiet_;
  std::optional<OutputFile> out_;  ///< on rank 0
  Checksum sum_;
};

KORDIS_ONCE std::uint32_t write_hdf5(Communicator const& comm, Path const& path,
                                     std::vector<SpreadRows> const& tables) {
  return Hdf5Writer(comm, path).write(tables);
}

}  // namespace kordis::detail
