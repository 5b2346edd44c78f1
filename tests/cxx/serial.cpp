/* tuff.hpp without MPI. */
#include <deque>
#include <list>
#include <string_view>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "checks.hpp"

using Doubles = std::vector<double>;
using Strings = std::vector<std::string>;
using Source = tuff::Cells<const double>;

struct Half {
    uint16_t bits;
};
template <>
inline constexpr tuff_type tuff::type_of<Half> = TUFF_FLOAT16;

static_assert(tuff::type_of<long> == TUFF_INT64 && tuff::type_of<long long> == TUFF_INT64);
static_assert(tuff::type_of<signed char> == TUFF_INT8 && tuff::type_of<char> == TUFF_CHAR);
static_assert(tuff::type_of<short> == TUFF_INT16 && tuff::type_of<unsigned> == TUFF_UINT32);
static_assert(tuff::type_of<std::complex<float>> == TUFF_COMPLEX64);
static_assert(tuff::type_of<long double> == TUFF_LONG_DOUBLE && !tuff::type_of<Mishap>);

/* What would write wrong bytes does not compile. */
static_assert(std::is_convertible_v<const Doubles &, Source>);
static_assert(!std::is_convertible_v<std::vector<float>, Source>);
static_assert(!std::is_convertible_v<std::deque<double>, Source>);
static_assert(!std::is_convertible_v<std::list<double>, Source>);
static_assert(!std::is_convertible_v<std::vector<Doubles>, Source>);
static_assert(!std::is_convertible_v<void *, Source> && !std::is_convertible_v<double **, Source>);
static_assert(!std::is_convertible_v<std::vector<bool>, tuff::Cells<const bool>>);
static_assert(!std::is_convertible_v<const Doubles &, tuff::Cells<double>>);
static_assert(!std::is_convertible_v<Doubles, tuff::Dims>);
static_assert(!std::is_convertible_v<const char (&)[9], tuff::Dims>, "options are no shape");
static_assert(!std::is_copy_constructible_v<tuff::Writer>);
static_assert(!std::is_copy_constructible_v<tuff::Reader>);
static_assert(std::is_nothrow_move_constructible_v<tuff::Writer>);
static_assert(std::is_nothrow_move_assignable_v<tuff::Reader>);
#if __cplusplus >= 202002L
static_assert(std::is_convertible_v<std::span<const double>, Source>);
static_assert(std::is_convertible_v<const std::span<double>, tuff::Cells<double>>);
#endif

static std::string path;

static tuff::Writer create(const std::string &options = "")
{
    path = test_path("cxx.tuff").text;
    return {path, TUFF_CREATE, "sync=none" + options};
}

static void the_version_is_the_librarys()
{
    CHECK_TEXT(
        test_format("%d.%d.%d", TUFF_VERSION_MAJOR, TUFF_VERSION_MINOR, TUFF_VERSION_PATCH).text,
        tuff_version());
}

static void types_are_deduced()
{
    const std::vector<long long> longs = {-1, 1LL << 60};
    const std::array<std::complex<double>, 1> waves = {{{1, -2}}};
    const bool flags[] = {true, false};
    const float grid[2][2] = {{1, 2}, {3, 4}};
    const std::vector<std::array<double, 3>> points = {{1, 2, 3}, {4, 5, 6}};
    const Half one{0x3c00};
    tuff::Writer writer = create();
    writer.define_array<long>("longs", std::vector<int>{2}).put({0}, {longs.size()}, longs);
    writer.put("waves", {1}, {0}, {1}, waves);
    writer.put("flags", {2}, {0}, {2}, flags);
    writer.put("grid", std::array<short, 2>{2, 2}, {0, 0U}, {2L, 2}, grid);
    writer.put("half", {1}, {0}, {1}, &one);
    writer.define_joined<double>("points", {0, 3}).put({2, 3}, points);
    writer.define_local<double>("local", 1).put({2}, Source(points[1].data(), 2));
    writer.define_local<std::string>("hosts", 0).put(std::string_view("node7", 4));
    writer.put("time", 0.5F);
    writer.put("title", "plate");
    writer.close();

    const tuff::Reader reader(path);
    CHECK(reader.read<long long>("longs", 0) == longs);
    CHECK(reader.read_value<std::complex<double>>("waves", 0) == waves[0]);
    CHECK((reader.read<bool>("flags", 0) == std::vector<bool>{true, false}));
    CHECK((reader.read<double>("grid", 0, {1, 0}, {1, 2}) == Doubles{3, 4}));
    CHECK(reader.inquire_variable("grid", 0).type == TUFF_FLOAT32);
    CHECK(reader.read_value<double>("half", 0) == 1);
    CHECK((reader.shape("points", 0) == tuff::Dims{2, 3}));
    CHECK((reader.read_block<double>("local", 0, 0) == Doubles{4, 5}));
    CHECK(reader.read<std::string>("hosts", 0) == Strings{"node"});
    CHECK(reader.read_value<double>("time", 0) == 0.5);
    CHECK(reader.read_value<std::string>("title", 0) == "plate");
    CHECK(reader.list_variables().size() == 10);
    auto again = points;
    reader.read("points", 0, {1, 0}, {1, 3}, again[0]);
    CHECK(again[0] == points[1]);
    CHECK_THROWS(TUFF_ERR_RANGE, "longs", reader.read<long long>("longs", 0, {1}, {2}));
    CHECK_THROWS(TUFF_ERR_RANGE, "longs", reader.read<bool>("longs", 0));
    CHECK_THROWS(TUFF_ERR_NOT_FOUND, "nothing", reader.shape("nothing", 0));
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "4 elements", reader.read_value<double>("grid", 0));
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "blocks", reader.read<double>("local", 0));
}

/* As a row of a column-major matrix, it has data() and size(), and gaps. */
struct EveryOther {
    using Pair = std::pair<double, double>;
    struct Iterator : std::vector<Pair>::const_iterator {
        const double &operator*() const
        {
            return (*this)->first;
        }
    };
    std::vector<Pair> pairs;
    const double *data() const
    {
        return &pairs[0].first;
    }
    std::size_t size() const
    {
        return pairs.size();
    }
    Iterator begin() const
    {
        return {pairs.begin()};
    }
};

static void sizes_are_checked()
{
    Doubles six(6, 1);
    tuff::Writer writer = create();
    auto x = writer.define_array<double>("x", {4, 4});
    const tuff_status bad = TUFF_ERR_ARGUMENT;
    CHECK_THROWS(bad, "x: the range has 6 elements, where 8", x.put({0, 0}, {2, 4}, six));
    CHECK_THROWS(bad, "where 4", x.put({0, 0}, {2, 2}, six));
    CHECK_THROWS(bad, "has 0 elements", x.put({0, 0}, {1, 1}, Doubles{}));
    CHECK_THROWS(bad, "where 9", x.put_from({0, 0}, {2, 3}, {3, 3}, {0, 0}, six));
    CHECK_THROWS(bad, "6 elements", x.put({0, 0}, {(1ULL << 63) + 3, 2}, six));
    CHECK_THROWS(bad, "start has 1 dimensions, not 2", x.put({0}, {2, 3}, six));
    CHECK_THROWS(bad, "count has 1", x.put({0, 0}, {6}, six));
    CHECK_THROWS(bad, "count has 0", x.put(1.0));
    CHECK_THROWS(bad, "start", x.put({2, 3}, six));
    CHECK_THROWS(bad, "memory start has 1", x.put_from({0, 0}, {1, 1}, {2, 3}, {0}, six));
    CHECK_THROWS(bad, "shape has 3", x.set_shape({1, 2, 3}));
    CHECK_THROWS(bad, "negative: -1", x.put({-1, 0}, {2, 3}, six));
    CHECK_THROWS(bad, "negative: -4", x.set_shape(std::vector<int>{4, -4}));
    CHECK_THROWS(bad, "contiguous", x.put({0, 0}, {1, 2}, EveryOther{{{1, 0}, {2, 0}}}));
    CHECK_THROWS(bad, "NUL", writer.put("s", std::string("a\0b", 3)));
    CHECK_THROWS(TUFF_ERR_RANGE, "x", x.put({3, 3}, {2, 3}, six));
    x.put({9, 9}, {0, 3}, Doubles{});
    x.put_from({1, 1}, {1, 2}, {2, 3}, {1, 1}, Doubles{0, 0, 0, 0, 7, 8});
    x.set_fill(-1);
    writer.close();

    const tuff::Reader reader(path);
    CHECK(reader.inquire_variable("x", 0).block_count == 2);
    CHECK_THROWS(bad, "where 8", reader.read("x", 0, {0, 0}, {2, 4}, six));
    CHECK_THROWS(bad, "start has 1", reader.read("x", 0, {0}, {2, 3}, six));
    CHECK_THROWS(TUFF_ERR_RANGE, "exceeds", reader.read<double>("x", 0, {0, 0}, {1L << 50, 2}));
    CHECK(reader.read<double>("x", 0, {9, 9}, {0, 99}).empty());
    tuff::Selection strided{{1, 0}, {1, 2}, {1, 2}, {2, 3}, {1, 0}};
    reader.read_selection("x", 0, strided, six);
    CHECK((six == Doubles{1, 1, 1, -1, 8, 1}));
    tuff::Selection in_block{{0, 0}, {1, 2}};
    in_block.block = 1;
    reader.read_selection("x", 0, in_block, six.data());
    CHECK(six[0] == 7 && six[1] == 8);
}

static void attributes_take_what_they_are_given()
{
    tuff::Writer writer = create();
    auto x = writer.define_array<double>("x");
    x.put(1);
    x.set_attribute("units", "m");
    x.set_attribute("axes", {"y", "x"});
    writer.set_attribute("dt", 0.25);
    writer.set_attribute("on", true);
    writer.set_attribute("code", std::string("heat"));
    writer.set_attribute("origin", {1.5, 2.5});
    writer.set_attribute("none", Doubles{});
    writer.set_attribute("names", std::list<std::string>{"", "é"});
    const double *pointer = nullptr;
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "size", writer.set_attribute("p", pointer));
    writer.close();

    const tuff::Reader reader(path);
    CHECK(reader.read_attribute<std::string>("x/units") == "m");
    CHECK((reader.read_attribute_array<std::string>("x/axes") == Strings{"y", "x"}));
    CHECK(reader.read_attribute<double>("dt", 0) == 0.25 && reader.read_attribute<bool>("on"));
    CHECK(reader.inquire_attribute("code").ndim == 0 && reader.inquire_attribute("dt").ndim == 0);
    CHECK((reader.read_attribute_array<double>("origin") == Doubles{1.5, 2.5}));
    CHECK(reader.read_attribute_array<double>("none").empty());
    CHECK((reader.read_attribute_array<std::string>("names") == Strings{"", "é"}));
    CHECK(reader.list_attributes().size() == 8);
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "2 elements", reader.read_attribute<double>("origin"));
}

static void handles_move_and_close()
{
    tuff::Var<double> x;
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "empty", x.put(1));
    {
        tuff::Writer first = create();
        x = first.define_array<double>("x");
        tuff::Writer second = std::move(first);
        CHECK_THROWS(TUFF_ERR_ARGUMENT, "moved", first.commit());
        first.close();
        x.put(1);
        second.commit();
        x.put(2);
        second.abort();
        CHECK(second.step() == 1 && second.is_open() && !first.is_open());
        x.put(3);
        second = {};
        CHECK_THROWS(TUFF_ERR_ARGUMENT, "closed", x.put(4));
        second = tuff::Writer(path, TUFF_APPEND);
        x = second.define_array<double>("x");
        x.put(5);
    }
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "closed", x.set_attribute("a", 1));

    tuff::Reader reader(path), other = std::move(reader);
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "moved", reader.step_count());
    CHECK((other.steps() == std::vector<uint64_t>{0, 1, 2}) && other.inquire_dataset().closed);
    CHECK(other.read_value<double>("x", 1) == 3 && other.read_value<double>("x", 2) == 5);
    CHECK(other.has_variable("x", 2) && !other.has_variable("y", 2));
    tuff::Selection all_steps;
    all_steps.step_count = 3;
    Doubles history(3);
    other.read_selection("x", 0, all_steps, history);
    CHECK((history == Doubles{1, 3, 5}));
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "where 3", other.read_selection("x", 0, all_steps, Doubles(1)));
    other.refresh();
    other.verify();
    CHECK(other.find_last_good_step() == 2);
    CHECK_THROWS(TUFF_ERR_NOT_FOUND, "", other.wait_for_step(3));
    other.close();
    CHECK(!other.is_open());
    CHECK_THROWS(TUFF_ERR_EXISTS, "cxx.tuff", tuff::Writer(path, TUFF_CREATE));
}

/* A program's last words: a whole step, written while an exception is under way. */
struct Epitaph {
    ~Epitaph()
    {
        tuff::Writer(path, TUFF_APPEND).put("x", 3.0);
    }
};

static void unwinding_commits_no_half_step()
{
    for (const char *options : {"", ",async=on"}) {
        CHECK_MISHAP({
            Epitaph epitaph;
            tuff::Writer writer = create(options);
            writer.put("x", 1.0);
            writer.commit();
            writer.put("x", 2.0);
            throw Mishap();
        });
        const tuff::Reader reader(path);
        CHECK(reader.step_count() == 2);
        CHECK(reader.read_value<double>("x", 0) == 1 && reader.read_value<double>("x", 1) == 3);
    }
    tuff::Writer writer = create(",async=on");
    writer.put("x", 1.0);
    writer.commit();
    writer.wait();
    CHECK(writer.test());
    writer.put("x", 2.0);
    CHECK(writer.abandon() == TUFF_OK);
    CHECK(!writer.is_open() && tuff::Reader(path).step_count() == 1);
}

static void callbacks_may_throw()
{
    const uint64_t length = 1 << 20;
    for (const char *options : {"", ",async=on"}) {
        tuff::Writer writer = create(options);
        auto x = writer.define_array<double>("x", {length});
        bool fails = true;
        auto produce = [&](const tuff::Dims &start, const tuff::Dims &count, double *out) {
            if (fails && start[0] + count[0] == length)
                throw Mishap();
            for (uint64_t i = 0; i < count.cells(); i++)
                out[i] = static_cast<double>(start[0] + i);
        };
        CHECK_MISHAP(x.put_streamed({0}, {length}, produce));
        fails = false;
        x.put_streamed({0}, {length}, produce);
        writer.close();

        const tuff::Reader reader(path);
        CHECK(reader.inquire_variable("x", 0).block_count == 1);
        uint64_t seen = 0;
        auto consume = [&](const tuff::Dims &start, const tuff::Dims &count, const float *cells) {
            if (fails)
                throw Mishap();
            CHECK(cells[0] == static_cast<float>(start[0] + 1));
            seen += count.cells();
        };
        reader.read_streamed<float>("x", 0, {{1}, {length - 1}}, consume);
        CHECK(seen == length - 1);
        fails = true;
        CHECK_MISHAP(reader.read_streamed<float>("x", 0, {{1}, {9}}, consume));
        CHECK_THROWS(TUFF_ERR_NOT_FOUND, "y", reader.shape("y", 0));
    }
}

struct LostDevice {
    void to_host(const tuff_copy &) const
    {
        throw Mishap();
    }
    void to_device(const tuff_copy &) const
    {
        throw Mishap();
    }
};

static void device_memory_is_never_touched()
{
    test_device *device = test_device_new(2 * sizeof(double));
    const tuff::Cells<double> on_device(static_cast<double *>(device->memory), 2);
    double *contents = static_cast<double *>(device->contents);
    const LostDevice lost;
    const tuff_memory_space lost_space = tuff::memory_space(lost);
    contents[0] = 1, contents[1] = 2;

    tuff::Writer writer = create();
    auto x = writer.define_array<double>("x", {3});
    x.set_memory_space(lost_space);
    CHECK_MISHAP(x.put({0}, {2}, on_device));
    x.set_memory_space(device->space);
    CHECK_THROWS(TUFF_ERR_ARGUMENT, "where 3", x.put({0}, {3}, on_device));
    x.put({0}, {2}, on_device);
    x.set_memory_space(nullptr);
    x.put({2}, {1}, Doubles{3});
    writer.close();

    tuff::Reader reader(path);
    tuff::Selection end{{1}, {2}};
    end.memory_space = &lost_space;
    CHECK_MISHAP(reader.read_selection("x", 0, end, on_device));
    end.memory_space = &device->space;
    reader.read_selection("x", 0, end, on_device);
    CHECK(contents[0] == 2 && contents[1] == 3);
    reader.close();
    test_device_free(device);
}

int main(int argc, char **argv)
{
    const test_case cases[] = {
        TEST_CASE(the_version_is_the_librarys), TEST_CASE(types_are_deduced),
        TEST_CASE(sizes_are_checked),           TEST_CASE(attributes_take_what_they_are_given),
        TEST_CASE(handles_move_and_close),      TEST_CASE(unwinding_commits_no_half_step),
        TEST_CASE(callbacks_may_throw),         TEST_CASE(device_memory_is_never_touched)};
    return test_main(argc, argv, cases, LENGTH(cases));
}
