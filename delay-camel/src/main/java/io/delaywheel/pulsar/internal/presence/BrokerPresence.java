package io.delaywheel.pulsar.internal.presence;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.PulsarClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a client that we built unused until something listens at its address. Pulsar's client would log each of its
 * tries, some ten a second, and none of them says what to do. Once a broker has been there, outages are the client's affair.
 */
public final class BrokerPresence {
    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.camel.PulsarClientSource");
    private static final Pattern SERVICE_URL = Pattern.compile("(?:pulsar(?:\\+ssl)?|https?)://([^/]+)/?");
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:]+]):(\\d{1,5})");
    private static final int CONNECT_MS = 300;
    private static final long LOOK_EVERY_NS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final Cache<PulsarClient, BrokerPresence> AWAITED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private final String serviceUrl;
    private final List<String> addresses;
    private boolean seen;
    private boolean warned;
    private long nextLookNs = System.nanoTime();

    private BrokerPresence(String serviceUrl, List<String> addresses) {
        this.serviceUrl = serviceUrl;
        this.addresses = addresses;
    }

    /** Holds a new client back, unless its way to the broker is one that only the client knows. */
    public static void await(PulsarClient client, String serviceUrl) {
        Matcher url = SERVICE_URL.matcher(serviceUrl);
        if (url.matches() && System.getProperty("socks5Proxy.address") == null) {
            AWAITED.put(
                    client, new BrokerPresence(serviceUrl, List.of(url.group(1).split("[,;]"))));
        }
    }

    /** Throws {@link NoBrokerException} if the client is held back, and there is still no broker. */
    public static void require(PulsarClient client) {
        BrokerPresence awaited = AWAITED.getIfPresent(client);
        if (awaited != null) {
            awaited.look();
            AWAITED.invalidate(client);
        }
    }

    private synchronized void look() {
        if (!seen && System.nanoTime() - nextLookNs >= 0) {
            seen = !addresses.stream().allMatch(BrokerPresence::isVacant);
            nextLookNs = System.nanoTime() + LOOK_EVERY_NS;
            if (seen && warned) {
                log.info("A broker now listens at {}.", Text.quote(serviceUrl));
            }
        }
        if (!seen) {
            String absence = "No Pulsar broker listens at " + Text.quote(serviceUrl) + ", or that host is unknown.";
            if (!warned) {
                warned = true;
                log.warn(
                        "{} Messages are stored, and leave once one does. Start a broker, or correct the host and port. To try the application with a local one, add delay-test-kit and run: mvn spring-boot:test-run -Dspring-boot.run.profiles=delay-local-broker",
                        absence);
            }
            throw new NoBrokerException(absence);
        }
    }

    /** A host that is silent may only be slow, and is left to the client. */
    private static boolean isVacant(String address) {
        Matcher parts = HOST_AND_PORT.matcher(address);
        try {
            if (!parts.matches()) {
                return false;
            }
            for (InetAddress host : InetAddress.getAllByName(parts.group(1))) {
                if (!refuses(new InetSocketAddress(host, Integer.parseInt(parts.group(2))))) {
                    return false;
                }
            }
            return true;
        } catch (UnknownHostException e) {
            return true;
        }
    }

    private static boolean refuses(InetSocketAddress address) {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address, CONNECT_MS);
            return false;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }
}
