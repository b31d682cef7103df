package io.delaywheel.test;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.History;
import io.delaywheel.HistoryOffException;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.engine.Engine;
import io.delaywheel.test.internal.AllTables;
import io.delaywheel.test.internal.CapturedMessage;
import io.delaywheel.test.internal.CapturingPublisher;
import io.delaywheel.test.internal.SteppedClock;
import io.delaywheel.test.internal.SteppedWheel;
import io.delaywheel.test.internal.WheelTables;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.assertj.core.api.AssertProvider;

/**
 * The application's wheel in a test with {@link AutoConfigureTestWheel}. Nothing is delivered until the test moves the
 * clock, and all work is done before that call returns: that of tables and listeners on compacted topics too.
 *
 * <pre>{@code
 * orders.place("A-1");
 * wheel.advance(Duration.ofDays(30));
 * assertThat(wheel).delivered("order-timeouts").singleElement().hasPayload(new OrderTimeout("A-1"));
 * }</pre>
 *
 * <p>Tests that share an application context share its wheel, so they must not run in parallel.
 */
public final class TestWheel implements AssertProvider<TestWheelAssert> {

    /** Well under the time for which a rate limit saves unused releases up, so that none is lost. */
    private static final long SHORTEST_PACED_STEP_MS = 100;

    private static final int MOST_ROUNDS = 1_000;

    private final Engine engine;
    private final AllTables tables;
    private final SteppedClock clock;
    private final CapturingPublisher capture;
    private final DestinationResolver destinations;
    private final boolean unobserved;

    /** Spring calls it. */
    TestWheel(SteppedWheel wheel) {
        this.engine = wheel.engine();
        this.tables = wheel.tables();
        this.clock = wheel.clock();
        this.capture = wheel.capture();
        this.destinations = wheel.destinations();
        this.unobserved = wheel.unobserved();
    }

    /** The time on the stepped clock, in whole milliseconds. */
    public Instant now() {
        return clock.instant();
    }

    /** The stepped clock, in UTC. */
    public Clock clock() {
        return clock;
    }

    /**
     * Sets the clock to any time, earlier or later, before the test has sent anything.
     *
     * @throws IllegalStateException if messages are stored
     */
    public void startAt(Instant start) {
        if (tables.stream().anyMatch(one -> !one.ids().isEmpty())) {
            throw new IllegalStateException(
                    "The clock cannot start anew while messages are stored. Call startAt first, or"
                            + " move on with advanceTo or skip.");
        }
        long startMs = SteppedClock.checked(start);
        engine.stop();
        clock.set(startMs);
        tables.list().forEach(one -> one.restartHistory(startMs));
    }

    /**
     * Lets time pass while the application runs. The clock stops at every due time on the way, so each message leaves
     * exactly when it is due, unless a pause or a rate limit holds it back. Zero delivers what is due now.
     *
     * @throws IllegalArgumentException if the time is negative or over 100 years
     * @throws IllegalStateException inside a transaction, whose messages the wheel cannot see yet
     */
    public void advance(Duration time) {
        advanceTo(after(time));
    }

    /** As {@link #advance}, up to an instant that is not before {@link #now()}. */
    public void advanceTo(Instant end) {
        if (end.isBefore(now())) {
            throw new IllegalArgumentException(
                    "The clock is at " + now() + " and cannot go back to " + end + ". Start from wheel.now().");
        }
        requireNoTransaction();
        long endMs = Due.at(end).resolve(now()).toEpochMilli();
        step();
        List<WheelTables> withSeries =
                tables.stream().filter(WheelTables::hasSeries).toList();
        boolean leaps = !withSeries.isEmpty()
                && unobserved
                && tables.stream().noneMatch(one -> one.holdsAnyBack() || one.keepsHistory())
                && !capture.topics().isFollowed();
        while (clock.millis() < endMs) {
            clock.set(tables.stream()
                    .mapToLong(one -> nextStopMs(one, !leaps && withSeries.contains(one)))
                    .reduce(endMs, Math::min));
            if (leaps) {
                capture.asIfOnTime(engine::stepOverSeries);
            } else {
                step();
            }
        }
    }

    /**
     * Lets time pass as if the application were down, then catches up. Messages leave late, or expire.
     *
     * @throws IllegalArgumentException if the time is negative or over 100 years
     * @throws IllegalStateException inside a transaction, whose messages the wheel cannot see yet
     */
    public void skip(Duration time) {
        requireNoTransaction();
        clock.set(after(time).toEpochMilli());
        step();
    }

    /** The messages delivered in this test: by time of delivery, then due time, then order of scheduling. */
    public List<TestMessage> delivered() {
        return show(capture.delivered());
    }

    /** The messages dropped in this test for being too late, in due order. */
    public List<TestMessage> expired() {
        return show(capture.expired());
    }

    /** The messages that wait in the tables, in due order. A series is there once, as its next occurrence. Inside a transaction its own are among them. */
    public List<TestMessage> pending() {
        return stored(WheelTables::idsWithoutOccurrences, StoredMessage.State.PENDING);
    }

    /** The messages that a topic has refused, in due order. The log has each reason. See {@link AutoConfigureTestWheel#checkSchemas}. */
    public List<TestMessage> parked() {
        return stored(WheelTables::ids, StoredMessage.State.PARKED);
    }

    private List<TestMessage> stored(Function<WheelTables, List<DelayId>> ids, StoredMessage.State state) {
        return tables.stream()
                .flatMap(one ->
                        ids.apply(one).stream().flatMap(id -> stored(one.wheel().scheduler(), id, state).stream()))
                .sorted(Comparator.comparing(TestMessage::due))
                .toList();
    }

    /**
     * How the messages of a name have ended in this test, newest first.
     *
     * @throws HistoryOffException unless the application or the test sets {@code delay.history.retention}
     */
    public History history(String name) {
        return history(MessageQuery.ALL.withName(name));
    }

    /** As {@link #history(String)}, for the message of an id. */
    public History history(DelayId id) {
        return history(MessageQuery.ALL.withId(id));
    }

    /** As {@link #history(String)}, for the messages of a tag. */
    public History historyOfTag(String tag) {
        return history(MessageQuery.ALL.withTag(tag));
    }

    private History history(MessageQuery query) {
        return engine.scheduler().history(query, null, Limits.MAX_PAGE_SIZE);
    }

    /** Makes AssertJ's {@code assertThat(wheel)} work. */
    @Override
    public TestWheelAssert assertThat() {
        return new TestWheelAssert(this);
    }

    /** Delivers what is due, and lets tables and listeners take it in. What those send for now leaves too. */
    private void step() {
        int rounds = 0;
        do {
            if (rounds++ == MOST_ROUNDS) {
                throw new IllegalStateException(
                        "A listener keeps sending messages that are due at once and come back to it. Give them a delay.");
            }
            engine.step();
        } while (capture.topics().feed());
    }

    Destination resolve(String to) {
        return destinations.resolve(to);
    }

    private List<TestMessage> show(List<CapturedMessage> captured) {
        return captured.stream()
                .map(one -> new TestMessage(one.message(), one.deliveredAt(), capture.schemas()))
                .toList();
    }

    private Optional<TestMessage> stored(Scheduler scheduler, DelayId id, StoredMessage.State state) {
        return scheduler
                .find(id)
                .filter(stored -> stored.state() == state)
                .flatMap(stored ->
                        scheduler.payload(id).map(payload -> new TestMessage(stored, payload, capture.schemas())));
    }

    private Instant after(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException(
                    "The clock cannot go back by " + time.negated() + ". Give zero or more.");
        }
        return Due.after(time).resolve(now());
    }

    private long nextStopMs(WheelTables one, boolean series) {
        long nowMs = clock.millis();
        long pacedMs = one.fastestBacklog(nowMs)
                .map(perSecond -> nowMs + Math.max(SHORTEST_PACED_STEP_MS, (long) Math.ceil(1000 / perSecond)))
                .orElse(Long.MAX_VALUE);
        return Math.min(pacedMs, one.firstDueMsAfter(nowMs, series).orElse(Long.MAX_VALUE));
    }

    private void requireNoTransaction() {
        if (tables.stream().anyMatch(one -> one.wheel().scheduler().joinsTransaction())) {
            throw new IllegalStateException("The clock cannot move inside a transaction, because only committed"
                    + " messages are delivered. Take @Transactional off this test, or in a slice such as @DataJpaTest add"
                    + " @Transactional(propagation = Propagation.NOT_SUPPORTED). Or commit first with"
                    + " TestTransaction.flagForCommit() and TestTransaction.end().");
        }
    }
}
