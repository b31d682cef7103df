package io.delaywheel.spring.internal.settings;

import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code delay} for what a message holds.
 *
 * @param schemaCheck Compatibility strategy of your topics, by which a schema is checked soon after its first send.
 */
@ConfigurationProperties("delay")
public record PayloadProperties(
        @DefaultValue("full") SchemaCheckMode schemaCheck,
        @DefaultValue Retry retry) {

    /**
     * What the retry of a received message keeps.
     *
     * @param keepTag Whether the tag travels with a message, in the property DELAY_TAG, so that a retry keeps it.
     * @param keepExpiry Whether the expiry travels with a message, in the property DELAY_EXPIRES, so that a retry keeps it.
     */
    record Retry(
            @DefaultValue("true") boolean keepTag,
            @DefaultValue("true") boolean keepExpiry) {}

    public KeptOnRetry keptOnRetry() {
        return new KeptOnRetry(retry.keepTag(), retry.keepExpiry());
    }
}
