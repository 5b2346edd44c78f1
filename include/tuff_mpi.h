/* tuff's calls that take a communicator. Link with libtuff_mpi; all other calls are in tuff.h.
 *
 * All of these are collective. Every rank of comm calls with the same path, mode and step, and gets
 * the same status and message, unless one has timed out. tuff works on a duplicate of comm, so its
 * messages never meet yours. It calls MPI only from the calling thread, unless the writer has
 * async=on and MPI was started with MPI_THREAD_MULTIPLE.
 *
 * The program must use the kind of MPI that the library was built with. If one has Open MPI and the
 * other MPICH, the program ends with a message as it starts. */
#ifndef TUFF_MPI_H
#define TUFF_MPI_H

#include <mpi.h>

#include "tuff.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As tuff_writer_open, for all ranks of comm. Rank 0's options sync, async, counters, subfiles,
 * keep_steps, keep_last, keep_every and timeout hold for all ranks. The other options are each
 * rank's own. Close the writer before MPI_Finalize. */
TUFF_API tuff_status tuff_writer_open_mpi(MPI_Comm comm, const char *path, tuff_mode mode,
                                          const char *options, tuff_writer **writer);

/* As tuff_reader_open, but only rank 0 reads the index, and all ranks see the same steps. The
 * reader does not keep the communicator, so its reads and tuff_reader_close are independent. */
TUFF_API tuff_status tuff_reader_open_mpi(MPI_Comm comm, const char *path, const char *options,
                                          tuff_reader **reader);

/* Spares the file system when many ranks read the same step, as in a restart. Rank 0 reads that
 * step's metadata and sends it to all ranks. Until another step is loaded, their reads of this one
 * touch only subfiles. Without this call, each rank reads the metadata that it needs by itself.
 *
 * If rank 0 has refreshed its reader, all ranks also get to see the new steps. */
TUFF_API tuff_status tuff_load_step_mpi(MPI_Comm comm, tuff_reader *reader, uint64_t step);

#ifdef __cplusplus
}
#endif
#endif
