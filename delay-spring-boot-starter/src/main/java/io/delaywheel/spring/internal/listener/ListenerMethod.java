package io.delaywheel.spring.internal.listener;

import io.delaywheel.pulsar.CompactedBatchHandler;
import io.delaywheel.pulsar.CompactedHandler;
import io.delaywheel.pulsar.Update;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ReflectionUtils;

/** A listener's method on its bean, as the handler that it stands for. */
final class ListenerMethod {

    private static final List<Class<?>> LATER = List.of(Future.class, CompletionStage.class, Flow.Publisher.class);

    private final Object bean;
    private final Method declared;
    private final Method invocable;
    private final boolean batch;
    private final ResolvableType valueType;

    /** Throws {@link IllegalArgumentException} if the method cannot be a listener. */
    ListenerMethod(Object bean, Class<?> type, Method method) {
        if (method.getParameterCount() != 1) {
            throw wrongParameter("It has " + method.getParameterCount() + " parameters.");
        }
        ResolvableType parameter = ResolvableType.forMethodParameter(method, 0, type);
        this.batch = parameter.toClass() != Object.class && parameter.toClass().isAssignableFrom(List.class);
        ResolvableType update = batch ? parameter.getGeneric() : parameter;
        if (update.toClass() != Update.class) {
            throw wrongParameter("Its parameter is a " + parameter + ", which could not tell of a delete.");
        }
        this.valueType = update.getGeneric();
        if (isLater(method.getReturnType()) || find(method, type, Async.class) != null) {
            throw new IllegalArgumentException(
                    "It works after it has returned, so an old value could overtake a new one. Do the work in the call.");
        }
        this.bean = bean;
        this.declared = method;
        this.invocable = invocable(bean, method);
        ReflectionUtils.makeAccessible(invocable);
    }

    private static boolean isLater(Class<?> result) {
        return LATER.stream().anyMatch(type -> type.isAssignableFrom(result))
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null;
    }

    private static Method invocable(Object bean, Method method) {
        if (AopUtils.isAopProxy(bean) && Modifier.isFinal(method.getModifiers()) && !AopUtils.isJdkDynamicProxy(bean)) {
            throw new IllegalArgumentException(
                    "It is final, and its bean has a proxy, whose fields are empty. Make it open.");
        }
        try {
            return AopUtils.selectInvocableMethod(method, bean.getClass());
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException(
                    "Its bean's proxy cannot call it. Do not make it private, and declare it in an interface if the bean is proxied by those.",
                    e);
        }
    }

    private static IllegalArgumentException wrongParameter(String what) {
        return new IllegalArgumentException(what + " Give it one: Update<Price>, or List<Update<Price>> for a batch.");
    }

    private static <A extends java.lang.annotation.Annotation> @Nullable A find(
            Method method, Class<?> type, Class<A> annotation) {
        A own = AnnotatedElementUtils.findMergedAnnotation(method, annotation);
        return own != null ? own : AnnotatedElementUtils.findMergedAnnotation(type, annotation);
    }

    /** The class that a schema is derived from. */
    Class<?> valueClass() {
        if (valueType.toClass() == Object.class) {
            throw new IllegalArgumentException(
                    "Its parameter does not say what the values are. Name their class, as in Update<Price>.");
        }
        return valueType.toClass();
    }

    /** A schema bean whose declared type does not fit would fail at each call. */
    void checkReads(ResolvableType schema) {
        Class<?> given = schema.as(Schema.class).getGeneric().toClass();
        if (given != Object.class && !valueType.toClass().isAssignableFrom(given)) {
            throw new IllegalArgumentException(
                    "Its schema reads " + given.getTypeName() + ", which is no " + valueType + ". Change one of them.");
        }
    }

    /** Throws if the method's writes would not commit with a checkpoint. */
    void checkJoinsTransaction() {
        TransactionAttribute own = new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(declared, AopUtils.getTargetClass(bean));
        if (own != null
                && List.of(
                                TransactionDefinition.PROPAGATION_REQUIRES_NEW,
                                TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
                                TransactionDefinition.PROPAGATION_NEVER)
                        .contains(own.getPropagationBehavior())) {
            throw new IllegalArgumentException(
                    "Its propagation leaves the checkpoint's transaction. Use REQUIRED, or no @Transactional.");
        }
    }

    CompactedHandler<Object> handler(boolean includeUndecodable) {
        class Single implements CompactedHandler<Object> {
            @Override
            public void onUpdate(Update<Object> update) throws Exception {
                invoke(batch ? List.of(update) : update);
            }

            @Override
            public void onUndecodable(Update<Object> update) {
                try {
                    if (includeUndecodable) {
                        onUpdate(update);
                    }
                } catch (Exception e) {
                    ReflectionUtils.rethrowRuntimeException(e);
                }
            }
        }
        class Batch extends Single implements CompactedBatchHandler<Object> {
            @Override
            public void onUpdates(List<Update<Object>> updates) throws Exception {
                invoke(updates);
            }
        }
        return batch ? new Batch() : new Single();
    }

    private void invoke(Object argument) throws Exception {
        try {
            invocable.invoke(bean, argument);
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
        }
    }
}
