#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/hdf5/handles.hpp"

namespace kordis::detail {

KORDIS_ONCE Hdf5Reader::Hdf5Reader(Path path) : path_(std::move(path)) {
  std::error_code unknown;
  if (std::filesystem::is_other(path_, unknown)) fail("is no regular file");
  if (!File(std::fopen(path_.c_str(), "rb"))) fail("cannot open: ", last_error());
  QuietHdf5 const quiet;
  if (H5Fis_hdf5(path_.c_str()) <= 0) fail("is no HDF5 file");
  // Many parallel file systems have no locks.
  Hdf5Id const access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  file_ = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
  if (file_ < 0) fail("the HDF5 file is truncated or damaged");
}

KORDIS_ONCE Hdf5Reader::~Hdf5Reader() { H5Fclose(file_); }

KORDIS_ONCE std::optional<std::uint32_t> Hdf5Reader::checksum() const {
  QuietHdf5 const quiet;
  Hdf5Id const attribute(H5Aopen(file_, "kordis_version", H5P_DEFAULT));
  if (attribute < 0) return std::nullopt;
  int version = 0;
  if (H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) != 1 ||
      H5Aread(attribute, H5T_NATIVE_INT, &version) < 0 || version != hdf5_layout_version) {
    fail("has version ", version, " of the format, and this Kordis reads version ",
         hdf5_layout_version);
  }
  if (describe("/checksum").columns != 1) fail("the dataset /checksum is damaged");
  return static_cast<std::uint32_t>(integers("/checksum", 0, 1)[0]);
}

KORDIS_ONCE Dataset Hdf5Reader::describe(std::string const& name) const {
  QuietHdf5 const quiet;
  Hdf5Id const dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  if (dataset < 0) fail("has no dataset ", name, "; it is another file than its index means");
  Hdf5Id const type(H5Dget_type(dataset));
  std::vector<hsize_t> sides(H5S_MAX_RANK, 1);
  int const rank = H5Sget_simple_extent_dims(Hdf5Id(H5Dget_space(dataset)), sides.data(), nullptr);
  bool const is_whole = H5Tget_class(type) == H5T_INTEGER;
  if (rank < 1 || (!is_whole && H5Tget_class(type) != H5T_FLOAT))
    fail("the dataset ", name, " is no table of numbers");
  double columns = 1;
  for (int d = 1; d < rank; ++d) columns *= static_cast<double>(sides[d]);
  if (columns < 1 || columns > 1e4 || sides[0] > hsize_t{1} << 46U)
    fail("the dataset ", name, " has ", sides[0], " rows of ", columns,
         ", which is past the limit");
  return {name, is_whole ? Stored::int64 : Stored::float64, static_cast<std::int64_t>(sides[0]),
          static_cast<std::int64_t>(columns)};
}

KORDIS_ONCE void Hdf5Reader::read(std::string const& name, std::int64_t first, std::int64_t rows,
                                  Stored as, void* to) const {
  QuietHdf5 const quiet;
  Hdf5Id const dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  auto const transfer = [&](hid_t memory, hid_t selection) {
    return H5Dread(dataset, native_type(as), memory, selection, H5P_DEFAULT, to);
  };
  if (!transfer_rows(dataset, first, rows, transfer))
    fail("cannot read the dataset ", name, "; it is damaged, or has a filter that HDF5 lacks");
}

}  // namespace kordis::detail
