package io.delaywheel.camel;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.internal.Text;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.component.pulsar.PulsarConfiguration;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * The Pulsar client that the wheel works with, found or built at the first use. It closes only a client that it built.
 *
 * <p>It is no {@code Supplier}, because some frameworks poll every bean of that type.
 */
public final class PulsarClientSource implements AutoCloseable {

    private final Supplier<Optional<PulsarClient>> shared;
    private final Supplier<PulsarConfiguration> address;
    private @Nullable PulsarClient client;
    private boolean owned;
    private boolean closed;

    /**
     * @param shared the application's own client, if it has one
     * @param address the service URL and authentication to build a client from otherwise
     */
    public PulsarClientSource(Supplier<Optional<PulsarClient>> shared, Supplier<PulsarConfiguration> address) {
        this.shared = shared;
        this.address = address;
    }

    /** A source that always answers with one client, and leaves it open. */
    public static PulsarClientSource of(PulsarClient client) {
        return new PulsarClientSource(() -> Optional.of(client), PulsarConfiguration::new);
    }

    /** The client of a context's {@code pulsar} component, or one built from that component's settings. */
    public static PulsarClientSource of(CamelContext context) {
        Supplier<PulsarComponent> component = () -> context.getComponent("pulsar", PulsarComponent.class);
        return new PulsarClientSource(
                () -> Optional.ofNullable(component.get().getPulsarClient()),
                () -> component.get().getConfiguration());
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

    private static PulsarClient build(PulsarConfiguration settings) {
        if (!StringUtils.hasText(settings.getServiceUrl())) {
            throw new IllegalStateException("There is no Pulsar broker to deliver to. Give the pulsar component a"
                    + " pulsarClient or a serviceUrl, or set scheduleOnly on the delay component.");
        }
        try {
            ClientBuilder builder = PulsarClient.builder().serviceUrl(settings.getServiceUrl());
            if (StringUtils.hasText(settings.getAuthenticationClass())) {
                builder.authentication(
                        settings.getAuthenticationClass(), requireNonNullElse(settings.getAuthenticationParams(), ""));
            }
            return builder.build();
        } catch (PulsarClientException | IllegalArgumentException e) {
            throw new IllegalStateException(
                    "No Pulsar client can be built for " + Text.quote(settings.getServiceUrl()) + " (" + Text.reason(e)
                            + "). Write the service URL as pulsar://host:6650, and check the authentication class.",
                    e);
        }
    }

    @Override
    public void close() throws PulsarClientException {
        PulsarClient built;
        synchronized (this) {
            closed = true;
            built = owned ? client : null;
            client = null;
        }
        if (built != null) {
            built.close();
        }
    }
}
