package io.delaywheel.benchmarks.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The kinds of fault, each with its share of a long run. */
enum Fault {
    KILL(11),
    FREEZE(11),
    RESTART(11),
    DATABASE_RESTART(5),
    BROKER_KILL(4),
    UNLOAD(14),
    BUNDLE_MOVE(20),
    /** It strikes once. */
    PROMOTE(1),
    DATABASE_OUTAGE(5),
    CUT(17),
    STALL(12),
    DELAY(15);

    private final int weight;

    Fault(int weight) {
        this.weight = weight;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A shuffled sequence that has each kind once, as far as the count allows, and the rest by weight. */
    static List<Fault> deal(List<Fault> kinds, int count, Random random) {
        List<Fault> pile = new ArrayList<>();
        kinds.forEach(kind -> pile.addAll(Collections.nCopies(kind.weight - 1, kind)));
        List<Fault> dealt = new ArrayList<>(kinds);
        while (dealt.size() < count && !pile.isEmpty()) {
            Collections.shuffle(pile, random);
            dealt.addAll(pile);
        }
        List<Fault> hand = dealt.subList(0, Math.min(count, dealt.size()));
        Collections.shuffle(hand, random);
        return List.copyOf(hand);
    }
}
