/* libarchive takes ZIP's CRC-32 from zlib, which is slower than copying, and it has no call to give
 * it another. But a program's own symbols come before those of its shared libraries, so this is the
 * function that it gets. Where it does not, packing is only slower. */
#include <libdeflate.h>

/* Weak, to yield to a static zlib. */
__attribute__((visibility("default"), weak)) unsigned long
crc32(unsigned long crc, const unsigned char *bytes, unsigned size);

unsigned long crc32(unsigned long crc, const unsigned char *bytes, unsigned size)
{
    return libdeflate_crc32((uint32_t)crc, bytes, size);
}
