/* Finding out whether a URL is that of an archive or of a directory. */
#ifndef TUFF_IO_LOCATION_BY_URL_H
#define TUFF_IO_LOCATION_BY_URL_H

#include "io/location/location.h"

/* As location_open, for an empty location. */
CHECKED tuff_status open_by_url(location *l, const char *url, folder *in);

#endif
