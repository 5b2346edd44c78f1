/* Memory that the host cannot touch, and the host buffers through which its cells pass. */
#ifndef TUFF_BASE_MEMORY_SPACE_H
#define TUFF_BASE_MEMORY_SPACE_H

#include "base/box.h"

typedef enum copy_direction { TO_HOST, TO_DEVICE } copy_direction;

/* Copies a box that is not empty between two views of one type, in as few callbacks as it can. */
CHECKED tuff_status space_copy(const tuff_memory_space *space, copy_direction direction, int ndim,
                               const uint64_t *count, const view *from, const view *to);

/* Zeros are an empty one. */
typedef struct host_buffer {
    uint8_t *data;
    size_t size;
    void (*release)(void *context, void *memory); /* NULL: data is from malloc */
    void *context;
} host_buffer;

/* Makes it that large at least, and pinned if space, which may be NULL, gives such memory. Its
 * content is lost. */
CHECKED tuff_status host_buffer_reserve(host_buffer *b, const tuff_memory_space *space,
                                        size_t size);
/* Whether it now is a buffer of the space's; if not, it is as it was. */
bool host_buffer_pin(host_buffer *b, const tuff_memory_space *space, size_t size);
void host_buffer_free(host_buffer *b);

#endif
