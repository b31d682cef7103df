package io.delaywheel.camel.internal.tls;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.common.util.PulsarSslConfiguration;
import org.apache.pulsar.common.util.PulsarSslFactory;
import org.apache.pulsar.shade.io.netty.buffer.ByteBufAllocator;
import org.apache.pulsar.shade.io.netty.handler.ssl.SslContext;
import org.jspecify.annotations.Nullable;

/**
 * Gives Pulsar's client an {@link SSLContext}. The client takes only a class name and a text, so that text is the key
 * under which the context waits here.
 *
 * <p>Internal: it is public for the client to make one, and may change.
 */
public final class ContextSslFactory implements PulsarSslFactory {

    private static final Map<String, Supplier<SSLContext>> CONTEXTS = new ConcurrentHashMap<>();

    private @Nullable PulsarSslConfiguration configuration;

    /** Returns what forgets the context again. */
    public static Runnable install(ClientBuilder client, Supplier<SSLContext> context) {
        requireNonNull(context.get(), "context"); // fails now, and not at each connection
        String key = UUID.randomUUID().toString();
        CONTEXTS.put(key, context);
        client.sslFactoryPlugin(ContextSslFactory.class.getName()).sslFactoryPluginParams(key);
        return () -> CONTEXTS.remove(key);
    }

    @Override
    public void initialize(PulsarSslConfiguration configuration) {
        this.configuration = configuration;
    }

    /** The client switches the check of the host name on afterwards. */
    @Override
    public SSLEngine createClientSslEngine(ByteBufAllocator allocator, String host, int port) {
        SSLEngine engine = getInternalSslContext().createSSLEngine(host, port);
        engine.setUseClientMode(true);
        restrict(requireNonNull(configuration).getTlsProtocols(), engine::setEnabledProtocols);
        restrict(configuration.getTlsCiphers(), engine::setEnabledCipherSuites);
        return engine;
    }

    private static void restrict(@Nullable Set<String> names, Consumer<String[]> setter) {
        if (names != null && !names.isEmpty()) {
            setter.accept(names.toArray(String[]::new));
        }
    }

    @Override
    public SSLEngine createServerSslEngine(ByteBufAllocator allocator) {
        throw new UnsupportedOperationException("This factory serves clients only.");
    }

    @Override
    public boolean needsUpdate() {
        return false;
    }

    @Override
    public void createInternalSslContext() {}

    @Override
    public SSLContext getInternalSslContext() {
        String key = requireNonNull(configuration).getTlsCustomParams();
        return requireNonNull(CONTEXTS.get(key), "The Pulsar client is closed.").get();
    }

    @Override
    public @Nullable SslContext getInternalNettySslContext() {
        return null;
    }

    @Override
    public void close() {}
}
