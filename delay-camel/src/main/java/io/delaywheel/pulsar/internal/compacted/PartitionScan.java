package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.pulsar.CompactedCount;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * Folds one partition into the {@link KeyTable}, up to where its log ends: the fence.
 *
 * <p>Reading to the fence is enough while message ids follow each other without a gap. Where they do not, a compaction
 * may have overtaken the reader, with two effects. Take the log {@code A=1, B=1, delete A | B=2}, the fence at the bar,
 * and a compaction that finishes when only {@code A=1} has been read.
 *
 * <ul>
 *   <li>The delete is gone, so A looks alive. The partition is therefore replayed: a pass that starts after the
 *       compaction does not meet A, and the table drops every key that the newest pass did not meet.
 *   <li>{@code B=1} is gone too, so B looks absent. The fence is therefore moved to the new end, again and again,
 *       until a stretch has been read without a gap.
 * </ul>
 */
final class PartitionScan<T> {

    private static final int FIRST_WAIT_MILLIS = 20;
    private static final int LONG_BACKLOG = 1000;

    private final ReaderSetup<T> setup;
    private final String partition;
    private final KeyTable<T> table;

    /** Keys that a replay brought to life: earlier passes had seen them die, or had not seen them. */
    private final Set<String> revived = new HashSet<>();

    private @Nullable CompletableFuture<PartitionSubscriptions<T>> connection;
    private @Nullable CompletableFuture<MessageId> fence;
    private KeyTable.Pass pass;
    private Prefetch<T> prefetch;

    /** How far the current pass has come. */
    private MessagePosition reached = MessagePosition.NONE;

    /** How far any pass has come. Gaps before it are no news: they were there when the current pass began. */
    private MessagePosition covered = MessagePosition.NONE;

    /** Gaps before this are no news either: it was compacted when the current pass began. */
    private MessagePosition compactedUpTo = MessagePosition.NONE;

    /** What was covered when the table was last known to match a log that is trimmed to nothing. */
    private MessagePosition matchedWhenTrimmed = MessagePosition.NONE;

    private final TrimmedHead head = new TrimmedHead();
    private boolean mayHoldDeletedKeys;
    private boolean mayLackKeys;

    PartitionScan(ReaderSetup<T> setup, String partition, KeyTable<T> table) {
        this.setup = setup;
        this.partition = partition;
        this.table = table;
        this.pass = new KeyTable.Pass(partition);
        this.prefetch = new Prefetch<>(setup.memory());
    }

    boolean isConnected() {
        PartitionSubscriptions<T> subscriptions = established();
        return subscriptions != null && !subscriptions.isBroken();
    }

    /** Asks for the fence without waiting, so that all partitions share one round trip. */
    void askForFence() {
        CompletableFuture<PartitionSubscriptions<T>> current = connection;
        if (current == null || (current.isDone() && !isConnected())) {
            current = startPass();
        }
        fence = current.thenCompose(PartitionSubscriptions::endOfLog);
    }

    /** Brings the table up to the fence last asked for. After a failure the next call starts a new pass. */
    void catchUp(CheckDeadline deadline) throws PulsarClientException, InterruptedException {
        if (reached.isNone()
                && prefetch.queueSize() > setup.memory().receiverQueue().get()) {
            // Another partition has overflowed since this one was opened, and this one would too.
            disconnect();
            askForFence();
        }
        while (true) {
            try {
                readPasses(deadline);
                prefetch.setBeingRead(false);
                return;
            } catch (PulsarClientException e) {
                if (!prefetch.hasOverflowed()) {
                    throw e;
                }
                deadline.check();
                askForFence();
            }
        }
    }

    private void readPasses(CheckDeadline deadline) throws PulsarClientException, InterruptedException {
        boolean done = false;
        try {
            if (subscriptions(deadline).isPaused()) {
                compactedUpTo = CompactionPoint.find(setup, partition, subscriptions(deadline), deadline);
            }
            readToFence(Objects.requireNonNull(fence), new IdGaps(), deadline);
            // A delete that is missed from here on came after the call began. It is left to the next call.
            boolean replay = mayHoldDeletedKeys || !revived.isEmpty();
            while (replay || mayLackKeys) {
                // A replay may jump past what is covered, so its gaps count with those of the stretch after it.
                IdGaps gaps = new IdGaps();
                if (replay) {
                    deadline.await(startPass());
                    readTo(covered, gaps, deadline);
                }
                mayLackKeys = false;
                readToFence(subscriptions(deadline).endOfLog(), gaps, deadline);
                replay = !revived.isEmpty();
            }
            if (head.isLost(setup, partition, deadline)) {
                setup.risks().headIsLost(setup.topic());
            }
            if (!isConnected()) {
                throw new PulsarClientException.NotConnectedException();
            }
            done = true;
        } catch (ValueDecoder.AbandonedException e) {
            // The connection is no longer this thread's to end.
            done = true;
            throw e;
        } finally {
            if (!done) {
                disconnect();
            }
        }
    }

    private CompletableFuture<PartitionSubscriptions<T>> startPass() {
        disconnect();
        if (!covered.isNone()) {
            setup.counts().increment(CompactedCount.REPLAYS);
        }
        table.supersede(pass);
        pass = new KeyTable.Pass(partition);
        reached = MessagePosition.NONE;
        revived.clear();
        mayHoldDeletedKeys = false;
        mayLackKeys = true;
        prefetch = new Prefetch<>(setup.memory());
        CompletableFuture<PartitionSubscriptions<T>> opening = PartitionSubscriptions.open(setup, partition, prefetch);
        connection = opening;
        return opening;
    }

    private void readToFence(CompletableFuture<MessageId> asked, IdGaps gaps, CheckDeadline deadline)
            throws PulsarClientException, InterruptedException {
        MessageId endId = deadline.await(asked, subscriptions(deadline)::isBroken);
        MessagePosition end = MessagePosition.of(endId);
        if (end.isNone()) {
            readTrimmedLog(gaps, deadline);
        } else {
            if (covered.isAfter(end) && reached.isNone()) {
                // Only a log that was wiped or swapped for another cluster's ends before what was read from it.
                table.forgetPositions(partition);
                covered = MessagePosition.NONE;
            }
            boolean stoodStill = !end.isAfter(covered);
            readTo(end, gaps, deadline);
            if (end.isAfter(covered)) {
                noteMissingMessages(end, gaps);
                covered = end;
            } else if (stoodStill) {
                foldPushed(gaps, deadline);
            }
            subscriptions(deadline).release(endId);
        }
        if (gaps.mayHideMessages(setup, partition, deadline)) {
            mayHoldDeletedKeys = true;
            mayLackKeys = true;
        }
    }

    /**
     * Takes in what the broker has pushed beyond the fence. A broker can miss the end of a transaction, and then names an old
     * fence until the next write, though it delivers the messages.
     */
    private void foldPushed(IdGaps gaps, CheckDeadline deadline) throws PulsarClientException, InterruptedException {
        for (int count = 0; count < prefetch.queueSize(); count++) {
            Message<T> message = subscriptions(deadline).next(0);
            if (message == null) {
                return;
            }
            fold(message, gaps);
        }
    }

    /** All that is left is compacted. Deletes may have come and gone since the last message read, without a trace. */
    private void readTrimmedLog(IdGaps gaps, CheckDeadline deadline)
            throws PulsarClientException, InterruptedException {
        PartitionSubscriptions<T> subscriptions = subscriptions(deadline);
        readTo(
                MessagePosition.of(deadline.await(subscriptions.lastReadable(), subscriptions::isBroken)),
                gaps,
                deadline);
        Message<T> prefetched = subscriptions(deadline).next(0);
        if (prefetched != null) {
            fold(prefetched, gaps);
        }
        if (!covered.isAt(matchedWhenTrimmed)) {
            matchedWhenTrimmed = covered;
            noteMissingMessages(covered, gaps);
        }
    }

    private void noteMissingMessages(MessagePosition upTo, IdGaps gaps) {
        if (covered.isNone() || !upTo.isAfter(compactedUpTo)) {
            mayLackKeys = true;
        } else {
            gaps.noteMissingMessages();
        }
    }

    /** Reads until the target, or until the broker says that it has nothing more to give. */
    private void readTo(MessagePosition target, IdGaps gaps, CheckDeadline deadline)
            throws PulsarClientException, InterruptedException {
        PartitionSubscriptions<T> subscriptions = subscriptions(deadline);
        subscriptions.resume();
        for (int count = 1; target.isAfter(reached); count++) {
            Message<T> message = count > LONG_BACKLOG
                    ? subscriptions.nextOfMany(FIRST_WAIT_MILLIS)
                    : subscriptions.next(FIRST_WAIT_MILLIS);
            if (message == null) {
                message = awaitNext(subscriptions, deadline);
            }
            if (message == null) {
                reached = target;
                return;
            }
            fold(message, gaps);
            if (count % 256 == 0) {
                deadline.check();
            }
        }
    }

    private @Nullable Message<T> awaitNext(PartitionSubscriptions<T> subscriptions, CheckDeadline deadline)
            throws PulsarClientException, InterruptedException {
        long since = System.nanoTime();
        while (true) {
            if (subscriptions.isBroken()) {
                throw new PulsarClientException.NotConnectedException();
            }
            if (!MessagePosition.of(deadline.await(subscriptions.lastReadable(), subscriptions::isBroken))
                    .isAfter(reached)) {
                return null;
            }
            Message<T> message = subscriptions.next(CheckDeadline.SLICE_MILLIS);
            if (message != null) {
                return message;
            }
            deadline.checkSilence(since, "the broker has a newer message and did not deliver it");
        }
    }

    private void fold(Message<T> message, IdGaps gaps) throws PulsarClientException {
        setup.counts().increment(CompactedCount.MESSAGES);
        EncryptedMessages.requireVisibleKeys(partition, message);
        setup.risks().inspect(setup.topic(), message);
        MessagePosition position = MessagePosition.of(message.getMessageId());
        boolean isNew = position.isAfter(covered);
        if (isNew) {
            head.see(message, position);
        }
        String key = message.getKey();
        if (key == null) {
            if (isNew) {
                setup.counts().increment(CompactedCount.KEYLESS);
            }
        } else if (table.fold(pass, key, position, message)) {
            if (!isNew && !KeyState.isDelete(message)) {
                revived.add(key);
            } else if (!revived.isEmpty()) {
                revived.remove(key);
            }
        }
        if (position.isAfter(reached)) {
            reached = position;
        }
        if (isNew) {
            if (covered.isNone() || !position.isAfter(compactedUpTo)) {
                mayLackKeys = true;
            } else {
                gaps.step(covered, position);
            }
            covered = position;
        }
    }

    void whenReadable(Runnable signal) {
        PartitionSubscriptions<T> subscriptions = established();
        if (subscriptions != null) {
            subscriptions.whenReadable(signal);
        }
    }

    private PartitionSubscriptions<T> subscriptions(CheckDeadline deadline) throws PulsarClientException {
        return deadline.await(Objects.requireNonNull(connection));
    }

    private @Nullable PartitionSubscriptions<T> established() {
        return connection != null && connection.isDone() && !connection.isCompletedExceptionally()
                ? connection.join()
                : null;
    }

    /** Ends the scan, and gives up its keys. Completes when its subscriptions are gone. */
    CompletableFuture<Void> close() {
        table.supersede(pass);
        PartitionSubscriptions<T> subscriptions = established();
        if (subscriptions == null) {
            disconnect();
            return CompletableFuture.completedFuture(null);
        }
        connection = null;
        return subscriptions.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // also closes a link that is only established later
    void disconnect() {
        if (connection != null) {
            connection.thenAccept(PartitionSubscriptions::close);
            connection = null;
        }
    }
}
