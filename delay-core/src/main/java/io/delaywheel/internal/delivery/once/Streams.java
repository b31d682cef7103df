package io.delaywheel.internal.delivery.once;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.StreamPosition;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Publisher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The deduplicated streams of exactly-once destinations, one for each shard. A stream has a producer name of its own,
 * because the broker keeps one high-water mark per name and a shard has one owner at a time. For any other destination
 * these methods do nothing.
 */
public final class Streams {

    private final Ledger ledger;
    private final Publisher publisher;
    /** By destination, and then by shard. */
    private final Map<Long, Map<Integer, OpenStream>> streams = new HashMap<>();

    /** What a stream has to know of its shard. */
    public interface Shard {

        Lease lease();

        /** Whether all that was claimed is settled. */
        boolean isIdle();
    }

    /**
     * The shards that may claim.
     *
     * @param refusal why another has long been unable to open its producer
     */
    public record Ready<S>(List<S> shards, @Nullable String refusal) {}

    public Streams(Ledger ledger, Publisher publisher) {
        this.ledger = ledger;
        this.publisher = publisher;
    }

    /**
     * Those of the shards whose stream is open and has no stamped message unsettled, because no sequence id may pass
     * one. Outside exactly-once mode that is all of them. It starts to open the others.
     *
     * @param mayLoad whether there is time to read streams from the tables
     * @param wake runs, on any thread, when it is worth asking again
     */
    public <S extends Shard> Ready<S> ready(
            long destination, Destination to, List<S> shards, boolean mayLoad, Runnable wake) {
        Deduplication deduplication = publisher.deduplication(to).orElse(null);
        if (deduplication == null) {
            return new Ready<>(shards, null);
        }
        List<Lease> unloaded = shards.stream()
                .filter(shard -> shard.isIdle() && loaded(destination, shard.lease()) == null)
                .map(Shard::lease)
                .toList();
        if (!unloaded.isEmpty() && mayLoad) {
            load(destination, to, unloaded, deduplication);
        } else if (!unloaded.isEmpty()) {
            wake.run();
        }
        List<S> ready = new ArrayList<>();
        Optional<String> refusal = Optional.empty();
        for (S shard : shards) {
            OpenStream stream = loaded(destination, shard.lease());
            if (stream != null) {
                if (shard.isIdle() && stream.open(deduplication, ledger.clock().elapsedMs(), wake)) {
                    ready.add(shard);
                }
                refusal = refusal.or(stream::lastingRefusal);
            }
        }
        return new Ready<>(
                ready,
                refusal.map(reason -> "An exactly-once producer cannot open: " + reason)
                        .orElse(null));
    }

    /** Where the streams stand for a claim on shards that {@link #ready} has just returned. */
    public Map<Integer, StreamPosition> beforeClaim(ClaimRequest request) {
        Map<Integer, StreamPosition> positions = new HashMap<>();
        for (Lease lease : request.leases()) {
            OpenStream stream = loaded(request.destination(), lease);
            if (stream != null) {
                positions.put(lease.shard(), stream.beforeClaim());
            }
        }
        return positions;
    }

    /** Takes in where a committed claim has left the streams. */
    public void afterClaim(long destination, Claim claim) {
        claim.streams()
                .forEach((shard, position) ->
                        requireNonNull(of(destination).get(shard)).afterClaim(position));
    }

    /** Takes in the answers on all messages of one claim. */
    public void answered(long destination, List<Answer> answers) {
        if (of(destination).isEmpty()) {
            return;
        }
        answers.stream()
                .collect(Collectors.groupingBy(answer -> answer.message().lease()))
                .forEach((lease, own) -> {
                    OpenStream stream = loaded(destination, lease);
                    if (stream != null) {
                        stream.answered(own);
                    }
                });
    }

    /** Frees the producer names of shards that now belong to others. */
    public void releaseLost() {
        streams.values().forEach(Streams::releaseLost);
    }

    /** Frees the producer names of a destination that has nothing under way. */
    public void release(long destination) {
        of(destination).values().forEach(OpenStream::release);
        streams.remove(destination);
    }

    private static void releaseLost(Map<Integer, OpenStream> own) {
        own.values().removeIf(stream -> {
            boolean lost = stream.lease().isLost();
            if (lost) {
                stream.release();
            }
            return lost;
        });
    }

    private Map<Integer, OpenStream> of(long destination) {
        return streams.getOrDefault(destination, Map.of());
    }

    private @Nullable OpenStream loaded(long destination, Lease lease) {
        OpenStream stream = of(destination).get(lease.shard());
        return stream == null || stream.isBehind() || !stream.lease().equals(lease) ? null : stream;
    }

    private void load(long destination, Destination to, List<Lease> leases, Deduplication deduplication) {
        Map<Integer, OpenStream> own = streams.computeIfAbsent(destination, unused -> new HashMap<>());
        releaseLost(own);
        Set<Integer> behind = new HashSet<>();
        for (Lease lease : leases) {
            OpenStream former = own.get(lease.shard());
            if (former != null && former.isBehind()) {
                behind.add(lease.shard());
            }
        }
        Map<Integer, String> producers = ledger.producers(destination, leases, behind);
        for (Lease lease : leases) {
            String producer = producers.get(lease.shard());
            if (producer != null) {
                OpenStream former =
                        own.put(lease.shard(), new OpenStream(to, lease, producer, deduplication, ledger.settings()));
                if (former != null) {
                    former.replacedBy(producer);
                }
            }
        }
    }
}
