package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.Database;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The destinations of a run. The first two are busy and have partitions. The dead ones are in namespaces that do not
 * exist until the faults are over.
 */
record Topics(List<String> live, List<String> dead) {

    static final int BUSY = 2;
    static final int PARTITIONS = 3;

    private static final String DEAD = "-dead";
    private static final String SMALL = "/tenant";

    /** Deals the topics to the namespaces in turn. */
    static Topics of(List<String> namespaces, int count, int dead) {
        List<String> all = IntStream.range(0, count)
                .mapToObj(index -> namespaces.get(index % namespaces.size())
                        + (index < count - dead ? "" : DEAD)
                        + (index < BUSY ? "/busy" : SMALL)
                        + "-" + index)
                .toList();
        return new Topics(all.subList(0, count - dead), all.subList(count - dead, count));
    }

    List<String> all() {
        return Stream.concat(live.stream(), dead.stream()).toList();
    }

    List<String> busy() {
        return live.subList(0, BUSY);
    }

    List<String> partitions(String topic) {
        return busy().contains(topic)
                ? IntStream.range(0, PARTITIONS)
                        .mapToObj(index -> topic + "-partition-" + index)
                        .toList()
                : List.of(topic);
    }

    List<String> deadNamespaces() {
        return dead.stream()
                .map(topic -> topic.substring(0, topic.lastIndexOf('/')))
                .distinct()
                .toList();
    }

    /** How many messages are stored for the dead topics. */
    long stranded(Database database) {
        return deadNamespaces().stream()
                .mapToLong(namespace -> database.messagesFor(namespace + SMALL))
                .sum();
    }

    static boolean isExactlyOnce(String topic) {
        return topic.contains(Cluster.EXACTLY_ONCE_NAMESPACE);
    }
}
