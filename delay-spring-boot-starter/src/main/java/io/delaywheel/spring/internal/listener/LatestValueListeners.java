package io.delaywheel.spring.internal.listener;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedListener;
import io.delaywheel.pulsar.CompactedStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.Ordered;

/**
 * Runs the annotated listeners while the application runs. The start waits for them to catch up, ahead of the
 * application's own runners. One that fails to read is left to {@link ListenerReadiness}.
 */
public final class LatestValueListeners
        implements SmartInitializingSingleton, SmartLifecycle, ApplicationRunner, Ordered {

    private static final long POLL_MS = 20;

    /** With other message listeners: after all that a handler may need, and the reverse at a stop. */
    private static final int PHASE = DEFAULT_PHASE - 100;

    private final ConfigurableApplicationContext context;
    private final Supplier<CompactedConsumerTemplate> template;
    private List<ListenerPlan> plans = List.of();
    private volatile @Nullable Map<ListenerPlan, CompactedListener> running;
    private volatile boolean wasReady;

    /** The template is asked for only if there is a listener, since an application without one may have several. */
    public LatestValueListeners(ConfigurableApplicationContext context, Supplier<CompactedConsumerTemplate> template) {
        this.context = context;
        this.template = template;
    }

    @Override
    public void afterSingletonsInstantiated() {
        plans = ListenerPlans.of(context.getBeanFactory(), () -> template.get().options());
    }

    @Override
    public void start() {
        Map<ListenerPlan, CompactedListener> started = new LinkedHashMap<>();
        try {
            plans.forEach(plan -> started.put(plan, plan.start(template.get())));
        } catch (RuntimeException e) {
            started.values().forEach(CompactedListener::close);
            throw e;
        }
        running = started;
    }

    @Override
    public void stop() {
        Map<ListenerPlan, CompactedListener> stopping = running;
        running = null;
        if (stopping != null) {
            stopping.values().forEach(CompactedListener::close);
        }
    }

    @Override
    public boolean isRunning() {
        return running != null;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void run(ApplicationArguments arguments) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (behind().anyMatch(one -> one.getValue().status().state() == CompactedStatus.State.CATCHING_UP)
                && System.nanoTime() - startNanos
                        < template.get().options().catchUpTimeout().toNanos()) {
            Thread.sleep(POLL_MS);
        }
    }

    private Stream<Map.Entry<ListenerPlan, CompactedListener>> behind() {
        return Stream.ofNullable(running)
                .flatMap(all -> all.entrySet().stream())
                .filter(one -> one.getKey().awaited()
                        && !one.getValue().isCaughtUp()
                        && one.getValue().status().state() != CompactedStatus.State.STANDING_BY);
    }

    /** The methods that the application has yet to wait for. Once there are none, it stays so. */
    List<String> awaited() {
        List<String> labels =
                wasReady ? List.of() : behind().map(one -> one.getKey().label()).toList();
        wasReady = labels.isEmpty();
        return labels;
    }
}
