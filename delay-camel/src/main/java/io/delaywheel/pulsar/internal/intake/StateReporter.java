package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.internal.CallbackQueue;
import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.intake.IntakeListener;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.IntakeStatus;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Keeps one topic's state, and tells the log and the listeners. Only {@link #statuses()} is for other threads. */
public final class StateReporter {

    private static final Logger LOG = LoggerFactory.getLogger("io.delaywheel.pulsar.intake.Intake");

    private final String topic;
    private final List<Member> listeners;
    private final Map<String, IntakeStatus> partitions = new TreeMap<>();
    private volatile List<IntakeStatus> statuses;

    private record Member(IntakeListener listener, CallbackQueue queue) {}

    public StateReporter(String topic, List<IntakeListener> listeners) {
        this.topic = topic;
        this.listeners = listeners.stream()
                .map(listener -> new Member(
                        listener,
                        new CallbackQueue(
                                "delay-intake-listener",
                                "The intake listener " + listener.getClass().getName())))
                .toList();
        statuses = List.of(new IntakeStatus(topic, IntakeState.CONNECTING, ""));
    }

    public List<IntakeStatus> statuses() {
        return statuses;
    }

    /** Replaces what is known of the partitions. */
    void topicIs(IntakeState state, String reason) {
        IntakeStatus status = new IntakeStatus(topic, state, reason);
        partitions.clear();
        if (!statuses.equals(List.of(status))) {
            statuses = List.of(status);
            announce(status);
        }
    }

    /** Lists every partition, so that one whose filter has not spoken yet is not overlooked. */
    void subscribed(List<String> names, IntakeState state) {
        partitions.clear();
        names.forEach(name -> partitions.put(name, new IntakeStatus(name, state, "")));
        statuses = List.copyOf(partitions.values());
        statuses.forEach(this::announce);
    }

    void partitionIs(String partition, IntakeState state, String reason) {
        IntakeStatus status = new IntakeStatus(partition, state, reason);
        if (!status.equals(partitions.put(partition, status))) {
            statuses = List.copyOf(partitions.values());
            announce(status);
        }
    }

    void stored(int stored, int repeated) {
        tell(listener -> listener.stored(topic, stored, repeated));
    }

    void forwarded() {
        tell(listener -> listener.forwarded(topic));
    }

    private void announce(IntakeStatus status) {
        Level level = status.state().isFault() ? NoBrokerException.levelOf(status.reason(), Level.ERROR) : Level.INFO;
        LOG.atLevel(level).log("Intake of {} is {}. {}", Text.quote(status.topic()), status.state(), status.reason());
        tell(listener -> listener.changed(status));
    }

    /** Waits for each listener that is not blocked, so that no event is left over at a stop. */
    private void tell(Consumer<IntakeListener> event) {
        listeners.forEach(member -> member.queue().addAndWait(() -> event.accept(member.listener()), 0));
    }
}
