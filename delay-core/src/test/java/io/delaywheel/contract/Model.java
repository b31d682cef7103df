package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.IfPending;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.spi.Delivery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a wheel should hold, as a plain list in the order of scheduling. */
final class Model {
    private final List<Entry> entries = new ArrayList<>();

    static final class Entry {
        final DelayId id;
        final DelayedMessage message;
        final Instant firstSent;
        Instant due;
        Payload payload;
        StoredMessage.State state = StoredMessage.State.PENDING;

        Entry(DelayId id, DelayedMessage message, Instant firstSent, Instant due) {
            this.id = id;
            this.message = message;
            this.firstSent = firstSent;
            this.due = due;
            this.payload = message.payload();
        }

        boolean isPending() {
            return state == StoredMessage.State.PENDING;
        }

        boolean isParked() {
            return state == StoredMessage.State.PARKED;
        }

        boolean isTooLate(Instant now) {
            return (isPending() || message.metadata().key() == null)
                    && message.expires() != null
                    && now.isAfter(due.plus(message.expires()));
        }
    }

    static boolean isRejected(Delivery message) {
        return Outbox.text(message).equals("bad") && !message.repeat();
    }

    Optional<Entry> byId(DelayId id) {
        return entries.stream().filter(entry -> entry.id.equals(id)).findAny();
    }

    Optional<Entry> byName(String name) {
        return entries.stream()
                .filter(entry -> name != null && name.equals(entry.message.name()))
                .max(Comparator.comparing(Entry::isPending));
    }

    boolean clashes(DelayedMessage message, Instant now) {
        return message.ifPending() == IfPending.KEEP_IF_EQUAL
                && byName(message.name())
                        .filter(Entry::isPending)
                        .filter(holder -> !holder.message.to().equals(message.to())
                                || !holder.payload.equals(message.payload())
                                || !holder.message.metadata().equals(message.metadata())
                                || !holder.due.equals(message.due().resolve(now)))
                        .isPresent();
    }

    Receipt send(DelayedMessage message, DelayId freshId, Instant now) {
        Entry holder = byName(message.name()).filter(Entry::isPending).orElse(null);
        if (holder != null && message.ifPending() != IfPending.REPLACE) {
            return new Receipt(holder.id, holder.due, Receipt.Outcome.KEPT);
        }
        assertThat(byId(freshId)).isEmpty();
        entries.remove(holder);
        Instant firstSent = holder == null ? now : holder.firstSent;
        Instant due = message.due().resolve(now);
        if (message.longestWait() != null) {
            due = Collections.min(List.of(due, firstSent.plus(message.longestWait())));
        }
        entries.add(new Entry(freshId, message, firstSent, due));
        return new Receipt(freshId, due, holder == null ? Receipt.Outcome.CREATED : Receipt.Outcome.REPLACED);
    }

    CancelOutcome cancel(Optional<Entry> found) {
        if (found.filter(Entry::isPending).isEmpty()) {
            return found.isEmpty() ? CancelOutcome.NOT_FOUND : CancelOutcome.TOO_LATE;
        }
        entries.remove(found.get());
        return CancelOutcome.CANCELLED;
    }

    TagCancellation cancelTag(String tag) {
        List<Entry> tagged = entries.stream()
                .filter(entry -> tag.equals(entry.message.tag()))
                .toList();
        entries.removeAll(tagged);
        long pending = tagged.stream().filter(Entry::isPending).count();
        return new TagCancellation(pending, tagged.size() - pending);
    }

    RescheduleOutcome move(Optional<Entry> found, Instant due, Payload payload) {
        if (found.filter(Entry::isPending).isEmpty()) {
            return found.isEmpty() ? RescheduleOutcome.NOT_FOUND : RescheduleOutcome.TOO_LATE;
        }
        found.get().due = due;
        found.get().payload = payload == null ? found.get().payload : payload;
        return RescheduleOutcome.RESCHEDULED;
    }

    long retryParked(Destination to) {
        List<Entry> parked = entries.stream()
                .filter(entry -> entry.isParked() && entry.message.to().equals(to))
                .toList();
        parked.forEach(entry -> entry.state = StoredMessage.State.ATTEMPTED);
        return parked.size();
    }

    long discardParked(DelayId id) {
        return entries.removeIf(entry -> entry.isParked() && entry.id.equals(id)) ? 1 : 0;
    }

    Optional<Instant> nextDueAfter(Instant now) {
        return entries.stream().map(entry -> entry.due).filter(now::isBefore).min(Comparator.naturalOrder());
    }

    List<DelayId> overdue(Destination to, Instant now) {
        return waiting(to)
                .filter(entry -> !entry.due.isAfter(now))
                .map(entry -> entry.id)
                .toList();
    }

    void expired(Delivery message, Instant now) {
        Entry entry = byId(message.id()).orElseThrow();
        assertThat(entry.isTooLate(now)).isTrue();
        entries.remove(entry);
    }

    void published(Delivery message, Instant now) {
        Entry entry = byId(message.id()).orElseThrow();
        assertThat(message.due()).isEqualTo(entry.due).isBeforeOrEqualTo(now);
        assertThat(message.payload()).isEqualTo(entry.payload);
        assertThat(entry.isTooLate(now) || entry.isParked()).isFalse();
        String key = entry.message.metadata().key();
        if (key != null) {
            assertThat(waiting(message.to())
                            .filter(other -> key.equals(other.message.metadata().key()))
                            .sorted(Comparator.comparing(other -> other.due))
                            .findFirst())
                    .as("the first of its key")
                    .containsSame(entry);
        }
        if (isRejected(message)) {
            entry.state = StoredMessage.State.PARKED;
        } else {
            entries.remove(entry);
        }
    }

    private Stream<Entry> waiting(Destination to) {
        return entries.stream()
                .filter(entry -> !entry.isParked() && entry.message.to().equals(to));
    }
}
