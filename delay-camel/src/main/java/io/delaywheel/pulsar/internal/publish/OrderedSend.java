package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Sends a list of messages through one sender, in order. It stops at the first failure that is not a message's own, so
 * that nothing is stored behind a message that will be repeated.
 *
 * <p>Batches follow each other without waiting, as far as the window has room. A message waits only where it could pass
 * a refused one of its own key, or of its own stream in exactly-once mode.
 *
 * <p>The client's threads write results. All else happens on the channel's executor.
 */
final class OrderedSend implements SendQueue.Send {

    private static final PublishResult NOT_REACHED =
            PublishResult.notSent("An earlier message failed, or the lease ran out");
    private static final PublishResult BATCH_TOO_LARGE =
            PublishResult.notSent("Its batch was over the maxMessageSize of the topic or the broker");
    private static final PublishResult UNANSWERED =
            PublishResult.unknown("The broker answered neither the message nor, in "
                    + MessageSender.CLOSE_WAIT.toSeconds() + " s, the closing of its producer");

    private final MessageSender sender;
    private final SendQueue queue;
    private final List<Delivery> messages;
    private final BooleanSupplier owned;
    private final Executor executor;
    private final PublishResult[] results;
    private final CompletableFuture<List<PublishResult>> done = new CompletableFuture<>();
    private final Set<OutgoingBatch> unanswered = new HashSet<>();
    private final Map<Object, Sent> latestOfLine = new HashMap<>();

    private volatile boolean failed;
    private @Nullable OutgoingBatch filling;
    private boolean queued = true;
    private boolean awaitsTrial;
    private int next;
    private long unusedBufferBytes;

    private record Sent(Delivery message, OutgoingBatch batch) {}

    private enum Step {
        SENT,
        AWAITS_RESULT,
        AWAITS_ROOM
    }

    private OrderedSend(
            MessageSender sender, SendQueue queue, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        this.sender = sender;
        this.queue = queue;
        this.messages = messages;
        this.owned = owned;
        this.executor = executor;
        this.results = new PublishResult[messages.size()];
        Arrays.fill(results, NOT_REACHED);
    }

    /** @param executor the channel's, which must also be the caller, so that sending never runs in the client's callbacks */
    static CompletableFuture<List<PublishResult>> send(
            MessageSender sender, SendQueue queue, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        OrderedSend run = new OrderedSend(sender, queue, messages, owned, executor);
        sender.onCloseBefore(run.done, () -> run.later(run::giveUp));
        queue.enter(run);
        return run.done;
    }

    @Override
    public boolean advance() {
        Step step = Step.SENT;
        try {
            try {
                while (step == Step.SENT && next < messages.size() && !failed) {
                    step = sendNext();
                }
            } finally {
                flush();
            }
        } catch (Throwable e) {
            failed = true;
            done.completeExceptionally(e);
        }
        finishIfOver();
        queued = step == Step.AWAITS_ROOM;
        return queued;
    }

    private Step sendNext() {
        Delivery message = messages.get(next);
        long bytes = message.payload().size() + message.metadata().size();
        boolean trial = !sender.isProven(message, bytes);
        boolean alone = trial || sender.refusesBatches();
        Object line = lineOf(message);
        Sent before = line == null ? null : latestOfLine.get(line);
        int weight = SendWindow.weight(bytes);
        if (filling != null && (alone || !joins(filling, message, bytes, before))) {
            flush();
        }
        boolean wasteful = unusedBufferBytes > BatchBuffer.MOST_UNUSED_BYTES;
        if (awaitsTrial || (trial && !unanswered.isEmpty()) || couldPass(before) || wasteful) {
            return Step.AWAITS_RESULT;
        }
        if (failed || !owned.getAsBoolean()) {
            failed = true;
            return Step.AWAITS_RESULT;
        }
        if (!queue.hasRoom(weight)) {
            return Step.AWAITS_ROOM;
        }
        Flight flight = queue.take(weight);
        OutgoingBatch batch = filling == null ? new OutgoingBatch(message, flight) : filling;
        filling = batch;
        batch.add(message, bytes);
        if (line != null) {
            latestOfLine.put(line, new Sent(message, batch));
        }
        awaitsTrial = trial;
        start(next++, batch, alone, bytes);
        return Step.SENT;
    }

    /** What a message keeps its order within, if anything. */
    private @Nullable Object lineOf(Delivery message) {
        return message.stamp() == null ? message.metadata().key() : sender;
    }

    private boolean joins(OutgoingBatch batch, Delivery message, long bytes, @Nullable Sent before) {
        boolean acrossKeys = sender.batchesAcrossKeys();
        if (!batch.takes(message, bytes, acrossKeys)) {
            return false;
        }
        if (before != null && before.batch().equals(batch)) {
            // The batcher by key groups by ordering key where there is one, which could reorder a key that uses
            // several.
            if (!acrossKeys
                    && !Arrays.equals(
                            before.message().metadata().orderingKey(),
                            message.metadata().orderingKey())) {
                return false;
            }
            if (batch.mayBeRefused()) {
                return true;
            }
        }
        return !queue.wantsSecondEntry(SendWindow.weight(bytes), next == messages.size() - 1);
    }

    private boolean couldPass(@Nullable Sent before) {
        return before != null && before.batch().mayBeRefused() && unanswered.contains(before.batch());
    }

    private void start(int index, OutgoingBatch batch, boolean alone, long bytes) {
        Delivery message = messages.get(index);
        results[index] = UNANSWERED;
        CompletableFuture<MessageId> sent = sender.send(message);
        batch.expectResult();
        var unused = sent.handle((id, error) -> {
            if (error == null) {
                batch.acknowledged(message, id);
                if (alone) {
                    sender.accepted(message, bytes);
                }
            }
            results[index] = error == null ? sender.acknowledged(id) : judge(message, alone, error);
            countDown(batch);
            return null;
        });
    }

    private void flush() {
        OutgoingBatch batch = filling;
        if (batch != null) {
            filling = null;
            unanswered.add(batch);
            batch.leaves(sender.buffer());
            unusedBufferBytes += batch.unusedBufferBytes();
            try {
                sender.flush();
            } finally {
                countDown(batch);
            }
        }
    }

    private void countDown(OutgoingBatch batch) {
        if (batch.countDown()) {
            later(() -> answered(batch));
        }
    }

    private void answered(OutgoingBatch batch) {
        if (!unanswered.remove(batch)) {
            return;
        }
        unusedBufferBytes -= batch.unusedBufferBytes();
        awaitsTrial = false;
        boolean resumes = !queued;
        queue.answered(batch.flight(), failed);
        finishIfOver();
        if (resumes && !failed && next < messages.size()) {
            queued = true;
            queue.enter(this);
        }
    }

    /** A producer whose closing the broker does not confirm keeps its sends for good, and stops their time-out. */
    private void giveUp() {
        failed = true;
        List.copyOf(unanswered).forEach(this::answered);
        finishIfOver();
    }

    private void finishIfOver() {
        if (unanswered.isEmpty() && (failed || next == messages.size()) && !done.isDone()) {
            done.complete(finalResults());
        }
    }

    private void later(Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException closing) {
            done.complete(List.of(results));
        }
    }

    private PublishResult judge(Delivery message, boolean alone, Throwable error) {
        PublishResult result = PublishFailures.judge(error);
        if (PublishFailures.isTooLarge(error) && !alone) {
            sender.refusedAsTooLarge();
            result = BATCH_TOO_LARGE;
        } else if (PublishFailures.isRefusedByPolicy(error)) {
            sender.refusedAsTooLarge();
        }
        // A rejected stamp is parked before a higher one is sent, since the broker would then drop its replay.
        if (result.status() != PublishResult.Status.REJECTED || message.stamp() != null) {
            failed = true;
        }
        return result;
    }

    /** A refused batch goes again in parts, unless the producer has sent something behind it that makes this unsafe. */
    private List<PublishResult> finalResults() {
        if (!failed) {
            return List.of(results);
        }
        Set<Object> passed = new HashSet<>();
        for (int i = results.length - 1; i >= 0; i--) {
            Object line = lineOf(messages.get(i));
            if (line != null && results[i].equals(PublishResult.ACKNOWLEDGED)) {
                passed.add(line);
            } else if (results[i].equals(BATCH_TOO_LARGE) && passed.contains(line)) {
                results[i] = PublishResult.rejected(BATCH_TOO_LARGE.reason());
            }
        }
        return List.of(results);
    }
}
