/**
 * Counts the bytes that intake and the compacted readers hold.
 *
 * <h2>Compacted readers</h2>
 *
 * <p>The defaults hold for all readers of the JVM together, and {@code max-memory-size} for each.
 *
 * <ul>
 *   <li><b>Keys, and the values of a snapshot or table</b> may fill 80% of the heap. With the setting they get half of
 *       it, or three quarters in a snapshot or table. Beyond that the call fails with {@code TOO_LARGE}.
 *   <li><b>Values that wait in a reader or listener</b> get an eighth of the heap, or a quarter of the setting. Further
 *       ones are fetched again. One value of any size gets through.
 *   <li><b>Messages fetched ahead</b> get a sixteenth of the heap, or an eighth of the setting, and the partition being
 *       read as much again. Beyond that it is read again with a shorter receiver queue.
 *   <li><b>A listener's failed keys</b> take 300 bytes each, up to a sixteenth of the heap or of the setting. Further
 *       ones go to the back of the line, and the listener pauses for {@code first-backoff} after their batch.
 * </ul>
 *
 * <ul>
 *   <li>A reader that finds a shared part used up still gets a quarter of an even share. Close readers to give theirs
 *       back.
 *   <li>The default measures the heap, so it counts the application's objects and decoded values as they are. Once the
 *       heap looks 85% full, a growing reader calls {@code System.gc()} to tell garbage apart before it refuses.
 *   <li>{@code max-memory-size} counts a value at its size in the topic, and replaces the look at the heap. Leave room
 *       for what your schema decodes it to. Under G1, a value of half a region or more can take twice its size.
 *   <li>If one message for each partition is more than may be fetched ahead, a burst of writes between two calls has
 *       those partitions read again.
 * </ul>
 *
 * <h2>Intake</h2>
 *
 * <ul>
 *   <li><b>Messages received and not yet stored:</b> Half of {@code max-memory-size}. The rest is for copies on the
 *       way to the database. Further ones stay in the topic. Intake subscribes anew with a shorter receiver queue, and
 *       lengthens it once messages are small again.
 *   <li><b>One transaction:</b> An eighth of {@code max-memory-size}, and 16 MB at most. It ends with the message that
 *       passes the limit.
 *   <li><b>An inbox's chunks that wait for the rest of their message:</b> {@code max-memory-size} once more; by
 *       default, a quarter of the heap. Joining them takes as much again. The message stays in the inbox and is tried
 *       again each minute. Later ones go on, and intake reports {@code FAILING}.
 * </ul>
 *
 * <p>Where one message for each partition is too much, the partitions take turns of up to five seconds. Each busy
 * topic holds one message whatever the limit, so allow about four times the largest message for each topic that
 * carries large ones.
 */
@NullMarked
package io.delaywheel.pulsar.internal.memory;

import org.jspecify.annotations.NullMarked;
