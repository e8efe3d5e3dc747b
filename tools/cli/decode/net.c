// SPDX-License-Identifier: GPL-2.0
/* Sockets: their addresses, messages and options. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "arg.h"
#include "util/containers.h"

#define FAMILY_SIZE 2

void decode_protocol(const struct arg *arg)
{
	int family = (int)arg_sibling(arg);
	uint32_t protocol = arg->value;

	if ((family == AF_INET || family == AF_INET6) && protocol)
		put_constant(arg->out, ST_SET_IP_PROTOCOL, protocol);
	else if (family == AF_NETLINK)
		put_constant(arg->out, ST_SET_NETLINK, protocol);
	else
		decode_int(arg);
}

static void put_internet(struct text *out, const struct systrace_data *address, int family)
{
	char words[INET6_ADDRSTRLEN];
	uint32_t scope = data_uint(address, offsetof(struct sockaddr_in6, sin6_scope_id), 4);
	size_t at = family == AF_INET ? offsetof(struct sockaddr_in, sin_addr) :
					offsetof(struct sockaddr_in6, sin6_addr);

	text_add(out, ", addr: ");
	text_add(out, inet_ntop(family, address->bytes + at, words, sizeof(words)) ?: "?");
	if (family == AF_INET6 && scope)
		put_int(out, "%", scope);
	put_int(out, ", port: ", ntohs(data_uint(address, FAMILY_SIZE, 2)));
}

static void put_unix(struct text *out, const struct systrace_data *address)
{
	const char *path = (const char *)address->bytes + FAMILY_SIZE;

	if (*path) {
		text_add(out, ", path: ");
		text_quoted(out, path, strnlen(path, address->length - FAMILY_SIZE));
	} else {
		text_add(out, ", path: @");
		text_quoted(out, path + 1, address->length - FAMILY_SIZE - 1);
	}
}

void show_sockaddr(const struct arg *arg, const struct systrace_data *address)
{
	struct text *out = arg->out;
	int family = (int)data_uint(address, 0, FAMILY_SIZE);

	if (address->length < FAMILY_SIZE) {
		text_add(out, "{}");
		return;
	}
	put_named(out, "{family: ", ST_SET_FAMILY, family);
	if ((family == AF_INET && address->length >= offsetof(struct sockaddr_in, sin_zero)) ||
	    (family == AF_INET6 && address->length >= offsetof(struct sockaddr_in6, sin6_scope_id))) {
		put_internet(out, address, family);
	} else if (family == AF_UNIX && address->length > FAMILY_SIZE) {
		put_unix(out, address);
	} else if (family == AF_NETLINK && address->length >= 12) {
		put_int(out, ", pid: ", (int64_t)data_uint(address, 4, 4));
		put_hex(out, ", groups: ", data_uint(address, 8, 4));
	} else if (address->length > FAMILY_SIZE) {
		text_add(out, ", data: ");
		text_quoted(out, address->bytes + FAMILY_SIZE, address->length - FAMILY_SIZE);
	}
	text_char(out, '}');
}

void show_in_addr(const struct arg *arg, const struct systrace_data *address)
{
	char words[INET6_ADDRSTRLEN];

	text_add(arg->out, inet_ntop(address->length == sizeof(struct in_addr) ? AF_INET : AF_INET6, address->bytes, words,
				     sizeof(words)) ?: "?");
}

void decode_negative_errno(const struct arg *arg)
{
	const int32_t error = (int32_t)arg->value;

	if (decode_is_error(error))
		put_named(arg->out, "-", ST_SET_ERRNO, -error);
	else
		text_int(arg->out, error);
}

void decode_option_name(const struct arg *arg)
{
	static const struct {
		int level;
		enum st_set set;
	} levels[] = {
		{ SOL_SOCKET, ST_SET_SO }, { SOL_IP, ST_SET_SO_IP }, { SOL_IPV6, ST_SET_SO_IPV6 },
		{ SOL_TCP, ST_SET_SO_TCP }, { SOL_UDP, ST_SET_SO_UDP }, { SOL_NETLINK, ST_SET_SO_NETLINK },
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (levels[i].level == (int)arg_sibling(arg)) {
			put_constant(arg->out, levels[i].set, (uint32_t)arg->value);
			return;
		}
	}
	decode_int(arg);
}

void decode_socketcall_args(const struct arg *arg)
{
	/* By call, from SYS_SOCKET to SYS_SENDMMSG. */
	static const uint8_t counts[] = { 0, 3, 3, 3, 2, 3, 3, 3, 4, 4, 4, 6, 6, 2, 5, 5, 3, 3, 4, 5, 4 };
	size_t count = arg_sibling(arg) < ARRAY_SIZE(counts) ? counts[arg_sibling(arg)] : 0;
	const struct systrace_data *args = arg_memory(arg, count ? 4 * count : SIZE_MAX);

	if (!args)
		return;
	for (size_t i = 0; i < count; i++)
		put_hex(arg->out, i ? ", " : "[", data_uint(args, 4 * i, 4));
	text_char(arg->out, ']');
}
