/* Small arguments and results, of whatever kind the caller has them in. */
#ifndef TUFF_FORTRAN_VALUES_H
#define TUFF_FORTRAN_VALUES_H

#include "array.h"

/* All elements, converted to type; they live until call_finish. */
void *get_elements(call *c, const array *a, tuff_type type);
/* A step, block or other number from 0 on. */
uint64_t get_number(call *c, const char *role, argument value, uint64_t if_absent);
/* The same for a number of any sign. */
int64_t get_integer(call *c, const char *role, argument value);
/* A time, as any kind of number. After a failure it is if_absent too. */
double get_seconds(call *c, argument seconds, double if_absent);
/* Extents or strides, reversed. There must be ndim, unless that is ANY_NDIM. */
dims get_extents(call *c, const char *role, argument value, int ndim);
/* The corner of a box with these extents, counted from 0; without value, the first cell. */
dims get_start(call *c, argument value, const dims *count);
/* The extents of a box: count, or without it those of data. */
dims get_count(call *c, argument count, const array *data, int ndim);

enum { ANY_NDIM = -1 };

/* These do nothing for an absent result. It must have room for just count elements. */
void set_elements(call *c, const char *role, argument result, tuff_type type, const void *elements,
                  uint64_t count);
void set_number(call *c, const char *role, argument result, uint64_t number);
void set_flag(call *c, const char *role, argument result, bool flag);
/* Reverses the list, and adds base to each entry. */
void set_dims(call *c, const char *role, argument result, int ndim, const uint64_t *list, int base);
/* Pads with blanks, and never truncates. Frees the list. */
void set_strings(call *c, array *result, tuff_strings *strings);

#endif
