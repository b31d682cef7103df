package io.delaywheel.benchmarks.app;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Shares numbered steps among threads. */
public final class Parallel {

    /** One step. */
    public interface Step {
        void run(int index) throws Exception;
    }

    private Parallel() {}

    /** Runs the steps from 0 to {@code count - 1}, and returns the seconds that they took. */
    public static double run(int threads, int count, Step step) throws InterruptedException, ExecutionException {
        AtomicInteger next = new AtomicInteger();
        Callable<Boolean> worker = () -> {
            for (int index = next.getAndIncrement(); index < count; index = next.getAndIncrement()) {
                step.run(index);
            }
            return true;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        long start = System.nanoTime();
        try {
            for (Future<Boolean> result : pool.invokeAll(Collections.nCopies(threads, worker))) {
                result.get();
            }
        } finally {
            pool.shutdown();
        }
        return (System.nanoTime() - start) / 1e9;
    }
}
