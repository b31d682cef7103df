package io.delaywheel.pulsar.internal.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.Destination;
import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The threads that open producers and send, which run the user's customizer and interceptors. One thread serves all
 * destinations, and another is added for each task that blocks.
 */
public final class PublisherThreads {

    private static final Duration BLOCKED_AFTER = Duration.ofMillis(500);
    private static final int MOST_THREADS = 256;

    private final ThreadPoolExecutor pool;
    private final Set<Running> running = ConcurrentHashMap.newKeySet();

    /** A task that has a thread. */
    public record Running(SerialQueue queue, Thread thread, long startNs) {
        boolean isOlderThan(Duration age) {
            return System.nanoTime() - startNs > age.toNanos();
        }

        public Destination to() {
            return queue.to;
        }

        public String reason() {
            return "A ProducerCustomizer or producer interceptor does not return, at " + Threads.where(thread);
        }
    }

    public PublisherThreads(ThreadFactory threads) {
        this.pool = new ThreadPoolExecutor(1, 1, 0, MILLISECONDS, new LinkedBlockingQueue<>(), threads);
    }

    public SerialQueue newQueue(Destination to) {
        return new SerialQueue(to);
    }

    /** The tasks that have not returned for a while. */
    public List<Running> blocked() {
        return running.stream().filter(task -> task.isOlderThan(BLOCKED_AFTER)).toList();
    }

    /** Keeps one thread more than are blocked. Call it several times a second. */
    public void resize() {
        int size = Math.min(1 + blocked().size(), MOST_THREADS);
        if (size > pool.getCorePoolSize()) {
            pool.setMaximumPoolSize(size);
            pool.setCorePoolSize(size);
        } else if (size < pool.getCorePoolSize()) {
            pool.setCorePoolSize(size);
            pool.setMaximumPoolSize(size);
        }
    }

    /** Where a destination's code blocks, if it holds so many threads. */
    public Optional<String> holdsThreads(Destination to, int count) {
        List<Running> own =
                blocked().stream().filter(task -> task.to().equals(to)).toList();
        return own.size() < count ? Optional.empty() : Optional.of(own.get(0).reason());
    }

    public void stop(Duration wait) throws InterruptedException {
        pool.shutdownNow();
        var unused = pool.awaitTermination(wait.toMillis(), MILLISECONDS);
    }

    /** Runs the tasks of one channel one after another, so that those behind a blocked one hold no thread. */
    public final class SerialQueue implements Executor {
        private final Destination to;
        private final Queue<Runnable> tasks = new ArrayDeque<>(0);

        private SerialQueue(Destination to) {
            this.to = to;
        }

        @Override
        public synchronized void execute(Runnable task) {
            if (tasks.isEmpty() || pool.isShutdown()) {
                pool.execute(() -> run(task));
            }
            tasks.add(task);
        }

        private void run(Runnable task) {
            Running own = new Running(this, Thread.currentThread(), System.nanoTime());
            running.add(own);
            try {
                task.run();
            } finally {
                running.remove(own);
                startNext();
            }
        }

        private synchronized void startNext() {
            tasks.remove();
            Runnable next = tasks.peek();
            if (next != null && !pool.isShutdown()) {
                pool.execute(() -> run(next));
            }
        }
    }
}
