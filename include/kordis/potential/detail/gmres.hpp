#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "kordis/potential/gmres.hpp"

namespace kordis {
namespace detail {

inline constexpr int gmres_restart = 100;

inline double inner(std::vector<double> const& a, std::vector<double> const& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline void add_multiple(std::vector<double>& to, double factor, std::vector<double> const& term) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * term[i];
}

/// GMRES in the form that keeps the products orthonormal, and so needs no small system.
inline SolveReport solve_by_gmres(MatrixFreeSolver::Product const& product,
                                  std::vector<double> residual, std::vector<double>& solution,
                                  SolverOptions const& options) {
  solution.assign(residual.size(), 0);
  double const start = std::sqrt(inner(residual, residual));
  if (start == 0) return {};
  SolveReport report;
  report.relative_residual = 1;
  report.converged = false;
  std::vector<std::vector<double>> steps;
  std::vector<std::vector<double>> images;
  while (!report.converged && report.iterations < options.max_iterations) {
    if (report.iterations++ % gmres_restart == 0) steps = images = {};
    auto step = images.empty() ? residual : images.back();
    auto image = product(step);
    for (std::size_t k = 0; k < images.size(); ++k) {
      double const overlap = inner(image, images[k]);
      add_multiple(image, -overlap, images[k]);
      add_multiple(step, -overlap, steps[k]);
    }
    double const length = std::sqrt(inner(image, image));
    if (!(length > 0)) break;
    for (double& x : image) x /= length;
    for (double& x : step) x /= length;
    double const share = inner(residual, image);
    add_multiple(solution, share, step);
    add_multiple(residual, -share, image);
    steps.push_back(std::move(step));
    images.push_back(std::move(image));
    report.relative_residual = std::sqrt(inner(residual, residual)) / start;
    report.converged = report.relative_residual <= options.tolerance;
  }
  return report;
}

}  // namespace detail

inline MatrixFreeSolver gmres_solver(SolverOptions const& options) {
  detail::require_in_double(options);
  return {"gmres", [options](auto const& product, auto const& rhs, auto& solution) {
            return detail::solve_by_gmres(product, rhs, solution, options);
          }};
}

}  // namespace kordis
