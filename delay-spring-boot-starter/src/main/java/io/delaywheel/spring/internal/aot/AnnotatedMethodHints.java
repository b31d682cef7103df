package io.delaywheel.spring.internal.aot;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.LatestValueListener;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Keeps the application's annotated methods, and the types that their mapper and their expressions read. */
final class AnnotatedMethodHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        Set<Method> methods = AnnotationUtils.isCandidateClass(type, DelayedSend.class)
                ? MethodIntrospector.selectMethods(
                        type, (ReflectionUtils.MethodFilter) AnnotatedMethodHints::isAnnotated)
                : Set.of();
        return methods.isEmpty()
                ? null
                : (generation, code) -> methods.forEach(
                        method -> register(generation.getRuntimeHints().reflection(), method));
    }

    private static boolean isAnnotated(Method method) {
        return Stream.of(DelayedSend.class, CancelDelayed.class, LatestValueListener.class)
                .anyMatch(annotationsOf(method)::isPresent);
    }

    private static MergedAnnotations annotationsOf(Method method) {
        return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
    }

    private static void register(ReflectionHints hints, Method method) {
        hints.registerMethod(method, ExecutableMode.INVOKE);
        Stream<Type> schemaClasses =
                annotationsOf(method).stream(DelayedSend.class).map(send -> send.getClass("schemaClass"));
        Type[] types = Stream.of(
                        Stream.of(method.getGenericReturnType()),
                        Stream.of(method.getGenericParameterTypes()),
                        schemaClasses)
                .flatMap(some -> some)
                .toArray(Type[]::new);
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints, types);
        // An expression may call any public method, as in #order.total().
        Stream.of(types)
                .map(type -> ResolvableType.forType(type).toClass())
                .filter(type -> !type.isPrimitive() && !type.isArray())
                .forEach(type -> hints.registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS));
    }
}
