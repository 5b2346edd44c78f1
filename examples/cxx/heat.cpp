/* Heat spreads over a plate that lives in a GPU's memory. Each rank has some of its rows, within a
 * border of ghost cells. The job checkpoints, and can be started again with any number of ranks: it
 * goes on from the last checkpoint, and ends with the same bits.
 *
 *     mpiexec -n 3 heat CHECKPOINTS [TICK]
 *
 * With TICK, the last rank throws an exception in the middle of that tick's checkpoint. */
#include <iostream>
#include <tuff_mpi.hpp>

#include "pretend_gpu.hpp"

constexpr std::size_t side = 96, width = side + 2;
constexpr int ticks = 40, ticks_a_checkpoint = 10;

struct Plate {
    int rank, ranks;
    std::size_t first = side * std::size_t(rank) / std::size_t(ranks);
    std::size_t rows = side * std::size_t(rank + 1) / std::size_t(ranks) - first;
    PretendGpu gpu{(rows + 2) * width};
    int tick = 0;
};

static void begin(Plate &plate)
{
    for (std::size_t i = 1; i <= plate.rows; i++)
        for (std::size_t j = 1; j <= side; j++)
            plate.gpu.cells[i * width + j] = double((plate.first + i) * j % 17) / 3;
}

static void advance(Plate &plate)
{
    std::vector<double> old = plate.gpu.cells;
    int above = plate.rank > 0 ? plate.rank - 1 : MPI_PROC_NULL;
    int below = plate.rank + 1 < plate.ranks ? plate.rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&old[width], width, MPI_DOUBLE, above, 0, &old[(plate.rows + 1) * width], width,
                 MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&old[plate.rows * width], width, MPI_DOUBLE, below, 0, &old[0], width, MPI_DOUBLE,
                 above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (std::size_t i = 1; i <= plate.rows; i++)
        for (std::size_t at = i * width + 1; at <= i * width + side; at++)
            plate.gpu.cells[at] =
                (old[at] + old[at - 1] + old[at + 1] + old[at - width] + old[at + width]) / 5;
    plate.tick++;
}

static void resume(Plate &plate, const char *path, const tuff_memory_space &space)
{
    tuff::Reader reader;
    try {
        reader = tuff::open_reader(MPI_COMM_WORLD, path);
    } catch (const tuff::Error &error) {
        if (error.status() != TUFF_ERR_NOT_FOUND)
            throw;
    }
    if (!reader.is_open() || reader.step_count() == 0)
        return;
    uint64_t last = reader.step_count() - 1;
    tuff::Selection own{{plate.first, 0}, {plate.rows, side}};
    own.memory_shape = {plate.rows + 2, width};
    own.memory_start = {1, 1};
    own.memory_space = &space;
    reader.read_selection("temperature", last, own, plate.gpu.address());
    plate.tick = reader.read_value<int>("tick", last);
    if (plate.rank == 0)
        std::cout << "resuming at tick " << plate.tick << '\n';
}

static void simulate(Plate &plate, const char *path, int fatal_tick)
{
    const tuff_memory_space space = tuff::memory_space(plate.gpu);
    begin(plate);
    resume(plate, path, space);

    tuff::Writer writer = tuff::open_writer(MPI_COMM_WORLD, path, TUFF_APPEND, "operator=lorenzo");
    auto temperature = writer.define_array<double>("temperature", {side, side});
    temperature.set_attribute("units", "K");
    temperature.set_memory_space(space);
    while (plate.tick < ticks) {
        advance(plate);
        if (plate.tick % ticks_a_checkpoint != 0)
            continue;
        writer.put("tick", plate.tick);
        if (plate.tick == fatal_tick && plate.rank + 1 == plate.ranks)
            throw std::runtime_error("the solver has diverged");
        temperature.put_from({plate.first, 0}, {plate.rows, side}, {plate.rows + 2, width}, {1, 1},
                             plate.gpu.address());
        writer.commit();
    }
    writer.close();
}

/* Any bit of any cell changes it, and the number of ranks does not. */
static uint64_t fingerprint(const Plate &plate)
{
    uint64_t sum = 0, bits = 0;
    for (std::size_t at = width; at < (plate.rows + 1) * width; at++) {
        std::memcpy(&bits, &plate.gpu.cells[at], sizeof bits);
        sum += bits * (2 * (plate.first * width + at) + 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    try {
        if (argc < 2 || argc > 3 || ranks > int(side))
            throw std::invalid_argument("usage: heat CHECKPOINTS [TICK], on at most 96 ranks");
        Plate plate{rank, ranks};
        simulate(plate, argv[1], argc == 3 ? std::stoi(argv[2]) : 0);
        uint64_t result = fingerprint(plate);
        if (rank == 0)
            std::cout << "fingerprint at tick " << plate.tick << ": " << std::hex << result << '\n';
    } catch (const std::exception &error) {
        std::cerr << "rank " + std::to_string(rank) + ": " + error.what() + '\n';
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    MPI_Finalize();
}
