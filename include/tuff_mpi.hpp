/* tuff.hpp under MPI; link with libtuff_mpi. These calls are collective, as in tuff_mpi.h. */
#ifndef TUFF_MPI_HPP
#define TUFF_MPI_HPP

#include "tuff.hpp"
#include "tuff_mpi.h"

namespace tuff
{
namespace detail
{

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the newest first. This one ends
 * a writer then, whose destructor would come too late. */
class finalize_hook
{
public:
    explicit finalize_hook(std::shared_ptr<writer_state> state) : state_(std::move(state))
    {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_writer, &key_, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key_, state_.get());
    }
    finalize_hook(const finalize_hook &) = delete;
    finalize_hook &operator=(const finalize_hook &) = delete;
    ~finalize_hook()
    {
        int finalized = 0;
        MPI_Finalized(&finalized);
        if (finalized)
            return;
        MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
        MPI_Comm_free_keyval(&key_);
    }

private:
    static int end_writer(MPI_Comm, int, void *state, void *)
    {
        static_cast<writer_state *>(state)->end();
        return MPI_SUCCESS;
    }

    std::shared_ptr<writer_state> state_;
    int key_ = MPI_KEYVAL_INVALID;
};

struct mpi_access {
    static Writer open(MPI_Comm comm, const char *path, tuff_mode mode, const char *options)
    {
        Writer writer(nullptr);
        check(tuff_writer_open_mpi(comm, path, mode, options, &writer.state_->handle));
        writer.finalize_hook_ = std::make_shared<finalize_hook>(writer.state_);
        return writer;
    }
};

} // namespace detail

/* If the writer is still open at MPI_Finalize, it ends there as it would in its destructor. */
inline Writer open_writer(MPI_Comm comm, const Text &path, tuff_mode mode, const Text &options = {})
{
    return detail::mpi_access::open(comm, path.c_str(), mode, options.c_str());
}

inline Reader open_reader(MPI_Comm comm, const Text &path, const Text &options = {})
{
    tuff_reader *reader = nullptr;
    check(tuff_reader_open_mpi(comm, path.c_str(), options.c_str(), &reader));
    return Reader(reader);
}

inline void load_step(MPI_Comm comm, const Reader &reader, uint64_t step)
{
    /* Without a reader, this rank still takes part, and all get the error. */
    check(tuff_load_step_mpi(comm, reader.is_open() ? reader.handle() : nullptr, step));
}

} // namespace tuff

#endif
