/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_CSV_H
#define CLI_CSV_H

#include <stdio.h>

/* One field, which has no control bytes: quoted if it must be, and never taken for a formula. */
void csv_text(FILE *file, const char *text);

#endif /* CLI_CSV_H */
