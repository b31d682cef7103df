package io.delaywheel.delivery;

import io.delaywheel.store.Session;
import io.delaywheel.wheel.Pointer;
import java.util.List;
import java.util.Map;

/** What a claim does beyond marking its messages. By default, nothing. */
interface Stamping {

    Stamping NONE = new Stamping() {};

    /** Changes, per shard, which pointers come next. */
    default void redirect(Session session, Map<Integer, List<Pointer>> next) {}

    /** Stamps the claimed messages, and records that in the claim's transaction. */
    default List<Claimed> stamp(Session session, List<Claimed> messages) {
        return messages;
    }

    /** Hears that the claim is committed. */
    default void committed() {}
}
