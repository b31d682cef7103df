package io.delaywheel.store;

import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** Lists and erases the messages of a tag. */
final class Tags {

    private static final int BATCH = 1_000;

    private Tags() {}

    static List<UUID> ids(Session session, String tag, UUID after, int limit) {
        return session.query(
                "SELECT id FROM delay_message WHERE tag = ? AND id > ? "
                        + session.dialect().orderBy("tag", "id") + " LIMIT ?",
                Row::nextId,
                tag,
                after,
                limit);
    }

    static TagCancellation cancel(Session session, Sends sends, String tag) {
        long cancelled = 0;
        long attempted = 0;
        List<UUID> ids = ids(session, tag, Ids.ZERO, BATCH);
        while (!ids.isEmpty()) {
            Map<StoredMessage.State, List<MessageRow>> byState =
                    Messages.lock(session, ids).values().stream().collect(Collectors.groupingBy(MessageRow::state));
            List<MessageRow> pending = byState.getOrDefault(StoredMessage.State.PENDING, List.of());
            List<MessageRow> underWay = byState.getOrDefault(StoredMessage.State.ATTEMPTED, List.of());
            List<MessageRow> parked = byState.getOrDefault(StoredMessage.State.PARKED, List.of());
            sends.cancel(session, pending);
            sends.delete(session, underWay);
            Parked.discard(session, parked);
            cancelled += pending.size();
            attempted += underWay.size() + parked.size();
            ids = ids(session, tag, ids.get(ids.size() - 1), BATCH);
        }
        return new TagCancellation(cancelled, attempted);
    }
}
