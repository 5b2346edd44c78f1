#include <iostream>
#include <tuff.hpp>

int main()
{
    tuff::Writer writer("minimal.tuff", TUFF_REPLACE, "operator=blosc");
    auto var = writer.define_array<double>("x", {4});
    var.put({0}, {4}, std::vector{0.5, 1.5, 2.5, 3.5}); // a block: its start, count and data
    var.put({4}, {0}, nullptr);                         // a null block, as from a rank in vacuum
    writer.close();
    auto got = tuff::Reader("minimal.tuff").read<double>("x", /* step */ 0, {1}, {2});
    std::cout << "x[1:3] = " << got[0] << ' ' << got[1] << '\n';
}
