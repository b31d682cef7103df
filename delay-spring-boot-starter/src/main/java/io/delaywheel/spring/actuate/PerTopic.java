package io.delaywheel.spring.actuate;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Meters for each of the first topics that are seen, and one set for all others, which exists from the start. */
final class PerTopic<T> {

    private final int most;
    private final Function<String, T> register;
    private final Map<String, T> own = new ConcurrentHashMap<>();
    private final T others;

    PerTopic(int most, Function<String, T> register) {
        this.most = most;
        this.register = register;
        this.others = register.apply("other");
    }

    T of(String topic) {
        T meters = own.get(topic);
        if (meters != null) {
            return meters;
        }
        synchronized (this) {
            return own.size() < most ? own.computeIfAbsent(topic, register) : own.getOrDefault(topic, others);
        }
    }
}
