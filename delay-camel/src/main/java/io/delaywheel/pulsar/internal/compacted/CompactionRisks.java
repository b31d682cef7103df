package io.delaywheel.pulsar.internal.compacted;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.internal.Text;
import java.util.Collections;
import java.util.Set;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns, once for each topic, of signs that it has lost data, and of messages that Pulsar's compactor gets wrong. Those
 * are read rightly until a compaction, and no reader can see afterwards what that has removed.
 */
public final class CompactionRisks {

    private static final Logger log = LoggerFactory.getLogger(CompactionRisks.class);
    private static final int REMEMBERED = 20_000;

    private static final String KEEP_DATA =
            " has dropped messages, and their keys are missing for every reader. Switch compaction on for it, or give it retention.";

    private record Warning(String topic, String risk) {}

    private final Set<Warning> given = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(REMEMBERED)
            .executor(Runnable::run)
            .<Warning, Boolean>build()
            .asMap());

    void inspect(String topic, Message<?> message) {
        if (message.getMessageId() instanceof MessageIdAdv id && id.getFirstChunkMessageId() != null) {
            warn(
                    topic,
                    "a chunked value, and Pulsar's compaction loses those. Switch chunking off in its producers, and"
                            + " publish such keys again with values that fit one message.");
        }
        if (EncryptedMessages.isOfEncryptedBatch(message)) {
            warn(
                    topic,
                    "an encrypted batch. Pulsar's compaction cannot see its keys, and may keep an old value and drop"
                            + " the latest. Switch batching off in its producers, and publish its keys again.");
        }
    }

    /** Takes in that all keys that a reader knew are gone with no delete, unless there were none. */
    void vanished(String topic, int keys) {
        // A single key is more likely to have been deleted, and its delete compacted away.
        if (keys > 1) {
            warn(
                    topic,
                    "none of the keys that it had, and no delete for any. Unless they were deleted and then compacted away, it was made anew or"
                            + KEEP_DATA);
        }
    }

    void headIsLost(String topic) {
        warn(
                topic,
                "only the later messages of a producer, and no trace of a compaction. Unless all earlier ones were replaced, or that producer sets its own sequence ids, it"
                        + KEEP_DATA);
    }

    private void warn(String topic, String risk) {
        if (given.add(new Warning(topic, risk))) {
            log.warn("The topic {} holds {}", Text.quote(topic), risk);
        }
    }
}
