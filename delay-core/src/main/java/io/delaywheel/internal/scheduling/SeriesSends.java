package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Fate;
import io.delaywheel.IfPending;
import io.delaywheel.NameInUseException;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.series.Series;
import io.delaywheel.internal.series.SeriesWrites;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.SeriesRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A caller's writes to series. {@link Sends} takes their names, as it does for any message. */
final class SeriesSends {

    /** What the two properties of an occurrence add to the size of its message. */
    static final int OCCURRENCE_BYTES = 100;

    private final Store store;
    private final Sends sends;

    SeriesSends(Store store, Sends sends) {
        this.store = store;
        this.sends = sends;
    }

    static SeriesRow.Definition definition(DelayedMessage message) {
        return SeriesRow.Definition.of(requireNonNull(message.repeat()), message.spread());
    }

    /** Completes series whose messages have just been inserted. */
    void start(Session session, List<DelayedMessage> messages, List<MessageRow> rows, long nowMs) {
        List<Series> started = IntStream.range(0, rows.size())
                .filter(i -> rows.get(i).isSeries())
                .mapToObj(i -> Series.start(rows.get(i), definition(messages.get(i)), nowMs))
                .toList();
        if (!started.isEmpty()) {
            sends.hint(session, session.allOrNothing(() -> SeriesWrites.insert(session, store, started, nowMs)), nowMs);
        }
    }

    /**
     * Answers a send whose name a locked series holds.
     *
     * @return nothing if a single message replaces it; it then has to be ended
     */
    Optional<Receipt> meet(Session session, Series holder, DelayedMessage message, MessageRow fresh, long nowMs) {
        MessageRow held = holder.template();
        String difference = difference(holder, message, fresh);
        if (message.ifPending() == IfPending.KEEP_IF_EQUAL && difference != null) {
            throw new NameInUseException(requireNonNull(message.name()), held.delayId(), difference);
        }
        if (message.ifPending() != IfPending.REPLACE || (difference == null && hasTheRest(held, message, fresh))) {
            return Optional.of(receipt(holder, Receipt.Outcome.KEPT));
        }
        if (!fresh.isSeries()) {
            return Optional.empty();
        }
        holder.replace(
                sends.row(session, message, held.id(), null, nowMs, held.scheduledMs()),
                definition(message),
                requireNonNull(message.repeat()));
        Receipt receipt = receipt(holder, Receipt.Outcome.REPLACED);
        write(session, holder, true, nowMs);
        return Optional.of(receipt);
    }

    private static @Nullable String difference(Series holder, DelayedMessage message, MessageRow fresh) {
        MessageRow held = holder.template();
        if (!fresh.isSeries() || !holder.definition().equals(definition(message))) {
            return "rule";
        }
        if (held.destination() != fresh.destination()) {
            return "destination";
        }
        if (!Objects.equals(held.decodeMetadata().key(), message.metadata().key())) {
            return "key";
        }
        return Arrays.equals(held.payload(), fresh.payload()) ? null : "payload";
    }

    private static boolean hasTheRest(MessageRow held, DelayedMessage message, MessageRow fresh) {
        return held.decodeMetadata().equals(message.metadata())
                && Objects.equals(held.schemaId(), fresh.schemaId())
                && Objects.equals(held.tag(), fresh.tag())
                && Objects.equals(held.expiresMs(), fresh.expiresMs());
    }

    private static Receipt receipt(Series series, Receipt.Outcome outcome) {
        return new Receipt(series.template().delayId(), Instant.ofEpochMilli(series.nextDueMs()), outcome);
    }

    CancelOutcome cancel(Session session, MessageRow locked) {
        LockedSeries series = new LockedSeries(session, List.of(locked.id()));
        if (end(session, series, List.of(locked), Fate.CANCELLED) > 0) {
            return CancelOutcome.CANCELLED;
        }
        return series.hasAttempted(locked.id()) ? CancelOutcome.TOO_LATE : CancelOutcome.NOT_FOUND;
    }

    /** Ends series, and tells how many of them were not over. */
    int end(Session session, LockedSeries series, List<MessageRow> locked, Fate fate) {
        int count = session.allOrNothing(() -> series.end(store, locked, fate));
        sends.announceCancelled(session, count);
        return count;
    }

    RescheduleOutcome move(Session session, MessageRow locked, long dueMs, @Nullable Payload payload, long nowMs) {
        LockedSeries held = new LockedSeries(session, List.of(locked.id()));
        Series series = held.open(locked.id(), nowMs).orElse(null);
        if (series == null) {
            return held.hasAttempted(locked.id()) ? RescheduleOutcome.TOO_LATE : RescheduleOutcome.NOT_FOUND;
        }
        MessageRow message = series.template();
        if (payload != null) {
            message = message.withPayload(payload, sends.checkReplacement(session, message, payload));
        }
        if (!series.moveNext(dueMs, message)) {
            return RescheduleOutcome.TOO_LATE;
        }
        write(session, series, payload != null, nowMs);
        return RescheduleOutcome.RESCHEDULED;
    }

    void write(Session session, Series series, boolean withMessage, long nowMs) {
        List<Pointer> added = session.allOrNothing(() -> {
            if (withMessage) {
                SeriesWrites.updateMessage(session, series);
            }
            return SeriesWrites.update(session, store, List.of(series), nowMs);
        });
        sends.hint(session, added, nowMs);
    }
}
