package io.delaywheel.test;

import io.delaywheel.Destination;
import java.util.List;
import org.assertj.core.api.AbstractAssert;

/** Assertions on a {@link TestWheel}, from AssertJ's {@code assertThat(wheel)}. A topic's name may be short or full. */
public final class TestWheelAssert extends AbstractAssert<TestWheelAssert, TestWheel> {

    TestWheelAssert(TestWheel wheel) {
        super(wheel, TestWheelAssert.class);
    }

    /** Goes on with {@link TestWheel#delivered()}. */
    public TestMessagesAssert delivered() {
        return all("delivered", actual.delivered());
    }

    /** Goes on with the messages delivered to a topic. */
    public TestMessagesAssert delivered(String to) {
        return of("delivered", actual.delivered(), to);
    }

    /** Goes on with {@link TestWheel#pending()}. */
    public TestMessagesAssert pending() {
        return all("pending", actual.pending());
    }

    /** Goes on with the messages pending for a topic. */
    public TestMessagesAssert pending(String to) {
        return of("pending", actual.pending(), to);
    }

    /** Goes on with {@link TestWheel#expired()}. */
    public TestMessagesAssert expired() {
        return all("expired", actual.expired());
    }

    /** Goes on with the expired messages of a topic. */
    public TestMessagesAssert expired(String to) {
        return of("expired", actual.expired(), to);
    }

    /** Goes on with {@link TestWheel#parked()}. */
    public TestMessagesAssert parked() {
        return all("parked", actual.parked());
    }

    /** Goes on with the parked messages of a topic. */
    public TestMessagesAssert parked(String to) {
        return of("parked", actual.parked(), to);
    }

    private TestMessagesAssert all(String state, List<TestMessage> messages) {
        return new TestMessagesAssert(messages, actual.now()).as("%s messages at %s", state, actual.now());
    }

    /** Names the other topics, because a misspelt one would otherwise look like a lost message. */
    private TestMessagesAssert of(String state, List<TestMessage> messages, String topic) {
        Destination to = actual.resolve(topic);
        List<Destination> others = messages.stream()
                .map(TestMessage::to)
                .filter(other -> !other.equals(to))
                .distinct()
                .toList();
        return new TestMessagesAssert(
                        messages.stream()
                                .filter(message -> message.to().equals(to))
                                .toList(),
                        actual.now())
                .as(
                        "%s messages of %s at %s%s",
                        state, to, actual.now(), others.isEmpty() ? "" : "; there are others of " + others);
    }
}
