! Puts and reads in a memory space that is written in Fortran. Its addresses fault when touched, and
! stand for the bytes of an array on the host.
module stand_in
    use, intrinsic :: iso_c_binding
    use checks
    implicit none
    integer(int64), target :: contents(0:5, 0:4, 0:3)
    type(c_ptr) :: device
    integer :: copies = 0

contains

    subroutine map_device()
        interface
            type(c_ptr) function mmap(address, size, protection, flags, file, offset) bind(c)
                import
                type(c_ptr), value :: address
                integer(c_size_t), value :: size, offset
                integer(c_int), value :: protection, flags, file
            end function
        end interface
        integer(c_int), parameter :: no_access = 0, private_and_anonymous = 34
        device = mmap(c_null_ptr, c_sizeof(contents), no_access, private_and_anonymous, -1, 0_c_size_t)
    end subroutine

    function row_at(address, offset, bytes) result(row)
        type(c_ptr), intent(in) :: address
        integer(c_int64_t), intent(in) :: offset, bytes
        integer(c_int8_t), pointer :: row(:)
        integer(c_intptr_t) :: at, within
        at = transfer(address, at) + offset
        within = at - transfer(device, at)
        if (within >= 0 .and. within < c_sizeof(contents)) at = transfer(c_loc(contents), at) + within
        call c_f_pointer(transfer(at, address), row, [bytes])
    end function

    integer(c_int) function copy_box(context, c) bind(c)
        type(c_ptr), value :: context
        type(tuff_copy), intent(inout) :: c
        integer(c_int8_t), pointer :: to(:), from(:)
        integer(c_int64_t) :: plane, row
        call check(c_associated(context, device) .and. c%struct_size == c_sizeof(c), "a copy")
        do plane = 0, c%planes - 1
            do row = 0, c%rows - 1
                to => row_at(c%to, plane*c%to_plane_pitch + row*c%to_row_pitch, c%row_bytes)
                from => row_at(c%from, plane*c%from_plane_pitch + row*c%from_row_pitch, c%row_bytes)
                to = from
            end do
        end do
        copies = copies + 1
        copy_box = TUFF_OK
    end function
end module

program on_a_device
    use stand_in
    implicit none
    integer(int64), pointer :: flat(:), u(:, :, :)
    logical, pointer :: flags(:)
    character(8), pointer :: text
    type(tuff_memory_space) :: gpu
    type(tuff_writer) :: writer
    type(tuff_reader) :: reader

    call map_device()
    call c_f_pointer(device, flat, [size(contents)])
    call c_f_pointer(device, flags, [2])
    call c_f_pointer(device, text)
    u(0:5, 0:4, 0:3) => flat
    gpu = tuff_memory_space(context=device, to_host=c_funloc(copy_box), to_device=c_funloc(copy_box))
    call check(gpu%struct_size == c_sizeof(gpu), "struct_size")
    call there_and_back("async=off")
    call there_and_back("async=on")
    call refusals()
    call tuff_reader_close(reader)

contains

    subroutine there_and_back(options)
        character(*), intent(in) :: options
        integer(int64) :: ramp(0:5, 0:4, 0:3), want(0:5, 0:4, 0:3), got(4, 3, 3), time
        type(tuff_var) :: var, time_var
        integer :: i
        ramp = reshape([(i, i=1, size(ramp))], shape(ramp))
        contents = ramp
        copies = 0
        call create(writer, "device.tuff", options)
        call tuff_define_array(writer, "u", TUFF_INT64, [4, 3, 3], var)
        call tuff_define_value(writer, "time", TUFF_INT64, time_var)
        call tuff_put(var, u(1:4, 1:3, 1:2), start=[1, 1, 1], memory_space=gpu)
        call tuff_put(var, u(1:0, :, :), memory_space=gpu)
        call tuff_put(var, ramp(1:4, 1:3, 3:3), start=[1, 1, 3])
        call tuff_put(time_var, u(2, 0, 0), memory_space=gpu)
        call check(copies == 2, "one copy a put")
        contents = -1
        call close_and_open(writer, reader, "device.tuff")
        call tuff_read(reader, "u", 0, got)
        call tuff_read(reader, "time", 0, time)
        call check(all(got == ramp(1:4, 1:3, 1:3)) .and. time == 3, "what was put")

        call tuff_read(reader, "u", 0, u(1:4, 1:3, 1:2), block=0, memory_space=gpu)
        call tuff_read(reader, "time", 0, u(5, 4, 3), memory_space=gpu)
        want = -1
        want(1:4, 1:3, 1:2) = ramp(1:4, 1:3, 1:2)
        want(5, 4, 3) = 3
        call check(all(contents == want), "what was read, and the ghost cells")
    end subroutine

    subroutine refusals()
        type(tuff_var) :: var
        call create(writer, "refused.tuff", "")
        call tuff_define_array(writer, "x", TUFF_INT64, [2], var)
        call tuff_put(var, flat(1:3:2), stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "pack it on the device")
        call tuff_put(var, flat(1:2), stat=stat, memory_space=tuff_memory_space())
        call failed(TUFF_ERR_ARGUMENT, "to_host")
        call tuff_put(var, [1_int64, 2_int64])
        call tuff_define_array(writer, "small", TUFF_UINT16, [2], var)
        call tuff_put(var, flat(1:2), stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "not converted to uint16")
        call tuff_define_array(writer, "flags", TUFF_BOOL, [2], var)
        call tuff_put(var, flags, stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "logical(c_bool)")
        call tuff_define_value(writer, "text", TUFF_STRING, var)
        call tuff_put(var, text, stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "must be numbers")
        call tuff_put(var, "host")
        call close_and_open(writer, reader, "refused.tuff")
        call tuff_read(reader, "x", 0, flat(1:3:2), stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "pack it on the device")
        call tuff_read(reader, "text", 0, text, stat=stat, memory_space=gpu)
        call failed(TUFF_ERR_ARGUMENT, "must be numbers")
    end subroutine
end program
