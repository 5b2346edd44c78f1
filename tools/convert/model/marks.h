/* Marks are attributes that record what HDF5 has no place for (docs/reference/conversions.md). */
#ifndef TUFF_CONVERT_MODEL_MARKS_H
#define TUFF_CONVERT_MODEL_MARKS_H

#include "convert/model/input.h"

#define MARK_PREFIX "__tuff_"
#define MARK_LAYOUT MARK_PREFIX "layout__"
#define MARK_STEPS MARK_PREFIX "steps__"
#define MARK_STEP MARK_PREFIX "step__"
#define MARK_RELATIVE MARK_PREFIX "relative__"
#define MARK_NAME MARK_PREFIX "name__"
#define MARK_CHAR MARK_PREFIX "char__"
#define MARK_KIND MARK_PREFIX "kind__"
#define MARK_AXIS MARK_PREFIX "axis__"
#define MARK_BLOCKS MARK_PREFIX "blocks__"
#define LAYOUT_STEPS "steps"
#define LAYOUT_ITERATIONS "iterations"

/* On a variable of strings, which in tuff are a list: their shape, if that is another. */
#define DIMENSION_SIZES "DIMENSION_SIZES"
/* After the name of an attribute of several dimensions, which in tuff is a list: its shape. */
#define SIZES_SUFFIX "." DIMENSION_SIZES
/* On a variable from netCDF: those of its axes that are unlimited. */
#define UNLIMITED_AXES "UNLIMITED_AXES"

/* A value for either kind of DIMENSION_SIZES, of cells that are arrays themselves. */
value *sizes_of(const box *extent, const box *array);
/* False unless sizes, which may be NULL, is such a value. */
bool shape_in(const value *sizes, box *shape);
/* The name without its SIZES_SUFFIX, for the caller to free; NULL if it has none. */
char *sized_attribute(const char *name);

/* Puts a `value` for each mark that says what kind of variable it is, and how it is cut. */
bool variable_marks(const variable *var, dict *marks);

#endif
