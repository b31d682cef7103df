package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP proxy on loopback between one application and one server, which can be cut, slowed or stalled. */
final class Link implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final String host;
    private final int port;
    private volatile boolean cut;
    private volatile boolean stalled;
    private volatile long delayMillis;

    Link(String host, int port) throws IOException {
        this.host = host;
        this.port = port;
        Processes.daemon("link-" + listener.getLocalPort(), this::accept);
    }

    /** As {@code 127.0.0.1:40001}. */
    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Closes every connection, with whatever is on its way, and each new one. */
    void cut() {
        cut = true;
        sockets.forEach(this::drop);
    }

    /** Passes nothing, and tells neither side. What was sent meanwhile arrives after the healing. */
    void stall() {
        stalled = true;
    }

    /** Holds each read back for this long, in both directions. */
    void delay(long millis) {
        delayMillis = millis;
    }

    void heal() {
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

    private void pump(Socket from, Socket to) {
        byte[] buffer = new byte[256 * 1024];
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            for (int read = in.read(buffer); read >= 0 && !cut; read = in.read(buffer)) {
                Processes.sleep(delayMillis);
                awaitFlow();
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException e) {
            LOG.debug("A connection ended", e);
        }
        awaitFlow();
        drop(from);
        drop(to);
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
