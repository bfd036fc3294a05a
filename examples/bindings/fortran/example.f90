! Calcium for the caller's own time loop, a wave along a strand, and the volume of a ball.
program example
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use kordis
  implicit none

  integer, parameter :: n = 51
  type(kordis_cells) :: cells
  type(kordis_mesh) :: mesh
  type(kordis_tissue) :: tissue
  type(kordis_shape) :: ball
  real(dp) :: voltage(n), calcium(n), stimulus(n) = 52, points(3, n) = 0, times(n), radius(n, n, 31)
  integer :: segments(2, n - 1), i, j, k

  call check(cells%create("tp06-endo", 0.02_dp, voltage))
  call check(cells%advance(50, voltage, stimulus))
  call check(cells%advance(1950, voltage))
  call check(cells%read("Cai", calcium))
  call cells%destroy()
  print "(a, f4.2, a)", "calcium after 40 ms: ", 1000*calcium(1), " uM"

  points(1, :) = [(0.2_dp*i, i=1, n)]
  segments = reshape([(i, i + 1, i=1, n - 1)], shape(segments))
  call check(mesh%create(points, segments))
  call check(tissue%create(mesh, "tp06-epi", 0.02_dp, 0.2_dp, 0.2_dp, reshape([1.0_dp, 0.0_dp, 0.0_dp], [3, 1])))
  call check(tissue%stimulate(points(1, :) < 1.5, 0.0_dp, 2.0_dp, 50.0_dp))
  call check(tissue%advance(1000))
  call check(tissue%read("activation_ms", times))
  call tissue%destroy()
  call mesh%destroy()
  print "(a, f4.2, a)", "velocity: ", 4/(times(40) - times(20)), " mm/ms"

  radius = reshape([(((norm2([0.5_dp*i - 12, 0.5_dp*j - 13, k - 15.0_dp]), i=0, n - 1), j=0, n - 1), k=0, 30)], shape(radius))
  call check(kordis_measure(radius, [0.5_dp, 0.5_dp, 1.0_dp], 10.0_dp, ball))
  print "(a, f3.1, a, 3f5.1)", "a ball of ", ball%volume/1000, " mL around", ball%centroid
  call kordis_finalize()

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kordis_ok) error stop "Kordis: "//kordis_message()
  end subroutine

end program
