package io.delaywheel.spring.internal.annotation;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.KotlinDurations;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.KProperty;
import kotlin.reflect.KType;
import kotlin.reflect.full.KClasses;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.util.ReflectionUtils;

/**
 * Shows Kotlin's value classes to expressions. Kotlin hands Java the value inside, and renames the getter. That value is
 * what an expression wants, but for a {@code kotlin.time.Duration}, which becomes Java's. It needs kotlin-reflect.
 */
final class KotlinValues implements PropertyAccessor {

    private record Property(Method getter, KType type) {}

    private static final ClassValue<Map<String, Property>> RENAMED = new ClassValue<>() {
        @Override
        protected Map<String, Property> computeValue(Class<?> owner) {
            Map<String, Property> found = new HashMap<>();
            if (KotlinDetector.isKotlinType(owner)
                    && Arrays.stream(owner.getMethods()).anyMatch(KotlinValues::isRenamedGetter)) {
                for (KProperty<?> property : KClasses.getMemberProperties(JvmClassMappingKt.getKotlinClass(owner))) {
                    Method getter = ReflectJvmMapping.getJavaGetter(property);
                    if (getter != null && isRenamedGetter(getter)) {
                        ReflectionUtils.makeAccessible(getter);
                        found.put(property.getName(), new Property(getter, property.getReturnType()));
                    }
                }
            }
            return found;
        }
    };

    private static boolean isRenamedGetter(Method method) {
        return method.getParameterCount() == 0
                && method.getName().matches("(get|is).+-.+")
                && !method.getName().endsWith("-impl");
    }

    /** What turns the arguments of a Kotlin function into those that its expressions see. */
    static UnaryOperator<@Nullable Object[]> argumentsOf(Method method) {
        KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
        if (function == null) {
            return UnaryOperator.identity();
        }
        List<KType> types = function.getParameters().stream()
                .filter(parameter -> parameter.getKind() != KParameter.Kind.INSTANCE)
                .map(KParameter::getType)
                .toList();
        return given -> {
            @Nullable Object[] seen = given.clone();
            for (int i = 0; i < seen.length; i++) {
                seen[i] = seen(types.get(i), seen[i]);
            }
            return seen;
        };
    }

    private static @Nullable Object seen(KType declared, @Nullable Object value) {
        if (value instanceof Long unboxed
                && declared.getClassifier() instanceof KClass<?> type
                && KotlinDurations.TYPE.equals(type.getQualifiedName())) {
            return KotlinDurations.toJava(JvmClassMappingKt.getJavaClass(type), unboxed);
        }
        return KotlinDurations.toJava(value);
    }

    @Override
    public Class<?> @Nullable [] getSpecificTargetClasses() {
        return null;
    }

    @Override
    public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
        return target != null && RENAMED.get(target.getClass()).containsKey(name);
    }

    @Override
    public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
        Property property =
                requireNonNull(RENAMED.get(requireNonNull(target).getClass()).get(name));
        return new TypedValue(seen(property.type(), ReflectionUtils.invokeMethod(property.getter(), target)));
    }

    @Override
    public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
        return false;
    }

    @Override
    public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value) {
        throw new UnsupportedOperationException("canWrite is false");
    }
}
