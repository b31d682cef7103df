package io.delaywheel.spring.internal.annotation;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.DelayTemplate;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.Environment;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Holds the plan of each annotated method, and runs it after the method. It asks for beans only when it needs them. */
@SuppressWarnings("serial") // never serialized
final class DelayAdvisor extends StaticMethodMatcherPointcutAdvisor {

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final SingletonSupplier<DelayTemplate> template;
    private final SingletonSupplier<PayloadEncoder> encoder;
    private final SingletonSupplier<StandardEvaluationContext> shared = SingletonSupplier.of(this::sharedContext);
    private final Map<Class<?>, Collection<AnnotatedMethod>> scanned = new ConcurrentHashMap<>();
    private final Set<Class<?>> prepared = ConcurrentHashMap.newKeySet();
    private final Map<MethodClassKey, Optional<MethodPlan>> plans = new ConcurrentHashMap<>();

    DelayAdvisor(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
        template = SingletonSupplier.of(() -> beans.getBean(DelayTemplate.class));
        encoder = SingletonSupplier.of(() -> beans.getBean(PayloadEncoder.class));
        setAdvice((MethodInterceptor) this::invoke);
    }

    /**
     * Checks and parses the annotated methods of a class.
     *
     * @throws IllegalStateException if one is wrong
     */
    Collection<AnnotatedMethod> prepare(Class<?> type) {
        Collection<AnnotatedMethod> methods = methodsOf(type);
        // Asking for a bean comes back here, so no lock is held.
        if (!methods.isEmpty() && !prepared.contains(type)) {
            methods.forEach(annotated -> annotated.verify(() -> {
                annotated.checkSignature();
                MethodPlan plan = new MethodPlan(
                        annotated, environment::resolveRequiredPlaceholders, beans.getBean(DestinationResolver.class));
                if (Binder.get(environment)
                        .bind("delay.require-transaction", Boolean.class)
                        .orElse(false)) {
                    plan.checkCanJoin();
                }
                plans.put(new MethodClassKey(annotated.method(), type), Optional.of(plan));
            }));
            prepared.add(type);
        }
        return methods;
    }

    /** It asks for no bean, since Spring's AOT processing makes proxy classes where none can be made. */
    Collection<AnnotatedMethod> methodsOf(Class<?> type) {
        return scanned.computeIfAbsent(type, AnnotatedMethod::allOf);
    }

    /** Takes hold of the beans that a call needs, which can no longer be looked up once the context is closing. */
    void resolveBeans() {
        template.obtain();
        encoder.obtain();
    }

    /**
     * Derives the schemas that annotations name. It comes last, when the application's mappings are complete.
     *
     * @throws IllegalStateException if a class has none
     */
    void checkSchemas() {
        Map.copyOf(scanned)
                .forEach((type, methods) -> methods.forEach(annotated -> annotated.verify(
                        () -> plan(annotated.method(), type).ifPresent(plan -> plan.checkSchemas(encoder.obtain())))));
    }

    List<Destination> literalDestinations() {
        return plans.values().stream()
                .flatMap(Optional::stream)
                .flatMap(plan -> plan.literalDestinations().stream())
                .distinct()
                .toList();
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        Class<?> type = ClassUtils.getUserClass(targetClass);
        Method called = AopUtils.getMostSpecificMethod(method, type);
        return methodsOf(type).stream().anyMatch(annotated -> annotated.method().equals(called));
    }

    private Optional<MethodPlan> plan(Method method, Class<?> targetClass) {
        MethodClassKey key = new MethodClassKey(method, targetClass);
        Optional<MethodPlan> plan = plans.get(key);
        if (plan == null) {
            Class<?> type = ClassUtils.getUserClass(targetClass);
            prepare(type);
            plan = plans.getOrDefault(
                    new MethodClassKey(AopUtils.getMostSpecificMethod(method, type), type), Optional.empty());
            plans.put(key, plan);
        }
        return plan;
    }

    private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object result = invocation.proceed();
        Object target = requireNonNull(invocation.getThis());
        MethodPlan plan = plan(invocation.getMethod(), target.getClass()).orElseThrow();
        plan.run(
                plan.call(shared.obtain(), target, invocation.getArguments(), result),
                template.obtain(),
                encoder.obtain());
        return result;
    }

    private StandardEvaluationContext sharedContext() {
        StandardEvaluationContext context = new StandardEvaluationContext();
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
        ConversionService conversions = beans.getConversionService();
        context.setTypeConverter(
                conversions == null ? new StandardTypeConverter() : new StandardTypeConverter(conversions));
        if (KotlinDetector.isKotlinReflectPresent()) {
            context.addPropertyAccessor(new KotlinValues());
        }
        // These are filled in at first use, which must happen before threads share them.
        context.applyDelegatesTo(new StandardEvaluationContext());
        return context;
    }
}
