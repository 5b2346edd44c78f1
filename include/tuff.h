/* tuff: self-describing, block-structured parallel I/O.
 *
 * A dataset is a sequence of steps. A writer defines variables, puts blocks of them, and commits,
 * which makes those blocks one step. A reader asks for any box of a variable in any step.
 * docs/learn/concepts.md explains these words, and docs/learn/tutorial.md has whole programs.
 *
 * These rules hold for every call that does not say otherwise:
 * Ranks:     It is independent: one rank may make it alone, and it does not communicate. A call
 *            that is marked "collective" must be made by all ranks of the writer.
 * Ownership: tuff keeps no pointer after it returns, so you may reuse your buffers at once.
 * Threads:   A writer and its variables serve one thread at a time. A reader serves many at once.
 * Failure:   If the status is not TUFF_OK, nothing has changed, and tuff_error_message() names the
 *            cause.
 *
 * Arrays are in C order, with the last dimension fastest. If yours are column-major, reverse every
 * list of dimensions. A box of an array is given by `start`, the index of its first cell, and
 * `count`, its number of cells, with one entry for each dimension. An argument `options` is NULL or
 * a string such as "key=value,key=value"; see docs/reference/options.md.
 *
 * A struct that starts with struct_size may gain fields in later releases. Before you pass one, set
 * that field, and let the others that you do not use be zero:
 *
 *     tuff_variable_info info = {.struct_size = sizeof info};
 *
 * tuff touches no byte beyond that size. In a struct that tuff passes to you, tuff has set it. */
#ifndef TUFF_H
#define TUFF_H

#include <stdint.h>

#if defined(__GNUC__)
#define TUFF_API __attribute__((visibility("default")))
#else
#define TUFF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this header. tuff_version() gives that of the library. */
#define TUFF_VERSION_MAJOR 1
#define TUFF_VERSION_MINOR 1
#define TUFF_VERSION_PATCH 0

#define TUFF_MAX_DIMS 32
#define TUFF_MAX_NAME 4096 /* bytes in the name of a variable, or the full name of an attribute */
#define TUFF_LATEST UINT64_MAX   /* in place of a step, where a call allows it */
#define TUFF_NO_BLOCK UINT64_MAX /* in place of a block, for cells that lie in none */
#define TUFF_SIZE_BINS 8         /* in the histograms of tuff_counters */

typedef enum tuff_status {
    TUFF_OK = 0,
    TUFF_ERR_ARGUMENT = 1,  /* a bad argument or option, or the wrong number of dimensions */
    TUFF_ERR_NOT_FOUND = 2, /* no such dataset, step, block, attribute, or variable in that step */
    TUFF_ERR_EXISTS = 3,    /* something is already at the path */
    /* Something does not fit: a box in its shape, a value in the wanted type, a result in your
     * buffer, a size in 63 bits, or keep_steps in the dataset's steps. */
    TUFF_ERR_RANGE = 4,
    TUFF_ERR_CONFLICT = 5,    /* ranks, or two definitions, disagree */
    TUFF_ERR_CORRUPT = 6,     /* a part of the dataset is damaged, cut short or missing */
    TUFF_ERR_UNSUPPORTED = 7, /* a newer format, an operator that is not built, or a stated limit */
    TUFF_ERR_IO = 8,          /* a read, a write or another system call has failed */
    TUFF_ERR_MEMORY = 9,      /* there is not enough memory */
    TUFF_ERR_BUSY = 10,       /* another writer has the dataset open */
    TUFF_ERR_TIMEOUT = 11,    /* other ranks, or a step, did not come in time */
    TUFF_ERR_STALE = 12       /* the dataset was replaced or rolled back since it was opened */
} tuff_status;

typedef enum tuff_type {
    TUFF_INT8 = 1,
    TUFF_INT16 = 2,
    TUFF_INT32 = 3,
    TUFF_INT64 = 4,
    TUFF_UINT8 = 5,
    TUFF_UINT16 = 6,
    TUFF_UINT32 = 7,
    TUFF_UINT64 = 8,
    TUFF_FLOAT32 = 9,
    TUFF_FLOAT64 = 10,
    TUFF_LONG_DOUBLE = 11,
    TUFF_COMPLEX64 = 12,
    TUFF_COMPLEX128 = 13,
    TUFF_STRING = 14, /* values and attributes only */
    TUFF_CHAR = 15,   /* one byte; as a number, 0 to 255 on every platform */
    TUFF_BOOL = 16,   /* one byte; any but 0 is true, and is stored as 1 */
    TUFF_FLOAT16 = 17 /* IEEE binary16 */
} tuff_type;

typedef enum tuff_kind {
    TUFF_GLOBAL_ARRAY = 1, /* each block is a box of one shape */
    TUFF_LOCAL_ARRAY = 2,  /* the blocks have no common shape, and are read one by one */
    TUFF_JOINED_ARRAY = 3, /* the commit puts the blocks end to end; reads like a global array */
    TUFF_GLOBAL_VALUE = 4, /* one number or string in a step */
    TUFF_LOCAL_VALUE = 5   /* one number or string for each put; reads like a 1-D global array */
} tuff_kind;

typedef enum tuff_mode {
    TUFF_CREATE = 1,  /* fails with TUFF_ERR_EXISTS if the dataset is there */
    TUFF_REPLACE = 2, /* the old dataset, if any, stays whole until the first new step commits */
    TUFF_APPEND = 3   /* goes on after the last committed step, or creates the dataset */
} tuff_mode;

typedef struct tuff_writer tuff_writer;
typedef struct tuff_var tuff_var;
typedef struct tuff_reader tuff_reader;
typedef struct tuff_strings tuff_strings;

/* ---- General ---------------------------------------------------------------------------- */

/* The cause of this thread's last failure. Read it at once: a later call may change the text, even
 * one that succeeds. */
TUFF_API const char *tuff_error_message(void);
/* The version of the library, such as "1.1.0". */
TUFF_API const char *tuff_version(void);
/* The bytes in one element of the type. It is 0 for TUFF_STRING, and for a number that is no
 * type. */
TUFF_API uint64_t tuff_type_size(tuff_type type);
/* The type's name in NumPy, such as "float64", or "float128" for long double. The two types that
 * NumPy lacks are "string" and "char". It is NULL for a number that is no type. */
TUFF_API const char *tuff_type_name(tuff_type type);
/* Converts count elements from one type to another, as a read does. A float is rounded.
 *
 * Failure: TUFF_ERR_RANGE if an integer type cannot hold a value exactly, if a float overflows, or
 *          if a real type is given a complex number whose imaginary part is not 0. */
TUFF_API tuff_status tuff_convert(tuff_type from, const void *in, tuff_type to, void *out,
                                  uint64_t count);

/* A list of strings that a call has handed to the caller, who frees it. */
TUFF_API uint64_t tuff_strings_count(const tuff_strings *strings);
/* The string is valid until the list is freed. It is NULL if index is past the end. */
TUFF_API const char *tuff_strings_get(const tuff_strings *strings, uint64_t index);
TUFF_API void tuff_strings_free(tuff_strings *strings);

/* The option strings that TUFF_OPTIONS has for the dataset at path, which need not exist, in the
 * order in which they apply. Their keys and values are checked only when a dataset is opened. */
TUFF_API tuff_status tuff_environment_options(const char *path, tuff_strings **options);

/* ---- Memory that the host cannot touch, such as a GPU's (docs/tasks/gpu.md) --------------- */

/* A copy of `planes` planes, each of `rows` rows, each of row_bytes consecutive bytes. A pitch is
 * the bytes from the start of one row or plane to that of the next. A plane's pitch is a multiple
 * of a row's. With one row there is one plane; with more, a row's pitch is below 2^31. */
typedef struct tuff_copy {
    uint64_t struct_size;
    void *to;
    const void *from;
    uint64_t row_bytes, rows, planes;
    uint64_t to_row_pitch, to_plane_pitch;
    uint64_t from_row_pitch, from_plane_pitch;
    /* A callback that fails may point this to the cause; the text must outlive the callback. */
    const char *error;
} tuff_copy;

/* A memory space: the functions that copy cells between a device and the host. tuff_cuda.h and
 * tuff_hip.h each make one. All callbacks run on the thread that has called tuff, during that call,
 * and must not use the writer. */
typedef struct tuff_memory_space {
    uint64_t struct_size;
    void *context;
    /* Both return once the copy is complete. Its host side may be any memory, pinned or not. Puts
     * need only the first, and reads only the second. A failure is returned by the put or read. */
    tuff_status (*to_host)(void *context, tuff_copy *copy);
    tuff_status (*to_device)(void *context, tuff_copy *copy);
    /* Optional. They supply pinned host memory, aligned as malloc's is. If allocate gives NULL,
     * tuff uses its own. A writer may use that memory, and context, until it closes. */
    void *(*allocate)(void *context, uint64_t size);
    void (*release)(void *context, void *memory);
} tuff_memory_space;

/* ---- Writing ---------------------------------------------------------------------------- */

/* Opens a writer for one process; tuff_mpi.h has the call for MPI. The folder that is to hold the
 * dataset must exist.
 *
 * Failure: TUFF_ERR_EXISTS, in any mode, if something is at path that is neither a tuff dataset nor
 *          an empty directory. That is never touched. */
TUFF_API tuff_status tuff_writer_open(const char *path, tuff_mode mode, const char *options,
                                      tuff_writer **writer);
/* The number of the open step, which is the one that puts go into. Steps count from 0. */
TUFF_API uint64_t tuff_writer_step(const tuff_writer *writer);

/* Defines a global array or, with ndim 0 and shape NULL, a global value. Any rank may define a
 * variable at any time. *var is valid until the writer closes, and the same definition again gives
 * the same handle.
 *
 * A variable is in a step once some rank puts a block of it. If its shape has no cells, defining it
 * is enough to put it in the open step.
 *
 * Failure: TUFF_ERR_CONFLICT if the name already has a different definition. */
TUFF_API tuff_status tuff_define_array(tuff_writer *writer, const char *name, tuff_type type,
                                       int32_t ndim, const uint64_t *shape, const char *options,
                                       tuff_var **var);
/* As tuff_define_array, for a local array or, with ndim 0, a local value. */
TUFF_API tuff_status tuff_define_local(tuff_writer *writer, const char *name, tuff_type type,
                                       int32_t ndim, const char *options, tuff_var **var);
/* As tuff_define_array, for a joined array. The commit puts its blocks end to end along axis, by
 * rank and then in the order of the puts, so shape[axis] is ignored. In every other dimension, a
 * block that is not null must span the shape. */
TUFF_API tuff_status tuff_define_joined(tuff_writer *writer, const char *name, tuff_type type,
                                        int32_t ndim, const uint64_t *shape, int32_t axis,
                                        const char *options, tuff_var **var);
/* Sets the shape for the open step and later ones. The variable is then in the open step, even if
 * no rank puts a block.
 *
 * Failure: TUFF_ERR_RANGE if a block that this rank has put in the step would not fit. */
TUFF_API tuff_status tuff_set_shape(tuff_var *var, const uint64_t *shape);
/* Sets the fill value of a global array, which is what cells read as if no block covers them. value
 * points to one element of the variable's type, and the default is 0. Like an attribute, it holds
 * for all ranks from the open step on, and ranks that set it in the same step must agree. */
TUFF_API tuff_status tuff_set_fill(tuff_var *var, const void *value);

/* Adds one block to the open step. data has the block's cells, in the variable's type. With a 0 in
 * count it is a null block, for which start may be anything and data may be NULL.
 *
 * Local and joined arrays ignore start, and values ignore both start and count. For a global value,
 * each rank's last put counts, and all ranks that put it must agree.
 *
 * Failure: After TUFF_ERR_IO or TUFF_ERR_MEMORY, this step and all later ones are lost, and
 *          tuff_commit reports that on every rank. After any other status nothing has changed. */
TUFF_API tuff_status tuff_put(tuff_var *var, const uint64_t *start, const uint64_t *count,
                              const void *data);
/* As tuff_put, for a block that is part of a larger array in memory, such as one with ghost cells.
 * data points to that whole array, which has the shape memory_shape. The block begins at
 * memory_start in it. */
TUFF_API tuff_status tuff_put_from(tuff_var *var, const uint64_t *start, const uint64_t *count,
                                   const uint64_t *memory_shape, const uint64_t *memory_start,
                                   const void *data);
/* Writes the cells of a box of the block into out. start counts from the block's corner. */
typedef tuff_status (*tuff_producer)(void *context, const uint64_t *start, const uint64_t *count,
                                     void *out);
/* As tuff_put, for a block of an array that you compute or fetch part by part. tuff asks produce
 * for each part once, a few MiB at a time, while another thread writes the part before. produce
 * runs on the calling thread, and must not use the writer.
 *
 * Failure: If produce fails, its status is returned and the block is left out. */
TUFF_API tuff_status tuff_put_streamed(tuff_var *var, const uint64_t *start, const uint64_t *count,
                                       tuff_producer produce, void *context);
/* Makes this variable's tuff_put and tuff_put_from take pointers into that memory space or, with
 * NULL, into the host's memory again. tuff keeps a copy of the struct. A put returns once it no
 * longer needs the data. If the device's copy fails, the put returns that and adds no block. */
TUFF_API tuff_status tuff_set_memory_space(tuff_var *var, const tuff_memory_space *memory_space);
/* Puts a value of type TUFF_STRING. */
TUFF_API tuff_status tuff_put_string(tuff_var *var, const char *text);

/* Sets an attribute, which holds from the open step until it is set again. Its full name is
 * "variable/name", or just name if variable is NULL. For a scalar, give ndim 0 and count 1. For a
 * list, give ndim 1 and any count. Ranks that set the same attribute in one step must agree. */
TUFF_API tuff_status tuff_set_attribute(tuff_writer *writer, const char *variable, const char *name,
                                        tuff_type type, int32_t ndim, uint64_t count,
                                        const void *data);
/* The same, for one string or a list of them. */
TUFF_API tuff_status tuff_set_string_attribute(tuff_writer *writer, const char *variable,
                                               const char *name, int32_t ndim, uint64_t count,
                                               const char *const *texts);

/* Ends the open step and begins the next. TUFF_OK means that readers can see the step.
 *
 * With async=on, TUFF_OK means only that the step is accepted, and is being written in the
 * background. The next commit, abort, wait or close first completes that step, and returns its
 * failure. If that failure drops only that step, the later call still does its own work.
 *
 * Ranks:   Collective. All ranks get the same status and message, unless one has timed out.
 * Failure: TUFF_ERR_CONFLICT means that ranks disagree, and TUFF_ERR_RANGE that a joined array has
 *          grown past 2^63 - 1 bytes. Both drop only this step, with its attributes, and the writer
 *          stays usable. After a conflict, you may define anew a variable that was never committed.
 *          After any other status, or if some ranks were closing the writer instead, it can only be
 *          closed. After TUFF_ERR_TIMEOUT the job should abort. */
TUFF_API tuff_status tuff_commit(tuff_writer *writer);
/* Collective. With async=on, it waits until the step that was last accepted is committed, and
 * returns that step's failure. The open step stays open. */
TUFF_API tuff_status tuff_wait(tuff_writer *writer);
/* Collective. Does what tuff_wait does if the accepted step's data is already written, and
 * otherwise returns at once. *done is set to 1 in the first case, and to 0 in the second.
 *
 * With MPI_THREAD_MULTIPLE, a step is committed wholly in the background, and this call does not
 * communicate. Ranks may then see *done at different calls, and a failure is returned once more by
 * the next commit, abort, wait or close. */
TUFF_API tuff_status tuff_test(tuff_writer *writer, int32_t *done);
/* Collective. Drops the open step, with the attributes and fill values that were set in it, and
 * begins it again. Shapes stay as they were set. */
TUFF_API tuff_status tuff_abort(tuff_writer *writer);
/* Collective. Closes the dataset, and frees the writer and its variables, even if it fails. writer
 * may be NULL.
 *
 * If any variable is in the open step, that step is committed first. Otherwise, attributes that
 * were set since the last commit are kept without a step, as the dataset's latest. If a writer that
 * was to replace or roll back a dataset has written neither a step nor an attribute, the old
 * dataset stays as it was. */
TUFF_API tuff_status tuff_writer_close(tuff_writer *writer);
/* Frees the writer of a rank that cannot go on, and drops the open step. If all ranks call this, it
 * is tuff_abort and tuff_writer_close. Otherwise it returns after waiting up to `seconds` for the
 * others; a negative number means no limit. Their next collective call then fails with
 * TUFF_ERR_CONFLICT, and their writers can only be closed. With async=on, a step that was accepted
 * is committed first, unless that needs ranks that have not come. writer may be NULL.
 *
 * Failure: It returns the failure of the accepted step or, if all ranks have come, that of the
 *          abort or close. The writer is freed even then. */
TUFF_API tuff_status tuff_writer_abandon(tuff_writer *writer, double seconds);

/* ---- Reading ---------------------------------------------------------------------------- */

/* Opens a dataset for reading. It may be tuff's, or ADIOS2's BP4 or BP5, and may have a running
 * writer. The reader sees the steps that are committed now, until tuff_reader_refresh.
 * The path may also name an uncompressed ZIP archive of a dataset, which is read in place. It may
 * be a URL of a directory or an archive, with http://, https:// or s3://. */
TUFF_API tuff_status tuff_reader_open(const char *path, const char *options, tuff_reader **reader);
/* Frees the reader, which may be NULL. No other call on it may be running. */
TUFF_API void tuff_reader_close(tuff_reader *reader);
/* One more than the number of the last step. */
TUFF_API uint64_t tuff_step_count(const tuff_reader *reader);
/* The first step from this one on that has not been deleted by keep_last or `tuff prune`. This loop
 * visits the steps that are there:
 *
 *     for (s = tuff_next_step(r, 0); s < tuff_step_count(r); s = tuff_next_step(r, s + 1))
 *
 * Any other call for a deleted step gives TUFF_ERR_NOT_FOUND. A reader learns of a deletion when it
 * is refreshed, or when it finds the step's files gone. If that was the last step that it knew,
 * calls for TUFF_LATEST give TUFF_ERR_STALE until it is refreshed. */
TUFF_API uint64_t tuff_next_step(tuff_reader *reader, uint64_t step);

typedef struct tuff_dataset_info {
    uint64_t struct_size;
    const char *format;  /* "tuff" or "bp"; the string is a constant */
    uint64_t first_step; /* the first that is there; see tuff_next_step */
    uint64_t step_count; /* as tuff_step_count gives it */
    int32_t format_version;
    int32_t closed; /* 0 while a writer has it open, or if that writer died */
    /* Identifies the dataset, and is never 0. It stays through appends and rollbacks, but a dataset
     * that is written anew at the same path has another. */
    uint64_t id;
    uint64_t kept_steps; /* step_count, less the steps that were deleted */
} tuff_dataset_info;

typedef struct tuff_step_info {
    uint64_t struct_size;
    uint64_t ranks;    /* of the job that wrote it */
    uint64_t subfiles; /* the most that those ranks could use */
    /* If the dataset is rolled back, a new step with this number has another generation. So the
     * dataset's id, the generation and the step's number can be a cache's key for the step. */
    uint64_t generation;
    /* The stored bytes of static and incremental variables that this step did not write, because
     * it refers to an earlier step's copy. */
    uint64_t shared_bytes;
} tuff_step_info;

/* Room for one element of any type. The element starts at the first byte, so take it out with
 * memcpy, or with tuff_convert. */
typedef struct tuff_element {
    uint64_t bits[2];
} tuff_element;

/* A variable in one step. min, max and fill are elements of the variable's type.
 *
 * Min and max leave out NaN, null blocks and cells in no block. They include cells that a later
 * block hides. has_range is 0 if there are no values to take them from, and for complex numbers and
 * strings. */
typedef struct tuff_variable_info {
    uint64_t struct_size;
    tuff_type type;
    tuff_kind kind;
    int32_t ndim;         /* as a read gives it: 1 for a local value */
    int32_t join_axis;    /* of a joined array, else 0 */
    uint64_t block_count; /* with the null blocks */
    uint64_t null_count;
    uint64_t raw_bytes;
    uint64_t stored_bytes; /* after compression, without metadata and checksums */
    int32_t has_range;
    tuff_element min, max, fill;
    uint64_t shape[TUFF_MAX_DIMS]; /* zeros for a local array */
    int32_t is_static;
    uint64_t put_step; /* this step or, for a static variable, the one in which it last changed */
} tuff_variable_info;

/* One block of a variable. has_range, min and max are as for a variable. */
typedef struct tuff_block_info {
    uint64_t struct_size;
    uint64_t rank;
    uint64_t null_run; /* how many null blocks in a row begin with this one; 0 if it has cells */
    uint64_t raw_bytes;
    uint64_t stored_bytes;
    const char *operator_name; /* such as "none" or "blosc"; valid until the reader closes */
    int32_t has_range;
    tuff_element min, max;
    uint64_t start[TUFF_MAX_DIMS]; /* zeros for a local array */
    uint64_t count[TUFF_MAX_DIMS];
    uint64_t tile[TUFF_MAX_DIMS]; /* the shape of its tiles; zeros for a null block */
} tuff_block_info;

typedef struct tuff_attribute_info {
    uint64_t struct_size;
    tuff_type type;
    int32_t ndim; /* 0 for a scalar, 1 for a list */
    uint64_t count;
} tuff_attribute_info;

/* Each tuff_inquire_* call fills a struct whose struct_size you have set. */
TUFF_API tuff_status tuff_inquire_dataset(tuff_reader *reader, tuff_dataset_info *info);
TUFF_API tuff_status tuff_inquire_step(tuff_reader *reader, uint64_t step, tuff_step_info *info);
/* The names of the variables in a step, sorted as strcmp sorts. With TUFF_LATEST, it lists those of
 * all steps. */
TUFF_API tuff_status tuff_list_variables(tuff_reader *reader, uint64_t step, tuff_strings **names);

/* The part of tuff_variable_info that is known without looking at the blocks. It and what it points
 * to are valid only during the callback. */
typedef struct tuff_outline {
    uint64_t struct_size;
    const char *name;
    tuff_type type;
    tuff_kind kind;
    int32_t ndim, join_axis;
    uint64_t block_count;
    const uint64_t *shape;
    int32_t is_static;
} tuff_outline;

typedef void (*tuff_outline_visitor)(void *context, const tuff_outline *variable);
/* Calls visit for each variable in a step, in any order. That is faster than to inquire about each.
 * visit must not use the reader. */
TUFF_API tuff_status tuff_outline_step(tuff_reader *reader, uint64_t step,
                                       tuff_outline_visitor visit, void *context);
/* It gives TUFF_ERR_NOT_FOUND if the variable is not in that step. */
TUFF_API tuff_status tuff_inquire_variable(tuff_reader *reader, const char *name, uint64_t step,
                                           tuff_variable_info *info);
/* Blocks are numbered from 0, by rank and then in the order of the puts. Null blocks count too. */
TUFF_API tuff_status tuff_inquire_block(tuff_reader *reader, const char *name, uint64_t step,
                                        uint64_t block, tuff_block_info *info);

/* Reads a box of a variable in one step into out, and converts it to type as tuff_convert does. For
 * a global value, give ndim 0, and NULL for start and count.
 *
 * It writes exactly as many elements as the box has cells. So with a 0 in count it succeeds at any
 * start and writes nothing, and out may be NULL. Where blocks overlap, the one with the highest
 * number counts. Cells in no block read as the fill value.
 *
 * Failure: With gaps=error, a cell in no block gives TUFF_ERR_NOT_FOUND. After any failure, out may
 *          have been written in part. */
TUFF_API tuff_status tuff_read(tuff_reader *reader, const char *name, uint64_t step, int32_t ndim,
                               const uint64_t *start, const uint64_t *count, tuff_type type,
                               void *out);
/* Reads one whole block. capacity is the number of elements that out has room for, and too little
 * room gives TUFF_ERR_RANGE. */
TUFF_API tuff_status tuff_read_block(tuff_reader *reader, const char *name, uint64_t step,
                                     uint64_t block, tuff_type type, void *out, uint64_t capacity);

/* The cells to read, and where to put them. In each dimension, it selects the indices start + i *
 * stride, for i from 0 to count - 1. */
typedef struct tuff_selection {
    uint64_t struct_size;
    int32_t ndim;
    /* If this is not 0, the cells come from `block` alone, and start counts from its corner. A
     * local array can be read only in this way. */
    int32_t in_block;
    uint64_t block;
    const uint64_t *start; /* NULL means zeros */
    const uint64_t *count;
    const uint64_t *stride; /* NULL means ones */
    /* To read into a part of a larger array, such as one with ghost cells, give that array's shape
     * and the start of the part (NULL means zeros). Its other cells are not touched. */
    const uint64_t *memory_shape;
    const uint64_t *memory_start;
    const tuff_memory_space *memory_space; /* where out lies; NULL is the host's memory */
} tuff_selection;

/* As tuff_read, for any selection, and for step_count steps from first_step on. The steps follow
 * each other in out. If the variable is missing from one of them, or the selection does not fit
 * one, the call fails and writes nothing. */
TUFF_API tuff_status tuff_read_selection(tuff_reader *reader, const char *name, uint64_t first_step,
                                         uint64_t step_count, const tuff_selection *selection,
                                         tuff_type type, void *out);

/* Receives one part of a selection, as a box whose cells are valid only during the call. start
 * counts the selected cells from the selection's corner. */
typedef tuff_status (*tuff_consumer)(void *context, const uint64_t *start, const uint64_t *count,
                                     const void *cells);
/* As tuff_read_selection for one step, but it needs no buffer for the whole result. It calls
 * consume once for each part, in any order and on the calling thread, while other threads read the
 * next. A part is a few MiB, or one tile. If consume fails, the read ends with its status. The
 * selection's memory_shape, memory_start and memory_space must be NULL. */
TUFF_API tuff_status tuff_read_streamed(tuff_reader *reader, const char *name, uint64_t step,
                                        const tuff_selection *selection, tuff_type type,
                                        tuff_consumer consume, void *context);

/* Reads from a block of an array that this rank has put in the open step, before the commit. The
 * selection must have in_block set, and its block counts only this rank's puts of the variable.
 *
 * With async=on, it first waits until this rank's blocks are written. It gives TUFF_ERR_BUSY while
 * an earlier step is accepted but not yet complete. */
TUFF_API tuff_status tuff_read_back(tuff_writer *writer, const char *name,
                                    const tuff_selection *selection, tuff_type type, void *out);

/* The arguments of one tuff_read_selection, and its status. */
typedef struct tuff_request {
    uint64_t struct_size;
    const char *name;
    uint64_t first_step, step_count;
    const tuff_selection *selection;
    tuff_type type;
    tuff_status status;
    void *out;
} tuff_request;

/* Does all of these reads, on the reader's threads and in any order, and sets the status of each.
 * It returns the status of the first in the list that failed. No two of them may write to the same
 * memory. */
TUFF_API tuff_status tuff_read_batch(tuff_reader *reader, tuff_request *requests, uint64_t count);

/* It may use the reader. If it returns anything but TUFF_OK, the search ends with that status. */
typedef tuff_status (*tuff_box_visitor)(void *context, uint64_t block, const uint64_t *start,
                                        const uint64_t *count);
/* Finds where a variable may have values from *low to *high. It goes by the stored min and max, and
 * reads no tile. low and high each point to an element of type, or are NULL for no bound.
 *
 * visit gets boxes that do not overlap. Together they hold every cell with such a value, and maybe
 * other cells too. Each box lies in one block, and for a local array its start counts from that
 * block's corner. If the fill value is in the range, cells in no block are visited too, with the
 * block TUFF_NO_BLOCK, unless the reader has gaps=error. */
TUFF_API tuff_status tuff_find_boxes(tuff_reader *reader, const char *name, uint64_t step,
                                     tuff_type type, const void *low, const void *high,
                                     tuff_box_visitor visit, void *context);

/* Reads a variable of type TUFF_STRING. A global value gives one string, and a local value one for
 * each put. */
TUFF_API tuff_status tuff_read_strings(tuff_reader *reader, const char *name, uint64_t step,
                                       tuff_strings **texts);

/* The calls for attributes give those that hold in a step or, with TUFF_LATEST, at the dataset's
 * end. If variable is NULL, names are full names, such as "u/unit". Otherwise they are what follows
 * "variable/", and the list leaves out the names that have a further '/'. */
TUFF_API tuff_status tuff_list_attributes(tuff_reader *reader, const char *variable, uint64_t step,
                                          tuff_strings **names);
TUFF_API tuff_status tuff_inquire_attribute(tuff_reader *reader, const char *variable,
                                            const char *name, uint64_t step,
                                            tuff_attribute_info *info);
/* Converts to type. capacity is the number of elements that out has room for, and too little room
 * gives TUFF_ERR_RANGE. */
TUFF_API tuff_status tuff_read_attribute(tuff_reader *reader, const char *variable,
                                         const char *name, uint64_t step, tuff_type type, void *out,
                                         uint64_t capacity);
TUFF_API tuff_status tuff_read_string_attribute(tuff_reader *reader, const char *variable,
                                                const char *name, uint64_t step,
                                                tuff_strings **texts);
/* The full names of the attributes that are new or changed in a step, compared with the last step
 * before it that is still there. TUFF_LATEST gives those that were set after the last step. The
 * time that it takes depends on the number of changes, and not on that of all attributes. */
TUFF_API tuff_status tuff_list_changed_attributes(tuff_reader *reader, uint64_t step,
                                                  tuff_strings **names);

/* The bytes and times of one rank in one step, which `tuff profile` shows.
 *
 * A step's counters are stored by its own commit, so they cannot include the end of that commit.
 * Whatever a commit does after this rank's data is written appears in the next step's counters, and
 * so does all the time that the program spends in the call. The times and file bytes of a step that
 * was dropped appear in the next step too. */
typedef struct tuff_counters {
    uint64_t struct_size;
    double unix_time;                 /* when rank 0 stored the step */
    uint64_t raw_bytes, stored_bytes; /* of its blocks, before and after compression */
    /* All that it wrote, with checksums and padding. Rank 0 also writes the step's metadata. */
    uint64_t file_bytes;
    uint64_t blocks, null_blocks;
    /* Histograms of sizes. Bin 0 counts those below 64 bytes, bin 1 those below 512, and so on by
     * factors of 8. The last bin counts all from 16 MiB on. */
    uint64_t put_sizes[TUFF_SIZE_BINS];   /* of the blocks that are not null */
    uint64_t write_sizes[TUFF_SIZE_BINS]; /* of the system calls that wrote */
    /* The program's time, in three parts: before the step's first put, from that put to the call
     * of the commit, and inside collective calls. */
    double seconds_between, seconds_putting, seconds_collective;
    /* The time of tuff's work: compressing, writing, syncing, and waiting for other ranks. It is
     * part of the program's time or, with async=on, runs beside it. */
    double seconds_operator, seconds_writing, seconds_syncing, seconds_waiting;
    double seconds_opening;  /* the time to open the writer; only in its first step */
    uint64_t operator_bytes; /* the part of raw_bytes whose variables have an operator */
} tuff_counters;

/* Reads the counters of all ranks for a step, and sets *ranks to their number. counters has room
 * for capacity of them, and only the first needs its struct_size set. To learn the number first,
 * give a capacity of 0. TUFF_LATEST gives the counters of the time from the last step to the close.
 *
 * Failure: TUFF_ERR_RANGE if there is too little room, and TUFF_ERR_NOT_FOUND if no counters were
 *          recorded. */
TUFF_API tuff_status tuff_read_counters(tuff_reader *reader, uint64_t step, tuff_counters *counters,
                                        uint64_t capacity, uint64_t *ranks);

/* Lets the reader see the steps that were committed since it was opened or last refreshed, and
 * whether the writer has closed the dataset.
 *
 * Failure: TUFF_ERR_STALE if steps that the reader knew were replaced or rolled back. */
TUFF_API tuff_status tuff_reader_refresh(tuff_reader *reader);
/* Refreshes the reader until that step is there, for at most that many seconds. A negative number
 * means no limit.
 *
 * Failure: TUFF_ERR_TIMEOUT if the time has passed. TUFF_ERR_NOT_FOUND if the step was deleted, or
 *          the writer has closed the dataset without it. */
TUFF_API tuff_status tuff_wait_for_step(tuff_reader *reader, uint64_t step, double seconds);

/* ---- Verifying -------------------------------------------------------------------------- */

/* What some damage has cost. */
typedef enum tuff_loss {
    TUFF_LOST_COPY = 1,      /* a header, or one copy of what is stored twice; no read needs it */
    TUFF_LOST_CELLS = 2,     /* a box of one block */
    TUFF_LOST_VARIABLE = 3,  /* all of a variable in one step */
    TUFF_LOST_ATTRIBUTE = 4, /* one attribute or, if there is no name, the list of attributes */
    TUFF_LOST_STEP = 5       /* a step's entry in the index, or its list of variables */
} tuff_loss;

/* One finding of a verification. It and what it points to are valid only during the callback. */
typedef struct tuff_damage {
    uint64_t struct_size;
    tuff_loss loss;
    tuff_status status;  /* TUFF_ERR_CORRUPT, TUFF_ERR_IO or TUFF_ERR_UNSUPPORTED */
    uint64_t step;       /* TUFF_LATEST for what belongs to no step */
    const char *file;    /* in the dataset's directory; NULL if unknown */
    const char *name;    /* of the variable or attribute, or NULL */
    const char *message; /* the cause; for a box, that of its first tile */
    /* The box, for TUFF_LOST_CELLS. start counts from the corner of the array, or for a local
     * array from that of the block. */
    uint64_t block;
    int32_t ndim;
    const uint64_t *start, *count;
} tuff_damage;

/* Is told of damage and progress during a verification. Each callback may be NULL. They run on the
 * calling thread, in the order of the steps, and may use the reader. If one returns anything but
 * TUFF_OK, the verification ends with that status. */
typedef struct tuff_observer {
    uint64_t struct_size;
    void *context;
    tuff_status (*damage)(void *context, const tuff_damage *damage);
    /* About that many more stored bytes have been checked. */
    tuff_status (*progress)(void *context, uint64_t bytes);
} tuff_observer;

/* Reads all of a step from the files, past any cache, on the reader's threads. It checks every
 * checksum, even with verify=off. BP has no checksums, so there it only parses and decodes.
 * observer may be NULL. TUFF_OK means that the whole step can be read.
 *
 * Failure: It reports all damage to the observer, and then returns the status and message of the
 *          first that is not TUFF_LOST_COPY. */
TUFF_API tuff_status tuff_verify_step(tuff_reader *reader, uint64_t step,
                                      const tuff_observer *observer);
/* The same for all steps, and for what belongs to no step. Its time grows only with the size of the
 * dataset. If a step inherits several lost attributes from an earlier one, only one of them is
 * reported again for it. */
TUFF_API tuff_status tuff_verify(tuff_reader *reader, const tuff_observer *observer);
/* Finds the last step that can be read whole, by verifying backwards from the end. To restart from
 * it, open a writer with TUFF_APPEND, and with the option keep_steps set to *step + 1.
 *
 * Failure: TUFF_ERR_NOT_FOUND if no step is whole. A step that cannot be checked may still be good,
 *          so the search does not pass over it, and fails with TUFF_ERR_IO or
 *          TUFF_ERR_UNSUPPORTED. */
TUFF_API tuff_status tuff_find_last_good_step(tuff_reader *reader, uint64_t *step);

/* ---- Ranks without MPI, and archives without a file ------------------------------------- */

/* The ranks that share memory with this one. */
typedef struct tuff_node {
    int32_t index, count; /* this node among all nodes */
    int32_t rank, size;   /* this rank among the node's */
    void *memory;
} tuff_node;

#define TUFF_MAX_MESSAGE 65536

/* How ranks reach each other. You need this only if your ranks are not MPI's, since the calls of
 * tuff_mpi.h fill it from a communicator.
 *
 * Messages between two ranks must arrive in order. Each has from 1 to TUFF_MAX_MESSAGE bytes, and
 * is received with the size that it was sent with. If send or receive has waited for more than
 * `seconds`, it returns TUFF_ERR_TIMEOUT and must not touch data again; tuff may then repeat a
 * receive. A negative `seconds` means no limit. */
typedef struct tuff_comm {
    uint64_t struct_size;
    void *context;
    int32_t rank, size;
    tuff_status (*send)(void *context, int32_t to, const void *data, uint64_t size, double seconds);
    tuff_status (*receive)(void *context, int32_t from, void *data, uint64_t size, double seconds);
    /* Collective, and called at most once. It fills node, whose memory must be `size` bytes of
     * zeros that the node's ranks share until release. */
    tuff_status (*share)(void *context, uint64_t size, tuff_node *node);
    /* Called exactly once and last, even if opening fails. It is collective unless abandoned is
     * set. In that case other ranks may be dead, and it must not wait for them. */
    void (*release)(void *context, int32_t abandoned);
    /* If this is not 0, the callbacks may run on a thread of tuff's while the program goes on.
     * They still run one at a time. */
    int32_t any_thread;
} tuff_comm;

/* The collective calls of tuff_mpi.h, over any transport. comm is copied. */
TUFF_API tuff_status tuff_writer_open_comm(const tuff_comm *comm, const char *path, tuff_mode mode,
                                           const char *options, tuff_writer **writer);
TUFF_API tuff_status tuff_reader_open_comm(const tuff_comm *comm, const char *path,
                                           const char *options, tuff_reader **reader);
TUFF_API tuff_status tuff_load_step_comm(const tuff_comm *comm, tuff_reader *reader, uint64_t step);

/* Copies `size` bytes from that offset of an archive, and sets *done to `size` if it has succeeded.
 * It may be called from several threads at once, during any call on the reader. */
typedef void (*tuff_byte_reader)(void *context, uint64_t offset, void *to, uint64_t size,
                                 uint64_t *done);
/* Opens a ZIP archive of `size` bytes that the program reads itself, from memory or a store of its
 * own. context must live until the reader is closed, and name is for messages. The call is
 * collective unless comm is NULL. */
TUFF_API tuff_status tuff_reader_open_archive(const tuff_comm *comm, tuff_byte_reader read,
                                              void *context, uint64_t size, const char *name,
                                              const char *options, tuff_reader **reader);

#ifdef __cplusplus
}
#endif
#endif
