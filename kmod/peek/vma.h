/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_VMA_H
#define ST_PEEK_VMA_H

#include "peek/file.h"

struct vm_area_struct *st_vma_peek(struct mm_struct *mm, unsigned long address);
/* In the current task. */
bool st_place_of_address(unsigned long address, struct st_place *place);

#endif /* ST_PEEK_VMA_H */
