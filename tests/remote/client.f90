! Prints the third cell of step 5 of client.c's "probe", from the dataset that it is given.
program client
    use tuff
    implicit none
    character(1000) :: url
    integer :: cell(1)
    type(tuff_reader) :: reader

    call get_command_argument(1, url)
    call tuff_reader_open(reader, url)
    call tuff_read(reader, "probe", 5, cell, start=[3], count=[1])
    print "(i0)", cell
    call tuff_reader_close(reader)
end program
