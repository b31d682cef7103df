package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.MessageId;

/**
 * Sends a list of messages through one sender, in order. It stops at the first failure that is not a message's own, so
 * that nothing is stored behind a message that will be repeated.
 */
final class OrderedSend {

    private static final PublishResult NOT_REACHED =
            PublishResult.notSent("An earlier message failed, or the lease ran out");

    private static final PublishResult BATCH_TOO_LARGE =
            PublishResult.notSent("Its batch was over the maxMessageSize of the topic or the broker");

    private final MessageSender sender;
    private final List<Delivery> messages;
    private final BooleanSupplier owned;
    private final Executor executor;
    private final PublishResult[] results;
    private final CompletableFuture<List<PublishResult>> done = new CompletableFuture<>();

    /** The sends without a result, plus one while {@link #advance} is running. */
    private final AtomicInteger open = new AtomicInteger();

    private volatile boolean failed;
    private int next;

    private OrderedSend(MessageSender sender, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        this.sender = sender;
        this.messages = messages;
        this.owned = owned;
        this.executor = executor;
        this.results = new PublishResult[messages.size()];
        Arrays.fill(results, NOT_REACHED);
    }

    /** @param executor where sending goes on after a wait, so that it never runs inside the client's callbacks */
    static CompletableFuture<List<PublishResult>> send(
            MessageSender sender, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        OrderedSend run = new OrderedSend(sender, messages, owned, executor);
        run.advance();
        return run.done;
    }

    /** Sends up to the next message that has to go alone, or that one message. */
    private void advance() {
        open.incrementAndGet();
        try {
            int first = next;
            BatchBoundaries batching = new BatchBoundaries(sender);
            while (next < messages.size() && !failed && owned.getAsBoolean()) {
                Delivery message = messages.get(next);
                long bytes = message.payload().size() + message.metadata().size();
                boolean alone = !sender.isProven(message, bytes);
                if (alone && next > first) {
                    break;
                }
                if (!batching.admit(message, bytes) || failed) {
                    break;
                }
                start(next++, alone || sender.refusesBatches(), bytes);
                if (alone) {
                    break;
                }
            }
            failed |= next == first;
            sender.flush();
        } catch (Throwable e) {
            done.completeExceptionally(e);
            failed = true;
        } finally {
            closeOne();
        }
    }

    private void start(int index, boolean alone, long bytes) {
        Delivery message = messages.get(index);
        CompletableFuture<MessageId> sent = sender.send(message);
        open.incrementAndGet();
        sent.handle((id, error) -> {
                    if (error == null && alone) {
                        sender.accepted(message, bytes);
                    }
                    results[index] = error == null ? PublishResult.ACKNOWLEDGED : judge(message, alone, error);
                    closeOne();
                    return id;
                })
                .exceptionally(error -> null);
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
            Delivery message = messages.get(i);
            Object line = message.stamp() == null ? message.metadata().key() : sender;
            if (line != null && results[i].equals(PublishResult.ACKNOWLEDGED)) {
                passed.add(line);
            } else if (results[i].equals(BATCH_TOO_LARGE) && passed.contains(line)) {
                results[i] = PublishResult.rejected(BATCH_TOO_LARGE.reason());
            }
        }
        return List.of(results);
    }

    private void closeOne() {
        if (open.decrementAndGet() > 0) {
            return;
        }
        if (failed || next == messages.size()) {
            done.complete(finalResults());
            return;
        }
        try {
            executor.execute(this::advance);
        } catch (RejectedExecutionException closing) {
            done.complete(List.of(results));
        }
    }
}
