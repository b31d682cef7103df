package io.delaywheel;

import io.delaywheel.internal.Text;
import java.util.regex.Pattern;

/**
 * A Pulsar topic that messages are delayed for.
 *
 * @param topic the full name, such as {@code persistent://public/default/reminders}
 */
public record Destination(String topic) {

    /** Where a short name lives unless another namespace is given. */
    public static final String DEFAULT_NAMESPACE = "public/default";

    private static final String CAMEL_PREFIX = "pulsar:";
    private static final Pattern FULL_NAME =
            Pattern.compile("(?:non-)?persistent://[-=:.\\w]+/[-=:.\\w]+/(?!\\.{1,2}$)[^/?#&{}\\\\\\s\\p{Z}\\p{C}]+");

    /** @throws IllegalArgumentException if {@code topic} is not a full topic name */
    public Destination {
        if (!isFullName(topic)) {
            throw invalid(topic);
        }
    }

    /**
     * Reads a short or full topic name, with or without Camel's {@code pulsar:} prefix.
     *
     * @throws IllegalArgumentException if it is not a topic name
     */
    public static Destination of(String name) {
        return of(name, DEFAULT_NAMESPACE);
    }

    /**
     * As {@link #of(String)}, with a short name placed in {@code namespace} ({@code tenant/namespace}).
     *
     * @throws IllegalArgumentException if it is not a topic name
     */
    public static Destination of(String name, String namespace) {
        String rest = name;
        if (rest.startsWith(CAMEL_PREFIX)) {
            rest = rest.substring(CAMEL_PREFIX.length());
            if (rest.startsWith("//persistent://") || rest.startsWith("//non-persistent://")) {
                rest = rest.substring(2);
            }
        }
        String full =
                rest.contains("://") ? rest : "persistent://" + (rest.contains("/") ? "" : namespace + "/") + rest;
        if (!isFullName(full)) {
            throw invalid(name);
        }
        return new Destination(full);
    }

    private static boolean isFullName(String topic) {
        return topic.length() <= Limits.MAX_TOPIC_LENGTH
                && FULL_NAME.matcher(topic).matches();
    }

    private static IllegalArgumentException invalid(String name) {
        if (name.contains("topic://")) {
            return new IllegalArgumentException(
                    Text.quote(name)
                            + " is a scalable topic of Pulsar 5, which only the version 5 API can write to. Use a persistent:// topic, and do not migrate it.");
        }
        return new IllegalArgumentException(
                Text.quote(name) + " is not a topic name. Write orders, tenant/namespace/orders"
                        + " or persistent://tenant/namespace/orders, in at most " + Limits.MAX_TOPIC_LENGTH
                        + " characters, with no spaces, URI options or any of / ? # & { } \\ in the last part."
                        + " Producer settings belong under delay.destinations.");
    }

    @Override
    public String toString() {
        return topic;
    }
}
