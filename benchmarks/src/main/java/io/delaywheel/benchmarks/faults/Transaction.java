package io.delaywheel.benchmarks.faults;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.Scheduler;
import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/**
 * Operations that an application makes in one transaction: all sends, or all cancels and reschedules. A message's
 * number tells its tenant.
 *
 * @param bulk whether sends go in one call
 * @param lingerMillis how long it stays open after the last call, holding its locks
 */
record Transaction(List<Operation> operations, boolean bulk, long lingerMillis, boolean commit)
        implements Job<Application, Transaction.Result> {

    /** The answers to the first operations, or to all. */
    record Result(Fate fate, List<String> answers) {}

    @Override
    public Result run(Application application) {
        List<String> answers = new ArrayList<>();
        AtomicBoolean committing = new AtomicBoolean();
        try {
            application.inTransaction(operations.get(0).number() % application.tenants(), status -> {
                call(application.scheduler(), answers);
                Processes.sleep(lingerMillis);
                committing.set(commit);
                if (!commit) {
                    status.setRollbackOnly();
                }
                return true;
            });
            return new Result(commit ? Fate.COMMITTED : Fate.ROLLED_BACK, answers);
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Transaction.class).info("A transaction failed: {}", e.toString());
            return new Result(committing.get() ? Fate.UNKNOWN : Fate.ROLLED_BACK, answers);
        }
    }

    private void call(Scheduler scheduler, List<String> answers) {
        if (bulk && operations.get(0).verb() == Verb.SEND) {
            scheduler
                    .scheduleAll(operations.stream().map(Transaction::message).toList())
                    .forEach(receipt -> answers.add(receipt.id().toString()));
        } else {
            operations.forEach(
                    operation -> answers.add(call(scheduler, operation).toString()));
        }
    }

    private static Object call(Scheduler scheduler, Operation operation) {
        DelayId id = operation.id() == null ? null : DelayId.of(operation.id());
        return switch (operation.verb()) {
            case SEND -> scheduler.schedule(message(operation)).id();
            case CANCEL -> id == null ? scheduler.cancel(name(operation)) : scheduler.cancel(id);
            case RESCHEDULE ->
                id == null
                        ? scheduler.reschedule(name(operation), due(operation), null)
                        : scheduler.reschedule(id, due(operation), null);
        };
    }

    private static DelayedMessage message(Operation send) {
        return DelayedMessage.builder(
                        Destination.of(send.topic()), due(send), Payload.of(Operation.payload(send.number())))
                .key(send.key())
                .name(send.named() ? name(send) : null)
                .build();
    }

    private static Due due(Operation operation) {
        return Due.at(Instant.ofEpochMilli(operation.dueMillis()));
    }

    private static String name(Operation operation) {
        return "message-" + operation.number();
    }
}
