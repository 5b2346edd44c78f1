/* Part of tuff.hpp: readers. */
#ifndef TUFF_READER_HPP
#define TUFF_READER_HPP

#include "tuff_arguments.hpp"

namespace tuff
{
namespace detail
{

/* The results of C calls, which take the arguments given here and then a place for the result. */
template <class Info, class Call, class... Arguments>
Info inquire(Call call, Arguments... arguments)
{
    Info info{};
    info.struct_size = sizeof info;
    check(call(arguments..., &info));
    return info;
}

template <class Call, class... Arguments>
std::vector<std::string> strings(Call call, Arguments... arguments)
{
    tuff_strings *list = nullptr;
    check(call(arguments..., &list));
    const std::unique_ptr<tuff_strings, void (*)(tuff_strings *)> owner(list, tuff_strings_free);
    std::vector<std::string> texts(tuff_strings_count(list));
    for (std::size_t i = 0; i < texts.size(); i++)
        texts[i] = tuff_strings_get(list, i);
    return texts;
}

template <class T, class Call, class... Arguments>
std::vector<T> numbers(uint64_t count, Call call, Arguments... arguments)
{
    static_assert(is_number<T>, "this reads numbers");
    /* A std::vector<bool> holds bits. */
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> cells(count);
    check(call(arguments..., type_of<T>, cells.data(), count));
    if constexpr (std::is_same_v<T, bool>)
        return {cells.begin(), cells.end()};
    else
        return cells;
}

template <class T>
T only_one(const Text &name, std::vector<T> items)
{
    if (items.size() != 1)
        refuse(name, "it has " + std::to_string(items.size()) + " elements, not one");
    return std::move(items[0]);
}

struct reader_closer {
    void operator()(tuff_reader *reader) const noexcept
    {
        tuff_reader_close(reader);
    }
};

} // namespace detail

/* Its const calls may run on many threads at once. Reads convert to the type of their result. */
class Reader
{
public:
    Reader() = default;
    explicit Reader(const Text &path, const Text &options = {})
    {
        tuff_reader *reader = nullptr;
        check(tuff_reader_open(path.c_str(), options.c_str(), &reader));
        reader_.reset(reader);
    }
    /* Takes over a reader of the C API. */
    explicit Reader(tuff_reader *reader) noexcept : reader_(reader)
    {
    }

    uint64_t step_count() const
    {
        return tuff_step_count(handle());
    }
    /* The numbers of the steps that have not been deleted. */
    std::vector<uint64_t> steps() const
    {
        std::vector<uint64_t> kept;
        for (uint64_t step = 0; (step = tuff_next_step(handle(), step)) < step_count(); step++)
            kept.push_back(step);
        return kept;
    }
    std::vector<std::string> list_variables(uint64_t step = TUFF_LATEST) const
    {
        return detail::strings(tuff_list_variables, handle(), step);
    }
    std::vector<std::string> list_attributes(uint64_t step = TUFF_LATEST) const
    {
        return detail::strings(tuff_list_attributes, handle(), nullptr, step);
    }
    tuff_dataset_info inquire_dataset() const
    {
        return detail::inquire<tuff_dataset_info>(tuff_inquire_dataset, handle());
    }
    tuff_variable_info inquire_variable(const Text &name, uint64_t step) const
    {
        return detail::inquire<tuff_variable_info>(tuff_inquire_variable, handle(), name.c_str(),
                                                   step);
    }
    tuff_block_info inquire_block(const Text &name, uint64_t step, uint64_t block) const
    {
        return detail::inquire<tuff_block_info>(tuff_inquire_block, handle(), name.c_str(), step,
                                                block);
    }
    tuff_attribute_info inquire_attribute(const Text &name, uint64_t step = TUFF_LATEST) const
    {
        return detail::inquire<tuff_attribute_info>(tuff_inquire_attribute, handle(), nullptr,
                                                    name.c_str(), step);
    }
    /* False too if there is no such step. */
    bool has_variable(const Text &name, uint64_t step) const
    {
        tuff_variable_info info{};
        info.struct_size = sizeof info;
        const tuff_status status = tuff_inquire_variable(handle(), name.c_str(), step, &info);
        if (status != TUFF_ERR_NOT_FOUND)
            check(status);
        return status == TUFF_OK;
    }
    Dims shape(const Text &name, uint64_t step) const
    {
        const tuff_variable_info info = inquire_variable(name, step);
        return Dims(info.shape, info.ndim);
    }

    /* Into a pointer or a contiguous range. */
    template <class Out>
    void read(const Text &name, uint64_t step, const Dims &start, const Dims &count,
              Out &&out) const
    {
        read_selection(name, step, {start, count}, out);
    }
    template <class T>
    std::vector<T> read(const Text &name, uint64_t step, const Dims &start, const Dims &count) const
    {
        const Selection box{start, count};
        const tuff_selection selection = detail::in_c(name, box);
        const tuff_variable_info info = inquire_variable(name, step);
        if (info.kind == TUFF_LOCAL_ARRAY)
            detail::refuse(name, "a local array has no shape, so it is read by its blocks");
        if (count.cells() > Dims(info.shape, info.ndim).cells()) /* before it is allocated */
            throw Error(TUFF_ERR_RANGE, name.c_str() + std::string(": the box exceeds the shape"));
        return detail::numbers<T>(count.cells(), [&](tuff_type type, void *out, uint64_t) {
            return tuff_read_selection(handle(), name.c_str(), step, 1, &selection, type, out);
        });
    }
    /* All of a variable; of strings, one for each block. */
    template <class T>
    std::vector<T> read(const Text &name, uint64_t step) const
    {
        if constexpr (type_of<T> == TUFF_STRING)
            return detail::strings(tuff_read_strings, handle(), name.c_str(), step);
        else
            return read<T>(name, step, {}, shape(name, step));
    }
    /* A variable that is one number or string. */
    template <class T>
    T read_value(const Text &name, uint64_t step) const
    {
        return detail::only_one(name, read<T>(name, step));
    }
    template <class T>
    std::vector<T> read_block(const Text &name, uint64_t step, uint64_t block) const
    {
        const Dims count(inquire_block(name, step, block).count, inquire_variable(name, step).ndim);
        return detail::numbers<T>(count.cells(), tuff_read_block, handle(), name.c_str(), step,
                                  block);
    }
    template <class Out>
    void read_selection(const Text &name, uint64_t step, const Selection &selection,
                        Out &&out) const
    {
        const tuff_selection cells = detail::in_c(name, selection);
        check(tuff_read_selection(handle(), name.c_str(), step, selection.step_count, &cells,
                                  detail::stored_as<detail::cell_of<Out>>,
                                  detail::output(name, out, selection)));
    }
    /* Calls consume(const Dims &start, const Dims &count, const T *cells) for each part. */
    template <class T, class Consumer>
    void read_streamed(const Text &name, uint64_t step, const Selection &selection,
                       Consumer &&consume) const
    {
        if (selection.step_count != 1)
            detail::refuse(name, "a streamed read takes one step");
        const tuff_selection cells = detail::in_c(name, selection);
        detail::part_callback<const T, Consumer> callback{consume, cells.ndim};
        check(tuff_read_streamed(handle(), name.c_str(), step, &cells, type_of<T>,
                                 &decltype(callback)::template call<const void>, &callback));
    }

    /* Attributes go by their full names, such as "x/units". T is a number or std::string. */
    template <class T>
    std::vector<T> read_attribute_array(const Text &name, uint64_t step = TUFF_LATEST) const
    {
        if constexpr (type_of<T> == TUFF_STRING)
            return detail::strings(tuff_read_string_attribute, handle(), nullptr, name.c_str(),
                                   step);
        else
            return detail::numbers<T>(inquire_attribute(name, step).count, tuff_read_attribute,
                                      handle(), nullptr, name.c_str(), step);
    }
    template <class T>
    T read_attribute(const Text &name, uint64_t step = TUFF_LATEST) const
    {
        return detail::only_one(name, read_attribute_array<T>(name, step));
    }

    void refresh() const
    {
        check(tuff_reader_refresh(handle()));
    }
    void wait_for_step(uint64_t step, double seconds = -1) const
    {
        check(tuff_wait_for_step(handle(), step, seconds));
    }
    void verify() const
    {
        check(tuff_verify(handle(), nullptr));
    }
    uint64_t find_last_good_step() const
    {
        uint64_t step = 0;
        check(tuff_find_last_good_step(handle(), &step));
        return step;
    }

    void close() noexcept
    {
        reader_.reset();
    }
    bool is_open() const noexcept
    {
        return reader_ != nullptr;
    }
    tuff_reader *handle() const
    {
        if (!reader_)
            throw Error(TUFF_ERR_ARGUMENT, "the reader is closed, empty or moved from");
        return reader_.get();
    }

private:
    std::unique_ptr<tuff_reader, detail::reader_closer> reader_;
};

} // namespace tuff

#endif
