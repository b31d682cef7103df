package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * What one claim does for an exactly-once destination; for any other it does nothing. The broker drops whatever is not
 * above its high-water mark, stored or not. So while any stamped message of a shard is undeleted, the shard replays
 * those, in order and under their old stamps, and stamps nothing new.
 */
final class Stamping {

    private final Session session;
    private final long destination;
    private final Map<Integer, StreamPosition> positions;
    private final int shards;
    private final Map<Integer, StreamRow> rows = new HashMap<>();
    private final List<StreamRow> changed = new ArrayList<>();
    private final Map<UUID, StreamRow.Stamp> replays = new HashMap<>();

    /** @param positions one for each shard of the claim, or none */
    Stamping(Session session, long destination, Map<Integer, StreamPosition> positions, int shards) {
        this.session = session;
        this.destination = destination;
        this.positions = new HashMap<>(positions);
        this.shards = shards;
    }

    /** Where the streams stand once the claim has committed. */
    Map<Integer, StreamPosition> positions() {
        return positions;
    }

    /** What has to go before anything else, for each shard that may not go on with its earliest pointers. */
    Map<Integer, List<Entry>> redirect(List<StreamRow> stored) {
        if (positions.isEmpty()) {
            return Map.of();
        }
        Map<Integer, List<Entry>> instead = new HashMap<>();
        stored.forEach(row -> rows.put(row.shard(), row));
        positions.replaceAll((shard, position) -> {
            StreamRow row = rows.get(shard);
            if (row == null
                    || !row.producer().equals(position.producer())
                    || row.nextSequence() <= position.highestSent()) {
                instead.put(shard, List.of());
                return position.foundBehind();
            }
            List<Entry> owed = position.mayOweReplay() ? owed(row, position.deduplication()) : List.of();
            if (!owed.isEmpty()) {
                instead.put(shard, owed);
            }
            return position.at(position.highestSent(), !owed.isEmpty());
        });
        return instead;
    }

    /** What the claim's transaction has to store, once the messages are stamped. */
    List<StreamRow> changed() {
        return changed;
    }

    /** Stamps the claimed messages. */
    List<Claimed> stamp(List<Claimed> messages) {
        if (positions.isEmpty()) {
            return messages;
        }
        List<Claimed> stamped = new ArrayList<>(messages.size());
        messages.stream()
                .collect(Collectors.groupingBy(message -> message.pointer().shard()))
                .forEach((shard, own) -> stamped.addAll(stamp(shard, own)));
        return stamped;
    }

    /**
     * The pointers all get the shard's number for a key, so that none of them can pass another. A stamp for a partition
     * that is gone is void: its message is stamped anew once the replays are through.
     */
    private List<Entry> owed(StreamRow stream, Deduplication deduplication) {
        Map<UUID, MessageRow> messages = Messages.describe(
                session, stream.stamps().stream().map(StreamRow.Stamp::id).toList());
        List<Entry> owed = new ArrayList<>();
        for (StreamRow.Stamp stamp : stream.stamps()) {
            MessageRow message = messages.get(stamp.id());
            if (message != null
                    && message.version() == stamp.version()
                    && message.state() == StoredMessage.State.ATTEMPTED
                    && deduplication.hasPartition(stream.producer(), stamp.partition())) {
                Pointer p = message.pointer(shards);
                owed.add(Entry.of(
                        new Pointer(p.destination(), p.shard(), p.dueMs(), p.id(), p.version(), p.shard(), p.bytes())));
                replays.put(stamp.id(), stamp);
            }
        }
        return owed;
    }

    private List<Claimed> stamp(int shard, List<Claimed> messages) {
        StreamPosition position = requireNonNull(positions.get(shard));
        long sequence = requireNonNull(rows.get(shard)).nextSequence();
        List<StreamRow.Stamp> fresh = new ArrayList<>();
        List<Claimed> stamped = new ArrayList<>();
        for (Claimed message : messages) {
            Pointer pointer = message.pointer();
            StreamRow.Stamp stamp = replays.get(pointer.id());
            boolean replay = stamp != null;
            if (stamp == null) {
                stamp = new StreamRow.Stamp(
                        pointer.id(),
                        pointer.version(),
                        position.deduplication().partition(message.delivery(), shard),
                        sequence++);
                fresh.add(stamp);
            }
            stamped.add(
                    message.with(new Delivery.Stamp(position.producer(), stamp.partition(), stamp.sequence(), replay)));
        }
        if (!fresh.isEmpty()) {
            changed.add(new StreamRow(destination, shard, position.producer(), sequence, fresh));
        }
        positions.put(shard, position.at(fresh.isEmpty() ? position.highestSent() : sequence - 1, true));
        return stamped;
    }
}
