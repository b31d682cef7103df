package io.delaywheel.camel.internal;

import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import java.util.Optional;

/** What a producer needs from its {@link DelayComponent} beyond the public options. They change when it restarts. */
public interface ComponentParts {

    Scheduler wheel();

    DestinationResolver destinations();

    /** Empty where the owner of the scheduler does the checking. */
    Optional<SchemaCheck> runningCheck();
}
