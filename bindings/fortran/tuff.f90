! tuff for Fortran 2018; see docs/reference/fortran.md.
! Arrays are column-major, and indices count from 1.
! Steps and blocks count from 0. Without stat, a failure stops the program.
!
! A type(*) argument takes any kind and rank, and is checked when the call runs. These calls go
! straight to C: through a Fortran wrapper, gfortran could not tell real(10) from real(16).
module tuff
    use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_funptr, c_int, c_int64_t, &
        c_null_funptr, c_null_ptr, c_ptr, c_size_t
    implicit none
    private :: c_char, c_f_pointer, c_funptr, c_int, c_int64_t, c_null_funptr, c_null_ptr, c_ptr, &
        c_size_t
    private :: VARIABLES, ATTRIBUTES, STRINGS, STRING_ATTRIBUTE, get_texts, copy_text

    enum, bind(c)
        enumerator :: TUFF_OK = 0, TUFF_ERR_ARGUMENT = 1, TUFF_ERR_NOT_FOUND = 2, &
            TUFF_ERR_EXISTS = 3, TUFF_ERR_RANGE = 4, TUFF_ERR_CONFLICT = 5, TUFF_ERR_CORRUPT = 6, &
            TUFF_ERR_UNSUPPORTED = 7, TUFF_ERR_IO = 8, TUFF_ERR_MEMORY = 9, TUFF_ERR_BUSY = 10, &
            TUFF_ERR_TIMEOUT = 11, TUFF_ERR_STALE = 12
        enumerator :: TUFF_INT8 = 1, TUFF_INT16 = 2, TUFF_INT32 = 3, TUFF_INT64 = 4, &
            TUFF_UINT8 = 5, TUFF_UINT16 = 6, TUFF_UINT32 = 7, TUFF_UINT64 = 8, TUFF_FLOAT32 = 9, &
            TUFF_FLOAT64 = 10, TUFF_LONG_DOUBLE = 11, TUFF_COMPLEX64 = 12, TUFF_COMPLEX128 = 13, &
            TUFF_STRING = 14, TUFF_CHAR = 15, TUFF_BOOL = 16, TUFF_FLOAT16 = 17
        enumerator :: TUFF_GLOBAL_ARRAY = 1, TUFF_LOCAL_ARRAY = 2, TUFF_JOINED_ARRAY = 3, &
            TUFF_GLOBAL_VALUE = 4, TUFF_LOCAL_VALUE = 5
        enumerator :: TUFF_CREATE = 1, TUFF_REPLACE = 2, TUFF_APPEND = 3
    end enum

    enum, bind(c) ! listing, in read.c
        enumerator :: VARIABLES, ATTRIBUTES, STRINGS, STRING_ATTRIBUTE
    end enum

    type, bind(c) :: tuff_writer
        integer(c_int64_t), private :: number = 0
    end type

    type, bind(c) :: tuff_reader
        integer(c_int64_t), private :: number = 0
    end type

    type, bind(c) :: tuff_var
        integer(c_int64_t), private :: state(49) = 0 ! variable, in write.c
    end type

    ! Memory that the host cannot touch, such as a GPU's. Both types are those of tuff.h.
    type, bind(c) :: tuff_memory_space
        integer(c_int64_t) :: struct_size = 48
        type(c_ptr) :: context = c_null_ptr
        type(c_funptr) :: to_host = c_null_funptr, to_device = c_null_funptr
        type(c_funptr) :: allocate = c_null_funptr, release = c_null_funptr
    end type

    type, bind(c) :: tuff_copy
        integer(c_int64_t) :: struct_size
        type(c_ptr) :: to, from
        integer(c_int64_t) :: row_bytes, rows, planes
        integer(c_int64_t) :: to_row_pitch, to_plane_pitch, from_row_pitch, from_plane_pitch
        type(c_ptr) :: error
    end type

    ! One of a list of strings, each with its own length.
    type :: tuff_text
        character(:), allocatable :: text
    end type

    ! Writing
    interface
        subroutine tuff_writer_open(writer, path, mode, options, stat) &
                bind(c, name="tuff_fortran_writer_open")
            import
            type(tuff_writer), intent(inout) :: writer
            character(*, c_char), intent(in) :: path
            integer(c_int), value :: mode
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_define_array(writer, name, type, shape, var, options, stat) &
                bind(c, name="tuff_fortran_define_array")
            import
            type(tuff_writer), intent(in) :: writer
            character(*, c_char), intent(in) :: name
            integer(c_int), value :: type
            type(*), dimension(..), intent(in) :: shape
            type(tuff_var), intent(out) :: var
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_define_value(writer, name, type, var, stat) &
                bind(c, name="tuff_fortran_define_value")
            import
            type(tuff_writer), intent(in) :: writer
            character(*, c_char), intent(in) :: name
            integer(c_int), value :: type
            type(tuff_var), intent(out) :: var
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_define_local(writer, name, type, ndim, var, options, stat) &
                bind(c, name="tuff_fortran_define_local")
            import
            type(tuff_writer), intent(in) :: writer
            character(*, c_char), intent(in) :: name
            integer(c_int), value :: type, ndim
            type(tuff_var), intent(out) :: var
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_define_joined(writer, name, type, shape, axis, var, options, stat) &
                bind(c, name="tuff_fortran_define_joined")
            import
            type(tuff_writer), intent(in) :: writer
            character(*, c_char), intent(in) :: name
            integer(c_int), value :: type, axis
            type(*), dimension(..), intent(in) :: shape
            type(tuff_var), intent(out) :: var
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_set_shape(var, shape, stat) bind(c, name="tuff_fortran_set_shape")
            import
            type(tuff_var), intent(inout) :: var
            type(*), dimension(..), intent(in) :: shape
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_set_fill(var, value, stat) bind(c, name="tuff_fortran_set_fill")
            import
            type(tuff_var), intent(in) :: var
            type(*), dimension(..), intent(in) :: value
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_put(var, data, start, count, stat, memory_space) &
                bind(c, name="tuff_fortran_put_2")
            import
            type(tuff_var), intent(in) :: var
            type(*), dimension(..), intent(in) :: data
            type(*), dimension(..), intent(in), optional :: start, count
            integer(c_int), intent(out), optional :: stat
            type(tuff_memory_space), intent(in), optional :: memory_space
        end subroutine

        subroutine tuff_set_attribute(writer, name, value, variable, stat) &
                bind(c, name="tuff_fortran_set_attribute")
            import
            type(tuff_writer), intent(in) :: writer
            character(*, c_char), intent(in) :: name
            type(*), dimension(..), intent(in) :: value
            character(*, c_char), intent(in), optional :: variable
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_commit(writer, stat) bind(c, name="tuff_fortran_commit")
            import
            type(tuff_writer), intent(in) :: writer
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_wait(writer, stat) bind(c, name="tuff_fortran_wait")
            import
            type(tuff_writer), intent(in) :: writer
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_test(writer, done, stat) bind(c, name="tuff_fortran_test")
            import
            type(tuff_writer), intent(in) :: writer
            type(*), dimension(..), intent(inout) :: done
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_abort(writer, stat) bind(c, name="tuff_fortran_abort")
            import
            type(tuff_writer), intent(in) :: writer
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_writer_close(writer, stat) bind(c, name="tuff_fortran_writer_close")
            import
            type(tuff_writer), intent(inout) :: writer
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_writer_abandon(writer, seconds, stat) &
                bind(c, name="tuff_fortran_writer_abandon")
            import
            type(tuff_writer), intent(inout) :: writer
            type(*), dimension(..), intent(in), optional :: seconds
            integer(c_int), intent(out), optional :: stat
        end subroutine

        integer(c_int64_t) function tuff_writer_step(writer) &
                bind(c, name="tuff_fortran_writer_step")
            import
            type(tuff_writer), intent(in) :: writer
        end function
    end interface

    ! Reading
    interface
        subroutine tuff_reader_open(reader, path, options, stat) &
                bind(c, name="tuff_fortran_reader_open")
            import
            type(tuff_reader), intent(inout) :: reader
            character(*, c_char), intent(in) :: path
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_read(reader, name, step, data, start, count, stride, block, steps, stat, &
                memory_space) bind(c, name="tuff_fortran_read_2")
            import
            type(tuff_reader), intent(in) :: reader
            character(*, c_char), intent(in) :: name
            type(*), dimension(..), intent(in) :: step
            type(*), dimension(..), intent(inout) :: data
            type(*), dimension(..), intent(in), optional :: start, count, stride, block, steps
            integer(c_int), intent(out), optional :: stat
            type(tuff_memory_space), intent(in), optional :: memory_space
        end subroutine

        subroutine tuff_read_attribute(reader, name, value, variable, step, stat) &
                bind(c, name="tuff_fortran_read_attribute")
            import
            type(tuff_reader), intent(in) :: reader
            character(*, c_char), intent(in) :: name
            type(*), dimension(..), intent(inout) :: value
            character(*, c_char), intent(in), optional :: variable
            type(*), dimension(..), intent(in), optional :: step
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_inquire_dataset(reader, first_step, step_count, closed, stat, id, &
                kept_steps) bind(c, name="tuff_fortran_inquire_dataset_2")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(inout), optional :: first_step, step_count, closed, id, &
                kept_steps
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_inquire_step(reader, step, ranks, subfiles, stat, generation, shared_bytes) &
                bind(c, name="tuff_fortran_inquire_step_2")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(in) :: step
            type(*), dimension(..), intent(inout), optional :: ranks, subfiles, generation, &
                shared_bytes
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_inquire_variable(reader, name, step, type, kind, ndim, shape, join_axis, &
                block_count, null_count, min, max, has_range, stat, is_static, put_step) &
                bind(c, name="tuff_fortran_inquire_variable_2")
            import
            type(tuff_reader), intent(in) :: reader
            character(*, c_char), intent(in) :: name
            type(*), dimension(..), intent(in) :: step
            type(*), dimension(..), intent(inout), optional :: type, kind, ndim, shape, &
                join_axis, block_count, null_count, min, max, has_range, is_static, put_step
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_inquire_block(reader, name, step, block, start, count, rank, min, max, &
                has_range, stat) bind(c, name="tuff_fortran_inquire_block")
            import
            type(tuff_reader), intent(in) :: reader
            character(*, c_char), intent(in) :: name
            type(*), dimension(..), intent(in) :: step, block
            type(*), dimension(..), intent(inout), optional :: start, count, rank, min, max, &
                has_range
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_inquire_attribute(reader, name, variable, step, type, ndim, count, stat) &
                bind(c, name="tuff_fortran_inquire_attribute")
            import
            type(tuff_reader), intent(in) :: reader
            character(*, c_char), intent(in) :: name
            character(*, c_char), intent(in), optional :: variable
            type(*), dimension(..), intent(in), optional :: step
            type(*), dimension(..), intent(inout), optional :: type, ndim, count
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_reader_refresh(reader, stat) bind(c, name="tuff_fortran_reader_refresh")
            import
            type(tuff_reader), intent(in) :: reader
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_wait_for_step(reader, step, seconds, stat) &
                bind(c, name="tuff_fortran_wait_for_step")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(in) :: step
            type(*), dimension(..), intent(in), optional :: seconds
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_find_last_good_step(reader, step, stat) &
                bind(c, name="tuff_fortran_find_last_good_step")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(inout) :: step
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_reader_close(reader) bind(c, name="tuff_fortran_reader_close")
            import
            type(tuff_reader), intent(inout) :: reader
        end subroutine

        integer(c_int64_t) function tuff_step_count(reader) bind(c, name="tuff_fortran_step_count")
            import
            type(tuff_reader), intent(in) :: reader
        end function

        integer(c_int64_t) function tuff_next_step(reader, step) &
                bind(c, name="tuff_fortran_next_step")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(in) :: step
        end function
    end interface

    ! In libtuff_fortran_mpi. comm is an integer, or mpi_f08's type(MPI_Comm).
    interface
        subroutine tuff_writer_open_mpi(writer, comm, path, mode, options, stat) &
                bind(c, name="tuff_fortran_writer_open_mpi")
            import
            type(tuff_writer), intent(inout) :: writer
            type(*), dimension(..), intent(in) :: comm
            character(*, c_char), intent(in) :: path
            integer(c_int), value :: mode
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_reader_open_mpi(reader, comm, path, options, stat) &
                bind(c, name="tuff_fortran_reader_open_mpi")
            import
            type(tuff_reader), intent(inout) :: reader
            type(*), dimension(..), intent(in) :: comm
            character(*, c_char), intent(in) :: path
            character(*, c_char), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
        end subroutine

        subroutine tuff_load_step_mpi(reader, comm, step, stat) &
                bind(c, name="tuff_fortran_load_step_mpi")
            import
            type(tuff_reader), intent(in) :: reader
            type(*), dimension(..), intent(in) :: comm, step
            integer(c_int), intent(out), optional :: stat
        end subroutine
    end interface

contains

    ! The cause of this thread's last failure.
    function tuff_error_message() result(message)
        character(:), allocatable :: message
        interface
            type(c_ptr) function last_message() bind(c, name="tuff_fortran_message")
                import
            end function
        end interface
        call copy_text(last_message(), message)
    end function

    subroutine tuff_list_variables(reader, names, step, stat)
        type(tuff_reader), intent(in) :: reader
        type(tuff_text), allocatable, intent(out) :: names(:)
        type(*), dimension(..), intent(in), optional :: step
        integer(c_int), intent(out), optional :: stat
        call get_texts(VARIABLES, reader, names, "", step=step, stat=stat)
    end subroutine

    subroutine tuff_list_attributes(reader, names, variable, step, stat)
        type(tuff_reader), intent(in) :: reader
        type(tuff_text), allocatable, intent(out) :: names(:)
        character(*), intent(in), optional :: variable
        type(*), dimension(..), intent(in), optional :: step
        integer(c_int), intent(out), optional :: stat
        call get_texts(ATTRIBUTES, reader, names, "", variable, step, stat)
    end subroutine

    subroutine tuff_read_strings(reader, name, step, texts, stat)
        type(tuff_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(*), dimension(..), intent(in) :: step
        type(tuff_text), allocatable, intent(out) :: texts(:)
        integer(c_int), intent(out), optional :: stat
        call get_texts(STRINGS, reader, texts, name, step=step, stat=stat)
    end subroutine

    subroutine tuff_read_string_attribute(reader, name, texts, variable, step, stat)
        type(tuff_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(tuff_text), allocatable, intent(out) :: texts(:)
        character(*), intent(in), optional :: variable
        type(*), dimension(..), intent(in), optional :: step
        integer(c_int), intent(out), optional :: stat
        call get_texts(STRING_ATTRIBUTE, reader, texts, name, variable, step, stat)
    end subroutine

    ! After a failure, texts is empty.
    subroutine get_texts(what, reader, texts, name, variable, step, stat)
        integer(c_int), intent(in) :: what
        type(tuff_reader), intent(in) :: reader
        type(tuff_text), allocatable, intent(out) :: texts(:)
        character(*), intent(in) :: name
        character(*), intent(in), optional :: variable
        type(*), dimension(..), intent(in), optional :: step
        integer(c_int), intent(out), optional :: stat
        interface
            subroutine new_list(list, what, reader, name, variable, step, stat) &
                    bind(c, name="tuff_fortran_strings")
                import
                type(c_ptr), intent(out) :: list
                integer(c_int), value :: what
                type(tuff_reader), intent(in) :: reader
                character(*, c_char), intent(in), optional :: name, variable
                type(*), dimension(..), intent(in), optional :: step
                integer(c_int), intent(out), optional :: stat
            end subroutine

            integer(c_int64_t) function list_count(list) bind(c, name="tuff_strings_count")
                import
                type(c_ptr), value :: list
            end function

            type(c_ptr) function list_get(list, index) bind(c, name="tuff_strings_get")
                import
                type(c_ptr), value :: list
                integer(c_int64_t), value :: index
            end function

            subroutine free_list(list) bind(c, name="tuff_strings_free")
                import
                type(c_ptr), value :: list
            end subroutine
        end interface
        type(c_ptr) :: list
        integer(c_int64_t) :: i

        if (present(variable)) then ! gfortran 12 cannot hand an optional string on to C
            call new_list(list, what, reader, name, trim(variable), step, stat)
        else
            call new_list(list, what, reader, name, step=step, stat=stat)
        end if
        allocate (texts(list_count(list)))
        do i = 1, size(texts, kind=c_int64_t)
            call copy_text(list_get(list, i - 1), texts(i)%text)
        end do
        call free_list(list)
    end subroutine

    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        interface
            integer(c_size_t) function strlen(address) bind(c)
                import
                type(c_ptr), value :: address
            end function
        end interface
        character(kind=c_char), pointer :: chars(:)

        call c_f_pointer(address, chars, [strlen(address)])
        allocate (character(size(chars, kind=c_size_t)) :: text)
        text(:) = transfer(chars, text)
    end subroutine
end module

! From Fortran, so that its units are flushed and its backtrace shows the call.
subroutine stop_program() bind(c, name="tuff_fortran_stop")
    use tuff, only: tuff_error_message
    implicit none
    character(:), allocatable :: message
    message = "tuff: "//tuff_error_message()
    error stop message
end subroutine
