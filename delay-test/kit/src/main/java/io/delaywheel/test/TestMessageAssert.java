package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.assertj.core.api.AbstractObjectAssert;
import org.jspecify.annotations.Nullable;

/** Assertions on one message. */
public final class TestMessageAssert extends AbstractObjectAssert<TestMessageAssert, TestMessage> {

    private final Instant now;

    TestMessageAssert(TestMessage message, Instant now) {
        super(message, TestMessageAssert.class);
        this.now = now;
    }

    /** Decodes the payload as the class of the given one, and compares the two field by field. */
    public TestMessageAssert hasPayload(Object payload) {
        has("delete flag", actual.isDeleted(), false);
        Object decoded = actual.payload(payload.getClass());
        assertThat(decoded)
                .as("payload of %s", actual)
                .usingRecursiveComparison()
                .isEqualTo(payload);
        return this;
    }

    /** Checks that it removes its key from a compacted topic. */
    public TestMessageAssert isDeleted() {
        return has("delete flag", actual.isDeleted(), true);
    }

    /** Checks Pulsar's message key. */
    public TestMessageAssert hasKey(@Nullable String key) {
        return has("key", actual.key(), key);
    }

    /** Checks the sender's own handle. */
    public TestMessageAssert hasName(@Nullable String name) {
        return has("name", actual.name(), name);
    }

    /** Checks the label of its group. */
    public TestMessageAssert hasTag(@Nullable String tag) {
        return has("tag", actual.tag(), tag);
    }

    /** Checks a property that the sender gave. */
    public TestMessageAssert hasProperty(String name, String value) {
        return has("property " + name, actual.metadata().properties().get(name), value);
    }

    /** Checks the due time. */
    public TestMessageAssert isDueAt(Instant due) {
        return has("due time", actual.due(), due);
    }

    /** Checks the time that is left, by the stepped clock. */
    public TestMessageAssert isDueIn(Duration left) {
        return has("time left", Duration.between(now, actual.due()), left);
    }

    /** Checks when it left, by the stepped clock. */
    public TestMessageAssert wasDeliveredAt(Instant time) {
        return has("time of delivery", actual.deliveredAt().orElse(null), time);
    }

    private TestMessageAssert has(String what, @Nullable Object found, @Nullable Object expected) {
        assertThat(found).as("%s of %s", what, actual).isEqualTo(expected);
        return this;
    }
}
