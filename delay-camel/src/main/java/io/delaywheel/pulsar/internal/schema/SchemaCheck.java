package io.delaywheel.pulsar.internal.schema;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Destination;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches each pair of a topic and a schema that this instance sends, on a thread of its own. A new pair is checked
 * within a second. Until the topic has that schema, it is checked again after 2 s, 4 s and so on, up to every five
 * minutes. A pair is forgotten once its last message is past due, since parking then tells the rest.
 */
public final class SchemaCheck implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(SchemaCheck.class);

    private static final long SWEEP_MS = 500;
    private static final long STOP_SECONDS = 5;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final Duration KEPT_PAST_DUE = Duration.ofMinutes(1);

    /** Room for about 30,000 pairs with schemas of a usual size. One that is pushed out returns with its next send. */
    private static final long MAX_BYTES = 32L * 1024 * 1024;

    private static final int BYTES_PER_PAIR = 512;

    private final Supplier<PulsarClient> client;
    private final SchemaCheckMode mode;
    private final Cache<Pair, Watch> watches = Caffeine.newBuilder()
            .maximumWeight(MAX_BYTES)
            .weigher((Pair pair, Watch watch) -> pair.bytes())
            .executor(Runnable::run)
            .build();
    private volatile boolean on;
    private @Nullable ScheduledExecutorService thread;

    /**
     * A schema that its topic is expected to refuse.
     *
     * @param text the cause and the fix
     */
    public record Refusal(Destination to, String text) {}

    private record Pair(Destination to, @Nullable PayloadSchema schema) {
        int bytes() {
            return BYTES_PER_PAIR + to.topic().length() + (schema == null ? 0 : schema.definition().length);
        }
    }

    /** Senders raise the due time. The rest is written by the check's thread alone. */
    private static final class Watch {
        final AtomicLong lastDueMs;
        volatile @Nullable SchemaVerdict verdict;
        boolean tried;
        Duration pause = FIRST_PAUSE;
        long nextNs = System.nanoTime();

        Watch(long dueMs) {
            lastDueMs = new AtomicLong(dueMs);
        }

        Optional<String> refusal() {
            return Optional.ofNullable(verdict).map(SchemaVerdict::refusal);
        }

        boolean wantsCheck() {
            SchemaVerdict known = verdict;
            return (known == null || !known.lasting()) && System.nanoTime() - nextNs >= 0;
        }

        void putOff() {
            tried = true;
            nextNs = System.nanoTime() + pause.toNanos();
            pause = Duration.ofMillis(Math.min(2 * pause.toMillis(), LONGEST_PAUSE.toMillis()));
        }
    }

    /** @param client is first asked after a send, and throws if this instance has no broker; it is never closed here */
    public SchemaCheck(Supplier<PulsarClient> client, SchemaCheckMode mode) {
        this.client = client;
        this.mode = mode;
        this.on = mode != SchemaCheckMode.OFF;
    }

    /** Notes that a message was stored. It never blocks, and may be called before {@link #start()}. */
    public void sent(Destination to, Payload payload, Instant due) {
        boolean fitsAnySchema = payload.bytes() == null && payload.schema() == null;
        if (on && !fitsAnySchema) {
            long dueMs = Math.max(due.toEpochMilli(), System.currentTimeMillis());
            requireNonNull(watches.get(new Pair(to, payload.schema()), pair -> new Watch(dueMs)))
                    .lastDueMs
                    .accumulateAndGet(dueMs, Math::max);
        }
    }

    /** What the latest checks have found. */
    public List<Refusal> refusals() {
        return watches.asMap().entrySet().stream()
                .flatMap(entry ->
                        entry
                                .getValue()
                                .refusal()
                                .map(text -> new Refusal(entry.getKey().to(), text))
                                .stream())
                .toList();
    }

    public synchronized void start() {
        if (on && thread == null) {
            thread = Executors.newSingleThreadScheduledExecutor(task -> {
                Thread created = new Thread(task, "delay-schema-check");
                created.setDaemon(true);
                return created;
            });
            Future<?> unused = thread.scheduleWithFixedDelay(this::sweep, SWEEP_MS, SWEEP_MS, TimeUnit.MILLISECONDS);
        }
    }

    /** Ends the thread. The check can be started again. */
    @Override
    public synchronized void close() {
        ScheduledExecutorService running = thread;
        thread = null;
        if (running != null) {
            running.shutdownNow();
            try {
                running.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void sweep() {
        long forgottenBeforeMs = System.currentTimeMillis() - KEPT_PAST_DUE.toMillis();
        try {
            for (Map.Entry<Pair, Watch> entry : watches.asMap().entrySet()) {
                Watch watch = entry.getValue();
                if (watch.tried && watch.lastDueMs.get() < forgottenBeforeMs) {
                    watches.invalidate(entry.getKey());
                } else if (watch.wantsCheck()) {
                    check(client.get(), entry.getKey(), watch);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | LinkageError e) {
            on = false;
            watches.invalidateAll();
            log.info(
                    "This instance has no Pulsar client to check schemas with, so one that a topic refuses is found"
                            + " only when its message is due ({}).",
                    Text.reason(e));
        }
    }

    private void check(PulsarClient pulsar, Pair pair, Watch watch) throws InterruptedException {
        try {
            BrokerPresence.require(pulsar);
            Optional<String> before = watch.refusal();
            watch.verdict = SchemaVerdict.of(new TopicSchemas(pulsar, pair.to()), pair.schema(), mode);
            Optional<String> now = watch.refusal();
            if (now.isPresent() && !now.equals(before)) {
                log.warn("The topic {} refuses a schema. {}", pair.to(), now.get());
            } else if (now.isEmpty() && before.isPresent()) {
                log.info("The topic {} now takes the schema that it refused.", pair.to());
            }
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            log.debug("A schema for {} could not be checked, and will be tried again: {}", pair.to(), Text.reason(e));
        } finally {
            watch.putOff();
        }
    }
}
