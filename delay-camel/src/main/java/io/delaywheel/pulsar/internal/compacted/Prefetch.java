package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.pulsar.internal.memory.Sizes;
import java.util.Set;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerInterceptor;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Bounds in bytes what one consumer has fetched ahead. The broker cannot be stopped from sending what it has permits for,
 * so a consumer that is sent too much <i>overflows</i>: it is closed, and its partition is read anew with a shorter queue.
 *
 * <p>The partition that is being read has the reader's allowance to itself, and all others share as much again. With a
 * queue of one it never overflows, so every read comes to an end.
 */
final class Prefetch<T> implements ConsumerInterceptor<T> {

    private final ReaderMemory memory;
    private final MemoryPool.Account account;
    private final int queueSize;
    private MessagePosition last = MessagePosition.NONE;
    private long entryBytes;
    private long heldBytes;
    private boolean beingRead;
    private boolean released;
    private volatile boolean overflowed;

    /** An interceptor cannot drop a message. So one takes the place of all that still arrive, and none is ever read. */
    private @Nullable Message<T> standIn;

    Prefetch(ReaderMemory memory) {
        this.memory = memory;
        this.account = memory.fetchedAhead();
        this.queueSize = memory.receiverQueue().get();
    }

    int queueSize() {
        return queueSize;
    }

    /** If so, a message that was received is not to be trusted. */
    boolean hasOverflowed() {
        return overflowed;
    }

    synchronized void setBeingRead(boolean value) {
        beingRead = value;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the scan closes it again
    public synchronized Message<T> onArrival(Consumer<T> consumer, Message<T> message) {
        if (released || overflowed) {
            if (standIn == null) {
                standIn = message;
            }
            return standIn;
        }
        MessagePosition position = MessagePosition.of(message.getMessageId());
        if (!position.sharesEntryWith(last)) {
            memory.receiverQueue().noteEntry(entryBytes);
            entryBytes = 0;
            if (isFull()) {
                overflowed = true;
                memory.shrinkReceiverQueue(queueSize);
                consumer.closeAsync();
                return onArrival(consumer, message);
            }
        }
        last = position;
        long bytes = Sizes.ofMessage(message);
        entryBytes += bytes;
        heldBytes += bytes;
        account.add(bytes);
        return message;
    }

    private boolean isFull() {
        long allowance = account.allowanceBytes();
        return beingRead ? queueSize > 1 && heldBytes > allowance : account.heldBytes() > allowance;
    }

    synchronized void taken(Message<T> message) {
        long bytes = Math.min(heldBytes, Sizes.ofMessage(message));
        heldBytes -= bytes;
        account.release(bytes);
    }

    /** When nothing more will be read from the consumer. */
    synchronized void release() {
        released = true;
        account.release(heldBytes);
        heldBytes = 0;
    }

    @Override
    public Message<T> beforeConsume(Consumer<T> consumer, Message<T> message) {
        return message;
    }

    @Override
    public void onAcknowledge(Consumer<T> consumer, MessageId id, Throwable failure) {}

    @Override
    public void onAcknowledgeCumulative(Consumer<T> consumer, MessageId id, Throwable failure) {}

    @Override
    public void onNegativeAcksSend(Consumer<T> consumer, Set<MessageId> ids) {}

    @Override
    public void onAckTimeoutSend(Consumer<T> consumer, Set<MessageId> ids) {}

    @Override
    public void close() {}
}
