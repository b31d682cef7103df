package io.delaywheel.spring.internal.lifecycle;

import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.intake.Intake;
import org.springframework.context.SmartLifecycle;

/** Runs intake while the application runs. It starts after delivery and stops before it. */
public final class IntakeLifecycle implements SmartLifecycle {

    private final Intake intake;
    private final PulsarClientSource clients;
    private final boolean autoStartup;

    public IntakeLifecycle(Intake intake, PulsarClientSource clients, boolean autoStartup) {
        this.intake = intake;
        this.clients = clients;
        this.autoStartup = autoStartup;
    }

    @Override
    public void start() {
        // A missing address fails the start. A broker that is down does not.
        clients.client();
        intake.start();
    }

    @Override
    public void stop() {
        intake.stop();
    }

    @Override
    public boolean isRunning() {
        return intake.isRunning();
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    @Override
    public int getPhase() {
        return EngineLifecycle.PHASE + 1;
    }
}
