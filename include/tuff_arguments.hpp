/* Part of tuff.hpp: errors, and what its calls take in place of C's pointers. */
#ifndef TUFF_ARGUMENTS_HPP
#define TUFF_ARGUMENTS_HPP

#include <array>
#include <complex>
#include <cstddef>
#include <exception>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tuff.h"

namespace tuff
{

class Error : public std::runtime_error
{
public:
    Error(tuff_status status, const std::string &message)
        : std::runtime_error(message), status_(status)
    {
    }
    tuff_status status() const noexcept
    {
        return status_;
    }

private:
    tuff_status status_;
};

namespace detail
{

/* An exception must not pass through C, so it waits here until the C call has returned. */
inline std::exception_ptr &thrown_in_callback() noexcept
{
    static thread_local std::exception_ptr thrown;
    return thrown;
}

template <class Body>
tuff_status run_callback(Body body) noexcept
{
    try {
        body();
        return TUFF_OK;
    } catch (...) {
        thrown_in_callback() = std::current_exception();
        return TUFF_ERR_ARGUMENT; /* which leaves a writer usable */
    }
}

template <class T>
constexpr tuff_type deduce_type()
{
    if constexpr (std::is_same_v<T, bool>)
        return TUFF_BOOL;
    else if constexpr (std::is_same_v<T, char>)
        return TUFF_CHAR;
    else if constexpr (std::is_same_v<T, std::byte>)
        return TUFF_UINT8;
    else if constexpr (std::is_same_v<T, float>)
        return TUFF_FLOAT32;
    else if constexpr (std::is_same_v<T, double>)
        return TUFF_FLOAT64;
    else if constexpr (std::is_same_v<T, long double>)
        return TUFF_LONG_DOUBLE;
    else if constexpr (std::is_same_v<T, std::complex<float>>)
        return TUFF_COMPLEX64;
    else if constexpr (std::is_same_v<T, std::complex<double>>)
        return TUFF_COMPLEX128;
    else if constexpr (std::is_same_v<T, std::string>)
        return TUFF_STRING;
    else if constexpr (std::is_integral_v<T>) /* by size, so that long and long long are alike */
        for (int bits = 0; bits < 4; bits++)
            if (sizeof(T) == std::size_t{1} << bits)
                return static_cast<tuff_type>((std::is_signed_v<T> ? TUFF_INT8 : TUFF_UINT8) +
                                              bits);
    return tuff_type{};
}

} // namespace detail

/* For a status from the C API: throws it as an Error, or else what a callback of that call threw.
 */
inline void check(tuff_status status)
{
    std::exception_ptr thrown = std::exchange(detail::thrown_in_callback(), nullptr);
    if (status != TUFF_OK && thrown)
        std::rethrow_exception(thrown);
    if (status != TUFF_OK)
        throw Error(status, tuff_error_message());
}

/* The type that T is stored as, or 0. A program may specialise it for a type of the same layout. */
template <class T>
inline constexpr tuff_type type_of = detail::deduce_type<T>();

namespace detail
{

template <class T>
inline constexpr tuff_type stored_as = type_of<std::remove_cv_t<T>>;
template <class T>
inline constexpr bool is_number = stored_as<T> != tuff_type{} && stored_as<T> != TUFF_STRING;
template <class T>
inline constexpr bool is_text = std::is_constructible_v<std::string, const T &>;
template <bool condition>
using only_if = std::enable_if_t<condition, int>;

/* The number at the bottom of nested arrays, as in a std::vector<std::array<double, 3>>. */
template <class T>
struct flat {
    using type = T;
};
template <class T, std::size_t N>
struct flat<T[N]> : flat<T> {
};
template <class T, std::size_t N>
struct flat<std::array<T, N>> : flat<T> {
};
template <class T, std::size_t N>
struct flat<const std::array<T, N>> : flat<const T> {
};

template <class Data, class = void>
struct cell {
    using type = void;
};
template <class T>
struct cell<T *> : flat<T> {
};
template <class T>
struct cell<T *const> : flat<T> {
};
template <class Range>
struct cell<Range, std::void_t<decltype(std::data(std::declval<Range &>())),
                               decltype(std::size(std::declval<Range &>())),
                               decltype(&*std::begin(std::declval<Range &>()))>>
    : cell<decltype(std::data(std::declval<Range &>()))> {
};
/* What a pointer or a contiguous range holds, with its const; void for anything else. */
template <class Data>
using cell_of = typename cell<std::remove_reference_t<Data>>::type;

inline constexpr uint64_t unknown_size = UINT64_MAX;

struct extent {
    template <class N, only_if<std::is_integral_v<N> || std::is_enum_v<N>> = 0>
    extent(N number) : value(static_cast<uint64_t>(number))
    {
        if (!std::is_unsigned_v<N> && static_cast<int64_t>(number) < 0)
            throw Error(TUFF_ERR_ARGUMENT, "a shape, start or count is negative: " +
                                               std::to_string(static_cast<int64_t>(number)));
    }
    uint64_t value;
};

} // namespace detail

/* A shape, a start or a count: integers of any types in braces, or a range of them. */
class Dims : public std::vector<uint64_t>
{
public:
    Dims() = default;
    Dims(std::initializer_list<detail::extent> numbers)
    {
        append(numbers);
    }
    template <class Range, detail::only_if<!detail::is_text<Range>> = 0,
              class = decltype(detail::extent(*std::begin(std::declval<const Range &>())))>
    Dims(const Range &numbers)
    {
        append(numbers);
    }
    Dims(const uint64_t *numbers, int32_t ndim) : std::vector<uint64_t>(numbers, numbers + ndim)
    {
    }
    int32_t ndim() const noexcept
    {
        return static_cast<int32_t>(size());
    }
    /* The product. One that overflows is more than any array has. */
    uint64_t cells() const noexcept
    {
        const uint64_t most = detail::unknown_size - 1;
        uint64_t product = 1;
        for (uint64_t number : *this)
            product = number != 0 && product > most / number ? most : product * number;
        return product;
    }

private:
    template <class Range>
    void append(const Range &numbers)
    {
        for (detail::extent number : numbers)
            push_back(number.value);
    }
};

/* A name, a path, options or a string: whatever makes a std::string. It cannot hold a NUL. */
class Text
{
public:
    Text(const char *text = nullptr) : text_(text ? text : "")
    {
    }
    template <class String, detail::only_if<detail::is_text<String> &&
                                            !std::is_convertible_v<String, const char *>> = 0>
    Text(const String &text) : text_(text)
    {
        if (text_.find('\0') != std::string::npos)
            throw Error(TUFF_ERR_ARGUMENT, std::string("a string holds a NUL after: ") + c_str());
    }
    const char *c_str() const noexcept
    {
        return text_.c_str();
    }

private:
    std::string text_;
};

/* The elements of a put or a read, which are never touched here: a contiguous range, a pointer with
 * a size, or a pointer alone, whose size cannot be checked. */
template <class T>
class Cells
{
    template <class U>
    static constexpr bool accepts = detail::is_number<U> &&detail::stored_as<U> ==
                                        detail::stored_as<T> &&
                                    (std::is_const_v<T> || !std::is_const_v<U>);

public:
    Cells(std::nullptr_t = nullptr) noexcept
    {
    }
    Cells(T *data, uint64_t size) noexcept : data_(data), size_(size)
    {
    }
    template <class Data, detail::only_if<accepts<detail::cell_of<Data>>> = 0>
    Cells(Data &&data) // NOLINT(bugprone-forwarding-reference-overload): it copies a Cells too
    {
        if constexpr (std::is_pointer_v<std::remove_reference_t<Data>>) {
            data_ = reinterpret_cast<T *>(data);
        } else if constexpr (std::is_same_v<std::decay_t<Data>, Cells<detail::cell_of<Data>>>) {
            data_ = reinterpret_cast<T *>(data.data());
            size_ = data.size();
        } else {
            auto *first = std::data(data);
            auto items = static_cast<std::ptrdiff_t>(std::size(data));
            if (items > 1 && &*std::next(std::begin(data), items - 1) != first + (items - 1))
                throw Error(TUFF_ERR_ARGUMENT, "the range has a stride: it must be contiguous");
            data_ = reinterpret_cast<T *>(first);
            size_ = static_cast<uint64_t>(items) * sizeof *first / sizeof(T);
        }
    }
    T *data() const noexcept
    {
        return data_;
    }
    uint64_t size() const noexcept
    {
        return size_;
    }

private:
    T *data_ = nullptr;
    uint64_t size_ = detail::unknown_size;
};

/* As tuff_selection. Lists that are empty have their defaults. */
struct Selection {
    Dims start{};
    Dims count{};
    Dims stride{};
    Dims memory_shape{};
    Dims memory_start{};
    const tuff_memory_space *memory_space = nullptr;
    uint64_t block = TUFF_NO_BLOCK;
    uint64_t step_count = 1; /* the steps follow each other in the result */
};

/* A memory space that calls device.to_host(const tuff_copy &) and device.to_device(the same). What
 * they throw comes out of the put or read. */
template <class Device>
tuff_memory_space memory_space(Device &device) noexcept
{
    tuff_memory_space space{};
    space.struct_size = sizeof space;
    space.context = const_cast<std::remove_const_t<Device> *>(std::addressof(device));
    space.to_host = [](void *context, tuff_copy *copy) {
        return detail::run_callback([&] { static_cast<Device *>(context)->to_host(*copy); });
    };
    space.to_device = [](void *context, tuff_copy *copy) {
        return detail::run_callback([&] { static_cast<Device *>(context)->to_device(*copy); });
    };
    return space;
}

namespace detail
{

template <class T>
struct cell<Cells<T>> : flat<T> {
};
template <class T>
struct cell<const Cells<T>> : flat<T> {
};

[[noreturn]] inline void refuse(const Text &name, const std::string &why)
{
    throw Error(TUFF_ERR_ARGUMENT, name.c_str() + (": " + why));
}

/* The C API reads ndim numbers from each list. */
inline const uint64_t *list(const Text &name, const char *role, const Dims &dims, int32_t ndim)
{
    if (dims.ndim() != ndim)
        refuse(name, std::string("the ") + role + " has " + std::to_string(dims.size()) +
                         " dimensions, not " + std::to_string(ndim));
    return dims.data();
}

inline const uint64_t *optional_list(const Text &name, const char *role, const Dims &dims,
                                     int32_t ndim)
{
    return dims.empty() ? nullptr : list(name, role, dims, ndim);
}

/* A null block or an empty selection touches no memory, so any will do. */
template <class T>
T *sized(const Text &name, Cells<T> cells, const Dims &count, const Dims &memory_shape)
{
    if (count.cells() != 0 && cells.size() != unknown_size && cells.size() != memory_shape.cells())
        refuse(name, "the range has " + std::to_string(cells.size()) + " elements, where " +
                         std::to_string(memory_shape.cells()) + " are needed");
    return cells.data();
}

template <class Out>
auto output(const Text &name, Out &out, const Selection &selection)
{
    static_assert(is_number<cell_of<Out>> && !std::is_const_v<cell_of<Out>>,
                  "a read needs a pointer to numbers, or a contiguous range of them, not const");
    const Dims &shape = selection.memory_shape.empty() ? selection.count : selection.memory_shape;
    return sized(name, Cells<cell_of<Out>>(out), {selection.step_count, selection.count.cells()},
                 {selection.step_count, shape.cells()});
}

inline tuff_selection in_c(const Text &name, const Selection &from)
{
    tuff_selection to{};
    to.struct_size = sizeof to;
    to.ndim = from.count.ndim();
    to.in_block = from.block != TUFF_NO_BLOCK;
    to.block = from.block;
    to.start = optional_list(name, "start", from.start, to.ndim);
    to.count = from.count.data();
    to.stride = optional_list(name, "stride", from.stride, to.ndim);
    to.memory_shape = optional_list(name, "memory shape", from.memory_shape, to.ndim);
    to.memory_start = optional_list(name, "memory start", from.memory_start, to.ndim);
    to.memory_space = from.memory_space;
    return to;
}

/* A tuff_producer or tuff_consumer, whose context is this object. */
template <class T, class Function>
struct part_callback {
    Function &function;
    int32_t ndim;

    template <class Void>
    static tuff_status call(void *context, const uint64_t *start, const uint64_t *count, Void *part)
    {
        auto &self = *static_cast<part_callback *>(context);
        return run_callback([&] {
            self.function(Dims(start, self.ndim), Dims(count, self.ndim), static_cast<T *>(part));
        });
    }
};

} // namespace detail
} // namespace tuff

#endif
