package io.delaywheel.spring.internal.settings;

import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.payload.ReceivedMessages;
import io.delaywheel.pulsar.publish.DestinationSettings;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the producer settings of a destination, and warns where they were probably meant for it and miss it. Boot reads
 * {@code DELAY_DESTINATIONS_ORDERTIMEOUTS_COMPRESSION} as the topic {@code ordertimeouts}, and drops the slashes of a key
 * that is not in brackets.
 */
final class SettingsByTopic {

    private static final Logger log = LoggerFactory.getLogger(SettingsByTopic.class);

    private final Map<Destination, DestinationSettings> named;
    private final DestinationSettings defaults;

    /** The named topics by their letters, until they have been warned of. */
    private final Map<String, Destination> byLetters = new ConcurrentHashMap<>();

    SettingsByTopic(Map<Destination, DestinationSettings> named, DestinationSettings defaults) {
        this.named = named;
        this.defaults = defaults;
        named.keySet().forEach(to -> byLetters.put(letters(shortName(to)), to));
    }

    /** A partition, which is where intake sends, has the settings of its topic. */
    DestinationSettings of(Destination to) {
        Destination topic = ReceivedMessages.withoutPartition(to.topic());
        DestinationSettings found = named.getOrDefault(to, named.get(topic));
        if (found != null) {
            return found;
        }
        warnOfNearMiss(topic, shortName(topic));
        warnOfNearMiss(topic, topic.topic().substring(topic.topic().indexOf("://")));
        warnOfNearMiss(topic, topic.topic());
        return defaults;
    }

    private void warnOfNearMiss(Destination to, String spelling) {
        Destination near = byLetters.get(letters(spelling));
        if (near != null && !shortName(near).equals(shortName(to)) && byLetters.remove(letters(spelling), near)) {
            log.warn(
                    "The settings under delay.destinations for {} do not apply to {}. If they should, give that name"
                            + " as delay.destinations.LABEL.topic or DELAY_DESTINATIONS_LABEL_TOPIC.",
                    Text.quote(near),
                    Text.quote(to));
        }
    }

    private static String shortName(Destination to) {
        return to.topic().substring(to.topic().lastIndexOf('/') + 1);
    }

    private static String letters(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
    }
}
