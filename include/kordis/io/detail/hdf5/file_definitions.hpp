#pragma once

#include "kordis/io/detail/hdf5/file.hpp"

#ifdef KORDIS_HAVE_HDF5
#include "kordis/io/detail/hdf5/reading.hpp"
#include "kordis/io/detail/hdf5/writing.hpp"
#endif

namespace kordis::detail {

KORDIS_ONCE void require_hdf5([[maybe_unused]] std::string const& user) {
#ifndef KORDIS_HAVE_HDF5
  throw InputError(user + ": XDMF needs parallel HDF5, which this build of Kordis lacks");
#endif
}

KORDIS_ONCE std::vector<double> Hdf5Reader::reals(std::string const& name, std::int64_t first,
                                                  std::int64_t rows) const {
  std::vector<double> values(rows * describe(name).columns);
  read(name, first, rows, Stored::float64, values.data());
  return values;
}

KORDIS_ONCE Ids Hdf5Reader::integers(std::string const& name, std::int64_t first,
                                     std::int64_t rows) const {
  auto const dataset = describe(name);
  if (!is_integer(dataset.type)) fail("the dataset ", name, " must hold integers");
  Ids values(rows * dataset.columns);
  read(name, first, rows, Stored::int64, values.data());
  return values;
}

#ifndef KORDIS_HAVE_HDF5
KORDIS_ONCE std::uint32_t write_hdf5(Communicator const& /*comm*/, Path const& path,
                                     std::vector<SpreadRows> const& /*tables*/) {
  require_hdf5(path.string());
  return 0;
}
KORDIS_ONCE Hdf5Reader::Hdf5Reader(Path path) : path_(std::move(path)) {
  require_hdf5(path_.string());
}
KORDIS_ONCE Hdf5Reader::~Hdf5Reader() { static_cast<void>(file_); }
KORDIS_ONCE std::optional<std::uint32_t> Hdf5Reader::checksum() const { return std::nullopt; }
KORDIS_ONCE Dataset Hdf5Reader::describe(std::string const& name) const { return {name}; }
KORDIS_ONCE void Hdf5Reader::read(std::string const& /*name*/, std::int64_t /*first*/,
                                  std::int64_t /*rows*/, Stored /*as*/, void* /*to*/) const {}
#endif

}  // namespace kordis::detail
