/* Readers see the connector's strings and attributes of several dimensions as flat lists. Their
 * shapes come from its journal, as the attributes that an ordinary HDF5 file gives (marks.h). */
#ifndef TUFF_CONVERT_INPUT_SHAPES_H
#define TUFF_CONVERT_INPUT_SHAPES_H

#include "convert/model/dict.h"

#include <tuff.h>

/* Puts a `value` for each; none unless the dataset, which reader has open, is the connector's. */
tuff_status shapes_of_lists(const char *path, tuff_reader *reader, dict *shapes);

#endif
