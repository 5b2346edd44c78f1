/* Destructors under MPI. With an argument, MPI runs at MPI_THREAD_MULTIPLE. */
#include <tuff_mpi.hpp>

#include "checks.hpp"

static int rank, ranks;
static test_text path;

/* Step 0 is whole, and step 1 is begun. */
static tuff::Writer begin(const char *options)
{
    path = test_path("ranks.tuff");
    MPI_Bcast(&path, sizeof path, MPI_BYTE, 0, MPI_COMM_WORLD);
    tuff::Writer writer = tuff::open_writer(MPI_COMM_WORLD, path.text, TUFF_CREATE, options);
    writer.put("x", {ranks}, {rank}, {1}, &rank);
    writer.commit();
    writer.put("x", {ranks}, {rank}, {1}, &rank);
    return writer;
}

static void check_only_first_step(bool closed)
{
    const tuff::Reader reader = tuff::open_reader(MPI_COMM_WORLD, path.text);
    tuff::load_step(MPI_COMM_WORLD, reader, 0);
    CHECK(reader.step_count() == 1 && (reader.inquire_dataset().closed != 0) == closed);
    CHECK((reader.read<int>("x", 0) == std::vector<int>{0, 1, 2}));
}

static void one_rank_throws(const char *options, int thrower, bool others_close)
{
    try {
        tuff::Writer writer = begin(options);
        if (rank == thrower)
            throw Mishap();
        if (others_close)
            CHECK_THROWS(TUFF_ERR_CONFLICT, "in abandon", writer.close())
        else
            CHECK_THROWS(TUFF_ERR_CONFLICT, "in abandon", writer.commit(), writer.wait())
        writer.abandon();
    } catch (const Mishap &) {
    }
    check_only_first_step(false);
}

static void all_ranks_throw(const char *options)
{
    CHECK_MISHAP({
        const tuff::Writer writer = begin(options);
        throw Mishap();
    });
    check_only_first_step(true);
}

/* They wait for it in a call of their own, so a destructor that waited for them would hang. */
static void the_others_are_elsewhere()
{
    tuff::Writer kept;
    try {
        tuff::Writer writer = begin("sync=none");
        if (rank == 1)
            throw Mishap();
        kept = std::move(writer);
    } catch (const Mishap &) {
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 1)
        CHECK_THROWS(TUFF_ERR_CONFLICT, "rank 1 has abandoned", kept.commit())
    kept.abandon();
    check_only_first_step(false);
}

int main(int argc, char **argv)
{
    int level = argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (const char *options : {"sync=none", "sync=none,async=on,memory=1MiB"}) {
        for (int thrower = 0; thrower < ranks; thrower++)
            for (bool others_close : {false, true})
                one_rank_throws(options, thrower, others_close);
        all_ranks_throw(options);
    }
    if (argc == 1)
        the_others_are_elsewhere();
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "reader", tuff::load_step(MPI_COMM_WORLD, tuff::Reader(), 0))

    const tuff::Writer outlives_mpi = begin("sync=none,async=on,memory=1MiB");
    MPI_Finalize();
    CHECK(!outlives_mpi.is_open());
    if (rank == 0)
        CHECK(tuff::Reader(path.text).step_count() == 2);
}
