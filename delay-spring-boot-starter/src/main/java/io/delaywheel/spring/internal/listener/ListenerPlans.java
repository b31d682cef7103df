package io.delaywheel.spring.internal.listener;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Checkpoints;
import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spi.Checkpoint;
import io.delaywheel.spring.LatestValueListener;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.util.ClassUtils;

/** Finds the annotated methods of all beans, and refuses each mistake with the method's name. */
final class ListenerPlans {

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<CompactedOptions> options;
    private final EmbeddedValueResolver values;
    private final List<ListenerPlan> plans = new ArrayList<>();

    private ListenerPlans(ConfigurableListableBeanFactory beans, Supplier<CompactedOptions> options) {
        this.beans = beans;
        this.options = options;
        this.values = new EmbeddedValueResolver(beans);
    }

    /** Lazy beans that have a listener are made by this. */
    static List<ListenerPlan> of(ConfigurableListableBeanFactory beans, Supplier<CompactedOptions> options) {
        ListenerPlans all = new ListenerPlans(beans, options);
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> target =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(beans, name);
            if (target != null && AnnotationUtils.isCandidateClass(target, LatestValueListener.class)) {
                Class<?> type = ClassUtils.getUserClass(target);
                annotated(type).forEach((method, annotation) -> all.add(name, type, method, annotation));
            }
        }
        return all.plans;
    }

    private static Map<Method, LatestValueListener> annotated(Class<?> type) {
        try {
            return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<LatestValueListener>)
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, LatestValueListener.class));
        } catch (IllegalStateException | LinkageError e) {
            // Its methods name a class that is absent, so it is some library's bean.
            return Map.of();
        }
    }

    private void add(String bean, Class<?> type, Method method, LatestValueListener annotation) {
        String label = type.getName() + "." + method.getName();
        try {
            if (flag("enabled", annotation.enabled())) {
                if (!beans.isSingleton(bean)) {
                    throw new IllegalArgumentException("Its bean is no singleton. Move the method to one.");
                }
                plans.add(plan(label, new ListenerMethod(beans.getBean(bean), type, method), annotation));
            }
        } catch (IllegalArgumentException | IllegalStateException | BeansException e) {
            DelaySetupException mistake = new DelaySetupException(
                    "The @LatestValueListener on " + label + " cannot work.", String.valueOf(e.getMessage()));
            mistake.addSuppressed(e);
            throw mistake;
        }
    }

    private ListenerPlan plan(String label, ListenerMethod method, LatestValueListener annotation) {
        String topic = Destination.of(
                        text("topic", annotation.topic()), options.get().namespace())
                .topic();
        if (topic.contains(",")) {
            throw new IllegalArgumentException(
                    Text.quote(topic) + " looks like several topics. Give each a method of its own.");
        }
        if (!topic.startsWith("persistent://")) {
            throw new IllegalArgumentException(
                    Text.quote(topic) + " keeps no messages, so it has no latest values. Use a persistent topic.");
        }
        return new ListenerPlan(
                label,
                topic,
                schema(method, annotation),
                options(text("batchSize", annotation.batchSize())),
                annotation.checkpoint().isEmpty()
                        ? null
                        : checkpoint(text("checkpoint", annotation.checkpoint()), topic, method),
                method.handler(annotation.includeUndecodable()),
                flag("awaitCaughtUp", annotation.awaitCaughtUp()));
    }

    @SuppressWarnings("unchecked") // the method's parameter has this schema's type
    private Schema<Object> schema(ListenerMethod method, LatestValueListener annotation) {
        String name = text("schema", annotation.schema());
        if (name.isEmpty()) {
            return (Schema<Object>)
                    beans.getBean(PayloadEncoder.class).schemaFor(method.valueClass(), annotation.schemaType());
        }
        if (annotation.schemaType() != SchemaType.NONE) {
            throw new IllegalArgumentException("It has both schema and schemaType. Give one of them.");
        }
        Schema<Object> given = beans.getBean(name, Schema.class);
        if (beans.containsBeanDefinition(name)) {
            method.checkReads(beans.getMergedBeanDefinition(name).getResolvableType());
        }
        return given;
    }

    private CompactedOptions options(String batchSize) {
        if (!batchSize.matches("\\d{0,9}")) {
            throw new IllegalArgumentException(
                    "batchSize is " + Text.quote(batchSize) + ". Give a whole number, such as 500.");
        }
        return batchSize.isEmpty() ? options.get() : options.get().withBatchSize(Integer.parseInt(batchSize));
    }

    private Checkpoint checkpoint(String name, String topic, ListenerMethod method) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException(
                    "Its checkpoint resolves to nothing. Give a name, or leave the attribute out.");
        }
        method.checkJoinsTransaction();
        for (ListenerPlan other : plans) {
            if (other.checkpoint() != null && other.checkpoint().name().equals(name)) {
                throw new IllegalArgumentException(other.label() + " has the checkpoint " + Text.quote(name)
                        + " too. Give each listener its own.");
            }
        }
        Checkpoints checkpoints = beans.getBeanProvider(Checkpoints.class).getIfAvailable();
        if (checkpoints == null) {
            throw new IllegalArgumentException(
                    "A checkpoint lies in the wheel's tables, and delay.enabled is false. To read without delivering, set delay.role=schedule-only instead.");
        }
        for (Checkpoints.Status known : existing(checkpoints)) {
            if (known.name().equals(name)
                    && known.topic() != null
                    && !known.topic().equals(topic)) {
                throw new IllegalArgumentException(
                        "Its checkpoint belongs to " + Text.quote(known.topic())
                                + ". Check the topic. If that was renamed, start with the listener disabled and reset the checkpoint.");
            }
        }
        return checkpoints.named(name);
    }

    /** One tenant's database that is down stops no start. The listener checks its topic again. */
    private static List<Checkpoints.Status> existing(Checkpoints checkpoints) {
        try {
            return checkpoints.list();
        } catch (DataAccessResourceFailureException e) {
            return List.of();
        }
    }

    private boolean flag(String attribute, String given) {
        String text = text(attribute, given);
        try {
            return Boolean.TRUE.equals(DefaultConversionService.getSharedInstance()
                    .convert(text.isEmpty() ? "blank" : text, Boolean.class));
        } catch (ConversionException e) {
            throw new IllegalArgumentException(attribute + " is " + Text.quote(text) + ". Give true or false.", e);
        }
    }

    private String text(String attribute, String given) {
        String resolved =
                requireNonNullElse(values.resolveStringValue(given), "").strip();
        if (resolved.contains("${")) {
            throw new IllegalArgumentException(attribute + " is " + Text.quote(given)
                    + ", and that setting is missing. Set it, or give a default as in ${name:default}.");
        }
        return resolved;
    }
}
