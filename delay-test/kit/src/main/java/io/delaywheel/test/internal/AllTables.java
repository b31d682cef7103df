package io.delaywheel.test.internal;

import io.delaywheel.Tenant;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The tables of each wheel of an engine, as the tenants come and go. */
public final class AllTables {
    private final Engine engine;
    private final boolean ownSchema;
    private final Map<Tenant, WheelTables> met = new ConcurrentHashMap<>();

    AllTables(Engine engine, boolean ownSchema) {
        this.engine = engine;
        this.ownSchema = ownSchema;
    }

    /** It opens them, which also shows the tenants that lead to another's wheel. */
    public List<WheelTables> list() {
        engine.wheels().forEach(Wheel::scheduler);
        return engine.wheels().stream().map(this::of).toList();
    }

    public Stream<WheelTables> stream() {
        return list().stream();
    }

    private WheelTables of(Wheel wheel) {
        String schema = wheel.tenant().schema() == null
                ? engine.settings().schema()
                : wheel.tenant().schema();
        return met.computeIfAbsent(wheel.tenant(), unused -> new WheelTables(wheel, schema));
    }

    void dropOwnSchemas() throws SQLException {
        for (Wheel wheel : ownSchema ? engine.wheels() : List.<Wheel>of()) {
            if (wheel.isOpen()) {
                of(wheel).dropOwnSchema();
            }
        }
    }
}
