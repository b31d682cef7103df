package io.delaywheel.benchmarks.rig;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP proxy on loopback between one application and one server, which can be cut, slowed or stalled. */
public final class Link implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final String host;
    private volatile int port;
    private volatile boolean cut;
    private volatile boolean stalled;
    private volatile long delayMillis;

    public Link(String host, int port) throws IOException {
        this.host = host;
        this.port = port;
        Processes.daemon("link-" + listener.getLocalPort(), this::accept);
    }

    /** A link to the server of a JDBC URL. */
    public static Link toDatabase(String jdbcUrl) throws IOException {
        URI server = URI.create(jdbcUrl.substring("jdbc:".length()).split("\\?", 2)[0]);
        if (server.getPort() < 0) {
            throw new IllegalArgumentException("-Dfaults.url or -Dbench.url must name one host and its port.");
        }
        return new Link(server.getHost(), server.getPort());
    }

    /** A URL of the server, changed to lead through this link. */
    public String reroute(String url) {
        return url.replace("//" + host + ":" + port, "//" + address());
    }

    /** As {@code 127.0.0.1:40001}. */
    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Closes every connection, with whatever is on its way, and each new one. */
    public void cut() {
        cut = true;
        sockets.forEach(this::drop);
    }

    /** Leads new connections to another port, as an address does that is moved in a failover. */
    void leadTo(int otherPort) {
        port = otherPort;
    }

    /** Passes nothing, and tells neither side. What was sent meanwhile arrives after the healing. */
    public void stall() {
        stalled = true;
    }

    /** Makes all traffic arrive this much later, in both directions. */
    public void delay(long millis) {
        delayMillis = millis;
    }

    public void heal() {
        cut = false;
        stalled = false;
        delayMillis = 0;
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException e) {
                LOG.debug("Took no connection", e);
            }
        }
    }

    private void connect(Socket near) {
        sockets.add(near);
        try {
            if (cut) {
                throw new IOException("The link is cut.");
            }
            Socket far = new Socket(host, port);
            sockets.add(far);
            Processes.daemon("link-out", () -> pump(near, far));
            Processes.daemon("link-in", () -> pump(far, near));
        } catch (IOException e) {
            drop(near);
        }
    }

    /** Delayed reads wait on a thread of their own, so that the delays of a row of them overlap as on a long wire. */
    private void pump(Socket from, Socket to) {
        byte[] buffer = new byte[256 * 1024];
        ExecutorService wire = Executors.newSingleThreadExecutor();
        CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            for (int read = in.read(buffer); read >= 0 && !cut; read = in.read(buffer)) {
                long delay = delayMillis;
                if (delay == 0) {
                    last.join();
                    pass(buffer, read, to);
                } else {
                    byte[] bytes = Arrays.copyOf(buffer, read);
                    long arrival = System.nanoTime() + delay * 1_000_000;
                    last = CompletableFuture.runAsync(() -> passAt(arrival, bytes, to), wire);
                }
            }
        } catch (IOException e) {
            LOG.debug("A connection ended", e);
        }
        last.join();
        wire.shutdown();
        awaitFlow();
        drop(from);
        drop(to);
    }

    private void passAt(long arrivalNanos, byte[] bytes, Socket to) {
        while (System.nanoTime() - arrivalNanos < 0) {
            LockSupport.parkNanos(arrivalNanos - System.nanoTime());
        }
        try {
            pass(bytes, bytes.length, to);
        } catch (IOException e) {
            drop(to);
        }
    }

    private void pass(byte[] bytes, int length, Socket to) throws IOException {
        awaitFlow();
        to.getOutputStream().write(bytes, 0, length);
    }

    private void awaitFlow() {
        while (stalled) {
            Processes.sleep(20);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Cannot close a connection", e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        heal();
        cut();
    }
}
