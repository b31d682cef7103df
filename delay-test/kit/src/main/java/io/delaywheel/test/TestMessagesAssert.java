package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.stream.StreamSupport;
import org.assertj.core.api.AbstractListAssert;
import org.assertj.core.api.ListAssert;

/** AssertJ's assertions on a list of messages. {@code singleElement()} and the like give a {@link TestMessageAssert}. */
public final class TestMessagesAssert
        extends AbstractListAssert<TestMessagesAssert, List<? extends TestMessage>, TestMessage, TestMessageAssert> {

    private final Instant now;

    TestMessagesAssert(List<? extends TestMessage> messages, Instant now) {
        super(messages, TestMessagesAssert.class);
        this.now = now;
    }

    /** Goes on with the payloads, each decoded by {@link TestMessage#payload(Class)}. */
    public <T> ListAssert<T> payloads(Class<T> type) {
        List<T> payloads = actual.stream().map(message -> message.payload(type)).toList();
        return assertThat(payloads).as("payloads of %s", descriptionText());
    }

    @Override
    protected TestMessageAssert toAssert(TestMessage message, String description) {
        return new TestMessageAssert(message, now).as("%s", description);
    }

    @Override
    protected TestMessagesAssert newAbstractIterableAssert(Iterable<? extends TestMessage> messages) {
        return new TestMessagesAssert(
                StreamSupport.stream(messages.spliterator(), false).toList(), now);
    }
}
