package io.delaywheel.spring.internal.annotation;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.payload.KotlinResults;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.CancelMissedException;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.OnMiss;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What the annotations of one method do after it returns. */
final class MethodPlan {

    private static final Logger log = LoggerFactory.getLogger(MethodPlan.class);
    private static final String ATOMIC_PHASE = "phase = TransactionPhase.BEFORE_COMMIT";

    private final Method method;
    private final String description;
    private final boolean hasResult;
    private final Map<String, Integer> positions;
    private final UnaryOperator<@Nullable Object[]> shown;
    private final List<CancelPlan> cancels;
    private final List<SendPlan> sends;
    private final AtomicBoolean warned = new AtomicBoolean();

    private record CancelPlan(AttributeValue<Boolean> condition, AttributeValue<String> name, OnMiss onMiss) {}

    private record Cancel(String name, OnMiss onMiss) {}

    /** @throws IllegalArgumentException if an annotation is wrong */
    MethodPlan(AnnotatedMethod annotated, UnaryOperator<String> placeholders, DestinationResolver destinations) {
        method = annotated.method();
        description = annotated.toString();
        hasResult = method.getReturnType() != void.class && method.getReturnType() != Void.class;
        positions = annotated.argumentPositions();
        shown = KotlinDetector.isKotlinReflectPresent() && KotlinDetector.isKotlinType(method.getDeclaringClass())
                ? KotlinValues.argumentsOf(method)
                : UnaryOperator.identity();
        if (hasResult) {
            positions.remove(MethodCall.RESULT);
        }
        Set<String> variables = new HashSet<>(positions.keySet());
        if (hasResult) {
            variables.add(MethodCall.RESULT);
        }
        AttributeParser parser = new AttributeParser(description, variables, placeholders);
        cancels = annotated.cancels().stream()
                .map(cancel -> new CancelPlan(
                        parser.condition(cancel.condition()), parser.name(cancel.name()), cancel.onMiss()))
                .toList();
        sends = annotated.sends().stream()
                .map(send -> new SendPlan(send, hasResult, parser, destinations))
                .toList();
        for (DelayedSend send : annotated.sends()) {
            new DeclaredPayload(annotated, positions, send)
                    .check()
                    .ifPresent(warning -> log.warn("@DelayedSend on {}: {}", description, warning));
        }
    }

    /** @throws IllegalArgumentException if an annotation names a class that has no schema */
    void checkSchemas(PayloadEncoder encoder) {
        sends.forEach(send -> send.checkSchema(encoder));
    }

    /**
     * Spring only logs what a listener throws after the end of a transaction, so no caller would hear of the refusal.
     *
     * @throws IllegalArgumentException if the method sends, and can have no transaction to join
     */
    void checkCanJoin() {
        TransactionalEventListener listener =
                AnnotatedElementUtils.findMergedAnnotation(method, TransactionalEventListener.class);
        if (!sends.isEmpty()
                && listener != null
                && listener.phase() != TransactionPhase.BEFORE_COMMIT
                && new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, null) == null) {
            throw new IllegalArgumentException(
                    "It runs after its transaction has ended, so delay.require-transaction would"
                            + " refuse each send. Give its @TransactionalEventListener " + ATOMIC_PHASE + ".");
        }
    }

    List<Destination> literalDestinations() {
        return sends.stream()
                .flatMap(send -> send.literalDestination().stream())
                .toList();
    }

    MethodCall call(
            StandardEvaluationContext shared, Object target, @Nullable Object[] arguments, @Nullable Object returned) {
        return new MethodCall(
                shared,
                positions,
                new MethodCall.Root(method, target, shown.apply(arguments)),
                MethodCall.content(returned));
    }

    /** Evaluates everything before it writes anything, so that a bad value leaves no half of the work behind. */
    void run(MethodCall call, DelayTemplate template, PayloadEncoder encoder) {
        if (KotlinResults.isFailure(call.result())) {
            return;
        }
        List<Cancel> toCancel = new ArrayList<>();
        for (CancelPlan cancel : cancels) {
            if (cancel.condition().valueIn(call)) {
                toCancel.add(new Cancel(cancel.name().valueIn(call), cancel.onMiss()));
            }
        }
        List<DelayedMessage> toSend = new ArrayList<>(sends.size());
        if (!hasResult || call.result() != null) {
            sends.forEach(send -> toSend.addAll(send.messages(call, encoder)));
        }
        if (toCancel.isEmpty() && toSend.isEmpty()) {
            return;
        }
        toCancel.forEach(cancel -> cancel(cancel, template));
        if (toSend.size() == 1) {
            template.send(toSend.get(0));
        } else if (!toSend.isEmpty()) {
            template.sendAll(toSend);
        }
        warnOnceOutsideTransaction(template);
    }

    private void cancel(Cancel cancel, DelayTemplate template) {
        CancelOutcome outcome = template.cancel(cancel.name());
        if (outcome == CancelOutcome.CANCELLED || cancel.onMiss() == OnMiss.IGNORE) {
            return;
        }
        if (cancel.onMiss() == OnMiss.FAIL) {
            throw new CancelMissedException(cancel.name(), outcome);
        }
        log.warn("{} did not cancel the message named {}: {}", description, Text.quote(cancel.name()), outcome);
    }

    private void warnOnceOutsideTransaction(DelayTemplate template) {
        if (!warned.get() && !template.joinsTransaction() && warned.compareAndSet(false, true)) {
            log.warn(
                    "{} ran with no transaction on the wheel's DataSource, so its delayed messages are stored and"
                            + " cancelled on their own. {}",
                    description,
                    transactionAdvice());
        }
    }

    /** Spring refuses to start with a plain {@code @Transactional} on a listener that runs after the transaction. */
    private String transactionAdvice() {
        TransactionalEventListener listener =
                AnnotatedElementUtils.findMergedAnnotation(method, TransactionalEventListener.class);
        if (listener == null) {
            return TransactionSynchronizationManager.isActualTransactionActive()
                    ? "The transaction of this thread has ended, or is on another DataSource. If a"
                            + " @TransactionalEventListener made the call, give it " + ATOMIC_PHASE + "."
                    : "Add @Transactional to tie them to the method's other writes.";
        }
        return switch (listener.phase()) {
            case BEFORE_COMMIT ->
                "Publish the event in a transaction on that DataSource, and keep the listener on that thread.";
            case AFTER_ROLLBACK -> "After a rollback there is nothing to tie them to, so a crash can lose them.";
            case AFTER_COMMIT, AFTER_COMPLETION ->
                "It runs after the commit, so a crash in between loses them. To make them atomic with the"
                        + " publisher's writes, give its @TransactionalEventListener " + ATOMIC_PHASE + ".";
        };
    }
}
