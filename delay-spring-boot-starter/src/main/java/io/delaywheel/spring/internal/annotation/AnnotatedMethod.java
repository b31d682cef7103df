package io.delaywheel.spring.internal.annotation;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** A method with our annotations, direct, inherited or composed. Of each kind, the nearest declaration counts. */
final class AnnotatedMethod {

    private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();
    private static final List<Class<?>> ASYNCHRONOUS =
            List.of(Future.class, CompletionStage.class, Flow.Publisher.class, Callable.class);
    private static final String WEB_ASYNCHRONOUS = "org.springframework.web.context.request.async";

    private final Class<?> owner;
    private final Method method;
    private final List<MergedAnnotation<DelayedSend>> sends;
    private final List<MergedAnnotation<CancelDelayed>> cancels;

    private AnnotatedMethod(Class<?> owner, Method method) {
        this.owner = owner;
        this.method = method;
        MergedAnnotations annotations = MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
        sends = nearest(annotations, DelayedSend.class);
        cancels = nearest(annotations, CancelDelayed.class);
    }

    static Collection<AnnotatedMethod> allOf(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, DelayedSend.class)) {
            return List.of();
        }
        MethodIntrospector.MetadataLookup<AnnotatedMethod> lookup = method -> {
            AnnotatedMethod found = new AnnotatedMethod(type, method);
            return found.sends.isEmpty() && found.cancels.isEmpty() ? null : found;
        };
        return MethodIntrospector.selectMethods(type, lookup).values();
    }

    private static <A extends Annotation> List<MergedAnnotation<A>> nearest(MergedAnnotations all, Class<A> type) {
        return all.stream(type)
                .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                .toList();
    }

    Method method() {
        return method;
    }

    List<DelayedSend> sends() {
        return sends.stream().map(MergedAnnotation::synthesize).toList();
    }

    List<CancelDelayed> cancels() {
        return cancels.stream().map(MergedAnnotation::synthesize).toList();
    }

    /** The return type, with the type variables that the bean's class fills in. */
    ResolvableType resultType() {
        return ResolvableType.forMethodReturnType(method, owner);
    }

    ResolvableType argumentType(int position) {
        return ResolvableType.forMethodParameter(method, position, owner);
    }

    /** The index of each argument by its variables. The names beside an inherited annotation win over the method's. */
    Map<String, Integer> argumentPositions() {
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < method.getParameterCount(); i++) {
            positions.put("p" + i, i);
            positions.put("a" + i, i);
        }
        addNames(method, positions);
        Stream.concat(cancels.stream(), sends.stream()).forEach(annotation -> {
            if (annotation.getSource() instanceof Method declaration) {
                addNames(declaration, positions);
            }
        });
        return positions;
    }

    private static void addNames(Method declaration, Map<String, Integer> positions) {
        String[] names = requireNonNullElse(NAMES.getParameterNames(declaration), new String[0]);
        for (int i = 0; i < names.length; i++) {
            positions.put(names[i], i);
        }
    }

    /** @throws IllegalArgumentException if the method's work may go on after it returns, or no proxy would see it */
    void checkSignature() {
        if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0) {
            throw new IllegalArgumentException(
                    "No proxy can intercept a private or static method. Make it public, and call it from another bean.");
        }
        Class<?> returned = method.getReturnType();
        if (ASYNCHRONOUS.stream().anyMatch(type -> type.isAssignableFrom(returned))
                || returned.getPackageName().equals(WEB_ASYNCHRONOUS)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned) != null
                || KotlinDetector.isSuspendingFunction(method)) {
            throw new IllegalArgumentException("Its result is asynchronous or reactive, and so arrives outside the"
                    + " transaction. Return the value itself, or call DelayTemplate when it is there.");
        }
    }

    /** @throws IllegalArgumentException if a subclass, which is what a class-based proxy is, cannot override it */
    void checkOverridable() {
        if (Modifier.isFinal(method.getModifiers()) || Modifier.isFinal(owner.getModifiers())) {
            throw new IllegalArgumentException(
                    "No proxy can intercept a final method, or one of a final class or record. Remove 'final'.");
        }
        boolean packagePrivate = (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0;
        if (packagePrivate && !method.getDeclaringClass().getPackageName().equals(owner.getPackageName())) {
            throw new IllegalArgumentException(
                    "No proxy can intercept a package-private method of another package. Make it public.");
        }
    }

    /** Runs a check, and names this method in its refusal. */
    void verify(Runnable check) {
        try {
            check.run();
        } catch (IllegalArgumentException e) {
            String annotation =
                    sends.isEmpty() ? "@CancelDelayed" : cancels.isEmpty() ? "@DelayedSend" : "A delay annotation";
            throw new IllegalStateException(annotation + " on " + this + " is wrong. " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(method, owner);
    }
}
