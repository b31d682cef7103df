package io.delaywheel.benchmarks.rig;

/**
 * Work for a {@link Child} JVM. Write it as a record: it travels there as JSON, and so does its result, which is a
 * record, a number, a boolean or a string.
 *
 * @param <C> what the child offers to its jobs
 * @param <R> the result
 */
public interface Job<C, R> {

    /** Runs in the child, on a thread of its own. */
    R run(C context) throws Exception;
}
