package io.delaywheel.pulsar.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectQueueTest {

    private final ConnectQueue queue = new ConnectQueue(Duration.ofHours(1));
    private final List<String> started = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Void>> attempts = new CopyOnWriteArrayList<>();

    private CompletableFuture<Void> ask(ConnectQueue in, String name, boolean retry) {
        return in.inTurn(
                retry,
                () -> {
                    CompletableFuture<Void> attempt = new CompletableFuture<>();
                    started.add(name);
                    attempts.add(attempt);
                    return attempt;
                },
                Runnable::run);
    }

    private List<CompletableFuture<Void>> crowd(ConnectQueue in, int count, boolean retry) {
        return IntStream.range(0, count).mapToObj(i -> ask(in, "crowd", retry)).toList();
    }

    @Test
    void theLatestGoesBeforeACrowdThatWaits() {
        crowd(queue, 10_000, false);
        var unused = ask(queue, "latest", false);
        assertThat(started).hasSize(ConnectQueue.MOST_AT_ONCE);

        attempts.get(0).complete(null);

        assertThat(started).hasSize(ConnectQueue.MOST_AT_ONCE + 1).endsWith("latest");
    }

    @Test
    void retriesLeaveRoomForAFirstAttempt() {
        crowd(queue, 10_000, true);

        var unused = ask(queue, "first", false);

        assertThat(started).hasSize(ConnectQueue.MOST_RETRIES_AT_ONCE + 1).endsWith("first");
    }

    @Test
    void attemptsThatHangKeepNoOtherOutForGood() {
        crowd(new ConnectQueue(Duration.ofMillis(10)), 100, false);

        await().until(() -> started.size() == 100);
    }

    @Test
    void closingEndsTheWaits() {
        List<CompletableFuture<Void>> all = crowd(queue, 100, false);

        queue.close();

        assertThat(all.subList(ConnectQueue.MOST_AT_ONCE, 100)).allMatch(CompletableFuture::isCompletedExceptionally);
    }
}
