package io.delaywheel.camel;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.component.pulsar.PulsarConfiguration;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/**
 * The Pulsar client that the wheel works with, found or built at the first use. It closes only a client that it built.
 *
 * <p>It is no {@code Supplier}, because some frameworks poll every bean of that type.
 */
public final class PulsarClientSource implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(PulsarClientSource.class);

    private final Supplier<Optional<PulsarClient>> shared;
    private final Supplier<PulsarConfiguration> address;
    private final Supplier<Optional<PulsarTls>> tls;
    private Runnable releaseTls = () -> {};
    private @Nullable PulsarClient client;
    private boolean owned;
    private boolean closed;

    /**
     * @param shared the application's own client, if it has one
     * @param address the service URL and authentication to build a client from otherwise
     */
    public PulsarClientSource(Supplier<Optional<PulsarClient>> shared, Supplier<PulsarConfiguration> address) {
        this(shared, address, Optional::empty);
    }

    /** @param tls for a client that is built; with none, a TLS address is used without verifying its host name */
    public PulsarClientSource(
            Supplier<Optional<PulsarClient>> shared,
            Supplier<PulsarConfiguration> address,
            Supplier<Optional<PulsarTls>> tls) {
        this.shared = shared;
        this.address = address;
        this.tls = tls;
    }

    /** A source that always answers with one client, and leaves it open. */
    public static PulsarClientSource of(PulsarClient client) {
        return new PulsarClientSource(() -> Optional.of(client), PulsarConfiguration::new);
    }

    /** The client of a context's {@code pulsar} component, or one built from that component's settings and the registry's {@link PulsarTls}. */
    public static PulsarClientSource of(CamelContext context) {
        Supplier<PulsarComponent> component = () -> context.getComponent("pulsar", PulsarComponent.class);
        return new PulsarClientSource(
                () -> Optional.ofNullable(component.get().getPulsarClient()),
                () -> component.get().getConfiguration(),
                () -> tlsOf(context));
    }

    private static Optional<PulsarTls> tlsOf(CamelContext context) {
        Set<PulsarTls> found = context.getRegistry().findByType(PulsarTls.class);
        if (found.size() > 1) {
            throw new IllegalStateException("Camel's registry holds " + found.size() + " PulsarTls. Keep one of them.");
        }
        return found.stream().findFirst();
    }

    /**
     * The client. Building it needs no running broker.
     *
     * @throws IllegalStateException if there is no broker address or it is unusable, or after {@link #close()}
     */
    public synchronized PulsarClient client() {
        if (closed) {
            throw new IllegalStateException("The Pulsar client is closed.");
        }
        if (client == null) {
            Optional<PulsarClient> found = shared.get();
            client = found.orElseGet(() -> build(address.get()));
            owned = found.isEmpty();
        }
        return client;
    }

    private PulsarClient build(PulsarConfiguration settings) {
        if (!StringUtils.hasText(settings.getServiceUrl())) {
            throw new IllegalStateException("There is no Pulsar broker to deliver to. Give the pulsar component a"
                    + " pulsarClient or a serviceUrl, or set scheduleOnly on the delay component.");
        }
        try {
            ClientBuilder builder = PulsarClient.builder().serviceUrl(settings.getServiceUrl());
            secure(builder, settings.getServiceUrl());
            if (StringUtils.hasText(settings.getAuthenticationClass())) {
                builder.authentication(
                        settings.getAuthenticationClass(), requireNonNullElse(settings.getAuthenticationParams(), ""));
            }
            PulsarClient built = builder.build();
            BrokerPresence.await(built, settings.getServiceUrl());
            return built;
        } catch (PulsarClientException | IllegalArgumentException e) {
            releaseTls.run();
            throw new IllegalStateException(
                    "No Pulsar client can be built for " + Text.quote(settings.getServiceUrl()) + " (" + Text.reason(e)
                            + "). Write the service URL as pulsar://host:6650, and check the authentication class.",
                    e);
        }
    }

    private void secure(ClientBuilder builder, String serviceUrl) {
        boolean encrypted = serviceUrl.startsWith("pulsar+ssl://") || serviceUrl.startsWith("https://");
        Optional<PulsarTls> given = tls.get();
        if (given.isPresent()) {
            if (!encrypted) {
                throw new IllegalStateException(
                        "TLS is set up, but " + Text.quote(serviceUrl) + " would not use it."
                                + " Write the service URL as pulsar+ssl://host:6651, or remove delay.pulsar.tls.* or the PulsarTls.");
            }
            releaseTls = given.get().applyTo(builder);
        } else if (encrypted) {
            log.warn(
                    "The host name of {} is not verified, so a trusted certificate for any host is accepted. Set"
                            + " delay.pulsar.tls.verify-hostname=true, or without Spring Boot bind PulsarTls.defaults()"
                            + " in Camel's registry.",
                    Text.quote(serviceUrl));
        }
    }

    @Override
    public void close() throws PulsarClientException {
        PulsarClient built;
        Runnable release;
        synchronized (this) {
            release = releaseTls;
            closed = true;
            built = owned ? client : null;
            client = null;
        }
        try {
            if (built != null) {
                built.close();
            }
        } finally {
            release.run();
        }
    }
}
