! Kordis for Fortran. It wraps kordis.h, whose comments say more. Points are (3, n) and elements are
! (corners, m), with points counted from 1. Each function returns a status.
module kordis
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: kordis_ok = 0, kordis_run_failed = 1, kordis_bad_input = 2
  integer, parameter, public :: kordis_base = 1, kordis_epi = 2, kordis_lv = 4, kordis_rv = 8, kordis_apex = 16
  integer, parameter :: dp = c_double, i8 = c_int64_t

  type, public :: kordis_mesh
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create => mesh_create, distribute => mesh_distribute, fibers => mesh_fibers, destroy => mesh_destroy
  end type

  type, public :: kordis_cells
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create => cells_create, advance => cells_advance, read => cells_read, destroy => cells_destroy
  end type

  type, public :: kordis_tissue
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create => tissue_create, stimulate => tissue_stimulate, advance => tissue_advance
    procedure :: read => tissue_read, destroy => tissue_destroy
  end type

  type, bind(c), public :: kordis_shape
    real(dp) :: volume, area, centroid(3)
  end type

  public :: kordis_message, kordis_finalize, kordis_measure

  ! Of a logical mask(x, y, z), or of the part of a real field that is below a level.
  interface kordis_measure
    module procedure measure_mask, measure_level_set
  end interface

  ! The reason for a failure that C cannot see, as it gets no shapes.
  character(:), allocatable :: own_message

  abstract interface
    integer(c_int) function reader(handle, variable, out, count) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char) :: variable(*)
      real(dp) :: out(*)
      integer(i8), value :: count
    end function
    subroutine destroyer(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface
  procedure(reader), bind(c, name="kordis_cells_read") :: c_cells_read
  procedure(reader), bind(c, name="kordis_tissue_read") :: c_tissue_read
  procedure(destroyer), bind(c, name="kordis_mesh_destroy") :: c_mesh_destroy
  procedure(destroyer), bind(c, name="kordis_cells_destroy") :: c_cells_destroy
  procedure(destroyer), bind(c, name="kordis_tissue_destroy") :: c_tissue_destroy

  interface
    subroutine kordis_finalize() bind(c)
    end subroutine
    type(c_ptr) function c_message() bind(c, name="kordis_message")
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function kordis_mesh_create(points, point_count, elements, element_count, corners, first, mesh) bind(c)
      import
      real(dp) :: points(*)
      integer(c_int32_t) :: elements(*)
      integer(i8), value :: point_count, element_count
      integer(c_int), value :: corners, first
      type(c_ptr) :: mesh
    end function
    integer(c_int) function kordis_mesh_distribute(mesh, comm, ids, owners, count) bind(c)
      import
      type(c_ptr), value :: mesh
      integer(c_int), value :: comm
      integer(i8) :: ids(*)
      integer(c_int32_t) :: owners(*)
      integer(i8), value :: count
    end function
    integer(c_int) function kordis_fibers(mesh, surfaces, surface_count, endo, epi, fiber, sheet, count) bind(c)
      import
      type(c_ptr), value :: mesh
      integer(c_int8_t) :: surfaces(*)
      integer(i8), value :: surface_count, count
      real(dp), value :: endo, epi
      real(dp) :: fiber(*)
      real(dp), optional :: sheet(*)
    end function
    integer(c_int) function kordis_cells_create(model, dt, voltage, count, cells) bind(c)
      import
      character(kind=c_char) :: model(*)
      real(dp), value :: dt
      real(dp) :: voltage(*)
      integer(i8), value :: count
      type(c_ptr) :: cells
    end function
    integer(c_int) function kordis_cells_advance(cells, steps, voltage, stimulus, count) bind(c)
      import
      type(c_ptr), value :: cells
      integer(i8), value :: steps, count
      real(dp) :: voltage(*)
      real(dp), optional :: stimulus(*)
    end function
    integer(c_int) function kordis_tissue_create(mesh, model, dt, along, across, fiber, count, tissue) bind(c)
      import
      type(c_ptr), value :: mesh
      character(kind=c_char) :: model(*)
      real(dp), value :: dt, along, across
      real(dp) :: fiber(*)
      integer(i8), value :: count
      type(c_ptr) :: tissue
    end function
    integer(c_int) function kordis_tissue_stimulate(tissue, marks, count, start, duration, amplitude) bind(c)
      import
      type(c_ptr), value :: tissue
      integer(c_int8_t) :: marks(*)
      integer(i8), value :: count
      real(dp), value :: start, duration, amplitude
    end function
    integer(c_int) function kordis_tissue_advance(tissue, steps) bind(c)
      import
      type(c_ptr), value :: tissue
      integer(i8), value :: steps
    end function
    integer(c_int) function kordis_measure_mask(mask, sizes, spacings, measures) bind(c)
      import
      integer(c_int8_t) :: mask(*)
      integer(i8) :: sizes(3)
      real(dp) :: spacings(3)
      type(kordis_shape) :: measures
    end function
    integer(c_int) function kordis_measure_level_set(samples, sizes, spacings, level, measures) bind(c)
      import
      real(dp) :: samples(*), spacings(3)
      integer(i8) :: sizes(3)
      real(dp), value :: level
      type(kordis_shape) :: measures
    end function
  end interface

contains

  ! The reason for the last failure.
  function kordis_message() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    if (allocated(own_message)) then
      message = own_message
    else
      call c_f_pointer(c_message(), letters, [strlen(c_message())])
      message = transfer(letters, repeat(" ", size(letters)))
    end if
  end function

  integer function refused(message)
    character(*), intent(in) :: message
    own_message = message
    refused = kordis_bad_input
  end function

  integer function passed_on(status)
    integer(c_int), intent(in) :: status
    if (status /= kordis_ok .and. allocated(own_message)) deallocate (own_message)
    passed_on = status
  end function

  elemental integer(c_int8_t) function byte_of(flag)
    logical, intent(in) :: flag
    byte_of = merge(1_c_int8_t, 0_c_int8_t, flag)
  end function

  integer function mesh_create(self, points, elements) result(status)
    class(kordis_mesh), intent(inout) :: self
    real(dp), intent(in) :: points(:, :)
    integer(c_int32_t), intent(in) :: elements(:, :)
    call self%destroy()
    if (size(points, 1) /= 3) then
      status = refused("points must have the shape (3, n)")
    else
      status = passed_on(kordis_mesh_create(points, size(points, kind=i8), elements, size(elements, kind=i8), &
                                            size(elements, 1), 1, self%handle))
    end if
  end function

  ! `comm` is the integer handle, such as MPI_COMM_WORLD of `use mpi`. Owners are ranks, from 0.
  integer function mesh_distribute(self, comm, global_ids, owners) result(status)
    class(kordis_mesh), intent(inout) :: self
    integer, intent(in) :: comm
    integer(i8), intent(in) :: global_ids(:)
    integer(c_int32_t), intent(in) :: owners(:)
    if (size(owners) /= size(global_ids)) then
      status = refused("global_ids and owners must have one size")
    else
      status = passed_on(kordis_mesh_distribute(self%handle, comm, global_ids, owners, size(owners, kind=i8)))
    end if
  end function

  integer function mesh_fibers(self, surfaces, alpha_endo, alpha_epi, fiber, sheet) result(status)
    class(kordis_mesh), intent(in) :: self
    integer, intent(in) :: surfaces(:)
    real(dp), intent(in) :: alpha_endo, alpha_epi
    real(dp), intent(out), contiguous :: fiber(:, :)
    real(dp), intent(out), contiguous, optional :: sheet(:, :)
    logical :: fits
    fits = size(fiber, 1) == 3
    if (present(sheet)) fits = fits .and. all(shape(sheet) == shape(fiber))
    if (.not. fits) then
      status = refused("fiber and sheet must have the shape (3, m)")
    else
      status = passed_on(kordis_fibers(self%handle, int(surfaces, c_int8_t), size(surfaces, kind=i8), alpha_endo, &
                                       alpha_epi, fiber, sheet, size(fiber, kind=i8)))
    end if
  end function

  subroutine mesh_destroy(self)
    class(kordis_mesh), intent(inout) :: self
    call c_mesh_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function cells_create(self, model, dt, voltage) result(status)
    class(kordis_cells), intent(inout) :: self
    character(*), intent(in) :: model
    real(dp), intent(in) :: dt
    real(dp), intent(out) :: voltage(:)
    call self%destroy()
    status = passed_on(kordis_cells_create(trim(model)//c_null_char, dt, voltage, size(voltage, kind=i8), self%handle))
  end function

  integer function cells_advance(self, steps, voltage, stimulus) result(status)
    class(kordis_cells), intent(inout) :: self
    integer, intent(in) :: steps
    real(dp), intent(inout) :: voltage(:)
    real(dp), intent(in), contiguous, optional :: stimulus(:)
    if (present(stimulus)) then
      if (size(stimulus) /= size(voltage)) then
        status = refused("voltage and stimulus must have one size")
        return
      end if
    end if
    status = passed_on(kordis_cells_advance(self%handle, int(steps, i8), voltage, stimulus, size(voltage, kind=i8)))
  end function

  integer function cells_read(self, variable, out) result(status)
    class(kordis_cells), intent(in) :: self
    character(*), intent(in) :: variable
    real(dp), intent(out) :: out(:)
    status = passed_on(c_cells_read(self%handle, trim(variable)//c_null_char, out, size(out, kind=i8)))
  end function

  subroutine cells_destroy(self)
    class(kordis_cells), intent(inout) :: self
    call c_cells_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function tissue_create(self, mesh, model, dt, sigma_along, sigma_across, fiber) result(status)
    class(kordis_tissue), intent(inout) :: self
    type(kordis_mesh), intent(in) :: mesh
    character(*), intent(in) :: model
    real(dp), intent(in) :: dt, sigma_along, sigma_across, fiber(:, :)
    call self%destroy()
    if (size(fiber, 1) /= 3) then
      status = refused("fiber must have the shape (3, m) or (3, 1)")
    else
      status = passed_on(kordis_tissue_create(mesh%handle, trim(model)//c_null_char, dt, sigma_along, sigma_across, &
                                              fiber, size(fiber, kind=i8), self%handle))
    end if
  end function

  integer function tissue_stimulate(self, marks, start, duration, amplitude) result(status)
    class(kordis_tissue), intent(inout) :: self
    logical, intent(in) :: marks(:)
    real(dp), intent(in) :: start, duration, amplitude
    status = passed_on(kordis_tissue_stimulate(self%handle, byte_of(marks), size(marks, kind=i8), start, duration, amplitude))
  end function

  integer function tissue_advance(self, steps) result(status)
    class(kordis_tissue), intent(inout) :: self
    integer, intent(in) :: steps
    status = passed_on(kordis_tissue_advance(self%handle, int(steps, i8)))
  end function

  integer function tissue_read(self, variable, out) result(status)
    class(kordis_tissue), intent(in) :: self
    character(*), intent(in) :: variable
    real(dp), intent(out) :: out(:)
    status = passed_on(c_tissue_read(self%handle, trim(variable)//c_null_char, out, size(out, kind=i8)))
  end function

  subroutine tissue_destroy(self)
    class(kordis_tissue), intent(inout) :: self
    call c_tissue_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function measure_mask(mask, spacings, measures) result(status)
    logical, intent(in) :: mask(:, :, :)
    real(dp), intent(in) :: spacings(3)
    type(kordis_shape), intent(out) :: measures
    status = passed_on(kordis_measure_mask(byte_of(mask), shape(mask, i8), spacings, measures))
  end function

  integer function measure_level_set(samples, spacings, level, measures) result(status)
    real(dp), intent(in) :: samples(:, :, :), spacings(3), level
    type(kordis_shape), intent(out) :: measures
    status = passed_on(kordis_measure_level_set(samples, shape(samples, i8), spacings, level, measures))
  end function

end module
