// One beat of three published models, against Myokit 1.39.2 and CVODES with tolerances of 1e-10.

#include "BeelerReuter.hpp"
#include "Courtemanche.hpp"
#include "Mahajan.hpp"
#include "checks.hpp"

namespace {

template <class Model, class Real>
void check_beat(std::string const& name, double dt, double apd90_ms, double peak_cai_mM) {
  checks::Cell<Model, Real> cell(dt);
  auto const [apd, calcium] = checks::paced_beat(cell, dt, 500);
  std::printf("%s, %s, %g ms: APD90 %.2f ms (%+.3f%%), peak calcium %+.2f%%\n", name.c_str(),
              std::is_same_v<Real, float> ? "float" : "double", dt, apd, 100 * (apd / apd90_ms - 1),
              100 * (calcium / peak_cai_mM - 1));
  checks::near(name + " APD90", apd, apd90_ms, 0.005);
  checks::near(name + " peak calcium", calcium, peak_cai_mM, 0.02);
}

template <class Model>
void check(std::string const& name, double dt, double apd90_ms, double peak_cai_mM) {
  check_beat<Model, double>(name, dt, apd90_ms, peak_cai_mM);
  check_beat<Model, float>(name, dt, apd90_ms, peak_cai_mM);
}

}  // namespace

int main() {
  Kokkos::ScopeGuard const guard;
  check<kordis::generated::BeelerReuter>("Beeler-Reuter", 0.02, 288.1923, 0.006146702);
  check<kordis::generated::Courtemanche>("Courtemanche", 0.01, 306.9012, 0.0008721495);
  check<kordis::generated::Mahajan>("Mahajan", 0.005, 185.8994, 0.0008247086);
  return checks::failures == 0 ? 0 : 1;
}
