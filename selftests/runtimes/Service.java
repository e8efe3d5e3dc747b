// SPDX-License-Identifier: GPL-2.0
// usage: Service PORT BACKEND_PORT...
// Answers each request once it has asked every backend, in a pool that is far too large.
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.net.URL;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

public class Service {
	public static void main(String[] ports) throws Exception {
		var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(ports[0])), 0);
		var names = new AtomicInteger();
		var pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(48,
			work -> new Thread(work, "worker-" + names.incrementAndGet()));

		pool.prestartAllCoreThreads();
		server.setExecutor(pool);
		server.createContext("/", exchange -> {
			for (int i = 1; i < ports.length; i++) {
				try (var answer = new URL("http://127.0.0.1:" + ports[i] + "/").openStream()) {
					answer.readAllBytes();
				}
			}
			exchange.sendResponseHeaders(204, -1);
			exchange.close();
		});
		server.start();
	}
}
