package io.delaywheel.spring;

import io.delaywheel.engine.Engine;

/** A bean that adjusts the engine before it opens, after the {@code delay.*} settings are applied. */
@FunctionalInterface
public interface EngineCustomizer {

    /** Runs once, after the settings are applied and before the tables are opened. */
    void customize(Engine.Builder builder);
}
