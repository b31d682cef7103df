package io.delaywheel.spring.internal.lifecycle;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.spring.SchedulerInterceptor;
import org.springframework.context.SmartLifecycle;

/** Runs the {@link SchemaCheck} while the application runs, and tells it of every payload that is stored. */
public final class SchemaCheckLifecycle implements SmartLifecycle, SchedulerInterceptor {

    private final SchemaCheck check;
    private final boolean autoStartup;
    private volatile boolean running;

    public SchemaCheckLifecycle(SchemaCheck check, boolean autoStartup) {
        this.check = check;
        this.autoStartup = autoStartup;
    }

    @Override
    public void scheduled(DelayedMessage message, Receipt receipt) {
        if (receipt.outcome() != Receipt.Outcome.KEPT) {
            check.sent(message.to(), message.payload(), receipt.due());
        }
    }

    @Override
    public void payloadReplaced(StoredMessage message, Payload payload) {
        check.sent(message.to(), payload, message.due());
    }

    @Override
    public void start() {
        check.start();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        check.close();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public boolean isAutoStartup() {
        return autoStartup;
    }

    @Override
    public int getPhase() {
        return EngineLifecycle.PHASE;
    }
}
