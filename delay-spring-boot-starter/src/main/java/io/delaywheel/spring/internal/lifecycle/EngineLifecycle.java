package io.delaywheel.spring.internal.lifecycle;

import io.delaywheel.engine.Engine;
import org.springframework.context.SmartLifecycle;

/** Runs delivery while the application runs. Scheduling works before and after. */
public final class EngineLifecycle implements SmartLifecycle {

    /** After Spring Pulsar's client, and before web servers, listeners and Camel; the reverse at a stop. */
    static final int PHASE = 0;

    private final Engine engine;
    private final boolean autoStartup;

    public EngineLifecycle(Engine engine, boolean autoStartup) {
        this.engine = engine;
        this.autoStartup = autoStartup;
    }

    @Override
    public void start() {
        engine.start();
    }

    @Override
    public void stop() {
        engine.stop();
    }

    @Override
    public boolean isRunning() {
        return engine.isRunning();
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
