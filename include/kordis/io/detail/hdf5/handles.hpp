#pragma once

#include <hdf5.h>

#include <utility>
#include <vector>

#include "kordis/io/detail/hdf5/file.hpp"

namespace kordis::detail {

/// Any of HDF5's objects; negative if the call that should have made it failed.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id const&) = delete;
  Hdf5Id& operator=(Hdf5Id const&) = delete;
  ~Hdf5Id() { close(); }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  bool close() { return id_ >= 0 && H5Idec_ref(std::exchange(id_, -1)) >= 0; }

 private:
  hid_t id_;
};

/// While it lives HDF5 prints no errors; afterwards it does what the caller had it do.
class QuietHdf5 {
 public:
  QuietHdf5() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &context_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  QuietHdf5(QuietHdf5 const&) = delete;
  QuietHdf5& operator=(QuietHdf5 const&) = delete;
  ~QuietHdf5() { H5Eset_auto2(H5E_DEFAULT, printer_, context_); }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* context_ = nullptr;
};

inline hid_t native_type(Stored type) {
  if (is_integer(type)) return type == Stored::int32 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
  return type == Stored::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/// Calls `transfer(memory, selection)` for some rows of a dataset, and says whether all went well.
template <class Transfer>
bool transfer_rows(hid_t dataset, std::int64_t first, std::int64_t rows, Transfer const& transfer) {
  if (rows == 0) return true;
  Hdf5Id const selection(H5Dget_space(dataset));
  std::vector<hsize_t> start(H5S_MAX_RANK, 0);
  std::vector<hsize_t> count(H5S_MAX_RANK, 1);
  int const rank = H5Sget_simple_extent_dims(selection, count.data(), nullptr);
  start[0] = first;
  count[0] = rows;
  Hdf5Id const memory(H5Screate_simple(rank, count.data(), nullptr));
  return H5Sselect_hyperslab(selection, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                             nullptr) >= 0 &&
         transfer(memory, selection) >= 0;
}

}  // namespace kordis::detail
