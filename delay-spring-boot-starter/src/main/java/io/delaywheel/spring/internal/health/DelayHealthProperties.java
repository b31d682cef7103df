package io.delaywheel.spring.internal.health;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of the health indicator.
 *
 * @param stalledAfter How late a message may be, with no pause or rate to explain it, before delivery counts as stalled.
 */
@ConfigurationProperties("management.health.delay")
public record DelayHealthProperties(@DefaultValue("1m") Duration stalledAfter) {

    public DelayHealthProperties {
        if (stalledAfter.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new IllegalArgumentException("The setting stalled-after is " + stalledAfter.toMillis()
                    + " ms. Give a second or more, with its unit, such as 30s.");
        }
    }
}
