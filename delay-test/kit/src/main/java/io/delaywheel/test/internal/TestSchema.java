package io.delaywheel.test.internal;

import io.delaywheel.engine.Engine;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where a test context keeps the wheel's tables: in a schema of its own, or with a null name in the application's. */
record TestSchema(@Nullable String name) {

    static TestSchema of(boolean own) {
        return new TestSchema(
                own ? "delay_test_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits()) : null);
    }

    Map<String, Object> settings() {
        return name == null ? Map.of() : Map.of("delay.schema", name, "delay.migrate", true);
    }

    /** @param annotation the one that asked for this schema */
    WheelTables tables(Class<?> annotation, Engine engine, DataSource dataSource) {
        String used = engine.settings().schema();
        if (name != null && !name.equals(used)) {
            throw new IllegalStateException("@" + annotation.getSimpleName()
                    + " cannot give the wheel a schema of its own, because an Engine or EngineSettings bean or an"
                    + " EngineCustomizer overrides delay.schema. Leave that out of this test, or set ownSchema = false"
                    + " to let the test use up the messages in the application's tables.");
        }
        return new WheelTables(dataSource, used, name != null);
    }
}
