package io.delaywheel.delivery;

import io.delaywheel.StoredMessage;
import io.delaywheel.lease.Lease;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.store.Messages;
import io.delaywheel.store.Pointers;
import io.delaywheel.store.Session;
import io.delaywheel.store.Store;
import io.delaywheel.wheel.Level;
import io.delaywheel.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes and parks published messages. It touches none of the loop's state, so it can run beside it. Answers wait here
 * through a database outage, which therefore causes no repeat.
 */
final class SettlementWriter {

    private final Store store;
    private final Queue<Answered> answered = new ConcurrentLinkedQueue<>();
    private final Queue<Written> written = new ConcurrentLinkedQueue<>();

    private record Answered(Batch batch, List<PublishResult> results, long atMs) {}

    /**
     * How a write ended. Retries and the answers of lost shards are in neither list.
     *
     * @param locked the answers that have to wait for somebody's lock
     */
    record Outcome(List<Answer> done, List<Answer> locked) {}

    /** Batches that were written in one transaction, each with its answers. */
    record Written(Map<Batch, List<Answer>> batches, Outcome outcome) {}

    SettlementWriter(Store store) {
        this.store = store;
    }

    /** Any thread may call it. */
    void add(Batch batch, List<PublishResult> results) {
        answered.add(new Answered(batch, results, store.clock().nowMs()));
    }

    @Nullable
    Written nextWritten() {
        return written.poll();
    }

    /** Writes the batches that are waiting, up to about a full claim of messages, and tells whether there were any. */
    boolean writeAnswered() {
        Map<Batch, List<Answer>> batches = new LinkedHashMap<>();
        List<Answer> all = new ArrayList<>();
        for (Answered next : answered) {
            List<Answer> answers = Answer.of(next.batch(), next.results(), next.atMs());
            batches.put(next.batch(), answers);
            all.addAll(answers);
            if (all.size() >= store.settings().batchSize()) {
                break;
            }
        }
        if (batches.isEmpty()) {
            return false;
        }
        written.add(new Written(batches, write(all)));
        batches.forEach((batch, answers) -> answered.remove());
        return true;
    }

    Outcome write(List<Answer> answers) {
        List<Answer> ended =
                answers.stream().filter(answer -> !answer.isRetry()).toList();
        return ended.isEmpty()
                ? new Outcome(List.of(), List.of())
                : store.database().guarded(session -> write(session, ended));
    }

    private Outcome write(Session session, List<Answer> answers) {
        Lease.fence(session, answers.stream().map(answer -> answer.slot().lease).collect(Collectors.toSet()));
        List<Answer> owned =
                answers.stream().filter(answer -> !answer.slot().lease.isLost()).toList();
        Map<UUID, Messages.Status> locked = Messages.tryLock(
                session, owned.stream().map(answer -> answer.message().place()).toList());
        Set<UUID> lockedByOthers = new HashSet<>(Messages.describe(
                        session,
                        owned.stream()
                                .map(answer -> answer.pointer().id())
                                .filter(id -> !locked.containsKey(id))
                                .toList())
                .keySet());
        lockedByOthers.addAll(Claimed.undeletable(
                session,
                owned.stream()
                        .map(Answer::message)
                        .filter(message -> locked.containsKey(message.pointer().id()))
                        .toList()));
        Set<Long> stopped = new HashSet<>();
        Outcome outcome = new Outcome(new ArrayList<>(owned.size()), new ArrayList<>());
        List<Messages.Place> toDelete = new ArrayList<>(owned.size());
        Map<Pointer, String> toPark = new HashMap<>();
        for (Answer answer : owned) {
            Pointer pointer = answer.pointer();
            if (lockedByOthers.contains(pointer.id()) || stopped.contains(pointer.keyHash())) {
                stopped.add(pointer.keyHash());
                outcome.locked().add(answer);
                continue;
            }
            outcome.done().add(answer);
            // Otherwise its tag was erased meanwhile, or an earlier try committed without our hearing of it.
            Messages.Status status = locked.get(pointer.id());
            if (status != null
                    && status.version() == pointer.version()
                    && status.state() != StoredMessage.State.PARKED) {
                if (answer.settlement() == Settlement.PARK) {
                    toPark.put(pointer, answer.reason());
                } else {
                    toDelete.add(status.place());
                }
            }
        }
        Messages.deleteLocked(session, toDelete);
        Messages.park(session, toPark, store.clock().nowMs());
        Pointers.delete(
                session,
                Level.SECONDS,
                outcome.done().stream().map(Answer::pointer).toList());
        return outcome;
    }
}
