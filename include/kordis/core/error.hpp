#pragma once

#include <stdexcept>

/// Kernels for computational cardiology, in mm, ms, mV, mM, A/F, S/m and degrees.
namespace kordis {

/// Base of everything that Kordis throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, option or file is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The input was acceptable, but the run failed: no convergence, a blow-up, a full disk.
class RunError : public Error {
 public:
  using Error::Error;
};

}  // namespace kordis
