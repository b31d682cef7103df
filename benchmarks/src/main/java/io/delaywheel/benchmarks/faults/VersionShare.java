package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import io.delaywheel.benchmarks.report.Table;
import io.delaywheel.benchmarks.rig.Version;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the processes of one version did in a run.
 *
 * @param sends how many of their sends were committed
 * @param changedForOther their committed cancels and moves of messages that the other version sent
 * @param published the copies that they published
 * @param publishedForOther of those, the copies of messages that the other version sent
 */
record VersionShare(
        Version version, int processes, long sends, long changedForOther, long published, long publishedForOther) {

    /** @param instances the version of each process, by its name */
    static VersionShare of(Version version, Map<String, Version> instances, List<Call> calls, List<Copy> copies) {
        Set<Integer> own = sentBy(version, instances, calls);
        Set<Integer> others = sentBy(version.other(), instances, calls);
        long changed = committedBy(version, instances, calls).stream()
                .filter(call ->
                        call.accepted() && others.contains(call.operation().number()))
                .count();
        List<Copy> published = copies.stream()
                .filter(copy -> instances.get(copy.instance()) == version)
                .toList();
        return new VersionShare(
                version,
                Collections.frequency(instances.values(), version),
                own.size(),
                changed,
                published.size(),
                published.stream()
                        .filter(copy -> others.contains(copy.number()))
                        .count());
    }

    private static Set<Integer> sentBy(Version version, Map<String, Version> instances, List<Call> calls) {
        return committedBy(version, instances, calls).stream()
                .map(Call::operation)
                .filter(operation -> operation.verb() == Verb.SEND)
                .map(Operation::number)
                .collect(Collectors.toSet());
    }

    private static List<Call> committedBy(Version version, Map<String, Version> instances, List<Call> calls) {
        return calls.stream()
                .filter(call -> call.attempt().fate() == Fate.COMMITTED
                        && instances.get(call.attempt().instance()) == version)
                .toList();
    }

    /** A run of two versions proves nothing about them unless each delivered messages of the other. */
    static boolean allMet(List<VersionShare> shares) {
        return shares.size() == 1 || shares.stream().allMatch(share -> share.publishedForOther > 0);
    }

    static String report(List<VersionShare> shares) {
        Table table = new Table(
                "Version",
                "Processes",
                "Sends",
                "The other's cancelled or moved",
                "Published",
                "Of those, the other's");
        shares.forEach(share -> table.add(
                share.version.label(),
                Integer.toString(share.processes),
                Table.number((double) share.sends),
                Table.number((double) share.changedForOther),
                Table.number((double) share.published),
                Table.number((double) share.publishedForOther)));
        return table + (allMet(shares) ? "" : "\nA version delivered none of the other's messages.\n");
    }
}
