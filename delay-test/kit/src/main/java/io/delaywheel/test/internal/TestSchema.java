package io.delaywheel.test.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Tenant;
import io.delaywheel.engine.Engine;
import java.util.Map;
import java.util.UUID;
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

    /** A tenant that is a schema gets one of the test's too. */
    Tenant adjust(Tenant tenant) {
        return name == null || tenant.schema() == null
                ? tenant
                : new Tenant(
                        tenant.name(),
                        tenant.dataSource(),
                        name + "_"
                                + UUID.nameUUIDFromBytes(tenant.schema().getBytes(UTF_8))
                                        .toString()
                                        .replace("-", ""));
    }

    /** @param annotation the one that asked for this schema */
    AllTables tables(Class<?> annotation, Engine engine) {
        String used = engine.settings().schema();
        if (name != null && !name.equals(used)) {
            throw new IllegalStateException("@" + annotation.getSimpleName()
                    + " cannot give the wheel a schema of its own, because an Engine or EngineSettings bean or an"
                    + " EngineCustomizer overrides delay.schema. Leave that out of this test, or set ownSchema = false"
                    + " to let the test use up the messages in the application's tables.");
        }
        return new AllTables(engine, name != null);
    }
}
