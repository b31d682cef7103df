package io.delaywheel.pulsar.publish;

import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.MessageId;

/**
 * Sends a list of messages through one outlet, in order. It stops at the first failure that is not a message's own, so
 * that nothing is stored behind a message that will be repeated.
 */
final class Run {

    private static final PublishResult NOT_REACHED =
            PublishResult.notSent("An earlier message failed, or the lease ran out");

    private final Outlet outlet;
    private final List<Delivery> messages;
    private final BooleanSupplier owned;
    private final Executor executor;
    private final PublishResult[] results;
    private final CompletableFuture<List<PublishResult>> done = new CompletableFuture<>();

    /** The sends without a result, plus one while {@link #advance} is running. */
    private final AtomicInteger open = new AtomicInteger();

    private volatile boolean failed;
    private int next;

    private Run(Outlet outlet, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        this.outlet = outlet;
        this.messages = messages;
        this.owned = owned;
        this.executor = executor;
        this.results = new PublishResult[messages.size()];
        Arrays.fill(results, NOT_REACHED);
    }

    /** @param executor where sending goes on after a wait, so that it never runs inside the client's callbacks */
    static CompletableFuture<List<PublishResult>> send(
            Outlet outlet, List<Delivery> messages, BooleanSupplier owned, Executor executor) {
        Run run = new Run(outlet, messages, owned, executor);
        run.advance();
        return run.done;
    }

    /** Sends up to the next message that has to go alone, or that one message. */
    private void advance() {
        open.incrementAndGet();
        try {
            int first = next;
            Batching batching = new Batching(outlet);
            while (next < messages.size() && !failed && owned.getAsBoolean()) {
                Delivery message = messages.get(next);
                long bytes = message.payload().size() + message.metadata().size();
                boolean alone = !outlet.isProven(message, bytes);
                if (alone && next > first) {
                    break;
                }
                batching.before(message);
                if (failed) {
                    break;
                }
                start(next++, alone || outlet.isLimitedByPolicy(), bytes);
                if (alone) {
                    break;
                }
            }
            failed |= next == first;
            outlet.flush();
        } catch (RuntimeException e) {
            done.completeExceptionally(e);
            failed = true;
        } finally {
            closeOne();
        }
    }

    private void start(int index, boolean alone, long bytes) {
        Delivery message = messages.get(index);
        CompletableFuture<MessageId> sent = outlet.send(message);
        open.incrementAndGet();
        sent.handle((id, error) -> {
                    if (error == null && alone) {
                        outlet.accepted(message, bytes);
                    }
                    results[index] = error == null ? PublishResult.ACKNOWLEDGED : judge(message, alone, error);
                    closeOne();
                    return id;
                })
                .exceptionally(error -> null);
    }

    private PublishResult judge(Delivery message, boolean alone, Throwable error) {
        PublishResult result = Failures.judge(error);
        if (Failures.isRefusedByPolicy(error)) {
            outlet.refusedByPolicy();
            // Its batch was too large, not it. It can go again, unless messages that have passed it make that unsafe.
            if (!alone && message.stamp() == null && message.metadata().key() == null) {
                result = PublishResult.notSent(result.reason());
            }
        }
        if (result.status() != PublishResult.Status.REJECTED) {
            failed = true;
        }
        return result;
    }

    private void closeOne() {
        if (open.decrementAndGet() > 0) {
            return;
        }
        if (failed || next == messages.size()) {
            done.complete(List.of(results));
            return;
        }
        try {
            executor.execute(this::advance);
        } catch (RejectedExecutionException closing) {
            done.complete(List.of(results));
        }
    }
}
