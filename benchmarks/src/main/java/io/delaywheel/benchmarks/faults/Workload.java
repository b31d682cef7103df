package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Attempt;
import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import io.delaywheel.benchmarks.rig.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Hands the script's transactions to whichever applications can take them, and keeps the history of calls. */
final class Workload {

    private static final long TICK_MILLIS = 10;
    private static final long STUCK_MILLIS = 120_000;
    private static final int CANCELS_A_TRANSACTION = 100;

    private final List<Node> nodes;
    private final Script script;
    private final List<Call> calls = new ArrayList<>();
    private long transactions;
    private int turn;
    private int open;
    private long openSends;
    private long committedSends;
    private long commits;
    private long lastCommitMillis = System.currentTimeMillis();

    Workload(List<Node> nodes, Script script) {
        this.nodes = nodes;
        this.script = script;
    }

    /** Sends at a steady rate, catching up after an outage, until enough is committed and the faults are over. */
    void run(int messages, double perSecond, BooleanSupplier faultsOver) {
        long start = System.currentTimeMillis();
        while (committedSends() < messages || !faultsOver.getAsBoolean()) {
            boolean changed = submit(script::changes);
            boolean sent = submit(
                    now -> committedSends + openSends < (now - start) * perSecond / 1000 ? script.sends(now) : null);
            if (!changed && !sent) {
                pause();
            }
        }
        while (open() > 0 || hasFarMessages()) {
            if (open() > 0 || !submit(script::sweep)) {
                pause();
            }
        }
    }

    /** Sends one more message to each of these topics. */
    void sendOneEach(List<String> topics) {
        commit(now -> script.oneEach(topics, now));
    }

    /** Cancels every fourth message that was sent to these topics. */
    void cancelSome(Set<String> topics) {
        List<Operation> cancels = calls().stream()
                .filter(call ->
                        call.operation().verb() == Verb.SEND && call.attempt().fate() == Fate.COMMITTED)
                .filter(call -> topics.contains(call.operation().topic())
                        && call.operation().number() % 4 == 0)
                .map(call -> call.operation().then(Verb.CANCEL, 0, call.answer()))
                .toList();
        for (int from = 0; from < cancels.size(); from += CANCELS_A_TRANSACTION) {
            List<Operation> some = cancels.subList(from, Math.min(from + CANCELS_A_TRANSACTION, cancels.size()));
            commit(now -> new Transaction(some, false, 0, true));
        }
    }

    /** Tries until a transaction commits, since a pool may still hold connections that a fault has broken. */
    private void commit(Source source) {
        long before;
        synchronized (this) {
            before = commits;
            lastCommitMillis = System.currentTimeMillis();
        }
        while (open() > 0 || commits() == before) {
            if (open() > 0 || commits() > before || !submit(source)) {
                pause();
            }
        }
    }

    private synchronized long commits() {
        return commits;
    }

    private void pause() {
        Processes.sleep(TICK_MILLIS);
        synchronized (this) {
            if (System.currentTimeMillis() - lastCommitMillis > STUCK_MILLIS) {
                throw new IllegalStateException("No application has committed for " + STUCK_MILLIS + " ms.");
            }
        }
    }

    private synchronized boolean hasFarMessages() {
        return script.sweep(0) != null;
    }

    private interface Source {
        @Nullable
        Transaction next(long nowMillis);
    }

    /** Returns false if the source has nothing or no application has room. */
    private boolean submit(Source source) {
        Node.Instance instance = withRoom();
        if (instance == null) {
            return false;
        }
        long start = System.currentTimeMillis();
        Transaction transaction;
        synchronized (this) {
            transaction = source.next(start);
            if (transaction == null) {
                instance.slots().get(script.tenant()).release();
                return false;
            }
            open++;
            turn = (turn + 1) % nodes.size();
            openSends += sends(transaction);
        }
        var unused = instance.process()
                .submit(transaction)
                .exceptionally(died -> new Transaction.Result(Fate.UNKNOWN, List.of()))
                .thenAccept(result -> note(instance, transaction, start, result));
        return true;
    }

    private Node.@Nullable Instance withRoom() {
        for (int tried = 0; tried < nodes.size(); tried++) {
            Node.Instance instance = nodes.get((turn + tried) % nodes.size()).instance();
            if (instance != null && instance.slots().get(script.tenant()).tryAcquire()) {
                return instance;
            }
        }
        return null;
    }

    private synchronized void note(
            Node.Instance instance, Transaction transaction, long start, Transaction.Result result) {
        long now = System.currentTimeMillis();
        Attempt attempt = new Attempt(++transactions, instance.name(), start, now, result.fate());
        for (int i = 0; i < transaction.operations().size(); i++) {
            String answer = i < result.answers().size() ? result.answers().get(i) : null;
            Call call = new Call(transaction.operations().get(i), answer, attempt);
            calls.add(call);
            script.learn(call, now);
        }
        if (result.fate() == Fate.COMMITTED) {
            committedSends += sends(transaction);
            commits++;
            lastCommitMillis = now;
        }
        openSends -= sends(transaction);
        open--;
        // A call that failed at once must not be followed by thousands more.
        long rest = result.fate() == Fate.COMMITTED || !transaction.commit() ? 0 : 200;
        CompletableFuture.delayedExecutor(rest, TimeUnit.MILLISECONDS, Runnable::run)
                .execute(instance.slots().get(script.tenant())::release);
    }

    private static int sends(Transaction transaction) {
        return transaction.operations().get(0).verb() == Verb.SEND
                ? transaction.operations().size()
                : 0;
    }

    private synchronized int open() {
        return open;
    }

    synchronized long committedSends() {
        return committedSends;
    }

    synchronized List<Call> calls() {
        return List.copyOf(calls);
    }
}
