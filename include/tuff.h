/* tuff: self-describing, block-structured parallel I/O.
 *
 * Unless a call says otherwise:
 * Ranks:     it is independent and does not communicate.
 * Ownership: no pointer is kept after it returns.
 * Threads:   a writer and its variables serve one thread at a time; a reader serves many at once.
 * Failure:   nothing has changed, and tuff_error_message() names the cause.
 *
 * Arrays are in C order, the last dimension fastest; a column-major caller reverses every list of
 * dimensions. `options` is NULL or "key=value,key=value" (docs/reference/options.md). A struct that
 * starts with struct_size can grow: the caller sets that field to the size of the struct it knows,
 * and the library touches no byte beyond. In one that a callback is given, the library has set it.
 */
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

/* Of this header; tuff_version() gives the library's. */
#define TUFF_VERSION_MAJOR 1
#define TUFF_VERSION_MINOR 1
#define TUFF_VERSION_PATCH 0

#define TUFF_MAX_DIMS 32
#define TUFF_MAX_NAME 4096 /* bytes in the name of a variable, or the full name of an attribute */
#define TUFF_LATEST UINT64_MAX /* in place of a step, where a call allows it */
#define TUFF_NO_BLOCK UINT64_MAX
#define TUFF_SIZE_BINS 8

typedef enum tuff_status {
    TUFF_OK = 0,
    TUFF_ERR_ARGUMENT = 1,  /* bad argument or option; wrong number of dimensions */
    TUFF_ERR_NOT_FOUND = 2, /* no such dataset, step, block, or variable in that step */
    TUFF_ERR_EXISTS = 3,
    TUFF_ERR_RANGE = 4,       /* box outside the shape; value that the wanted type cannot hold */
    TUFF_ERR_CONFLICT = 5,    /* ranks, or two definitions, disagree */
    TUFF_ERR_CORRUPT = 6,     /* damaged, truncated or missing part of a dataset */
    TUFF_ERR_UNSUPPORTED = 7, /* newer format, operator not built, stated limit exceeded */
    TUFF_ERR_IO = 8,
    TUFF_ERR_MEMORY = 9,
    TUFF_ERR_BUSY = 10, /* another writer holds the dataset */
    TUFF_ERR_TIMEOUT = 11,
    TUFF_ERR_STALE = 12 /* the dataset was replaced or rolled back under this handle */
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
    TUFF_GLOBAL_ARRAY = 1,
    TUFF_LOCAL_ARRAY = 2,  /* blocks without a place */
    TUFF_JOINED_ARRAY = 3, /* blocks concatenated at commit; reads like a global array */
    TUFF_GLOBAL_VALUE = 4,
    TUFF_LOCAL_VALUE = 5 /* reads like a 1-D global array with one element a block */
} tuff_kind;

typedef enum tuff_mode {
    TUFF_CREATE = 1,  /* TUFF_ERR_EXISTS if the dataset is there */
    TUFF_REPLACE = 2, /* the old dataset, if any, stays whole until the first new step commits */
    TUFF_APPEND = 3   /* continues after the last committed step; creates if missing */
} tuff_mode;

typedef struct tuff_writer tuff_writer;
typedef struct tuff_var tuff_var;
typedef struct tuff_reader tuff_reader;
typedef struct tuff_strings tuff_strings;

/* ---- General ---------------------------------------------------------------------------- */

/* The cause of this thread's last failure. Read it at once: a later call may change the text, even
 * one that succeeds. */
TUFF_API const char *tuff_error_message(void);
TUFF_API const char *tuff_version(void);
/* Bytes in one element; 0 for TUFF_STRING and for what is no type. */
TUFF_API uint64_t tuff_type_size(tuff_type type);
/* NumPy's name ("float64"; "float128" for long double), "string" or "char"; NULL for no type. */
TUFF_API const char *tuff_type_name(tuff_type type);
/* Converts count elements as a read does. To an integer type: exact or TUFF_ERR_RANGE. To a float:
 * rounded, and TUFF_ERR_RANGE on overflow. Complex to real: only with an imaginary part of 0. */
TUFF_API tuff_status tuff_convert(tuff_type from, const void *in, tuff_type to, void *out,
                                  uint64_t count);

/* A list of strings that a call has handed to the caller, who frees it. */
TUFF_API uint64_t tuff_strings_count(const tuff_strings *strings);
/* NUL-terminated and valid until the list is freed; NULL past the end. */
TUFF_API const char *tuff_strings_get(const tuff_strings *strings, uint64_t index);
TUFF_API void tuff_strings_free(tuff_strings *strings);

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

/* How cells get from a device to the host and back. tuff_cuda.h and tuff_hip.h fill it. All
 * callbacks run on the thread that has called tuff, during that call, and must not use the writer.
 */
typedef struct tuff_memory_space {
    uint64_t struct_size;
    void *context;
    /* Both return once the copy is complete. Its host side may be any memory, pinned or not. Puts
     * need only the first, and reads only the second. A failure is returned by the put or read. */
    tuff_status (*to_host)(void *context, tuff_copy *copy);
    tuff_status (*to_device)(void *context, tuff_copy *copy);
    /* Optional: pinned host memory, aligned as malloc's is. After NULL, tuff uses its own. A writer
     * may keep such memory until it closes, so context must be valid until then. */
    void *(*allocate)(void *context, uint64_t size);
    void (*release)(void *context, void *memory);
} tuff_memory_space;

/* ---- Writing ---------------------------------------------------------------------------- */

/* Opens a serial writer. The parent of path must exist. Something at path that is neither a tuff
 * dataset nor an empty directory is never touched: TUFF_ERR_EXISTS. */
TUFF_API tuff_status tuff_writer_open(const char *path, tuff_mode mode, const char *options,
                                      tuff_writer **writer);
/* The number of the open step. */
TUFF_API uint64_t tuff_writer_step(const tuff_writer *writer);

/* Defines a global array; ndim 0 (shape NULL) is a global value. Any rank may define a variable at
 * any time. The handle lives until the writer closes; the same definition again returns it, and a
 * different one is TUFF_ERR_CONFLICT. A shape of no cells puts the variable in the open step. */
TUFF_API tuff_status tuff_define_array(tuff_writer *writer, const char *name, tuff_type type,
                                       int32_t ndim, const uint64_t *shape, const char *options,
                                       tuff_var **var);
/* Defines a local array; ndim 0 is a local value. */
TUFF_API tuff_status tuff_define_local(tuff_writer *writer, const char *name, tuff_type type,
                                       int32_t ndim, const char *options, tuff_var **var);
/* Defines an array whose blocks are concatenated along axis, in block order. shape[axis] is
 * ignored; in every other dimension a block that is not null spans the shape. */
TUFF_API tuff_status tuff_define_joined(tuff_writer *writer, const char *name, tuff_type type,
                                        int32_t ndim, const uint64_t *shape, int32_t axis,
                                        const char *options, tuff_var **var);
/* Sets the shape for the open step and later ones, and puts the variable in the open step.
 * TUFF_ERR_RANGE if a block that this rank has put in the step would not fit. */
TUFF_API tuff_status tuff_set_shape(tuff_var *var, const uint64_t *shape);
/* Sets what cells of a global array that no block covers read as: one element of its type; 0 by
 * default. Like an attribute, it holds for all ranks from the open step on, and ranks that set it
 * in one step must agree. */
TUFF_API tuff_status tuff_set_fill(tuff_var *var, const void *value);

/* Adds one block to the open step. With a zero in count it is a null block: start may be anything
 * and data may be NULL. Local and joined arrays ignore start; values ignore start and count. A
 * global value keeps this rank's last put, and all ranks that put it must agree.
 *
 * Failure: TUFF_ERR_IO or TUFF_ERR_MEMORY loses the step and all later ones, and tuff_commit
 * reports it on every rank. After any other status nothing has changed. */
TUFF_API tuff_status tuff_put(tuff_var *var, const uint64_t *start, const uint64_t *count,
                              const void *data);
/* As tuff_put, for a block that lies at memory_start in a larger array (ghost cells). */
TUFF_API tuff_status tuff_put_from(tuff_var *var, const uint64_t *start, const uint64_t *count,
                                   const uint64_t *memory_shape, const uint64_t *memory_start,
                                   const void *data);
/* Fills out with a box of a block; start counts from the block's corner. */
typedef tuff_status (*tuff_producer)(void *context, const uint64_t *start, const uint64_t *count,
                                     void *out);
/* As tuff_put, for an array's block that is not in memory: produce is asked for each part once, a
 * few MiB at a time, on the calling thread, and must not use the writer. Meanwhile another thread
 * writes the part before. If produce fails, its status is returned and the block is left out. */
TUFF_API tuff_status tuff_put_streamed(tuff_var *var, const uint64_t *start, const uint64_t *count,
                                       tuff_producer produce, void *context);
/* From now on, the data of this variable's tuff_put and tuff_put_from lies in that memory space,
 * which is copied; with NULL, in the host's memory again. A put returns once it has no more need of
 * the data. If a copy fails, its status is returned and the block is left out. */
TUFF_API tuff_status tuff_set_memory_space(tuff_var *var, const tuff_memory_space *memory_space);
/* Puts a value of type TUFF_STRING. */
TUFF_API tuff_status tuff_put_string(tuff_var *var, const char *text);

/* Sets an attribute from the open step on. With a variable, its full name is "variable/name";
 * with NULL, name. ndim is 0 for a scalar (count 1) or 1 for an array of any count. Ranks that set
 * one attribute in one step must agree. */
TUFF_API tuff_status tuff_set_attribute(tuff_writer *writer, const char *variable, const char *name,
                                        tuff_type type, int32_t ndim, uint64_t count,
                                        const void *data);
TUFF_API tuff_status tuff_set_string_attribute(tuff_writer *writer, const char *variable,
                                               const char *name, int32_t ndim, uint64_t count,
                                               const char *const *texts);

/* Ends the open step and begins the next. TUFF_OK means that readers can see the step.
 *
 * Ranks:   collective; all get the same status and message, a timeout aside.
 * Failure: TUFF_ERR_CONFLICT drops the step, its attributes included, and the writer stays usable;
 *          a variable that was never committed may then be defined anew. After any other status,
 *          or if some ranks were closing, the writer can only be closed. After TUFF_ERR_TIMEOUT
 *          the job should abort. */
TUFF_API tuff_status tuff_commit(tuff_writer *writer);
/* With async=on, puts copy their blocks, and a commit's TUFF_OK means only that the step is
 * accepted. The next commit, abort, wait or close completes it first, and returns its failure; if
 * that is a conflict, only that step is dropped, and the call still does its own work.
 *
 * Collective. Returns once the accepted step, if any, is committed. The open step stays open. */
TUFF_API tuff_status tuff_wait(tuff_writer *writer);
/* Collective. As tuff_wait if that needs no waiting for data to be written; done tells whether it
 * was so. Where commits run wholly in the background (MPI_THREAD_MULTIPLE) it does not communicate:
 * ranks may see done at different calls, and a failure comes again from the next call above. */
TUFF_API tuff_status tuff_test(tuff_writer *writer, int32_t *done);
/* Collective. Drops the open step, with its attributes and fill values. Shapes stay as set. */
TUFF_API tuff_status tuff_abort(tuff_writer *writer);
/* Collective. Commits the open step if any variable is in it; attributes without a step are kept
 * as the dataset's latest. A replace or rollback that wrote neither leaves the old dataset. Frees
 * the writer and its variables even on failure. NULL is allowed. */
TUFF_API tuff_status tuff_writer_close(tuff_writer *writer);
/* Frees the writer of a rank that cannot go on, whatever the others are doing. The open step is
 * never committed. If all ranks call this, it is tuff_abort and tuff_writer_close. If not, the
 * others' next collective call fails with TUFF_ERR_CONFLICT, and their writers can only be closed.
 * It waits that many seconds for them (negative: no limit), and then leaves them word. With
 * async=on, an accepted step is committed first, unless that takes ranks that have not come.
 *
 * Failure: that of the accepted step or, if all ranks have come, of the abort or close. The writer
 *          is freed even then. NULL is allowed. */
TUFF_API tuff_status tuff_writer_abandon(tuff_writer *writer, double seconds);

/* ---- Reading ---------------------------------------------------------------------------- */

/* Opens the steps that are committed now. */
TUFF_API tuff_status tuff_reader_open(const char *path, const char *options, tuff_reader **reader);
/* No other call on the reader may be running. NULL is allowed. */
TUFF_API void tuff_reader_close(tuff_reader *reader);
/* One more than the number of the last step. */
TUFF_API uint64_t tuff_step_count(const tuff_reader *reader);
/* The first step from this one on that has not been deleted by keep_last or `tuff prune`. To visit
 * the steps that are there:
 *
 *     for (s = tuff_next_step(r, 0); s < tuff_step_count(r); s = tuff_next_step(r, s + 1))
 *
 * Any call for a deleted step is TUFF_ERR_NOT_FOUND. A reader learns of a deletion when it is
 * refreshed, or when it misses the step's files; if that step was its last, calls for TUFF_LATEST
 * are TUFF_ERR_STALE until it is refreshed. */
TUFF_API uint64_t tuff_next_step(tuff_reader *reader, uint64_t step);

typedef struct tuff_dataset_info {
    uint64_t struct_size;
    const char *format;  /* such as "tuff"; a constant */
    uint64_t first_step; /* the first that is there; see tuff_next_step */
    uint64_t step_count;
    int32_t format_version;
    int32_t closed; /* 0 while a writer has it open, or if that writer died */
    /* Not 0. An append or a rollback keeps it; a dataset that is written anew has another. */
    uint64_t id;
    uint64_t kept_steps; /* step_count, less the steps that were deleted */
} tuff_dataset_info;

typedef struct tuff_step_info {
    uint64_t struct_size;
    uint64_t ranks;
    uint64_t subfiles; /* the most that the ranks could use */
    /* Differs in a step of this number that is written after a rollback. So the dataset's id, the
     * generation and the step's number together stand for the step's content. */
    uint64_t generation;
    /* Stored bytes of static and incremental variables that an earlier step of the generation
     * wrote, and that this one did not write again. */
    uint64_t shared_bytes;
} tuff_step_info;

/* Room for one element of any type, at its first byte. */
typedef struct tuff_element {
    uint64_t bits[2];
} tuff_element;

/* Min and max are in the variable's type. They skip NaN and null blocks; has_range is 0 where
 * there are none, and for complex numbers and strings. */
typedef struct tuff_variable_info {
    uint64_t struct_size;
    tuff_type type;
    tuff_kind kind;
    int32_t ndim;      /* as a read gives it: 1 for a local value */
    int32_t join_axis; /* of a joined array, else 0 */
    uint64_t block_count;
    uint64_t null_count;
    uint64_t raw_bytes;
    uint64_t stored_bytes; /* after the operator, without tables and checksums */
    int32_t has_range;
    tuff_element min, max, fill;
    uint64_t shape[TUFF_MAX_DIMS]; /* zeros for a local array */
    int32_t is_static;
    uint64_t put_step; /* this step or, for a static variable, the one in which it last changed */
} tuff_variable_info;

typedef struct tuff_block_info {
    uint64_t struct_size;
    uint64_t rank;
    uint64_t null_run; /* null blocks in a row from this one on; 0 if it has cells */
    uint64_t raw_bytes;
    uint64_t stored_bytes;
    const char *operator_name; /* "none", "blosc", "zfp"...; valid until the reader closes */
    int32_t has_range;
    tuff_element min, max;
    uint64_t start[TUFF_MAX_DIMS]; /* zeros for a local array */
    uint64_t count[TUFF_MAX_DIMS];
    uint64_t tile[TUFF_MAX_DIMS]; /* the count of the parts that are read whole; 0s if it is null */
} tuff_block_info;

typedef struct tuff_attribute_info {
    uint64_t struct_size;
    tuff_type type;
    int32_t ndim; /* 0 for a scalar, 1 for an array */
    uint64_t count;
} tuff_attribute_info;

TUFF_API tuff_status tuff_inquire_dataset(tuff_reader *reader, tuff_dataset_info *info);
TUFF_API tuff_status tuff_inquire_step(tuff_reader *reader, uint64_t step, tuff_step_info *info);
/* The variables in a step, sorted by their bytes; with TUFF_LATEST, those of all steps. */
TUFF_API tuff_status tuff_list_variables(tuff_reader *reader, uint64_t step, tuff_strings **names);

/* What a variable is, without the cost of its blocks. Valid during the visit. */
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
/* Visits the variables in a step, in any order. The visitor must not use the reader. */
TUFF_API tuff_status tuff_outline_step(tuff_reader *reader, uint64_t step,
                                       tuff_outline_visitor visit, void *context);
/* TUFF_ERR_NOT_FOUND if the variable is not in that step. */
TUFF_API tuff_status tuff_inquire_variable(tuff_reader *reader, const char *name, uint64_t step,
                                           tuff_variable_info *info);
/* Blocks are numbered by rank, then by order of put, null blocks included. */
TUFF_API tuff_status tuff_inquire_block(tuff_reader *reader, const char *name, uint64_t step,
                                        uint64_t block, tuff_block_info *info);

/* Reads a box of one step, converted to type (see tuff_convert), into out. Writes exactly the
 * product of count elements: with a zero in count it succeeds at any start and writes nothing, and
 * out may be NULL. Where blocks overlap the highest number wins. Cells in no block read as the fill
 * value, or with gaps=error are TUFF_ERR_NOT_FOUND. After a failure the elements are unspecified.
 */
TUFF_API tuff_status tuff_read(tuff_reader *reader, const char *name, uint64_t step, int32_t ndim,
                               const uint64_t *start, const uint64_t *count, tuff_type type,
                               void *out);
/* Reads one whole block; capacity is in elements (TUFF_ERR_RANGE if too few). */
TUFF_API tuff_status tuff_read_block(tuff_reader *reader, const char *name, uint64_t step,
                                     uint64_t block, tuff_type type, void *out, uint64_t capacity);

/* Selects cells start + i * stride, for i below count, in each dimension. */
typedef struct tuff_selection {
    uint64_t struct_size;
    int32_t ndim;
    int32_t in_block; /* not 0: start counts from the corner of `block`; needed for local arrays */
    uint64_t block;
    const uint64_t *start; /* NULL: zeros */
    const uint64_t *count;
    const uint64_t *stride;       /* NULL: ones */
    const uint64_t *memory_shape; /* NULL, or out has this shape, and other cells are untouched */
    const uint64_t *memory_start; /* where the cells go in memory_shape; NULL: zeros */
    const tuff_memory_space *memory_space; /* where out lies; NULL: in the host's memory */
} tuff_selection;

/* As tuff_read, for any selection and for step_count steps, which follow each other in out. The
 * variable must be in each of them and the selection must fit each, or nothing is written. */
TUFF_API tuff_status tuff_read_selection(tuff_reader *reader, const char *name, uint64_t first_step,
                                         uint64_t step_count, const tuff_selection *selection,
                                         tuff_type type, void *out);

/* Takes a box of a selection, whose cells are valid during the call; start counts selected cells
 * from the selection's corner. */
typedef tuff_status (*tuff_consumer)(void *context, const uint64_t *start, const uint64_t *count,
                                     const void *cells);
/* As tuff_read_selection for one step, without a buffer for it all: consume is given each part
 * once, in any order, a few MiB or one tile at a time, on the calling thread. Meanwhile other
 * threads read the next part. If consume fails, the read ends with its status. The selection's
 * three memory fields must be NULL. */
TUFF_API tuff_status tuff_read_streamed(tuff_reader *reader, const char *name, uint64_t step,
                                        const tuff_selection *selection, tuff_type type,
                                        tuff_consumer consume, void *context);

/* Reads from a block of an array that this rank has put in the open step. The selection is
 * in_block, and counts this rank's puts of the variable. With async=on, it waits until the rank's
 * blocks are written, and is TUFF_ERR_BUSY while an earlier step is in flight. */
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

/* Does all of these reads, on the reader's threads and in any order, and sets each one's status.
 * Returns that of the first in the list that failed. No two may write to the same cell. */
TUFF_API tuff_status tuff_read_batch(tuff_reader *reader, tuff_request *requests, uint64_t count);

/* Any status but TUFF_OK ends the search, which returns it. The visitor may use the reader. */
typedef tuff_status (*tuff_box_visitor)(void *context, uint64_t block, const uint64_t *start,
                                        const uint64_t *count);
/* Visits disjoint boxes that hold every cell whose value is from *low to *high, and maybe others.
 * The bounds are elements of type, or NULL for none. It uses min and max, and reads no tile. A box
 * lies in one block, or is unwritten (TUFF_NO_BLOCK; not with gaps=error) and has the fill value.
 * For a local array, start counts from the block's corner. */
TUFF_API tuff_status tuff_find_boxes(tuff_reader *reader, const char *name, uint64_t step,
                                     tuff_type type, const void *low, const void *high,
                                     tuff_box_visitor visit, void *context);

/* Reads a value of type TUFF_STRING: one string for each block. */
TUFF_API tuff_status tuff_read_strings(tuff_reader *reader, const char *name, uint64_t step,
                                       tuff_strings **texts);

/* The attribute calls take a step or TUFF_LATEST. With variable NULL, names are full names; else
 * they are what follows "variable/", and the list leaves out those with a further '/'. */
TUFF_API tuff_status tuff_list_attributes(tuff_reader *reader, const char *variable, uint64_t step,
                                          tuff_strings **names);
TUFF_API tuff_status tuff_inquire_attribute(tuff_reader *reader, const char *variable,
                                            const char *name, uint64_t step,
                                            tuff_attribute_info *info);
/* capacity is in elements (TUFF_ERR_RANGE if too few). */
TUFF_API tuff_status tuff_read_attribute(tuff_reader *reader, const char *variable,
                                         const char *name, uint64_t step, tuff_type type, void *out,
                                         uint64_t capacity);
TUFF_API tuff_status tuff_read_string_attribute(tuff_reader *reader, const char *variable,
                                                const char *name, uint64_t step,
                                                tuff_strings **texts);
/* The full names of the attributes that are new or changed since the kept step before; with
 * TUFF_LATEST, since the last step. Its cost follows the changes, not all attributes. */
TUFF_API tuff_status tuff_list_changed_attributes(tuff_reader *reader, uint64_t step,
                                                  tuff_strings **names);

/* What one rank did for one step. Bin 0 of a histogram is below 64 bytes, bin i is from 8^(i+1),
 * and the last has no end. What a commit does after its rank's own data is out, and its time for
 * the caller, count towards the next step; so do the times and file bytes of a dropped step. */
typedef struct tuff_counters {
    uint64_t struct_size;
    double unix_time; /* when rank 0 stored the step */
    uint64_t raw_bytes, stored_bytes;
    uint64_t file_bytes; /* with tables and padding; for rank 0, with metadata and mirror too */
    uint64_t blocks, null_blocks;
    uint64_t put_sizes[TUFF_SIZE_BINS];   /* of blocks that are not null */
    uint64_t write_sizes[TUFF_SIZE_BINS]; /* of system calls */
    /* The caller's time: before the first put; from there to the commit; in collective calls. */
    double seconds_between, seconds_putting, seconds_collective;
    /* Work within those times or, with async=on, beside them. Waiting is for other ranks. */
    double seconds_operator, seconds_writing, seconds_syncing, seconds_waiting;
    double seconds_opening;  /* the caller's, in a writer's first step */
    uint64_t operator_bytes; /* of raw_bytes, those of variables that have an operator */
} tuff_counters;

/* Gives the number of ranks and, unless capacity is 0, their counters (TUFF_ERR_RANGE if there is
 * too little room); the first one's struct_size holds for all. TUFF_LATEST is what followed the
 * last step until the close. TUFF_ERR_NOT_FOUND if none were recorded. */
TUFF_API tuff_status tuff_read_counters(tuff_reader *reader, uint64_t step, tuff_counters *counters,
                                        uint64_t capacity, uint64_t *ranks);

/* Takes in the steps committed since the reader was opened, and whether the writer has closed.
 * TUFF_ERR_STALE if steps that it knew were replaced or rolled back. */
TUFF_API tuff_status tuff_reader_refresh(tuff_reader *reader);
/* Refreshes until step is there. TUFF_ERR_NOT_FOUND if it is deleted or the writer has closed;
 * TUFF_ERR_TIMEOUT after that many seconds, or never if they are negative. */
TUFF_API tuff_status tuff_wait_for_step(tuff_reader *reader, uint64_t step, double seconds);

/* ---- Verifying -------------------------------------------------------------------------- */

typedef enum tuff_loss {
    TUFF_LOST_COPY = 1,      /* a header, or one copy of what is stored twice; no read needs it */
    TUFF_LOST_CELLS = 2,     /* a box of one block */
    TUFF_LOST_VARIABLE = 3,  /* its blocks or values in that step */
    TUFF_LOST_ATTRIBUTE = 4, /* without a name, the list of attributes */
    TUFF_LOST_STEP = 5       /* its record, or its list of variables */
} tuff_loss;

/* It and what it points to are valid during the callback only. */
typedef struct tuff_damage {
    uint64_t struct_size;
    tuff_loss loss;
    tuff_status status;  /* TUFF_ERR_CORRUPT, TUFF_ERR_IO or TUFF_ERR_UNSUPPORTED */
    uint64_t step;       /* TUFF_LATEST for what belongs to no step */
    const char *file;    /* in the dataset's directory; NULL if unknown */
    const char *name;    /* of the variable or attribute, or NULL */
    const char *message; /* the cause; for a box, that of its first tile */
    /* For TUFF_LOST_CELLS. The box is in the variable's shape; for a local array, in the block. */
    uint64_t block;
    int32_t ndim;
    const uint64_t *start, *count;
} tuff_damage;

/* Each callback may be NULL. They are called on the calling thread, in the order of the steps, and
 * may use the reader. A status other than TUFF_OK ends the call, which returns it. */
typedef struct tuff_observer {
    uint64_t struct_size;
    void *context;
    tuff_status (*damage)(void *context, const tuff_damage *damage);
    /* About that many more stored bytes have been checked. */
    tuff_status (*progress)(void *context, uint64_t bytes);
} tuff_observer;

/* Reads all of a step anew from the files, on the reader's threads, and checks every checksum,
 * whatever the option `verify` says. A format without checksums is only parsed and decoded.
 * observer may be NULL.
 *
 * Failure: the status and message of the first damage that is not TUFF_LOST_COPY, once all has
 *          been reported. So TUFF_OK means that the whole step reads. */
TUFF_API tuff_status tuff_verify_step(tuff_reader *reader, uint64_t step,
                                      const tuff_observer *observer);
/* The same for all steps and for what belongs to none, at a cost that follows the dataset's size.
 * Of lost attributes that a step inherits, only one is reported again. */
TUFF_API tuff_status tuff_verify(tuff_reader *reader, const tuff_observer *observer);
/* Verifies from the last step backwards, until one reads whole. To restart from it, append with
 * keep_steps one higher.
 *
 * Failure: TUFF_ERR_NOT_FOUND if there is none. A step that cannot be checked (TUFF_ERR_IO,
 *          TUFF_ERR_UNSUPPORTED) may be good, so it is not passed over: the call fails. */
TUFF_API tuff_status tuff_find_last_good_step(tuff_reader *reader, uint64_t *step);

/* ---- Ranks without MPI ------------------------------------------------------------------ */

/* The ranks that share memory with this one. */
typedef struct tuff_node {
    int32_t index, count; /* this node among all nodes */
    int32_t rank, size;   /* this rank among the node's */
    void *memory;
} tuff_node;

#define TUFF_MAX_MESSAGE 65536

/* How ranks reach each other. tuff_mpi.h fills this from a communicator; any transport can.
 * Messages between two ranks arrive in order, and are received with the size they were sent with,
 * 1 to TUFF_MAX_MESSAGE. A wait longer than seconds (negative: no limit) is TUFF_ERR_TIMEOUT, after
 * which data is not touched again; a receive may then be repeated. */
typedef struct tuff_comm {
    uint64_t struct_size;
    void *context;
    int32_t rank, size;
    tuff_status (*send)(void *context, int32_t to, const void *data, uint64_t size, double seconds);
    tuff_status (*receive)(void *context, int32_t from, void *data, uint64_t size, double seconds);
    /* Collective, at most once: size zeroed bytes that the node's ranks share until release. */
    tuff_status (*share)(void *context, uint64_t size, tuff_node *node);
    /* Called exactly once, last, even if opening fails. Collective unless abandoned is set; then
     * other ranks may be lost, and it must not wait for them. */
    void (*release)(void *context, int32_t abandoned);
    /* Not 0: the callbacks may run on a thread of tuff's, one at a time, while the caller goes on.
     */
    int32_t any_thread;
} tuff_comm;

/* The collective calls of tuff_mpi.h, over any transport. comm is copied. */
TUFF_API tuff_status tuff_writer_open_comm(const tuff_comm *comm, const char *path, tuff_mode mode,
                                           const char *options, tuff_writer **writer);
TUFF_API tuff_status tuff_reader_open_comm(const tuff_comm *comm, const char *path,
                                           const char *options, tuff_reader **reader);
TUFF_API tuff_status tuff_load_step_comm(const tuff_comm *comm, tuff_reader *reader, uint64_t step);

#ifdef __cplusplus
}
#endif
#endif
