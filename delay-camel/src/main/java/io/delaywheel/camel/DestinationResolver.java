package io.delaywheel.camel;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.payload.Proxies;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads topic names, placing short ones in one namespace. It is thread-safe and remembers recent names. */
public final class DestinationResolver {

    private static final int REMEMBERED = 10_000;

    private final String namespace;
    private final Function<Class<?>, @Nullable String> mappings;
    private final LoadingCache<String, Destination> known;

    /**
     * @param namespace {@code tenant/namespace}
     * @throws IllegalArgumentException if it is not of that form
     */
    public DestinationResolver(String namespace) {
        this(namespace, type -> null);
    }

    /** @param mappings the topic of a payload's class, or null if it has none */
    public DestinationResolver(String namespace, Function<Class<?>, @Nullable String> mappings) {
        if (!namespace.matches("[-=:.\\w]+/[-=:.\\w]+")) {
            throw new IllegalArgumentException("The namespace is " + Text.quote(namespace)
                    + ". Write tenant/namespace, such as " + Destination.DEFAULT_NAMESPACE + ".");
        }
        this.namespace = namespace;
        this.mappings = mappings;
        known = Caffeine.newBuilder()
                .maximumSize(REMEMBERED)
                .executor(Runnable::run)
                .build(name -> Destination.of(name, namespace));
    }

    /** The {@code tenant/namespace} of short names. */
    public String namespace() {
        return namespace;
    }

    /**
     * Reads a {@link Destination}, or text as {@link Destination#of} does.
     *
     * @throws IllegalArgumentException if it is not a topic name
     */
    public Destination resolve(@Nullable Object name) {
        if (name == null) {
            throw new IllegalArgumentException("The destination is null. Give a topic name as 'to'.");
        }
        return name instanceof Destination to ? to : requireNonNull(known.get(name.toString()));
    }

    /** The topic that a payload's class is mapped to, for a message that names none. */
    public Optional<Destination> mappedTo(@Nullable Object payload) {
        return Optional.ofNullable(payload)
                .map(value -> mappings.apply(Proxies.userClass(value.getClass())))
                .map(this::resolve);
    }
}
