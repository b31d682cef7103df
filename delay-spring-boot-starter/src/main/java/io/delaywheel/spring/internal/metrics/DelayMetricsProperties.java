package io.delaywheel.spring.internal.metrics;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of the meters.
 *
 * @param enabled Whether to register the meters and read the gauges from the database.
 * @param maxDestinations How many destinations get a tag of their own. Later ones share the tag "other".
 * @param maxWheels How many wheels of tenants get a tag of their own. Later ones share the tag "other".
 * @param refresh How often the gauges are read from the database.
 */
@ConfigurationProperties("management.metrics.delay")
public record DelayMetricsProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("50") int maxDestinations,
        @DefaultValue("50") int maxWheels,
        @DefaultValue("10s") Duration refresh) {

    public DelayMetricsProperties {
        if (maxDestinations < 0) {
            throw new IllegalArgumentException(
                    "The setting max-destinations is " + maxDestinations + ". Give zero or more.");
        }
        if (maxWheels < 0) {
            throw new IllegalArgumentException("The setting max-wheels is " + maxWheels + ". Give zero or more.");
        }
        if (refresh.toMillis() < 100) {
            throw new IllegalArgumentException("The setting refresh is " + refresh.toMillis()
                    + " ms. Give 100ms or more, with its unit, such as 10s.");
        }
    }
}
