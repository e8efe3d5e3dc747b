// SPDX-License-Identifier: GPL-2.0
/* The functions that compat.h declares for kernels that lack them. */
#include <linux/blkdev.h>
#include <linux/ctype.h>
#include <linux/tracepoint.h>

#include "base/compat.h"
#include "base/work.h"

#if !ST_HAVE_POLLED_GRACE
/* A cookie is a count of requests. Each worker serves those that were made before its grace period began. */
static atomic_long_t requested, served_normally, served_quickly;

static void serve(void (*synchronize)(void), atomic_long_t *served)
{
	long count = atomic_long_fetch_add(0, &requested);

	synchronize();
	atomic_long_set_release(served, count);
}

static void serve_normally(struct work_struct *work)
{
	serve(synchronize_rcu, &served_normally);
}

static void serve_quickly(struct work_struct *work)
{
	serve(synchronize_rcu_expedited, &served_quickly);
}

static DECLARE_WORK(normal, serve_normally);
static DECLARE_WORK(quick, serve_quickly);

unsigned long st_grace_begin(bool expedited)
{
	unsigned long cookie = atomic_long_inc_return(&requested);

	queue_work(st_workqueue, expedited ? &quick : &normal);
	return cookie;
}

bool st_grace_lets_probes_attach(unsigned long cookie)
{
	return atomic_long_fetch_add(0, &served_normally) >= (long)cookie;
}

bool st_grace_has_ended(unsigned long cookie)
{
	return st_grace_lets_probes_attach(cookie) || atomic_long_fetch_add(0, &served_quickly) >= (long)cookie;
}
#endif

#if ST_HAVE_TRACEPOINT_SRCU && ST_HAVE_POLLED_SRCU
#define SRCU_COOKIE_STEP 4

/*
 * For the grace periods that any tracer's detaching has begun. If the cookie before the next has
 * ended, there is none, and to begin one would only give it a chance to stick.
 */
unsigned long st_tracepoint_grace_cookie(void)
{
	unsigned long last = get_state_synchronize_srcu(&tracepoint_srcu) - SRCU_COOKIE_STEP;

	return st_tracepoint_grace_has_ended(last) ? last : start_poll_synchronize_srcu(&tracepoint_srcu);
}
#endif

#if !ST_HAVE_SEQ_ESCAPE
void st_seq_escape(struct seq_file *out, const char *text, size_t length, const char *also)
{
	for (; length; length--, text++)
		if (isascii(*text) && isprint(*text) && !strchr(also, *text))
			seq_putc(out, *text);
		else
			seq_printf(out, "\\%03o", (u8)*text);
}
#endif

#if defined(CONFIG_CGROUPS) && !ST_HAVE_CGROUP_FROM_ID
struct cgroup *st_cgroup_get_from_id(u64 id)
{
	struct cgroup_subsys_state *css;
	struct cgroup *found = NULL;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self) {
		if (cgroup_id(css->cgroup) != id)
			continue;
		found = css_tryget_online(css) ? css->cgroup : NULL;
		break;
	}
	rcu_read_unlock();
	return found;
}
#endif

#if !ST_HAVE_FOLL_NOFAULT
/* The lock keeps the tables. A page that is reclaimed just after this is faulted in again. */
bool st_page_readable(struct mm_struct *mm, unsigned long address)
{
	pgd_t *pgd = pgd_offset(mm, address);
	p4d_t *p4d;
	pud_t pud;
	pmd_t pmd;

	if (!vma_lookup(mm, address) || pgd_none(*pgd))
		return false;
	p4d = p4d_offset(pgd, address);
	if (!p4d_present(*p4d))
		return false;
	pud = READ_ONCE(*pud_offset(p4d, address));
	if (!pud_present(pud) || pud_leaf(pud))
		return pud_present(pud);
	pmd = READ_ONCE(*pmd_offset(&pud, address));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return pmd_present(pmd);
	return pte_present(READ_ONCE(*pte_offset_kernel(&pmd, address)));
}
#endif

#if !ST_HAVE_BIO_BDEV
/* With preemption off. A bio's sector is already the disk's, and so tells its partition, of at most 256. */
const struct kobject *st_bio_holders_folder(const struct bio *bio)
{
	const struct disk_part_tbl *table = rcu_dereference_raw(bio->bi_disk->part_tbl);
	const struct hd_struct *part;
	int i;

	for (i = 1; i < table->len; i++) {
		part = rcu_dereference_raw(table->part[i]);
		if (part && bio->bi_iter.bi_sector - part->start_sect < part->nr_sects)
			return READ_ONCE(part->holder_dir);
	}
	return READ_ONCE(bio->bi_disk->part0.holder_dir);
}
#endif
