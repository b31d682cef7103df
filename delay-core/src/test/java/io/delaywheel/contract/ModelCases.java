package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.NameInUseException;
import io.delaywheel.Operations;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded runs of every operation against a list of what should be stored, across level boundaries and large jumps. */
abstract class ModelCases extends Cases {
    private static final long[] SPANS_MS = {1, 1_000, 60_000, 3_600_000, 86_400_000, 400 * 86_400_000L};
    private static final double RATE = 8;

    private final Model model = new Model();
    private final List<DelayId> everSent = new ArrayList<>(List.of(DelayId.of("unknown")));
    private final Set<Destination> paused = new HashSet<>();
    private final Set<Destination> paced = new HashSet<>();
    private Random random;

    ModelCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    @Tag("ci")
    void agreesWithTheModel(long seed) {
        random = new Random(seed + 100L * database.name().length());
        outbox.answer = sent -> Model.isRejected(sent) ? PublishResult.rejected("bad") : PublishResult.ACKNOWLEDGED;
        for (int i = 0; i < (database == TestDatabase.H2 ? 600 : 250); i++) {
            act();
        }

        List.of(ORDERS, OTHER).forEach(this::free);
        pass(Limits.MAX_DELAY);
        operations.discardParked(ORDERS);
        operations.discardParked(OTHER);
        assertNoRowsLeft();
    }

    private void act() {
        DelayId id = everSent.get(Math.max(0, everSent.size() - 1 - random.nextInt(12)));
        String name = "n" + random.nextInt(5);
        String tag = "t" + random.nextInt(6);
        Destination to = random.nextInt(3) == 0 ? OTHER : ORDERS;
        switch (random.nextInt(30)) {
            case 0 -> assertThat(scheduler.cancel(id)).isEqualTo(model.cancel(model.byId(id)));
            case 1 -> assertThat(scheduler.cancel(name)).isEqualTo(model.cancel(model.byName(name)));
            case 2 -> assertThat(scheduler.cancelTag(tag)).isEqualTo(model.cancelTag(tag));
            case 3, 4 -> {
                Instant due = someTime();
                assertThat(scheduler.reschedule(id, Due.at(due), payload("moved")))
                        .isEqualTo(model.move(model.byId(id), due, payload("moved")));
            }
            case 5 -> {
                Instant due = someTime();
                assertThat(scheduler.reschedule(name, Due.at(due), null))
                        .isEqualTo(model.move(model.byName(name), due, null));
            }
            case 6 ->
                assertThat(scheduler.find(id).map(StoredMessage::due))
                        .isEqualTo(model.byId(id).map(entry -> entry.due));
            case 7 ->
                rolledBack(() -> {
                    scheduler.cancel(id);
                    scheduler.reschedule(name, Due.at(someTime()), null);
                    send(message(to, "rolled back", Duration.ZERO));
                });
            case 8 -> hinder(to);
            case 9, 10 -> free(to);
            case 11 -> {
                engine.stop();
                use(stepped(pool, settings().batchSize(1 + random.nextInt(40))));
            }
            case 12 ->
                assertThat(operations
                                .retryParked(to, Operations.Overtaken.SEND_OUT_OF_ORDER)
                                .changed())
                        .isEqualTo(model.retryParked(to));
            case 13 -> assertThat(operations.discardParked(id).changed()).isEqualTo(model.discardParked(id));
            case 14, 15 -> pass(Duration.between(clock.instant(), someTime()));
            case 16, 17, 18 ->
                model.nextDueAfter(clock.instant())
                        .ifPresent(due ->
                                pass(Duration.between(clock.instant(), due).minusMillis(random.nextInt(2))));
            default -> sendSome(to, name, tag);
        }
    }

    /** Often on a boundary of a level or a millisecond from it, and sometimes in the past. */
    private Instant someTime() {
        long spanMs = SPANS_MS[random.nextInt(SPANS_MS.length)];
        long slot = clock.millis() / spanMs + random.nextInt(4);
        return Instant.ofEpochMilli(
                slot * spanMs + (random.nextBoolean() ? random.nextInt(3) - 1 : random.nextLong(spanMs)));
    }

    private void sendSome(Destination to, String name, String tag) {
        DelayedMessage.Builder builder = DelayedMessage.builder(
                        to, Due.at(someTime()), payload(random.nextInt(10) == 0 ? "bad" : "m" + everSent.size()))
                .key(random.nextInt(4) == 0 ? null : "k" + random.nextInt(3))
                .tag(tag)
                .expires(random.nextInt(5) == 0 ? Duration.ofMillis(SPANS_MS[random.nextInt(4)]) : null);
        if (random.nextInt(3) == 0) {
            IfPending ifPending = List.of(IfPending.values()).get(random.nextInt(3));
            builder.name(name)
                    .ifPending(ifPending)
                    .longestWait(ifPending == IfPending.REPLACE && random.nextBoolean() ? Duration.ofHours(1) : null);
        }
        DelayedMessage message = builder.build();
        if (model.clashes(message, clock.instant())) {
            assertThatThrownBy(() -> scheduler.schedule(message)).isInstanceOf(NameInUseException.class);
        } else {
            Receipt receipt = scheduler.schedule(message);
            assertThat(receipt).isEqualTo(model.send(message, receipt.id(), clock.instant()));
            everSent.add(receipt.id());
        }
    }

    private void hinder(Destination to) {
        switch (random.nextInt(3)) {
            case 0 -> outbox.down.add(to);
            case 1 -> {
                operations.pause(to);
                paused.add(to);
            }
            default -> {
                operations.limitRate(to, RATE);
                paced.add(to);
            }
        }
    }

    private void free(Destination to) {
        outbox.down.remove(to);
        operations.resume(to);
        operations.removeRateLimit(to);
        paused.remove(to);
        paced.remove(to);
        pass(EngineSettings.DEFAULTS.maxBackoff());
    }

    private void pass(Duration time) {
        advance(time);
        Instant now = clock.instant();
        heard.expired.forEach(expired -> model.expired(expired, now));
        outbox.published.forEach(published -> model.published(published, now));
        for (Destination to : List.of(ORDERS, OTHER)) {
            long released = outbox.published.stream()
                    .filter(sent -> sent.to().equals(to))
                    .count();
            if (paused.contains(to) || outbox.down.contains(to)) {
                assertThat(released).isZero();
            } else if (paced.contains(to)) {
                assertThat(released).isLessThanOrEqualTo((long) (RATE / 4));
            } else {
                assertThat(model.overdue(to, now)).as("overdue at %s", now).isEmpty();
            }
        }
        heard.expired.clear();
        outbox.published.clear();
    }
}
