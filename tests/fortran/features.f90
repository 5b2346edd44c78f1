! Each kind, type and selection, on one rank.
program features
    use, intrinsic :: iso_c_binding, only: c_bool, c_long_double, c_null_char
    use checks
    implicit none
    character(40), parameter :: path = "features.tuff" ! padded, as Fortran's strings are
    type(tuff_writer) :: w
    type(tuff_reader) :: r
    type(tuff_var) :: v
    type(tuff_text), allocatable :: texts(:)

    call kinds()
    call selections()
    call floats()
    call logicals()
    call strings()
    call attributes()
    call steps()
    call deleted_steps()
    call tuff_reader_close(r)
    deallocate (texts)

contains

    subroutine kinds()
        integer :: got(2, 4), none(2, 0), box(2), corner(2), n, kind, nulls, axis, low, high
        logical :: has_range

        call create(w, path, "")
        call tuff_define_array(w, "global", TUFF_INT32, [2_int64, 4_int64], v)
        call tuff_set_fill(v, -9)
        call tuff_put(v, reshape([1, 2, 3, 4], [2, 2]), start=[1_int16, 2_int16])
        call tuff_put(v, none, start=[0, -7])
        call tuff_put(v, 5, start=[2, 4])
        call tuff_define_joined(w, "joined", TUFF_INT32, [2, 0], 2, v)
        call tuff_put(v, [1, 2], count=[2, 1])
        call tuff_put(v, [integer ::])
        call tuff_put(v, reshape([3, 4, 5, 6, 7, 8], [2, 3]))
        call tuff_define_value(w, "value", TUFF_INT32, v)
        call tuff_put(v, 42)
        call tuff_define_local(w, "each", TUFF_INT32, 0, v)
        call tuff_put(v, 7)
        call tuff_put(v, 8)
        call tuff_define_local(w, "local", TUFF_INT32, 2, v)
        call tuff_put(v, none)
        n = 1
        call tuff_put(v, got(:, 3:n), count=shape(got(:, 3:n)))
        call tuff_define_array(w, "empty", TUFF_INT32, shape(none), v)
        call close_and_open(w, r, path)

        call tuff_list_variables(r, texts, 0)
        call check(size(texts) == 6 .and. texts(1)%text == "each", "the names")
        call tuff_read(r, "global", 0, got)
        call check(all([got] == [-9, -9, 1, 2, 3, 4, -9, 5]), "a global array")
        call tuff_inquire_variable(r, "global", 0, type=n, kind=kind, shape=box, null_count=nulls, &
                                   min=low, max=high)
        call check(all([n, kind, box, nulls, low, high] == &
                       [TUFF_INT32, TUFF_GLOBAL_ARRAY, 2, 4, 1, 1, 5]), "its inquiry")
        call tuff_inquire_block(r, "global", 0, 0, start=corner, count=box, rank=n, max=high)
        call check(all([corner, box, n, high] == [1, 2, 2, 2, 0, 4]), "its first block")
        call tuff_inquire_block(r, "global", 0, 1, count=box, min=low, has_range=has_range)
        call check(all(box == [2, 0]) .and. .not. has_range, "its null block")
        call tuff_read(r, "joined", 0, got)
        call check(all([got] == [1, 2, 3, 4, 5, 6, 7, 8]), "a joined array")
        call tuff_inquire_variable(r, "joined", 0, join_axis=axis, block_count=n, ndim=kind)
        call check(all([axis, n, kind] == [2, 3, 2]), "its inquiry")
        call tuff_read(r, "value", 0, n)
        call tuff_read(r, "each", 0, box)
        call check(all([n, box] == [42, 7, 8]), "values")
        call tuff_read(r, "local", 0, none, block=0)
        call tuff_read(r, "local", 0, got(:, 3:axis - 1), block=1)
        call tuff_read(r, "empty", 0, none)
        call tuff_read(r, "global", 0, none, start=[-5, 99])
    end subroutine

    subroutine selections()
        integer :: a(5, 4), two(2, 2), odd(3, 2), history(3), boxes(3, 2, 3), i, step

        a = reshape([(i, i=1, size(a))], shape(a))
        call create(w, path, "")
        call tuff_define_array(w, "a", TUFF_INT32, shape(a), v)
        do step = 0, 2
            call tuff_put(v, a(:, 1:1) + 100*step, start=[1, 1])
            call tuff_put(v, a(:, 2:) + 100*step, start=[1, 2])
            call tuff_commit(w)
        end do
        call close_and_open(w, r, path)

        call tuff_read(r, "a", 1_int64, two, start=[4, 1])
        call check(all(two == a(4:5, 1:2) + 100), "a box")
        call tuff_read(r, "a", 0, two, start=[2, 1], stride=[2, 3])
        call check(all(two == a(2:4:2, 1:4:3)), "a strided box")
        call tuff_read(r, "a", 0, odd, stride=[2, 2])
        call check(all(odd == a(::2, ::2)), "all of it, strided")
        call tuff_read(r, "a", 0, two, start=[2, 2], block=1)
        call check(all(two == a(2:3, 3:4)), "a box of a block")
        call tuff_read(r, "a", 2, i, start=[5, 3])
        call check(i == a(5, 3) + 200, "one element")
        call tuff_read(r, "a", 0, history, start=[5, 3], steps=3)
        call check(all(history == a(5, 3) + [0, 100, 200]), "its history")
        boxes = 0
        call tuff_read(r, "a", 1, boxes(1:2, :, 1:3:2), start=[1, 3], steps=2)
        call check(all(boxes(1:2, :, 3) == a(1:2, 3:4) + 200) .and. count(boxes /= 0) == 8, &
                   "steps into a section")
        call tuff_read(r, "a", 0, boxes, stride=[2, 2], steps=3)
        call check(all(boxes(:, :, 2) == a(::2, ::2) + 100), "steps into an array")
    end subroutine

    subroutine floats()
        real(real32), parameter :: s(2) = [tiny(1.0_real32), -huge(1.0_real32)]
        real(real64), parameter :: d(2) = [tiny(1.0_real64), -huge(1.0_real64)]
        real(c_long_double), parameter :: third = 1/3.0_c_long_double
        real(real32) :: got_s(2)
        real(real64) :: got_d(2)
        real(c_long_double) :: got_third
        complex(real32) :: c
        complex(real64) :: z(2)

        call create(w, path, "")
        call tuff_define_array(w, "s", TUFF_FLOAT32, 2, v)
        call tuff_put(v, s)
        call tuff_define_array(w, "half", TUFF_FLOAT16, 2, v)
        call tuff_put(v, [0.5, -65504.0])
        call tuff_define_value(w, "third", TUFF_LONG_DOUBLE, v)
        call tuff_put(v, third)
        call tuff_define_value(w, "c", TUFF_COMPLEX64, v)
        call tuff_put(v, (1.5, -2.5))
        call tuff_define_array(w, "z", TUFF_COMPLEX128, 2, v)
        call tuff_put(v, cmplx(d, -d, real64))
        call close_and_open(w, r, path)

        call tuff_read(r, "s", 0, got_s)
        call tuff_read(r, "s", 0, got_d)
        call check(all(abs(got_s - s) <= 0) .and. all(abs(got_d - s) <= 0), "real32, and widened")
        call tuff_read(r, "half", 0, got_s)
        call check(all(abs(got_s - [0.5, -65504.0]) <= 0), "float16")
        call tuff_read(r, "third", 0, got_third)
        call check(abs(got_third - third) <= 0, "long double")
        call tuff_read(r, "c", 0, c)
        call tuff_read(r, "z", 0, z)
        call check(all(abs([c - (1.5_real64, -2.5_real64), z - cmplx(d, -d, real64)]) <= 0), &
                   "complex")
    end subroutine

    subroutine logicals()
        logical, parameter :: mask(3) = [.true., .false., .true.]
        logical :: got(3, 4)
        logical(c_bool) :: small(3)
        logical(int64) :: wide(3)
        integer :: numbers(3)

        call create(w, path, "")
        call tuff_define_joined(w, "mask", TUFF_BOOL, [3, 0], 2, v)
        call tuff_put(v, mask, count=[3, 1])
        call tuff_put(v, logical(mask, c_bool), count=[3, 1])
        call tuff_put(v, logical(mask, int16), count=[3, 1])
        call tuff_put(v, logical(mask, int64), count=[3, 1])
        call close_and_open(w, r, path)

        got = .true.
        call tuff_read(r, "mask", 0, got)
        call tuff_read(r, "mask", 0, small, block=0)
        call tuff_read(r, "mask", 0, wide, block=1)
        call tuff_read(r, "mask", 0, numbers, block=3)
        call check(all(transfer(got, [0]) == transfer(spread(mask, 2, 4), [0])), "logical")
        call check(logical(all(small .eqv. mask) .and. all(wide .eqv. mask), kind(mask)), &
                   "its other kinds")
        call check(all(numbers == [1, 0, 1]), "it is stored as 1 and 0")
    end subroutine

    subroutine strings()
        character(8) :: one, three(3)
        character :: letters(2)

        call create(w, path, "")
        call tuff_define_value(w, "é"//c_null_char, TUFF_STRING, v)
        call tuff_put(v, " a b   ")
        call tuff_define_local(w, "labels", TUFF_STRING, 0, v)
        call tuff_put(v, "12345678")
        call tuff_put(v, "")
        call tuff_put(v, "x")
        call tuff_define_value(w, "long", TUFF_STRING, v)
        call tuff_put(v, repeat("ab", 50000))
        call tuff_define_array(w, "letters", TUFF_CHAR, 2, v)
        call tuff_put(v, ["a", " "])
        call close_and_open(w, r, path)

        one = "########"
        call tuff_read(r, "é", 0, one)
        call tuff_read(r, "labels", 0, three(3:1:-1))
        call check(one == " a b" .and. all(three == ["x       ", "        ", "12345678"]), "padded")
        call tuff_read_strings(r, "labels", 0, texts)
        call check(all([len(texts(1)%text), len(texts(2)%text), size(texts)] == [8, 0, 3]), "exact")
        call tuff_read_strings(r, "long", 0, texts)
        call check(texts(1)%text == repeat("ab", 50000), "a long string")
        call tuff_read(r, "letters", 0, letters)
        call check(all(letters == ["a", " "]), "characters")
    end subroutine

    subroutine attributes()
        integer :: list(5) = [1, 2, 3, 4, 5], got(3), none(0), type, ndim, n
        character(5) :: axes(2)
        logical :: flag

        call create(w, path, "")
        call tuff_set_attribute(w, "cycle", 1)
        call tuff_set_attribute(w, "odd", list(5:1:-2), variable="E")
        call tuff_set_attribute(w, "axes", ["x    ", "theta"], variable="E")
        call tuff_set_attribute(w, "none", none)
        call tuff_set_attribute(w, "flag", .true.)
        call tuff_commit(w)
        call tuff_set_attribute(w, "cycle", [2_int64])
        call close_and_open(w, r, path)

        call tuff_read_attribute(r, "cycle", got(1), step=0)
        call tuff_read_attribute(r, "cycle", got(2))
        call check(all(got(1:2) == [1, 2]), "each step has its own")
        call tuff_inquire_attribute(r, "cycle", step=0, type=type, ndim=ndim, count=n)
        call check(all([type, ndim, n] == [TUFF_INT32, 0, 1]), "a scalar")
        call tuff_inquire_attribute(r, "cycle", type=type, ndim=ndim, count=n)
        call check(all([type, ndim, n] == [TUFF_INT64, 1, 1]), "an array of one")
        call tuff_read_attribute(r, "E/odd", got)
        call tuff_read_attribute(r, "axes", axes, variable="E")
        call tuff_read_attribute(r, "none", none)
        call tuff_read_attribute(r, "flag", flag)
        call check(all(got == [5, 3, 1]) .and. all(axes == ["x    ", "theta"]) .and. flag, "values")
        call tuff_read_string_attribute(r, "axes", texts, "E", 0)
        call check(len(texts(1)%text) == 1 .and. texts(2)%text == "theta", "exact strings")
        call tuff_list_attributes(r, texts, "E")
        call check(size(texts) == 2 .and. texts(2)%text == "odd", "a variable's attributes")
        call tuff_list_attributes(r, texts)
        call check(size(texts) == 5, "all attributes")
    end subroutine

    subroutine steps()
        integer :: a(4), n
        integer(int64) :: id(2), generation(2)
        logical :: done, closed

        call tuff_reader_close(r)
        call create(w, path, "async=on")
        call tuff_define_array(w, "a", TUFF_INT32, 2, v)
        a = [1, 2, 3, 4]
        call tuff_put(v, a(1:3:2))
        call tuff_commit(w)
        a = 0
        call tuff_wait(w)
        call tuff_test(w, done)
        call tuff_reader_open(r, path)
        call tuff_read(r, "a", 0, a(1:2))
        call tuff_inquire_dataset(r, closed=closed, step_count=n, id=id(1))
        call check(all([a(1:2), n] == [1, 3, 1]) .and. done .and. .not. closed, "an async step")
        call tuff_put(v, [8, 9])
        call tuff_abort(w)
        call tuff_wait_for_step(r, 1, seconds=0.01, stat=stat)
        call failed(TUFF_ERR_TIMEOUT, "step")
        call tuff_set_shape(v, 3)
        call tuff_put(v, [5, 6, 7])
        call tuff_writer_close(w)
        call tuff_wait_for_step(r, 1)
        call tuff_read(r, "a", 1, a(1:3))
        call check(all(a(1:3) == [5, 6, 7]), "a new shape")

        call tuff_writer_open(w, path, TUFF_APPEND, "sync=none")
        call check(tuff_writer_step(w) == 2, "the step after an append")
        call tuff_commit(w)
        call tuff_define_array(w, "a", TUFF_INT32, 2, v)
        call tuff_put(v, [8, 9])
        call tuff_writer_abandon(w, seconds=0.5)
        call tuff_reader_refresh(r)
        call tuff_find_last_good_step(r, n)
        call check(all([tuff_step_count(r), int(n, int64)] == [3, 2]), "the last step")

        call tuff_inquire_step(r, 2, generation=generation(1))
        call tuff_writer_open(w, path, TUFF_APPEND, "sync=none,keep_steps=2")
        call tuff_commit(w)
        call tuff_writer_close(w)
        call tuff_reader_close(r)
        call tuff_reader_open(r, path)
        call tuff_inquire_dataset(r, id=id(2))
        call tuff_inquire_step(r, 2, generation=generation(2))
        call check(id(1) /= 0 .and. id(2) == id(1), "the id after a rollback")
        call check(generation(2) > generation(1), "the generation after a rollback")
    end subroutine

    subroutine deleted_steps()
        integer :: mesh(3), first, kept, put_step, shared, n
        integer(int64) :: step
        integer, allocatable :: seen(:)
        logical :: is_static

        call create(w, path, "keep_last=2,keep_every=5")
        call tuff_commit(w)
        call tuff_define_array(w, "mesh", TUFF_INT32, 3, v, "static=on")
        call tuff_put(v, [1, 3, 7])
        do n = 1, 9
            call tuff_commit(w)
        end do
        call close_and_open(w, r, path)

        allocate (seen(0))
        step = tuff_next_step(r, 0)
        do while (step < tuff_step_count(r))
            seen = [seen, int(step)]
            step = tuff_next_step(r, step + 1)
        end do
        call tuff_inquire_dataset(r, first_step=first, kept_steps=kept)
        call check(size(seen) == 4 .and. kept == 4 .and. first == 0, "the count of kept steps")
        call check(all(seen == [0, 5, 8, 9]), "their numbers")
        call tuff_read(r, "mesh", 9, mesh)
        call tuff_inquire_variable(r, "mesh", 9, is_static=is_static, put_step=put_step)
        call check(all(mesh == [1, 3, 7]) .and. is_static .and. put_step == 1, "a static array")
        call tuff_read(r, "mesh", 7, mesh, stat=stat)
        call failed(TUFF_ERR_NOT_FOUND, "deleted")

        call tuff_writer_open(w, path, TUFF_APPEND, "sync=none")
        call tuff_commit(w)
        call tuff_commit(w)
        call close_and_open(w, r, path)
        call tuff_inquire_step(r, 11, shared_bytes=shared)
        call check(shared == 12, "its shared bytes")
    end subroutine
end program
