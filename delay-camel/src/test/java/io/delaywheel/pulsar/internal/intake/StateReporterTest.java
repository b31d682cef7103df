package io.delaywheel.pulsar.internal.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.pulsar.intake.IntakeListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a listener does must not reach the thread that reads a topic. */
class StateReporterTest {

    private final AtomicInteger heard = new AtomicInteger();

    private StateReporter reporterWith(Runnable firstListener) {
        return new StateReporter("orders", List.of(onForward(firstListener), onForward(heard::incrementAndGet)));
    }

    private static IntakeListener onForward(Runnable code) {
        return new IntakeListener() {
            @Override
            public void forwarded(String topic) {
                code.run();
            }
        };
    }

    @Test
    void anInterruptAndAnErrorStayWithTheListener() {
        StateReporter reporter = reporterWith(() -> {
            Thread.currentThread().interrupt();
            throw new AssertionError("planted");
        });

        reporter.forwarded();

        assertThat(Thread.interrupted()).isFalse();
        assertThat(heard).hasValue(1);
    }

    @Test
    @Tag("ci")
    void aBlockedListenerStopsNeitherTheTopicNorAnotherListener() {
        CompletableFuture<Void> released = new CompletableFuture<>();
        StateReporter reporter = reporterWith(released::join);
        try {
            assertThat(CompletableFuture.runAsync(() -> {
                        for (int i = 0; i < 100; i++) {
                            reporter.forwarded();
                        }
                    }))
                    .succeedsWithin(Duration.ofSeconds(60));
            assertThat(heard).hasValue(100);
        } finally {
            released.complete(null);
        }
    }
}
