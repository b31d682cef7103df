package io.delaywheel.spring.aop;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** One finished call of an annotated method, as its expressions see it. */
final class Call extends StandardEvaluationContext {

    static final String RESULT = "result";

    /** What {@code #root} offers. */
    static final List<String> ROOT_PROPERTIES = List.of("args", "method", "methodName", "target", "targetClass");

    private final Map<String, Integer> positions;
    private final @Nullable Object[] arguments;
    private final @Nullable Object result;

    /** @param positions the index of the argument that each variable stands for */
    Call(StandardEvaluationContext shared, Map<String, Integer> positions, Root root, @Nullable Object result) {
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

    @Override
    public @Nullable Object lookupVariable(String name) {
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
