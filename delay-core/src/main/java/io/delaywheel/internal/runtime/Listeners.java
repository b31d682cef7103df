package io.delaywheel.internal.runtime;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Destination;
import io.delaywheel.internal.CallbackQueue;
import io.delaywheel.internal.FirstTimes;
import io.delaywheel.internal.ListenerGroup;
import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs what an operator must know, then passes each event to every listener. While the engine runs, each listener has a
 * queue and a thread of its own, so it can hold up neither delivery nor another listener for good.
 */
public final class Listeners implements DeliveryListener {

    private static final Logger log = LoggerFactory.getLogger(OutageLog.ENGINE_LOGGER);

    private final List<Member> members;
    private final FirstTimes nonPersistent;
    private final AtomicBoolean queued;

    /** In how many wheels each destination is down. */
    private final Map<Destination, Integer> outages;

    private final @Nullable String wheel;
    private final UnaryOperator<DeliveryListener> narrow;
    private final Map<CallbackQueue, DeliveryListener> ofWheel = new ConcurrentHashMap<>();
    private final Map<Long, String> down = new ConcurrentHashMap<>();

    private record Member(DeliveryListener listener, CallbackQueue queue) {}

    public Listeners(List<DeliveryListener> listeners) {
        this.members = new CopyOnWriteArrayList<>();
        this.nonPersistent = new FirstTimes();
        this.queued = new AtomicBoolean();
        this.outages = new HashMap<>();
        this.wheel = null;
        this.narrow = UnaryOperator.identity();
        listeners.forEach(this::add);
    }

    private Listeners(Listeners all, String wheel, UnaryOperator<DeliveryListener> narrow) {
        this.narrow = narrow;
        this.members = all.members;
        this.nonPersistent = all.nonPersistent;
        this.queued = all.queued;
        this.outages = all.outages;
        this.wheel = wheel;
    }

    /** The same listeners and queues, for the events of one wheel among several. */
    @Override
    public Listeners forWheel(String name) {
        return new Listeners(this, name, listener -> listener.forWheel(name));
    }

    @Nullable
    String wheel() {
        return wheel;
    }

    private DeliveryListener listenerOf(Member member) {
        return wheel == null
                ? member.listener()
                : ofWheel.computeIfAbsent(member.queue(), unused -> narrow.apply(member.listener()));
    }

    private void add(DeliveryListener listener) {
        if (listener instanceof ListenerGroup group) {
            var unused = group.members().thenAccept(all -> all.forEach(this::add));
        } else {
            String subject = "The listener " + listener.getClass().getName();
            members.add(new Member(listener, new CallbackQueue("delay-listener", subject)));
        }
    }

    /** From now on, events of the engine's threads go through the queues. */
    public void start() {
        queued.set(true);
    }

    /** Lets the queued events out, for a while. Later ones are told on the thread that they happen on. */
    public void stop(Duration timeout) {
        long untilNs = System.nanoTime() + timeout.toNanos();
        members.forEach(member -> member.queue().finish(untilNs));
        queued.set(false);
    }

    /** A sentence for each listener that is blocked. */
    public Stream<String> faults() {
        return members.stream().flatMap(member -> member.queue().fault().stream());
    }

    /** A live view of why destinations are down, by their ids. */
    Map<Long, String> down() {
        return down;
    }

    /** For intake, whose threads are no caller's and must not be stopped either. */
    public DeliveryListener forIntake() {
        return new DeliveryListener() {
            @Override
            public void scheduled(Destination to, int count) {
                warnIfNonPersistent(to);
                tell(0, listener -> listener.scheduled(to, count));
            }
        };
    }

    @Override
    public void scheduled(Destination to, int count) {
        warnIfNonPersistent(to);
        tellNow(listener -> listener.scheduled(to, count));
    }

    @Override
    public void cancelled(int count) {
        tellNow(listener -> listener.cancelled(count));
    }

    @Override
    public void delivered(Delivery message, Duration lateness) {
        warnIfNonPersistent(message.to());
        tell(bytesOf(message), listener -> listener.delivered(message, lateness));
    }

    @Override
    public void expired(Delivery message, Duration lateness) {
        log.debug("Message {} for {} expired, {} late", Text.quote(message.id()), message.to(), lateness);
        tell(bytesOf(message), listener -> listener.expired(message, lateness));
    }

    @Override
    public void parked(Delivery message, String reason) {
        log.error(
                "Message {} for {} is parked until it is retried or discarded: {}",
                Text.quote(message.id()),
                message.to(),
                Text.oneLine(reason));
        tell(bytesOf(message), listener -> listener.parked(message, reason));
    }

    @Override
    public void failed(Delivery message, String reason) {
        if (log.isDebugEnabled()) {
            log.debug(
                    "Message {} for {} will be retried: {}",
                    Text.quote(message.id()),
                    message.to(),
                    Text.oneLine(reason));
        }
        tell(bytesOf(message), listener -> listener.failed(message, reason));
    }

    @Override
    public void destinationDown(Destination to, String reason) {
        down.put(Catalog.idOf(to), Text.oneLine(reason));
        synchronized (outages) {
            if (outages.merge(to, 1, Integer::sum) == 1 || wheel == null) {
                log.atLevel(NoBrokerException.levelOf(reason, Level.WARN))
                        .log("{} is down. Its messages stay stored, and it is retried: {}", to, Text.oneLine(reason));
                tell(reason.length(), Member::listener, listener -> listener.destinationDown(to, reason));
            }
        }
    }

    @Override
    public void destinationUp(Destination to) {
        String reason = requireNonNullElse(down.remove(Catalog.idOf(to)), "");
        synchronized (outages) {
            if (outages.computeIfPresent(to, (unused, wheels) -> wheels == 1 ? null : wheels - 1) == null
                    || wheel == null) {
                log.atLevel(NoBrokerException.levelOf(reason, Level.INFO))
                        .log("{} is up again, or this instance has nothing left for it", to);
                tell(0, Member::listener, listener -> listener.destinationUp(to));
            }
        }
    }

    private void warnIfNonPersistent(Destination to) {
        if (to.topic().startsWith("non-persistent:") && nonPersistent.isFirst(to)) {
            log.warn(
                    "{} is not persistent. The broker drops a message that no consumer takes at once, and still"
                            + " acknowledges it, so it counts as delivered. Use a persistent:// topic to lose none.",
                    to);
        }
    }

    private static long bytesOf(Delivery message) {
        return message.payload().size() + message.metadata().size();
    }

    private void tell(long heldBytes, Consumer<DeliveryListener> event) {
        tell(heldBytes, this::listenerOf, event);
    }

    private void tell(long heldBytes, Function<Member, DeliveryListener> hearer, Consumer<DeliveryListener> event) {
        if (queued.get()) {
            for (Member member : members) {
                member.queue().add(() -> event.accept(hearer.apply(member)), heldBytes, Worker::progress);
            }
            return;
        }
        boolean interrupted = Thread.currentThread().isInterrupted();
        for (Member member : members) {
            call(member, hearer, event);
            if (!interrupted) {
                Thread.interrupted();
            }
        }
    }

    /** On a caller's thread, whose interrupt flag is the caller's business. */
    private void tellNow(Consumer<DeliveryListener> event) {
        members.forEach(member -> call(member, this::listenerOf, event));
    }

    private static void call(
            Member member, Function<Member, DeliveryListener> hearer, Consumer<DeliveryListener> event) {
        try {
            event.accept(hearer.apply(member));
        } catch (Throwable e) {
            log.error("The listener {} failed", member.listener().getClass().getName(), e);
        }
    }
}
