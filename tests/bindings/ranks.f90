! A strand that two ranks share conducts as a whole one does.
program ranks
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  use kordis
  use mpi
  implicit none
  integer :: rank, error
  real(dp) :: whole(41), half(21)
  type(kordis_mesh) :: unused

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call activate(0, whole)
  call activate(20*rank, half)
  if (.not. all(abs(half - whole(20*rank + 1:20*rank + 21)) < 1e-9_dp)) error stop "the ranks' times differ"
  if (unused%create(reshape(half, [7, 3]), reshape([1, 2], [2, 1])) /= kordis_bad_input) error stop "no refusal"
  if (index(kordis_message(), "(3, n)") == 0) error stop kordis_message()
  if (unused%create(reshape(half, [3, 7]), reshape([0, 1], [2, 1])) /= kordis_bad_input) error stop "no refusal"
  if (index(kordis_message(), "count from 1") == 0) error stop kordis_message()
  call kordis_finalize()
  call MPI_Finalize(error)

contains

  subroutine activate(first, times)
    integer, intent(in) :: first
    real(dp), intent(out) :: times(:)
    type(kordis_mesh) :: mesh
    type(kordis_tissue) :: tissue
    integer(int64) :: ids(size(times))
    real(dp) :: points(3, size(times))
    integer :: i
    ids = [(first + i, i=1, size(times))]
    points = 0
    points(1, :) = 0.2_dp*ids
    call check(mesh%create(points, reshape([(i, i + 1, i=1, size(times) - 1)], [2, size(times) - 1])))
    if (size(times) < 41) call check(mesh%distribute(MPI_COMM_WORLD, ids, merge(1, 0, ids > 21)))
    call check(tissue%create(mesh, "tp06-epi", 0.02_dp, 0.2_dp, 0.2_dp, reshape([1.0_dp, 0.0_dp, 0.0_dp], [3, 1])))
    call check(tissue%stimulate(ids < 8, 0.0_dp, 2.0_dp, 50.0_dp))
    call check(tissue%advance(1000))
    call check(tissue%read("activation_ms", times))
    call tissue%destroy()
    call mesh%destroy()
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= kordis_ok) error stop kordis_message()
  end subroutine

end program
