package io.delaywheel.spring.internal.settings;

import io.delaywheel.Destination;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.intake.Intake;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code delay.intake}. One that is null takes its default from {@link Intake}.
 *
 * @param topics Topics whose long delays the wheel takes over. Every broker must run delay-broker-filter.
 * @param released Topics that are being given back to Pulsar. Messages hidden earlier are still stored.
 * @param inboxes The target topic of each inbox topic. Put a name with dots, colons or slashes in brackets.
 * @param inbox Inboxes under labels of your choice, each with its topic and to. This form suits environment variables.
 * @param threshold Longest delay that stays with Pulsar. By default, one minute.
 * @param batchSize Most messages in one transaction.
 * @param maxMemorySize Memory for the messages of all topics together. By default, an eighth of the heap.
 */
@ConfigurationProperties(IntakeProperties.PREFIX)
public record IntakeProperties(
        @DefaultValue List<String> topics,
        @DefaultValue List<String> released,
        @DefaultValue Map<String, String> inboxes,
        @DefaultValue Map<String, Inbox> inbox,
        @Nullable Duration threshold,
        @Nullable Integer batchSize,
        @Nullable DataSize maxMemorySize) {

    public static final String PREFIX = "delay.intake";

    /**
     * An inbox whose name is a value, and so can be any text in an environment variable.
     *
     * @param topic The inbox topic.
     * @param to The topic that its messages are for.
     */
    record Inbox(@Nullable String topic, @Nullable String to) {}

    public boolean namesTopics() {
        return !topics.isEmpty() || !released.isEmpty() || !inboxes.isEmpty() || !inbox.isEmpty();
    }

    /** Throws {@link IllegalArgumentException} if a value cannot work. */
    public Intake.Builder applyTo(Intake.Builder intake, DestinationResolver resolver) {
        topics.forEach(topic -> intake.topic(resolver.resolve(topic)));
        released.forEach(topic -> intake.release(resolver.resolve(topic)));
        Set<Destination> labelled = new HashSet<>();
        inbox.forEach((label, one) -> {
            if (one.topic() == null || one.to() == null) {
                throw new IllegalArgumentException("The inbox with the label " + Text.quote(label) + " lacks its "
                        + (one.topic() == null ? "topic" : "to") + ". Set both delay.intake.inbox.LABEL.topic and"
                        + " delay.intake.inbox.LABEL.to.");
            }
            labelled.add(resolver.resolve(one.topic()));
            intake.inbox(resolver.resolve(one.topic()), resolver.resolve(one.to()));
        });
        inboxes.forEach((name, target) -> {
            if (!labelled.contains(resolver.resolve(name))) {
                intake.inbox(resolver.resolve(name), resolver.resolve(target));
            }
        });
        if (threshold != null) {
            intake.threshold(threshold);
        }
        if (batchSize != null) {
            intake.batchSize(batchSize);
        }
        if (maxMemorySize != null) {
            intake.maxMemoryBytes(maxMemorySize.toBytes());
        }
        return intake;
    }
}
