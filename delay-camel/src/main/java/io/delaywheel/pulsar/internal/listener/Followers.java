package io.delaywheel.pulsar.internal.listener;

import io.delaywheel.pulsar.CompactedStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The open listeners and tables of a template, and of those made from it. */
public final class Followers {

    private final Map<Object, Supplier<CompactedStatus>> open = new ConcurrentHashMap<>();
    private final List<Consumer<String>> observers = new CopyOnWriteArrayList<>();

    public void add(Object follower, Supplier<CompactedStatus> status) {
        open.put(follower, status);
        observers.forEach(observer -> observer.accept(status.get().topic()));
    }

    public void remove(Object follower) {
        open.remove(follower);
    }

    public void observe(Consumer<String> observer) {
        observers.add(observer);
        statuses().forEach(status -> observer.accept(status.topic()));
    }

    public List<CompactedStatus> statuses() {
        return open.values().stream()
                .map(Supplier::get)
                .sorted(Comparator.comparing(CompactedStatus::topic))
                .toList();
    }
}
