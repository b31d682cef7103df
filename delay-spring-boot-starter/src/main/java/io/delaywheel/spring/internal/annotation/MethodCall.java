package io.delaywheel.spring.internal.annotation;

import io.delaywheel.pulsar.internal.payload.KotlinResults;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ObjectUtils;

/** One finished call of an annotated method, as its expressions see it. */
final class MethodCall extends StandardEvaluationContext {

    static final String RESULT = "result";
    static final String ELEMENT = "element";

    /** What {@code #root} offers. */
    static final List<String> ROOT_PROPERTIES = List.of("args", "method", "methodName", "target", "targetClass");

    private final Map<String, Integer> positions;
    private final @Nullable Object[] arguments;
    private final @Nullable Object result;
    private boolean hasElement;
    private @Nullable Object element;

    /** @param positions the index of the argument that each variable stands for */
    MethodCall(StandardEvaluationContext shared, Map<String, Integer> positions, Root root, @Nullable Object result) {
        super(root);
        shared.applyDelegatesTo(this); // their reflection caches outlive the call
        this.positions = positions;
        this.arguments = root.args();
        this.result = result;
    }

    @Nullable
    Object result() {
        return result;
    }

    /** What an {@code Optional} or Kotlin's {@code Result} holds. Any other value stands for itself. */
    static @Nullable Object content(@Nullable Object value) {
        return ObjectUtils.unwrapOptional(KotlinResults.unbox(value));
    }

    /** Runs a step in which {@code #element} is the given one, whatever the arguments are called. */
    void withElement(@Nullable Object current, Runnable step) {
        hasElement = true;
        element = current;
        try {
            step.run();
        } finally {
            hasElement = false;
            element = null;
        }
    }

    @Override
    public @Nullable Object lookupVariable(String name) {
        if (hasElement && name.equals(ELEMENT)) {
            return element;
        }
        Integer position = positions.get(name);
        if (position != null) {
            return arguments[position];
        }
        return name.equals(RESULT) ? result : super.lookupVariable(name);
    }

    /** Public, because SpEL reads it by reflection. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Root(
            Method method, Object target, @Nullable Object[] args) {

        public String methodName() {
            return method.getName();
        }

        public Class<?> targetClass() {
            return target.getClass();
        }
    }
}
