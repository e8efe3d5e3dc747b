// SPDX-License-Identifier: GPL-2.0
/*
 * backend PORT MS: an HTTP server that takes MS milliseconds for each request. Prints a line when it listens.
 * backend ask PORT CONNECTIONS REQUESTS PAUSE_MS: its client, which pauses before each request.
 */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "workload.h"

static const char request[] = "GET / HTTP/1.1\r\n\r\n";
static const char head[] = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n", body[] = "ok\n";
static long delay_ms;

static void nap(long ms)
{
	if (ms)
		must(nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL));
}

/* The answer comes in two parts, which are one exchange all the same. */
static void *serve(void *argument)
{
	int fd = (int)(long)argument;
	char text[4096];

	while (read(fd, text, sizeof(text)) > 0) {
		nap(delay_ms);
		if (send(fd, head, strlen(head), MSG_MORE) < 0 || write(fd, body, strlen(body)) < 0)
			break;
	}
	close(fd);
	return NULL;
}

static void ask(const struct sockaddr_in *address, long requests, long pause_ms)
{
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));
	char text[sizeof(head)];

	must(connect(fd, (const void *)address, sizeof(*address)));
	while (requests--) {
		nap(pause_ms);
		must(write(fd, request, strlen(request)));
		require(recv(fd, text, strlen(head), MSG_WAITALL) == (long)strlen(head));
		require(recv(fd, text, strlen(body), MSG_WAITALL) == (long)strlen(body));
	}
	close(fd);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd;

	require(argc == 3 || argc == 6);
	address.sin_port = htons(number_in(argv[argc == 3 ? 1 : 2]));
	if (argc == 6) {
		for (long left = number_in(argv[3]); left; left--)
			ask(&address, number_in(argv[4]), number_in(argv[5]));
		return 0;
	}
	delay_ms = number_in(argv[2]);
	signal(SIGPIPE, SIG_IGN);
	fd = must(socket(AF_INET, SOCK_STREAM, 0));
	must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(fd, (void *)&address, sizeof(address)));
	must(listen(fd, 128));
	puts("listening");
	fflush(stdout);
	for (;;)
		pthread_detach(start_thread(serve, (void *)must(accept(fd, NULL, NULL))));
}
