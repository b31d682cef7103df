package io.delaywheel.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class GuardedPublisherTest {
    private static final Destination TO = Destination.of("orders");
    private static final Duration LONG = Duration.ofSeconds(30);

    private volatile BooleanSupplier lastOwned = () -> true;

    private final Publisher silent = new GuardedPublisher(
            new Publisher() {
                @Override
                public CompletableFuture<Void> connect(Destination to, PayloadSchema schema) {
                    return new CompletableFuture<>();
                }

                @Override
                public CompletableFuture<List<PublishResult>> publish(
                        Destination to, List<Delivery> messages, BooleanSupplier owned) {
                    lastOwned = owned;
                    return new CompletableFuture<>();
                }
            },
            Duration.ofMillis(20));

    @Test
    void aConnectionThatNeverEndsFails() {
        assertThat(silent.connect(TO, null))
                .failsWithin(LONG)
                .withThrowableThat()
                .withMessageContaining("gave no answer");
    }

    @Test
    void aPublishThatNeverEndsFailsAndMaySendNoMore() {
        assertThat(silent.publish(TO, List.of(), () -> true))
                .failsWithin(LONG)
                .withThrowableThat()
                .withMessageContaining("gave no answer");
        assertThat(lastOwned.getAsBoolean()).isFalse();
    }

    @Test
    void aWrongNumberOfResultsFailsThePublish() {
        Publisher generous = new GuardedPublisher(
                (to, messages, owned) -> CompletableFuture.completedFuture(List.of(PublishResult.ACKNOWLEDGED)), LONG);

        assertThat(generous.publish(TO, List.of(), () -> true))
                .failsWithin(LONG)
                .withThrowableThat()
                .withMessageContaining("one result");
    }
}
