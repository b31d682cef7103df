package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.pulsar.internal.memory.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Message;

/** The chunks that wait for the rest of their message. Those that it lets go stay in the topic, and come again. */
final class IncompleteMessages {

    private static final int MAX_MESSAGES = 100;

    private record Gathering(List<Message<byte[]>> chunks, long wholeBytes) {}

    private final Map<String, Gathering> messages = new LinkedHashMap<>();
    private final MemoryPool pool;
    private final MemoryPool.Account account;

    IncompleteMessages(MemoryPool pool) {
        this.pool = pool;
        this.account = pool.newAccount();
    }

    /** Has the batch forward the chunk's message if this was its last part. */
    void add(Message<byte[]> chunk, ClientInsides.Chunk part, IntakeBatch batch) {
        // A producer has one name on all partitions and counts from zero on each, so its uuids repeat across them.
        String whole = chunk.getTopicName() + " " + part.message();
        if (part.number() == 0 && !messages.containsKey(whole) && makeRoom(chunk, part.wholeBytes(), batch)) {
            messages.put(whole, new Gathering(new ArrayList<>(), part.wholeBytes()));
            account.add(part.wholeBytes());
        }
        Gathering gathering = messages.get(whole);
        if (gathering == null) {
            return;
        }
        gathering.chunks().add(chunk);
        if (NativeDelayForwarder.distinct(gathering.chunks()).size() == part.count()) {
            remove(whole);
            batch.toForward.add(gathering.chunks());
        }
    }

    /** The oldest give way, since their producers may have died. */
    private boolean makeRoom(Message<byte[]> first, long wholeBytes, IntakeBatch batch) {
        if (wholeBytes > pool.limitBytes()) {
            batch.leave(
                    first,
                    "has " + Sizes.text(wholeBytes) + " in chunks, and intake joins " + Sizes.text(pool.limitBytes())
                            + " at most. Raise delay.intake.max-memory-size, or the heap if that is not set");
            return false;
        }
        if (messages.size() == MAX_MESSAGES) {
            removeOldest();
            batch.needsRedelivery = true;
        }
        while (!messages.isEmpty() && account.heldBytes() + wholeBytes > account.allowanceBytes()) {
            batch.leave(
                    removeOldest(),
                    "still lacked chunks when another needed its memory. If that repeats, raise"
                            + " delay.intake.max-memory-size");
        }
        return true;
    }

    /** Returns its first chunk. */
    private Message<byte[]> removeOldest() {
        Map.Entry<String, Gathering> oldest = messages.entrySet().iterator().next();
        Message<byte[]> first = oldest.getValue().chunks().get(0);
        remove(oldest.getKey());
        return first;
    }

    private void remove(String whole) {
        Gathering removed = messages.remove(whole);
        if (removed != null) {
            account.release(removed.wholeBytes());
        }
    }

    void clear() {
        messages.clear();
        account.releaseAll();
    }
}
