/* A Fortran scalar, array or section of any type, seen in C order. */
#ifndef TUFF_FORTRAN_ARRAY_H
#define TUFF_FORTRAN_ARRAY_H

#include "call.h"

typedef struct dims {
    int ndim;
    uint64_t at[TUFF_MAX_DIMS + 1]; /* in C order; one more for the steps of a read */
} dims;

typedef struct array {
    const char *role; /* the dummy argument's name */
    char *base;
    tuff_type type; /* TUFF_BOOL for a logical of any kind, TUFF_CHAR for any length */
    size_t cell_size;
    bool size_in_doubt; /* taken as empty; see array_need_size */
    dims shape;
    ptrdiff_t stride[TUFF_MAX_DIMS + 1]; /* in bytes */
} array;

typedef struct dims_text {
    char text[22 * (TUFF_MAX_DIMS + 1) + 3];
} dims_text;

/* UINT64_MAX if they are more. */
uint64_t cells_in(const dims *shape);
/* As Fortran would write it. */
dims_text shape_as_text(const dims *shape);

bool is_integer(tuff_type type);

array array_of(call *c, const char *role, argument value);
/* Gives the array the shape of a box. It must have that shape, extents of 1 aside, or be a vector
 * with as many elements. */
void array_fit(call *c, array *a, const dims *box);
/* For callers that take their size from the array: gfortran describes the empty a(n:n - 2) just as
 * it does an array of assumed size, which must not pass for empty. */
void array_need_size(call *c, const array *a);
/* Fails for character strings: as elements, characters have length 1. */
void array_need_elements(call *c, const array *a);
/* Whether the library can reach the elements where they are, as a box at the start of an array
 * whose shape is then in memory. */
bool array_in_place(const array *a, dims *memory);
/* Fails for an array in a memory space that is not in place: the host cannot gather it. */
void array_refuse_on_device(call *c, const array *a);
/* Copies a box of elements to consecutive ones of a->type. */
void array_gather(const array *a, const uint64_t *start, const uint64_t *count, void *packed);
/* Copies all elements back. */
void array_scatter(const array *a, void *packed);

#endif
