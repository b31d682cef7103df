package io.delaywheel.pulsar.internal.publish;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Shares a destination's {@link SendWindow} among its sends, first come first served. A message that waits here has not
 * reached a producer, so no send time-out runs for it. Only the channel's executor calls it.
 */
final class SendQueue {

    interface Send {

        /** Sends what it can, and tells whether it stopped for want of room. */
        boolean advance();
    }

    private final SendWindow window = new SendWindow(System.nanoTime());
    private final Queue<Send> waiting = new ArrayDeque<>(0);
    private @Nullable Flight leaving;
    private int load;

    /** Runs a send now, or when those before it have had their room. */
    void enter(Send send) {
        if (load == 0) {
            window.resumed(System.nanoTime());
        }
        if (!waiting.isEmpty() || send.advance()) {
            waiting.add(send);
        }
        leaving = null;
    }

    /** One message fits an empty window, whatever it weighs. */
    boolean hasRoom(int weight) {
        return load == 0 || load + weight <= window.size();
    }

    /** Takes room for a message, and gives the flight that it leaves with. */
    Flight take(int weight) {
        Flight flight = leaving == null ? new Flight(System.nanoTime()) : leaving;
        leaving = flight;
        flight.addMessage(weight);
        load += weight;
        return flight;
    }

    /**
     * Whether a message would end a flight of a single batch, and so should go behind it: the window needs two entries
     * to see a pause. A few messages that leave room are not worth the second.
     *
     * @param last whether it is the last of its send
     */
    boolean wantsSecondEntry(int weight, boolean last) {
        return leaving != null
                && !leaving.hasBatches()
                && (!hasRoom(2 * weight) || (last && leaving.weight() + weight > SendWindow.FIRST_SIZE));
    }

    /** Takes in that a batch has its results. Room comes back with the flight's last. */
    void answered(Flight flight, boolean withFailure) {
        if (!flight.batchAnswered(withFailure)) {
            return;
        }
        load -= flight.weight();
        flight.report(window, !waiting.isEmpty(), System.nanoTime());
        // Filling each gap as it opens would make ever smaller batches.
        if (load <= window.size() / 2) {
            while (!waiting.isEmpty() && !waiting.element().advance()) {
                waiting.remove();
            }
            leaving = null;
        }
    }
}
