/* Values that are read or written whole: attributes, and datasets of strings. Failures are left for
 * h5_check. */
#ifndef TUFF_CONVERT_HDF5_VALUES_H
#define TUFF_CONVERT_HDF5_VALUES_H

#include "convert/hdf5/types.h"
#include "convert/model/marks.h"

/* One field of an attribute or a dataset, flattened. name is for messages. Never NULL. */
value *h5_read_value(hid_t holder, const h5_field *field, const char *name);
/* Frees the list and the library's strings in it, of which shared may recur. */
value *h5_take_strings(char **read, uint64_t count, char *shared);
/* An attribute's datatype and its cells, for the caller to close and to free. Strings get a fixed
 * length, as openPMD asks. */
void *h5_attribute_cells(const value *v, hid_t *type);
/* shape is NULL for that of v itself. */
void h5_write_attribute(hid_t owner, const char *name, const value *v, const box *shape);

/* A mark is about its owner if leaf is "", else about the attribute of that name. */
value *h5_read_mark(hid_t owner, const char *mark, const char *leaf); /* NULL if there is none */
bool h5_has_mark(hid_t owner, const char *mark, const char *leaf);
bool h5_mark_number(hid_t owner, const char *mark, uint64_t *number);
/* Frees v. */
void h5_write_mark(hid_t owner, const char *mark, const char *leaf, value *v);

#endif
