/* Opening and closing. A rank whose arguments are bad still makes the collective call, with a NULL
 * that fails it on all ranks. */
#include "open.h"

#include "values.h"

/* An integer, or mpi_f08's type(MPI_Comm), which holds just that integer. False if it is neither:
 * then no other rank can be reached. */
static bool get_comm(call *c, argument comm, int64_t *number)
{
    if (!comm)
        return true;
    if (comm->type == CFI_type_struct && comm->rank == 0 && comm->elem_len == sizeof(int))
        *number = *(const int *)comm->base_addr;
    else
        *number = get_integer(c, "comm", comm);
    return ok(c);
}

typedef struct opening {
    call c;
    int64_t comm;
    const char *path, *options;
    void **place;
} opening;

static bool begin_opening(opening *o, handle *h, argument comm, argument path, argument options)
{
    if (!get_comm(&o->c, comm, &o->comm))
        return false;
    o->place = handle_reserve(&o->c, h);
    o->options = call_text(&o->c, options);
    o->path = call_text(&o->c, path);
    return true;
}

static void end_opening(opening *o, handle *h, void *object, int *stat)
{
    if (o->place && object)
        *o->place = object;
    else if (o->place)
        handle_release(h);
    call_finish(&o->c, stat);
}

void tuff_fortran_writer_open_by(writer_opener open, handle *writer, argument comm, argument path,
                                 int mode, argument options, int *stat)
{
    opening o = {0};
    tuff_writer *opened = NULL;
    if (begin_opening(&o, writer, comm, path, options))
        call_note(&o.c, open(o.comm, o.path, (tuff_mode)mode, o.options, &opened));
    end_opening(&o, writer, opened, stat);
}

void tuff_fortran_reader_open_by(reader_opener open, handle *reader, argument comm, argument path,
                                 argument options, int *stat)
{
    opening o = {0};
    tuff_reader *opened = NULL;
    if (begin_opening(&o, reader, comm, path, options))
        call_note(&o.c, open(o.comm, o.path, o.options, &opened));
    end_opening(&o, reader, opened, stat);
}

void tuff_fortran_load_step_by(step_loader load, const handle *reader, argument comm, argument step,
                               int *stat)
{
    call c = {0};
    int64_t ranks = 0;
    if (get_comm(&c, comm, &ranks)) {
        tuff_reader *r = reader_of(&c, reader);
        uint64_t number = get_number(&c, "step", step, 0);
        call_note(&c, load(ranks, ok(&c) ? r : NULL, number));
    }
    call_finish(&c, stat);
}

static tuff_status open_writer_alone(int64_t comm, const char *path, tuff_mode mode,
                                     const char *options, tuff_writer **writer)
{
    (void)comm;
    return tuff_writer_open(path, mode, options, writer);
}

static tuff_status open_reader_alone(int64_t comm, const char *path, const char *options,
                                     tuff_reader **reader)
{
    (void)comm;
    return tuff_reader_open(path, options, reader);
}

TUFF_API void tuff_fortran_writer_open(handle *writer, argument path, int mode, argument options,
                                       int *stat)
{
    tuff_fortran_writer_open_by(open_writer_alone, writer, NULL, path, mode, options, stat);
}

TUFF_API void tuff_fortran_reader_open(handle *reader, argument path, argument options, int *stat)
{
    tuff_fortran_reader_open_by(open_reader_alone, reader, NULL, path, options, stat);
}

TUFF_API void tuff_fortran_writer_close(handle *writer, int *stat)
{
    call c = {0};
    call_note(&c, tuff_writer_close(handle_release(writer)));
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_writer_abandon(handle *writer, argument seconds, int *stat)
{
    call c = {0};
    double limit = get_seconds(&c, seconds, 5);
    call_note(&c, tuff_writer_abandon(handle_release(writer), limit));
    call_finish(&c, stat);
}

TUFF_API void tuff_fortran_reader_close(handle *reader)
{
    tuff_reader_close(handle_release(reader));
}
