package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares the history of calls with what the consumers got. It knows nothing of the engine's tables. */
final class Checker {

    private record Lane(String topic, String key) {}

    private record Seen(Story story, Copy copy, Call timing) {}

    private final Map<Integer, Story> stories = new HashMap<>();
    private final Map<Lane, List<Seen>> lanes = new HashMap<>();
    private final Verdict verdict = new Verdict();
    private final Set<String> withoutRepeats;
    private final List<Holdup> holdups;
    private final DeadSpell dead;

    private Checker(Set<String> withoutRepeats, List<Holdup> holdups, DeadSpell dead) {
        this.withoutRepeats = withoutRepeats;
        this.holdups = holdups;
        this.dead = dead;
    }

    /**
     * Judges a finished run.
     *
     * @param calls for each message, in the order in which they were made
     * @param copies for each partition, in the topic's order
     * @param withoutRepeats the topics on which no repeat is allowed
     */
    static Verdict check(
            List<Call> calls, List<Copy> copies, Set<String> withoutRepeats, List<Holdup> holdups, DeadSpell dead) {
        Checker checker = new Checker(withoutRepeats, holdups, dead);
        calls.forEach(checker::read);
        copies.forEach(checker::read);
        checker.stories.values().forEach(checker::judge);
        checker.lanes.values().forEach(checker::judgeOrder);
        return checker.verdict;
    }

    private void read(Call call) {
        int number = call.operation().number();
        if (call.operation().verb() == Verb.SEND) {
            stories.put(
                    number,
                    new Story(call, dead.refusedUntilMillis(call.operation().topic())));
        } else {
            Objects.requireNonNull(stories.get(number)).apply(call);
        }
    }

    private void read(Copy copy) {
        Story story = stories.get(copy.number());
        if (story == null) {
            verdict.add(Finding.DAMAGED, () -> " nobody sent " + copy);
            return;
        }
        story.copies.add(copy);
        Call timing = story.timing(copy.dueMillis());
        if (copy.key() != null && timing != null) {
            lanes.computeIfAbsent(new Lane(copy.topic(), copy.key()), lane -> new ArrayList<>())
                    .add(new Seen(story, copy, timing));
        }
    }

    private void judge(Story story) {
        List<Copy> copies = story.copies;
        note(Finding.WRONG_REFUSAL, story, story.refusedWrongly());
        if (copies.isEmpty()) {
            note(Finding.LOST, story, story.mustArrive());
            return;
        }
        Operation sent = story.send.operation();
        String id =
                Objects.requireNonNullElse(story.send.answer(), copies.get(0).id());
        note(Finding.HELD_UP, story, dead.heldUp(copies.get(0)));
        note(Finding.AFTER_CANCEL, story, story.cancelled());
        note(Finding.AFTER_ROLLBACK, story, story.rolledBack());
        noteIfAny(Finding.CHANGED_ID, story, copy -> !copy.id().equals(id));
        noteIfAny(
                Finding.EARLY,
                story,
                copy -> copy.publishedMillis() < Math.max(copy.dueMillis(), story.earliestDueMillis()));
        noteIfAny(
                Finding.DAMAGED,
                story,
                copy -> !copy.whole()
                        || !copy.topic().equals(sent.topic())
                        || !Objects.equals(copy.key(), sent.key())
                        || story.timing(copy.dueMillis()) == null);
        for (int repeat = 1; repeat < copies.size(); repeat++) {
            note(withoutRepeats.contains(sent.topic()) ? Finding.FORBIDDEN_REPEAT : Finding.REPEAT, story, true);
        }
    }

    private void note(Finding finding, Story story, boolean found) {
        if (found) {
            verdict.add(finding, story::toString);
        }
    }

    private void noteIfAny(Finding finding, Story story, Predicate<Copy> test) {
        note(finding, story, story.copies.stream().anyMatch(test));
    }

    /** First arrivals must be in order. So must last arrivals, or a replay would leave an old value on top. */
    private void judgeOrder(List<Seen> lane) {
        List<Seen> firsts = lane.stream().filter(Checker::isFirst).toList();
        overtaken(firsts, (late, ahead) -> verdict.add(Finding.OUT_OF_ORDER, () -> evidence(late, ahead)));
        overtaken(lasts(lane), (late, ahead) -> {
            if (!isFirst(late)) {
                verdict.add(judgeLateRepeat(late.copy(), ahead.story()), () -> evidence(late, ahead));
            }
        });
    }

    /** A held-up publish excuses a late repeat only if another instance went on meanwhile. */
    private Finding judgeLateRepeat(Copy late, Story ahead) {
        boolean takenOver =
                ahead.copies.stream().anyMatch(copy -> !copy.instance().equals(late.instance()));
        return holdups.stream()
                .filter(holdup -> takenOver && !withoutRepeats.contains(late.topic()) && holdup.caught(late))
                .map(Holdup::finding)
                .findFirst()
                .orElse(Finding.STALE_REPEAT);
    }

    private static String evidence(Seen late, Seen ahead) {
        return late.story() + "\n  came after" + ahead.story();
    }

    @SuppressWarnings("ReferenceEquality") // two copies can be equal in every part
    private static boolean isFirst(Seen seen) {
        return seen.story().copies.get(0) == seen.copy();
    }

    /** The last copy of each message among these, in their order. */
    private static List<Seen> lasts(List<Seen> lane) {
        Map<Story, Seen> lasts = new LinkedHashMap<>();
        for (Seen seen : lane) {
            lasts.remove(seen.story());
            lasts.put(seen.story(), seen);
        }
        return List.copyOf(lasts.values());
    }

    /** Reports each message that arrived after one which it had to precede. */
    private static void overtaken(List<Seen> arrivals, BiConsumer<Seen, Seen> report) {
        NavigableMap<Long, List<Seen>> byDue = new TreeMap<>();
        for (Seen seen : arrivals) {
            Seen ahead = firstThatMustFollow(
                    seen, byDue.tailMap(seen.copy().dueMillis(), true).values());
            if (ahead != null) {
                report.accept(seen, ahead);
            }
            byDue.computeIfAbsent(seen.copy().dueMillis(), due -> new ArrayList<>(1))
                    .add(seen);
        }
    }

    private static @Nullable Seen firstThatMustFollow(Seen seen, Collection<List<Seen>> notDueEarlier) {
        return notDueEarlier.stream()
                .flatMap(List::stream)
                .filter(other -> mustPrecede(seen.timing(), other.timing()))
                .findFirst()
                .orElse(null);
    }

    /**
     * Due order binds among messages committed before the later one is claimed. A claim cannot be seen from outside,
     * but it comes after the message is due and after the call that timed it began. Ties bind only for sends of one
     * instance whose order is known.
     */
    private static boolean mustPrecede(Call first, Call second) {
        Call.Attempt one = first.attempt();
        Call.Attempt two = second.attempt();
        boolean together = one.number() == two.number();
        long dueMillis = second.operation().dueMillis();
        if (first.operation().dueMillis() < dueMillis) {
            return together
                    || (one.fate() == Fate.COMMITTED && one.endMillis() < Math.max(dueMillis, two.startMillis()));
        }
        if (first.operation().verb() != Verb.SEND || second.operation().verb() != Verb.SEND) {
            return false;
        }
        return together
                ? first.operation().number() < second.operation().number()
                : one.fate() == Fate.COMMITTED
                        && one.instance().equals(two.instance())
                        && one.endMillis() < two.startMillis();
    }
}
