package io.delaywheel;

import java.util.List;
import java.util.function.Consumer;

/**
 * An operator's changes to many messages. A job first finds and counts its messages, and then changes those, in due
 * order. It lies in the tables, so any instance can go on with it, and a repeated call changes no message twice. A job
 * that nobody has touched for seven days is dropped.
 *
 * <p>Each batch commits on a connection of its own, whatever transaction the caller is in. An unknown job throws
 * {@link java.util.NoSuchElementException}.
 */
public interface BulkOperations {

    /** Makes a job, and counts its first batch. */
    BulkJob start(BulkChange change);

    /** Counts one more batch, unless all is counted. It changes no message. */
    BulkJob count(String job);

    /**
     * Changes one more batch, of up to 1,000 messages, unless the job is done.
     *
     * @throws IllegalStateException if it is not counted yet, or somebody's open transaction holds its next message
     */
    BulkJob change(String job);

    /** Forgets a job. What it has changed stays so. */
    void drop(String job);

    /** Up to 100 jobs that are not done, newest first. */
    List<BulkJob> unfinished();

    /** Makes a job and counts all its messages. It changes none. */
    default BulkJob prepare(BulkChange change) {
        BulkJob job = start(change);
        while (!job.counted()) {
            job = count(job.id());
        }
        return job;
    }

    /**
     * Changes all that is left of a counted job.
     *
     * @param progress hears of each batch. If it throws, the job stops there and can be run again.
     */
    default BulkJob run(String job, Consumer<BulkJob> progress) {
        while (true) {
            BulkJob now = change(job);
            progress.accept(now);
            if (now.isDone()) {
                return now;
            }
        }
    }
}
