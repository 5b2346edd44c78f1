/* Part of tuff.hpp: writers and their variables. */
#ifndef TUFF_WRITER_HPP
#define TUFF_WRITER_HPP

#include <algorithm>
#include <cstdio>

#include "tuff_arguments.hpp"

namespace tuff
{
namespace detail
{

inline constexpr double seconds_for_other_ranks = 5;

/* Variables share it with their writer, and so learn that it has closed. */
struct writer_state {
    tuff_writer *handle = nullptr;
    int exceptions = std::uncaught_exceptions(); /* any more, and it ends because of one */

    void end() noexcept
    {
        tuff_writer *writer = std::exchange(handle, nullptr);
        const tuff_status status = std::uncaught_exceptions() > exceptions
                                       ? tuff_writer_abandon(writer, seconds_for_other_ranks)
                                       : tuff_writer_close(writer);
        if (status != TUFF_OK)
            std::fprintf(stderr, "tuff: a writer failed to close: %s\n", tuff_error_message());
    }
};

inline tuff_writer *open_handle(const std::shared_ptr<writer_state> &state)
{
    if (!state || !state->handle)
        throw Error(TUFF_ERR_ARGUMENT,
                    "the writer is closed, or the handle is empty or moved from");
    return state->handle;
}

template <class Value>
void set_attribute(tuff_writer *writer, const char *variable, const Text &name, const Value &value)
{
    using Cell = cell_of<const Value>;
    if constexpr (is_number<Value>) {
        check(tuff_set_attribute(writer, variable, name.c_str(), type_of<Value>, 0, 1, &value));
    } else if constexpr (is_text<Value>) {
        const Text text(value);
        const char *chars = text.c_str();
        check(tuff_set_string_attribute(writer, variable, name.c_str(), 0, 1, &chars));
    } else if constexpr (is_number<Cell>) {
        const Cells<const Cell> cells(value);
        if (cells.size() == unknown_size)
            refuse(name, "an attribute needs a size, which a pointer alone lacks");
        check(tuff_set_attribute(writer, variable, name.c_str(), stored_as<Cell>, 1, cells.size(),
                                 cells.data()));
    } else {
        static_assert(is_text<std::decay_t<decltype(*std::begin(value))>>,
                      "an attribute is a number, a string, a contiguous range of numbers, or a "
                      "range of strings");
        const std::vector<Text> texts(std::begin(value), std::end(value));
        std::vector<const char *> chars(texts.size());
        std::transform(texts.begin(), texts.end(), chars.begin(),
                       [](const Text &text) { return text.c_str(); });
        check(tuff_set_string_attribute(writer, variable, name.c_str(), 1, chars.size(),
                                        chars.data()));
    }
}

struct mpi_access;

} // namespace detail

/* A variable whose elements are T. It may be copied, and throws once its writer has closed. */
template <class T>
class Var
{
    static_assert(type_of<T> != tuff_type{}, "tuff cannot store this type");

public:
    Var() = default;

    void put(const Dims &start, const Dims &count, Cells<const T> data) const
    {
        tuff_var *var = handle();
        check(tuff_put(var, start_of(start), list("count", count),
                       detail::sized(name_, data, count, count)));
    }
    /* For a local or a joined array, whose blocks have no start. */
    void put(const Dims &count, Cells<const T> data) const
    {
        put({}, count, data);
    }
    /* For a value. */
    void put(const std::conditional_t<type_of<T> == TUFF_STRING, Text, T> &value) const
    {
        if constexpr (type_of<T> == TUFF_STRING)
            check(tuff_put_string(handle(), value.c_str()));
        else
            put({}, {}, &value);
    }
    void put_from(const Dims &start, const Dims &count, const Dims &memory_shape,
                  const Dims &memory_start, Cells<const T> data) const
    {
        tuff_var *var = handle();
        check(tuff_put_from(var, start_of(start), list("count", count),
                            list("memory shape", memory_shape), list("memory start", memory_start),
                            detail::sized(name_, data, count, memory_shape)));
    }
    /* Calls produce(const Dims &start, const Dims &count, T *out) for each part of the block. */
    template <class Producer>
    void put_streamed(const Dims &start, const Dims &count, Producer &&produce) const
    {
        tuff_var *var = handle();
        detail::part_callback<T, Producer> callback{produce, ndim_};
        check(tuff_put_streamed(var, start_of(start), list("count", count),
                                &decltype(callback)::template call<void>, &callback));
    }

    void set_shape(const Dims &shape) const
    {
        tuff_var *var = handle();
        check(tuff_set_shape(var, list("shape", shape)));
    }
    void set_fill(const T &value) const
    {
        static_assert(detail::is_number<T>, "strings have no fill value");
        check(tuff_set_fill(handle(), &value));
    }
    void set_memory_space(const tuff_memory_space &space) const
    {
        check(tuff_set_memory_space(handle(), &space));
    }
    void set_memory_space(std::nullptr_t) const
    {
        check(tuff_set_memory_space(handle(), nullptr));
    }
    template <class Value>
    void set_attribute(const Text &name, const Value &value) const
    {
        detail::set_attribute(detail::open_handle(writer_), name_.c_str(), name, value);
    }
    template <class Item>
    void set_attribute(const Text &name, std::initializer_list<Item> items) const
    {
        detail::set_attribute(detail::open_handle(writer_), name_.c_str(), name, items);
    }

    tuff_var *handle() const
    {
        detail::open_handle(writer_);
        return var_;
    }

private:
    friend class Writer;
    Var(std::shared_ptr<detail::writer_state> writer, Text name, int32_t ndim)
        : writer_(std::move(writer)), name_(std::move(name)), ndim_(ndim)
    {
    }
    const uint64_t *list(const char *role, const Dims &dims) const
    {
        return detail::list(name_, role, dims, ndim_);
    }
    const uint64_t *start_of(const Dims &start) const
    {
        return detail::optional_list(name_, "start", start, ndim_);
    }

    std::shared_ptr<detail::writer_state> writer_;
    Text name_;
    int32_t ndim_ = 0;
    tuff_var *var_ = nullptr;
};

class Writer
{
public:
    Writer() = default;
    Writer(const Text &path, tuff_mode mode, const Text &options = {}) : Writer(nullptr)
    {
        check(tuff_writer_open(path.c_str(), mode, options.c_str(), &state_->handle));
    }
    /* Takes over a writer of the C API. */
    explicit Writer(tuff_writer *writer) : state_(std::make_shared<detail::writer_state>())
    {
        state_->handle = writer;
    }
    Writer(Writer &&other) noexcept
    {
        *this = std::move(other);
    }
    Writer &operator=(Writer &&other) noexcept
    {
        if (this == &other)
            return *this;
        if (state_)
            state_->end();
        finalize_hook_ = std::move(other.finalize_hook_);
        if ((state_ = std::move(other.state_)))
            state_->exceptions = std::min(state_->exceptions, std::uncaught_exceptions());
        return *this;
    }
    /* Closes or, if an exception is the cause, abandons. It prints a failure to stderr. */
    ~Writer()
    {
        if (state_)
            state_->end();
    }

    /* With no shape, it is a global value. */
    template <class T>
    Var<T> define_array(const Text &name, const Dims &shape = {}, const Text &options = {})
    {
        Var<T> var(state_, name, shape.ndim());
        check(tuff_define_array(handle(), name.c_str(), type_of<T>, shape.ndim(), shape.data(),
                                options.c_str(), &var.var_));
        return var;
    }
    template <class T>
    Var<T> define_local(const Text &name, int32_t ndim, const Text &options = {})
    {
        Var<T> var(state_, name, ndim);
        check(tuff_define_local(handle(), name.c_str(), type_of<T>, ndim, options.c_str(),
                                &var.var_));
        return var;
    }
    template <class T>
    Var<T> define_joined(const Text &name, const Dims &shape, int32_t axis = 0,
                         const Text &options = {})
    {
        Var<T> var(state_, name, shape.ndim());
        check(tuff_define_joined(handle(), name.c_str(), type_of<T>, shape.ndim(), shape.data(),
                                 axis, options.c_str(), &var.var_));
        return var;
    }
    /* Defines a global array of the data's type, and puts a block. */
    template <class Data>
    void put(const Text &name, const Dims &shape, const Dims &start, const Dims &count,
             const Data &data)
    {
        using T = std::remove_const_t<detail::cell_of<const Data>>;
        static_assert(detail::is_number<T>,
                      "a put needs a pointer to numbers, or a contiguous range of them");
        define_array<T>(name, shape).put(start, count, data);
    }
    /* Defines a global value, which is a number or a string, and puts it. */
    template <class Value>
    void put(const Text &name, const Value &value)
    {
        define_array<std::conditional_t<detail::is_text<Value>, std::string, Value>>(name).put(
            value);
    }
    template <class Value>
    void set_attribute(const Text &name, const Value &value)
    {
        detail::set_attribute(handle(), nullptr, name, value);
    }
    template <class Item>
    void set_attribute(const Text &name, std::initializer_list<Item> items)
    {
        detail::set_attribute(handle(), nullptr, name, items);
    }

    uint64_t step() const
    {
        return tuff_writer_step(handle());
    }
    void commit()
    {
        check(tuff_commit(handle()));
    }
    void abort()
    {
        check(tuff_abort(handle()));
    }
    void wait()
    {
        check(tuff_wait(handle()));
    }
    bool test()
    {
        int32_t done = 0;
        check(tuff_test(handle(), &done));
        return done != 0;
    }
    /* The writer is closed even if this throws. Closing it again does nothing. */
    void close()
    {
        if (state_)
            check(tuff_writer_close(std::exchange(state_->handle, nullptr)));
    }
    /* What the destructor does because of an exception, for a handler that the writer outlives. */
    tuff_status abandon(double seconds = detail::seconds_for_other_ranks) noexcept
    {
        return tuff_writer_abandon(state_ ? std::exchange(state_->handle, nullptr) : nullptr,
                                   seconds);
    }
    bool is_open() const noexcept
    {
        return state_ && state_->handle;
    }
    tuff_writer *handle() const
    {
        return detail::open_handle(state_);
    }

private:
    friend struct detail::mpi_access;
    std::shared_ptr<detail::writer_state> state_;
    std::shared_ptr<void> finalize_hook_;
};

} // namespace tuff

#endif
