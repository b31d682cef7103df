package io.delaywheel.internal.tenancy;

import io.delaywheel.EngineSettings;
import io.delaywheel.Tenant;
import io.delaywheel.internal.runtime.Listeners;
import io.delaywheel.spi.Publisher;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * What an engine gives to each of its wheels.
 *
 * @param clock a clock that tests use in place of the databases'
 */
public record EngineParts(
        EngineSettings settings,
        @Nullable Publisher publisher,
        Listeners listeners,
        @Nullable Clock clock,
        boolean requireTransaction) {
    EngineSettings settingsOf(Tenant tenant) {
        return new EngineSettings(
                tenant.schema() == null ? settings.schema() : tenant.schema(),
                settings.migrate(),
                settings.maxMessageBytes(),
                settings.pollInterval(),
                settings.lease(),
                settings.batchSize(),
                settings.maxInFlightBytes(),
                settings.firstBackoff(),
                settings.maxBackoff(),
                settings.shutdownTimeout(),
                settings.historyRetention(),
                settings.historyDestinations());
    }
}
