// Our cell kernel inside the caller's time loop.

#include <iostream>
#include <kordis/cells/stepper.hpp>
#include <kordis/cells/ten_tusscher_2006.hpp>

double calcium_after_40_ms(int cells) {
  using Stepper = kordis::CellStepper<kordis::TenTusscher2006>;
  Kokkos::DefaultExecutionSpace const exec;
  double const dt_ms = 0.02;
  Stepper const stepper(exec, kordis::TenTusscher2006(kordis::CellType::endo), dt_ms);

  Kokkos::View<double*> const voltage("voltage", cells);
  Kokkos::View<double**, Kokkos::LayoutLeft> const states("states", cells, Stepper::state_columns);
  auto const calcium = Kokkos::subview(states, Kokkos::ALL, Stepper::column("Cai"));
  stepper.initialize(exec, voltage, states);

  for (int step = 0; step < 2000; ++step) {
    stepper.advance(exec, voltage, states, step * dt_ms < 1 ? 52.0 : 0.0);
    // Your own kernels go here: diffusion on `voltage`, or contraction from `calcium`.
  }
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), calcium)(0);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const calcium_mM = calcium_after_40_ms(100);
  std::cout << "calcium: " << calcium_mM << " mM\n";
  return calcium_mM > 5e-4 && calcium_mM < 2e-3 ? 0 : 1;
}
