package io.delaywheel.test.internal;

import io.delaywheel.pulsar.internal.compacted.StandInBroker;
import java.lang.reflect.Proxy;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;

/** The Pulsar client of a test without a broker. Compacted reads get what was delivered. All else fails at once, where a real one would wait for an answer. */
final class NoBroker {

    private NoBroker() {}

    static PulsarClient client(MemoryTopics topics) {
        return (PulsarClient) Proxy.newProxyInstance(
                NoBroker.class.getClassLoader(),
                new Class<?>[] {PulsarClient.class, StandInBroker.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "open" -> topics.open((String) arguments[0], (Schema<?>) arguments[1], (Boolean) arguments[2]);
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "no broker";
                    default ->
                        throw new IllegalStateException("There is no broker in a test with @AutoConfigureTestWheel."
                                + " Mock what talks to Pulsar, or use @AutoConfigureLocalBroker.");
                });
    }
}
