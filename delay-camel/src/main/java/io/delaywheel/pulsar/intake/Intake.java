package io.delaywheel.pulsar.intake;

import io.delaywheel.Destination;
import io.delaywheel.Limits;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.intake.AdoptedIdPruner;
import io.delaywheel.pulsar.internal.intake.ClientInsides;
import io.delaywheel.pulsar.internal.intake.FilteredTopic;
import io.delaywheel.pulsar.internal.intake.InboxTopic;
import io.delaywheel.pulsar.internal.intake.IntakeLoop;
import io.delaywheel.pulsar.internal.intake.IntakeMemory;
import io.delaywheel.pulsar.internal.intake.IntakeTopic;
import io.delaywheel.pulsar.internal.intake.StateReporter;
import io.delaywheel.pulsar.internal.memory.Sizes;
import io.delaywheel.spi.Adopter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * Reads messages that producers delayed with Pulsar's {@code deliverAt} into a wheel, under their Pulsar ids. A message
 * is acknowledged only after its commit, and one that arrives twice is stored once.
 *
 * <pre>{@code
 * Intake intake = Intake.builder(() -> client, engine.adopter())
 *         .topic(Destination.of("orders"))
 *         .inbox(Destination.of("prices-later"), Destination.of("prices"))
 *         .build();
 * intake.start();
 * }</pre>
 *
 * <p>Each topic has a thread. Instances share a topic by partition, and all of them must use the same wheel.
 */
public final class Intake implements AutoCloseable {

    /** The longest delay that stays with Pulsar, unless another is set. */
    public static final Duration DEFAULT_THRESHOLD = Duration.ofMinutes(1);

    /** The most messages in one transaction, unless another number is set. */
    public static final int DEFAULT_BATCH_SIZE = 2_000;

    private static final int MAX_BATCH_SIZE = 10_000;
    private static final Duration START_WAIT = Duration.ofSeconds(5);
    private static final Duration STOP_WAIT = Duration.ofSeconds(10);

    private final Supplier<List<IntakeLoop>> newLoops;
    private final List<Thread> threads = new ArrayList<>();
    private volatile List<IntakeLoop> loops = List.of();

    private Intake(Supplier<List<IntakeLoop>> newLoops) {
        this.newLoops = newLoops;
    }

    /** Starts from the defaults. The client is asked for at each subscription, and never closed. */
    public static Builder builder(Supplier<PulsarClient> client, Adopter adopter) {
        return new Builder(client, adopter);
    }

    /** Subscribes to every topic, and waits up to five seconds for that. What fails is retried in the background. */
    public synchronized void start() {
        if (isRunning()) {
            return;
        }
        loops = newLoops.get();
        for (IntakeLoop loop : loops) {
            Thread thread = new Thread(
                    loop, "delay-intake-" + loop.topic().substring(loop.topic().lastIndexOf('/') + 1));
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        }
        long deadline = System.nanoTime() + START_WAIT.toNanos();
        try {
            for (IntakeLoop loop : loops) {
                var unused = loop.tried().await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether any topic is being read. */
    public boolean isRunning() {
        return !loops.isEmpty();
    }

    /** The state of each topic, or of each of its partitions while it is subscribed; none when stopped. */
    public List<IntakeStatus> statuses() {
        return loops.stream()
                .flatMap(loop -> loop.reporter().statuses().stream())
                .toList();
    }

    /** Finishes the batches under way. The subscriptions stay, and collect messages for the next start. */
    public synchronized void stop() {
        loops.forEach(IntakeLoop::stop);
        loops = List.of();
        long deadline = System.nanoTime() + STOP_WAIT.toNanos();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        threads.forEach(Thread::interrupt);
        threads.clear();
    }

    /** As {@link #stop()}. */
    @Override
    public void close() {
        stop();
    }

    /** Collects topics and settings. Each method throws {@link IllegalArgumentException} for a value that cannot work. */
    public static final class Builder {
        private final Supplier<PulsarClient> client;
        private final Adopter adopter;
        private final Set<Destination> read = new HashSet<>();
        private final List<Destination> topics = new ArrayList<>();
        private final List<Destination> released = new ArrayList<>();
        private final Map<Destination, Destination> inboxes = new LinkedHashMap<>();
        private final List<IntakeListener> listeners = new ArrayList<>();
        private Duration threshold = DEFAULT_THRESHOLD;
        private int maxMessageBytes = Limits.DEFAULT_MESSAGE_BYTES;
        private int batchSize = DEFAULT_BATCH_SIZE;
        private long maxMemoryBytes;
        private Duration grace = Duration.ofMinutes(5);

        private Builder(Supplier<PulsarClient> client, Adopter adopter) {
            this.client = client;
            this.adopter = adopter;
        }

        /** Takes over the long delays of a topic. Every broker must run {@code delay-broker-filter}. */
        public Builder topic(Destination topic) {
            topics.add(toRead(topic));
            return this;
        }

        /** Gives a topic's new messages back to Pulsar, and still stores those that were hidden before. */
        public Builder release(Destination topic) {
            released.add(toRead(topic));
            return this;
        }

        /** Delivers every message of an inbox to another topic when it is due. It needs no plug-in. */
        public Builder inbox(Destination inbox, Destination to) {
            inboxes.put(toRead(inbox), to);
            return this;
        }

        private Destination toRead(Destination topic) {
            if (!topic.topic().startsWith("persistent://")) {
                throw new IllegalArgumentException(
                        "Intake cannot read " + topic + ", which keeps no messages. Use a persistent topic.");
            }
            if (topic.topic().matches(".*-partition-\\d+")) {
                throw new IllegalArgumentException(
                        topic + " is a partition. Give intake the topic's name without -partition-N.");
            }
            if (!read.add(topic)) {
                throw new IllegalArgumentException(
                        topic + " is given to intake twice. Name it once: as a topic, a released topic or an inbox.");
            }
            return topic;
        }

        /** The longest delay that stays with Pulsar. A change applies to messages that have not been dispatched yet. */
        public Builder threshold(Duration threshold) {
            if (threshold.isNegative() || threshold.compareTo(Limits.MAX_DELAY) > 0) {
                throw new IllegalArgumentException(
                        "Intake's threshold is " + threshold + ". Give a duration from zero to 100 years.");
            }
            this.threshold = threshold;
            return this;
        }

        /** The wheel's size limit. The filter leaves larger messages to Pulsar. */
        public Builder maxMessageBytes(int maxMessageBytes) {
            if (maxMessageBytes < 1) {
                throw new IllegalArgumentException(
                        "Intake's size limit is " + maxMessageBytes + " bytes. Give that of the wheel.");
            }
            this.maxMessageBytes = maxMessageBytes;
            return this;
        }

        /** The most messages in one transaction. Twice as many are fetched ahead, if memory allows. */
        public Builder batchSize(int batchSize) {
            if (batchSize < 1 || batchSize > MAX_BATCH_SIZE) {
                throw new IllegalArgumentException(
                        "Intake's batch size is " + batchSize + ". Give a number from 1 to " + MAX_BATCH_SIZE + ".");
            }
            this.batchSize = batchSize;
            return this;
        }

        /**
         * The memory for the messages of all topics together. With zero, the default, all intakes of this JVM share an
         * eighth of its heap. A topic holds a message or two even where that is more.
         */
        public Builder maxMemoryBytes(long maxMemoryBytes) {
            this.maxMemoryBytes = Sizes.checkLimit("Intake's memory limit", maxMemoryBytes);
            return this;
        }

        /** Adds a listener. */
        public Builder listener(IntakeListener listener) {
            listeners.add(listener);
            return this;
        }

        /** How long an id is remembered after the cursor has passed it, and how often an inbox is checked for that. */
        Builder grace(Duration grace) {
            this.grace = grace;
            return this;
        }

        /**
         * Makes an intake that is not started yet.
         *
         * @throws IllegalStateException if the Pulsar client on the class path cannot serve intake
         */
        public Intake build() {
            requireClientInsides();
            inboxes.forEach((inbox, target) -> {
                if (inboxes.containsKey(target)) {
                    throw new IllegalArgumentException("The inbox " + inbox + " delivers to " + target
                            + ", which is an inbox itself. Give the topic that consumers read.");
                }
            });
            String rule = threshold.toMillis() + "," + maxMessageBytes;
            Duration probeEvery = grace;
            IntakeMemory memory = IntakeMemory.of(maxMemoryBytes);
            List<Supplier<IntakeLoop>> loops = new ArrayList<>();
            topics.forEach(topic -> loops.add(filtered(topic, rule, memory)));
            released.forEach(topic -> loops.add(filtered(topic, "off", memory)));
            inboxes.forEach((inbox, target) -> loops.add(loop(
                    inbox, memory, (reporter, pruner) -> new InboxTopic(target, pruner, probeEvery, memory.chunks()))));
            return new Intake(() -> loops.stream().map(Supplier::get).toList());
        }

        private static void requireClientInsides() {
            try {
                ClientInsides.tryOut();
            } catch (LinkageError e) {
                throw new IllegalStateException(
                        "Intake reads a message's deliverAt from inside the Pulsar client, and this client hides or lacks that ("
                                + Text.reason(e)
                                + "). Use pulsar-client 4.0 to 4.2 or pulsar-client-original 5.0, or switch intake off.");
            }
        }

        private Supplier<IntakeLoop> filtered(Destination topic, String rule, IntakeMemory memory) {
            long since = System.currentTimeMillis();
            return loop(topic, memory, (reporter, pruner) -> new FilteredTopic(rule, since, reporter, pruner));
        }

        private Supplier<IntakeLoop> loop(
                Destination topic,
                IntakeMemory memory,
                BiFunction<StateReporter, AdoptedIdPruner, IntakeTopic> source) {
            List<IntakeListener> told = List.copyOf(listeners);
            Duration remember = grace;
            int most = batchSize;
            return () -> {
                StateReporter reporter = new StateReporter(topic.topic(), told);
                AdoptedIdPruner pruner = new AdoptedIdPruner(adopter, remember);
                return new IntakeLoop(
                        topic.topic(),
                        () -> source.apply(reporter, pruner),
                        client,
                        adopter,
                        most,
                        memory.received(),
                        reporter,
                        pruner);
            };
        }
    }
}
