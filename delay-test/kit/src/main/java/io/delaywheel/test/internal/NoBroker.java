package io.delaywheel.test.internal;

import java.lang.reflect.Proxy;
import org.apache.pulsar.client.api.PulsarClient;

/** The Pulsar client of a test without a broker. It fails at once, where a real one would wait for an answer. */
final class NoBroker {

    private NoBroker() {}

    static PulsarClient client() {
        return (PulsarClient) Proxy.newProxyInstance(
                PulsarClient.class.getClassLoader(),
                new Class<?>[] {PulsarClient.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "no broker";
                    default ->
                        throw new IllegalStateException("There is no broker in a test with @AutoConfigureTestWheel."
                                + " Mock what talks to Pulsar, or use @AutoConfigureLocalBroker.");
                });
    }
}
