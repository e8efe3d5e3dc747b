// SPDX-License-Identifier: GPL-2.0

import java.io.FileOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A pool of threads that echo blocks over loopback, and log each under one monitor. */
public class Pool {
	static final int CLIENTS = 3, REQUESTS = 20, BLOCK = 9001;

	static Void serve(ServerSocket listener, FileOutputStream log) throws Exception {
		try (Socket peer = listener.accept()) {
			peer.setTcpNoDelay(true);
			for (int i = 0; i < REQUESTS; i++) {
				byte[] block = peer.getInputStream().readNBytes(BLOCK);

				synchronized (log) {
					log.write(block);
					log.getFD().sync();
				}
				peer.getOutputStream().write(block);
			}
		}
		return null;
	}

	static Void ask(ServerSocket listener) throws Exception {
		try (Socket peer = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
			peer.setTcpNoDelay(true);
			for (int i = 0; i < REQUESTS; i++) {
				peer.getOutputStream().write(new byte[BLOCK]);
				peer.getInputStream().readNBytes(BLOCK);
			}
		}
		return null;
	}

	public static void main(String[] arguments) throws Exception {
		var listener = new ServerSocket(0, CLIENTS, InetAddress.getLoopbackAddress());
		var log = new FileOutputStream("requests.log");
		var pool = Executors.newCachedThreadPool();
		var tasks = new ArrayList<Future<Void>>();

		for (int i = 0; i < CLIENTS; i++) {
			tasks.add(pool.submit(() -> serve(listener, log)));
			tasks.add(pool.submit(() -> ask(listener)));
		}
		for (var task : tasks)
			task.get();
		pool.shutdown();
		System.gc();

		Process child = new ProcessBuilder("cat", "requests.log").start();

		child.getInputStream().readAllBytes();
		System.exit(child.waitFor());
	}
}
