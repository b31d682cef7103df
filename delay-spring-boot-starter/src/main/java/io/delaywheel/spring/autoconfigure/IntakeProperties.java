package io.delaywheel.spring.autoconfigure;

import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.intake.Intake;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code delay.intake}. One that is null takes its default from {@link Intake}.
 *
 * @param topics Topics whose long delays the wheel takes over. Every broker must run delay-broker-filter.
 * @param released Topics that are being given back to Pulsar. Messages hidden earlier are still stored.
 * @param inboxes The target topic of each inbox topic. Put a name with dots, colons or slashes in brackets.
 * @param threshold Longest delay that stays with Pulsar. By default, one minute.
 * @param batchSize Most messages in one transaction.
 */
@ConfigurationProperties(IntakeProperties.PREFIX)
record IntakeProperties(
        @DefaultValue List<String> topics,
        @DefaultValue List<String> released,
        @DefaultValue Map<String, String> inboxes,
        @Nullable Duration threshold,
        @Nullable Integer batchSize) {

    static final String PREFIX = "delay.intake";

    boolean namesTopics() {
        return !topics.isEmpty() || !released.isEmpty() || !inboxes.isEmpty();
    }

    /** @throws IllegalArgumentException if a value cannot work */
    Intake.Builder applyTo(Intake.Builder intake, DestinationResolver resolver) {
        topics.forEach(topic -> intake.topic(resolver.resolve(topic)));
        released.forEach(topic -> intake.release(resolver.resolve(topic)));
        inboxes.forEach((inbox, target) -> intake.inbox(resolver.resolve(inbox), resolver.resolve(target)));
        if (threshold != null) {
            intake.threshold(threshold);
        }
        if (batchSize != null) {
            intake.batchSize(batchSize);
        }
        return intake;
    }
}
