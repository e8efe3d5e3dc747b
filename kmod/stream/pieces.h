/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_PIECES_H
#define ST_STREAM_PIECES_H

#include "model/stream.h"
#include "peek/user.h"

/* One capture of ST_CAPTURE_PIECES. Zero what follows "room". */
struct st_pieces {
	const struct st_user *user;
	const struct st_call_event *call;
	const struct st_lead *leads;
	u8 *buffer;
	size_t room;

	size_t length;
	unsigned int steps;
	bool cut;
};

bool st_leads_valid(const struct st_lead *leads, u32 count);
void st_pieces_gather(struct st_pieces *pieces, const struct st_lead *lead);

#endif /* ST_STREAM_PIECES_H */
