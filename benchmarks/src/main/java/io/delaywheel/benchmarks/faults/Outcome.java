package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Nemesis.Strike;
import io.delaywheel.benchmarks.faults.Nemesis.Takeover;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import io.delaywheel.benchmarks.report.Table;
import io.delaywheel.benchmarks.rig.Sample;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a run did and found.
 *
 * @param destinations figures about the destinations and series, by their headings
 * @param left how many messages were still stored at the end
 */
record Outcome(
        Verdict verdict,
        List<Call> calls,
        int copies,
        Map<String, Long> destinations,
        long left,
        List<Strike> strikes,
        long strikesDuringDelivery,
        List<Takeover> takeovers,
        List<VersionShare> shares,
        long millis) {

    boolean passed() {
        return verdict.promisesHeld() && left == 0 && VersionShare.allMet(shares);
    }

    /** How many calls ended in each way, as in {@code cancel: committed, TOO_LATE}. */
    Map<String, Long> callsByEnd() {
        return calls.stream().collect(Collectors.groupingBy(Outcome::end, TreeMap::new, Collectors.counting()));
    }

    private static String end(Call call) {
        Verb verb = call.operation().verb();
        Fate fate = call.attempt().fate();
        String end = (verb + ": " + fate).toLowerCase(Locale.ROOT).replace('_', ' ');
        return verb != Verb.SEND && fate == Fate.COMMITTED ? end + ", " + call.answer() : end;
    }

    /** Markdown tables, then the first cases of each broken promise. */
    String report() {
        Table done = new Table("Done", "Count");
        done.add("seconds", Long.toString(millis / 1000));
        callsByEnd().forEach((end, count) -> done.add(end, Table.number(count.doubleValue())));
        done.add("arrivals", Table.number(copies));
        destinations.forEach((heading, figure) -> done.add(heading, Table.number(figure.doubleValue())));
        done.add("faults", Table.number(strikes.size()));
        done.add("faults that struck while messages were arriving", Long.toString(strikesDuringDelivery));
        strikes.stream()
                .collect(Collectors.groupingBy(Strike::fault, TreeMap::new, Collectors.counting()))
                .forEach((fault, count) -> done.add("fault: " + fault.label(), count.toString()));

        Table found = new Table("Found", "Count");
        for (Finding finding : Finding.values()) {
            found.add(
                    finding.text,
                    Table.number(verdict.counts().getOrDefault(finding, 0L).doubleValue()));
        }
        found.add("still stored at the end", Table.number((double) left));
        return String.join(
                        "\n", done.toString(), found.toString(), takeoverTimes().toString())
                + "\n"
                + (shares.size() > 1 ? VersionShare.report(shares) + "\n" : "")
                + verdict.examples().stream().map(example -> example + "\n").collect(Collectors.joining());
    }

    private Table takeoverTimes() {
        Table table = new Table("Shards moved after", "Other faults in the way", "Cases", "Median ms", "Longest ms");
        for (Fault fault : List.of(Fault.RESTART, Fault.KILL, Fault.FREEZE)) {
            for (boolean hindered : List.of(false, true)) {
                List<Long> times = takeovers.stream()
                        .filter(takeover -> takeover.fault() == fault
                                && hindered == strikes.stream().anyMatch(strike -> strike.hinders(takeover)))
                        .map(takeover -> takeover.endMillis() - takeover.startMillis())
                        .toList();
                if (!times.isEmpty()) {
                    Sample sample = Sample.of(times);
                    table.add(
                            fault.label(),
                            hindered ? "yes" : "no",
                            Integer.toString(times.size()),
                            Table.number(sample.median()),
                            Table.number(sample.max()));
                }
            }
        }
        return table;
    }
}
