/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_VMA_H
#define ST_PEEK_VMA_H

#include "peek/file.h"

struct vm_area_struct *st_vma_peek(struct mm_struct *mm, unsigned long address);
/* In the current task. */
/*
 * The program or library whose own data holds an address, and the address's distance from
 * where that file's first byte would be mapped.
 */
bool st_place_of_image(struct mm_struct *mm, unsigned long address, struct st_place *place, u64 *offset);
bool st_place_of_address(unsigned long address, struct st_place *place);

#endif /* ST_PEEK_VMA_H */
