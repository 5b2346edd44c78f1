program read_archive
    use tuff
    implicit none
    integer :: a(2, 3) = reshape([11, 21, 12, 22, 13, 23], [2, 3]), row(3), stat
    type(tuff_writer) :: writer
    type(tuff_var) :: var
    type(tuff_reader) :: reader

    call tuff_writer_open(writer, "fortran.tuff", TUFF_REPLACE)
    call tuff_define_array(writer, "a", TUFF_INT32, shape(a), var)
    call tuff_put(var, a)
    call tuff_writer_close(writer)
    call execute_command_line('"$TUFF" pack --force fortran.tuff fortran.zip', exitstat=stat)
    if (stat /= 0) error stop "tuff pack failed"

    call tuff_reader_open(reader, "fortran.zip")
    call tuff_read(reader, "a", 0, row, start=[2, 1], count=[1, 3])
    call tuff_reader_close(reader)
    if (any(row /= a(2, :))) error stop "the archive has other values"
end program
